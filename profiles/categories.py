"""The Open Directory's topical categories, and vectors indexed by them."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from profiles.errors import TagveilError

CATEGORIES = (
    "Arts",
    "Business",
    "Computers",
    "Games",
    "Health",
    "Home",
    "News",
    "Recreation",
    "Reference",
    "Science",
    "Shopping",
    "Society",
    "Sports",
)
INDEX = {name: position for position, name in enumerate(CATEGORIES)}

type Vector = NDArray[np.float64]
"""Counts or shares, in the order of CATEGORIES."""

type Categorise = Callable[[Iterable[str]], Mapping[str, str | None]]
"""Maps each given tag, spelt as given, to its category or to None."""


def category_named(name: str) -> str:
    """Return the category that the user means, in whatever letter case they typed it."""
    category = name.strip().capitalize()
    if category not in INDEX:
        raise TagveilError(f"{name!r} is not a category. Choose from: {', '.join(CATEGORIES)}.")
    return category


def to_vector(values: Mapping[str, float]) -> Vector:
    return np.array([values.get(name, 0.0) for name in CATEGORIES], dtype=np.float64)


def to_mapping(vector: Vector) -> dict[str, float]:
    return dict(zip(CATEGORIES, map(float, vector), strict=True))


def shares(counts: Vector) -> Vector:
    """Scale counts to sum to 1. No counts give no shares."""
    total = counts.sum()
    return counts / total if total > 0 else np.zeros(len(counts))
