"""Tags as words, apart from how they are spelt."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from profiles.posts import tag_key

_SEPARATORS = re.compile(r"[\s,_.+-]+")


@lru_cache(maxsize=30_000)
def word_of(tag: str) -> str:
    """A tag without its spelling: lower case, with an underscore between its parts."""
    return _SEPARATORS.sub("_", tag_key(tag).lstrip("#")).strip("_")


@lru_cache(maxsize=30_000)
def bare(tag: str) -> str:
    """What `web_design` and `WebDesign` share."""
    return word_of(tag).replace("_", "")


def shapes(words: Sequence[str]) -> NDArray[np.float64]:
    """For each word: the log of its length, whether it has parts, and whether it has digits."""
    rows = [(math.log(len(word)), "_" in word, any(map(str.isdigit, word))) for word in words]
    return np.array(rows).reshape(-1, 3)
