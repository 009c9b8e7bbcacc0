"""The crowd that a user is compared with."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from profiles.categories import CATEGORIES, Vector, shares, to_vector
from profiles.errors import TagveilError

FILE = Path(__file__).parent / "data" / "populations.json"

# A bundled profile weighs as much as this many tags, so a page of other people's posts cannot swing it.
PRIOR_TAGS = 500


def bundled_names() -> tuple[str, ...]:
    return (*_figures()["populations"], "uniform")


def bundled_profile(name: str) -> Vector:
    """Shares, none of them 0."""
    if name not in bundled_names():
        raise TagveilError(
            f"{name!r} is not a bundled population. Choose from: {', '.join(bundled_names())}."
        )
    if name == "uniform":
        return shares(np.ones(len(CATEGORIES)))
    return _smoothed(_figures()["populations"][name])


def population_profile(name: str, seen_counts: Vector) -> Vector:
    """The bundled profile, moved towards the category counts seen in other people's posts."""
    return shares(PRIOR_TAGS * bundled_profile(name) + seen_counts)


def news_profile() -> Vector:
    """The shares of keywords in news headlines, which TrackMeNot draws its decoys from. None is 0."""
    return _smoothed(_figures()["news"])


def more_unusual_than(risk_bits: float) -> float:
    """The share of Delicious users whose risk, against the Delicious population, is lower than this."""
    quantiles = _figures()["delicious_risk_percentiles"]
    return float(np.interp(risk_bits, quantiles, np.linspace(0, 1, len(quantiles))))


def _smoothed(counts: dict[str, int]) -> Vector:
    return shares(to_vector(counts) + 1)


@cache
def _figures() -> Any:
    return json.loads(FILE.read_text(encoding="utf-8"))
