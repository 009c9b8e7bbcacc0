"""Reads the dates in users' files. One that is partial or ambiguous is never guessed."""

import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

_LATEST = 1e10  # the year 2286; larger numbers are in a finer unit
_EARLIEST = 1e8  # 1973; smaller numbers are placeholders or a spreadsheet's day counts
_NUMBER = re.compile(r"(?!(19|20)[0-9]{6}$)-?[0-9]+(\.[0-9]+)?")  # but not 20200131
_GROUPED = re.compile(r"[0-9]{1,3}([ ,.'\xa0\u202f][0-9]{3}){3,}")
_LOG_STYLE = re.compile(r"(?<=/[0-9]{4}):")  # 10/Oct/2000:13:55:36
_FILLERS = (datetime(2001, 1, 1, tzinfo=UTC), datetime(2002, 3, 3, tzinfo=UTC))


def parse_date(text: str, day_first: bool | None = None) -> float | None:
    """When a bookmark was saved, or None if the text does not tell."""
    with suppress(ValueError):
        if text and _EARLIEST <= (seconds := read_date(text.strip(), day_first)) < _LATEST:
            return seconds
    return None


def read_date(text: str, day_first: bool | None = None) -> float:
    """Unix seconds from a count of seconds or a finer unit, or from text. No time zone means UTC."""
    if len(text) > 64:
        raise ValueError(f"{text[:64]!r} is not a date")
    if _GROUPED.fullmatch(text):
        text = re.sub(r"\D", "", text)
    if _NUMBER.fullmatch(text):
        seconds = float(text)
        while abs(seconds) >= _LATEST:
            seconds /= 1000
        return seconds
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _read_words(text, day_first)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def day_comes_first(dates: Iterable[str]) -> bool | None:
    """A date such as 31/01/2024 settles the order for its column, unless another contradicts it."""
    orders = set()
    for date in filter(None, dates):
        if not (match := re.match(r"\s*(\d\d?)[/.-](\d\d?)[/.-]\d{4}", date)):
            return None
        if max(int(match[1]), int(match[2])) > 12:
            orders.add(int(match[1]) > 12)
    return orders.pop() if len(orders) == 1 else None


def _read_words(text: str, day_first: bool | None) -> datetime:
    if re.fullmatch(r"[\d.,]+[eE]\+?\d+", text):
        raise ValueError(f"the date {text!r} has been rounded by a spreadsheet")
    # Two readings that differ in every assumption agree only if the text needs none.
    day_first = False if re.match("[0-9]{4}", text) else day_first
    orders = (False, True) if day_first is None else (day_first, day_first)
    try:
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            first, second = (
                parser.parse(_LOG_STYLE.sub(" ", text), default=filler, dayfirst=order)
                for filler, order in zip(_FILLERS, orders, strict=True)
            )
    except parser.UnknownTimezoneWarning:
        raise ValueError(f"the time zone in {text!r} needs an offset, such as -05:00, for its name") from None
    except (ValueError, ArithmeticError):
        raise ValueError(f"{text!r} is not a date") from None
    if first != second:
        raise ValueError(f"the date {text!r} can be read in more than one way")
    return first
