"""How a rate of decoys is spread over the categories, and what risk remains.

After Puglisi, Parra-Arnau, Forné and Rebollo-Monedero, "On content-based recommendation and user
privacy in social-tagging systems". With profile p, decoy mix r and rate x, the apparent profile is
(1 - x) p + x r.
"""

import bisect
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

import numpy as np

from profiles.categories import CATEGORIES, Vector, shares
from profiles.errors import TagveilError
from profiles.population import news_profile
from profiles.risk import risk_bits

type Strategy = Literal["optimised", "tmn", "uniform"]
STRATEGIES: tuple[Strategy, ...] = ("optimised", "tmn", "uniform")


@dataclass(frozen=True, slots=True)
class Plan:
    shares: Vector  # the decoy mix; sums to 1
    apparent: Vector
    risk_bits: float


def plan(
    profile: Vector,
    population: Vector,
    rate: float,
    strategy: Strategy = "optimised",
    exclude: Collection[str] = (),
) -> Plan:
    """Spend exactly `rate`, from 0 to 1, on decoys. `profile` holds counts or shares."""
    if not 0 <= rate <= 1:
        raise TagveilError(f"The rate must be from 0 to 1, such as 0.2 for 20%, and not {rate}.")
    allowed = np.array([name not in exclude for name in CATEGORIES], dtype=np.float64)
    if not allowed.any():
        raise TagveilError("Every category is excluded, so no decoy can be made. Allow at least one.")
    kept = (1 - rate) * shares(profile)
    if strategy == "optimised":
        mix = _fill(kept, population, rate, allowed)
    else:
        mix = shares(allowed * news_profile() if strategy == "tmn" else allowed)
    apparent = shares(kept + rate * mix)
    return Plan(mix, apparent, risk_bits(apparent, population))


def risks_by_rate(
    profile: Vector, population: Vector, rates: Iterable[float], strategy: Strategy, exclude: Collection[str]
) -> list[float]:
    """For rising rates. Under `optimised` each is a ceiling: posting stops where the risk would rise again."""
    risks = [plan(profile, population, rate, strategy, exclude).risk_bits for rate in rates]
    return list(accumulate(risks, min)) if strategy == "optimised" else risks


def _fill(kept: Vector, population: Vector, rate: float, allowed: Vector) -> Vector:
    """Raise the most under-represented allowed categories to a common multiple of the population."""
    order = np.flatnonzero(allowed)
    order = order[np.argsort(kept[order] / population[order], kind="stable")]
    level = np.min((rate + np.cumsum(kept[order])) / np.cumsum(population[order]))
    added = allowed * np.maximum(level * population - kept, 0.0)
    if not added.any():  # a rate of 0: name the category that the first decoy would go to
        added[order[0]] = 1.0
    return shares(added)


def critical_rate(profile: Vector, population: Vector) -> float:
    """The rate at which optimised forgery with no exclusions removes all risk."""
    highest = float(np.max(shares(profile) / population))
    return max(0.0, 1 - 1 / highest) if highest else 0.0


def curing_rate(
    profile: Vector,
    population: Vector,
    threshold_bits: float,
    strategy: Strategy = "optimised",
    exclude: Collection[str] = (),
) -> float | None:
    """The lowest whole percentage, as a rate, that brings the risk within the threshold, if any does."""

    def cures(percent: int) -> bool:
        return plan(profile, population, percent / 100, strategy, exclude).risk_bits <= threshold_bits

    if strategy == "optimised" and not exclude:  # only then does risk never rise with the rate
        lowest = bisect.bisect_left(range(100), True, key=cures)
    else:
        lowest = next(filter(cures, range(100)), 100)
    return lowest / 100 if lowest < 100 else None
