"""The words of a bookmark, as numbers. A name that means nothing to the model can still recur.

Terms are stored. Raise the detector's RULES_VERSION with any change to them.
"""

import re
import unicodedata
import zlib
from collections.abc import Iterator
from itertools import islice, pairwise

from profiles.findings.addresses import Address
from profiles.findings.lexicon import lexicon, words_in
from profiles.post_text import LONGEST
from profiles.posts import Post

ORIGINS = 2**16  # a number below this stands for a language, a script or a country's domain

_MOST_TERMS, _ENOUGH_TO_TELL = 500, 300
_SHORTEST, _SHORTEST_NAME = 3, 5
_STEM = 6  # letters, so that the endings of most languages fall away
_UNSPACED = re.compile(
    "([\u0e00-\u0e7f\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff]+)"
)  # Thai, Korean, Japanese, Chinese


def terms_in(text: str) -> set[int]:
    stems = dict.fromkeys(_stems(text[:LONGEST]))
    return set(map(_code, islice(stems, _MOST_TERMS)))


def terms_of(post: Post) -> set[int]:
    address = Address.of(post.url)
    site, _, ending = address.host.rpartition(".")
    found = terms_in(" ".join([*post.tags, site, *address.segments(), post.title])) | origins_of(post.title)
    if address.host:
        found.add(_code(f"//{address.host}"))
    if len(ending) == 2 and ending.isalpha():
        found.add(_code(f".{ending}") % ORIGINS)
    return found


def origins_of(text: str) -> set[int]:
    """Its language, by its small words, and its scripts."""
    start = text[:_ENOUGH_TO_TELL]
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in set(start) if letter.isalpha()}
    names = (lexicon().languages(words_in(start)) | scripts) - {"LATIN"}
    return {_code(name) % ORIGINS for name in names}


def names_in(text: str) -> list[str]:
    """The words that are long enough to be looked for inside an address, which runs its words together."""
    return [word for word in dict.fromkeys(words_in(text)) if len(word) >= _SHORTEST_NAME and _tells(word)]


def _tells(word: str) -> bool:
    return word.isalpha() and not lexicon().languages([word])


def _stems(text: str) -> Iterator[str]:
    for word in words_in(text):
        for position, run in enumerate(_UNSPACED.split(word)):
            if position % 2:  # these scripts mark no words, so each pair of characters stands for one
                yield from map("".join, pairwise(run)) if len(run) > 1 else run
            elif len(run) >= _SHORTEST and _tells(run):
                yield run[:_STEM] if len(run) > _STEM else run.removesuffix("s")


def _code(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace")) | 2**31
