"""Reads the dates in exports. One that is missing, partial or ambiguous gives None, never a guess."""

import re
import warnings
from datetime import UTC, datetime

from dateutil import parser

_LATEST = 1e10  # the year 2286; larger numbers are in a finer unit
_EARLIEST = 1e8  # 1973; smaller numbers are placeholders or a spreadsheet's day counts
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")
_GROUPED = re.compile(r"[0-9]{1,3}([ ,.'\xa0\u202f][0-9]{3}){3,}")
_LOG_STYLE = re.compile(r"(?<=/[0-9]{4}):")  # 10/Oct/2000:13:55:36
_YEAR_FIRST = re.compile(r"[0-9]{4}\D")
_FILLERS = (datetime(2001, 1, 1, tzinfo=UTC), datetime(2002, 3, 3, tzinfo=UTC))


def parse_date(text: str) -> float | None:
    """Unix seconds from a count of seconds or a finer unit, or from text. No time zone means UTC."""
    text = text.strip()
    if not text or len(text) > 64:
        return None
    if _GROUPED.fullmatch(text):
        text = re.sub(r"\D", "", text)
    if _NUMBER.fullmatch(text) and len(text) != len("20200131"):
        seconds = float(text)
        while seconds >= _LATEST:
            seconds /= 1000
    else:
        try:
            moment = _parse_text(text)
            seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except (ValueError, ArithmeticError, parser.UnknownTimezoneWarning):
            return None
    return seconds if _EARLIEST <= seconds < _LATEST else None


def _parse_text(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = _LOG_STYLE.sub(" ", text)
    # Two readings that differ in every assumption agree only if the text needs none.
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        first = parser.parse(text, default=_FILLERS[0])
        second = parser.parse(text, default=_FILLERS[1], dayfirst=not _YEAR_FIRST.match(text))
    if first != second:
        raise ValueError(text)
    return first
