"""Notices the name of a town or district. One mention means nothing: `ranking` looks for those that recur."""

import re
import zlib
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from profiles.findings.lexicon import FOLDER, lexicon, words_in
from profiles.findings.signs import LOCAL, NAMED, Sign
from profiles.findings.words import Reading

FILE = FOLDER / "places.npy"
LONGEST_NAME = 4  # words

_CAPITALISED = re.compile(
    r"(?<!\w)[A-ZÀ-Þ][\w'\u2019.-]*(?: (?:(?:am|an der|de|del|upon|on) )?[A-ZÀ-Þ][\w'\u2019.-]*)*"
)


def place_code(words: Sequence[str]) -> int:
    """A number that every spelling of a name shares. The table holds these, and no names."""
    return zlib.crc32("".join(words).encode(errors="replace"))


def place_signs(reading: Reading) -> list[Sign]:
    if reading.technical:  # libraries and releases are often named after towns
        return []
    whys: dict[str, str] = {}
    for passage in reading.passages:
        if passage.tag and _is_place(passage.words):
            whys[" ".join(passage.words)] = passage.why("")
    for run in _CAPITALISED.findall(reading.title):
        for name in _places_in(words_in(run)):
            whys.setdefault(name, f"its title has “{name}”")
    said = [passage.words for passage in reading.passages if passage.where != "address"]
    news = any(entry.grade == "grim" or entry.topic == "politics" for _, _, entry in reading.matches)
    local = not news and any(word in lexicon().local for words in said for word in words)
    # "sanluisobispo" as a tag and "San Luis Obispo" in a title are one place.
    signs = {
        name.replace(" ", ""): Sign("place", LOCAL if local else NAMED, why, name)
        for name, why in reversed(whys.items())
    }
    return list(signs.values())


def _places_in(words: list[str]) -> Iterator[str]:
    start = 0
    while start < len(words):
        for length in range(min(LONGEST_NAME, len(words) - start), 0, -1):
            if _is_place(name := words[start : start + length]):
                yield " ".join(name)
                break
        start += length


def _is_place(words: Sequence[str]) -> bool:
    codes, code = _codes(), np.uint32(place_code(words))
    return bool(codes[min(int(codes.searchsorted(code)), len(codes) - 1)] == code)


@cache
def _codes() -> NDArray[np.uint32]:
    codes: NDArray[np.uint32] = np.load(FILE)
    return codes
