"""Notices the name of a town or district. One mention means nothing: `ranking` looks for those that recur."""

import re
import zlib
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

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
    in_hosts = [
        found for each in reading.passages if each.host for found in _places_in_host(tuple(each.words))
    ]
    for name in in_hosts:
        whys.setdefault(name, f"its address has “{name}”")
    for run in _CAPITALISED.findall(reading.title):
        for name in _places_in(words_in(run)):
            whys.setdefault(name, f"its title has “{name}”")
    said = [passage.words for passage in reading.passages if passage.where != "address"]
    news = any(entry.grade == "grim" or entry.topic == "politics" for _, _, entry in reading.matches)
    local = not news and (bool(in_hosts) or any(word in lexicon().local for words in said for word in words))
    # "sanluisobispo" as a tag and "San Luis Obispo" in a title are one place.
    signs = {
        name.replace(" ", ""): Sign("place", LOCAL if local else NAMED, why, name)
        for name, why in reversed(whys.items())
    }
    return list(signs.values())


@lru_cache(5_000)
def _places_in_host(words: tuple[str, ...]) -> list[str]:
    """A place beside a word of daily life, as in "ilkleycinema" or "kino-bamberg"."""
    local = lexicon().local
    names = [word for word in words if word not in local] if local.intersection(words) else []
    for word in words:
        for cut in range(3, len(word) - 2):
            start, end = word[:cut], word[cut:]
            names += [name for name, other in ((start, end), (end, start)) if other in local]
    return [name for name in names if len(name) > 4 and _is_place([name])]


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
