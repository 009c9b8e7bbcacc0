"""All that is stored of what a text says: the model's vector, a byte to a part, and then its terms."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from profiles.meaning.layout import DIMENSIONS, Vectors

STEP = np.float32(1 / 400)  # hardly any part of a unit vector is beyond 127 of these

_TERM = np.dtype("<u4")


def packed(vector: Vectors, terms: Iterable[int]) -> bytes:
    steps = np.clip(np.rint(vector / STEP), -127, 127).astype(np.int8)
    return steps.tobytes() + np.array(sorted(terms), _TERM).tobytes()


def steps_in(gists: Sequence[bytes]) -> NDArray[np.int8]:
    joined = b"".join([gist[:DIMENSIONS] for gist in gists])
    return np.frombuffer(joined, np.int8).reshape(-1, DIMENSIONS)


def vectors_in(gists: Sequence[bytes]) -> Vectors:
    return np.multiply(steps_in(gists), STEP, dtype=np.float32)


def terms_within(gists: Sequence[bytes]) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
    """All their terms in a row, and how many each gist has."""
    counts = (np.fromiter(map(len, gists), np.intp, len(gists)) - DIMENSIONS) // _TERM.itemsize
    return np.frombuffer(b"".join([gist[DIMENSIONS:] for gist in gists]), _TERM), counts
