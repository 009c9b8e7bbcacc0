"""Common English words, for splitting tags and host names that run them together."""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from profiles.spelling import unglue

FILE = Path(__file__).parent / "data" / "words.txt"  # the commonest first
_COMMON = 4000  # rare three-letter words would let almost anything be split, into nonsense


@cache
def common_costs() -> Mapping[str, float]:
    """How surprising each word is, by Zipf's law."""
    words = FILE.read_text(encoding="utf-8").split()
    return {word: math.log(rank + 2000) for rank, word in enumerate(words) if len(word) > 3 or rank < _COMMON}


def is_words(letters: str) -> bool:
    """Whether the letters spell one or two words, or are one of the short ones that host names use."""
    parts = unglue(letters, common_costs())
    return letters in ("my", "uk", "us") or (len(parts) <= 2 and parts[0] in common_costs())
