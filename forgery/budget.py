"""How many decoy tags an account owes, and in which categories they would do good."""

import math

import numpy as np
from numpy.typing import NDArray

from forgery.account import Account, Policy
from forgery.strategies import plan
from profiles.categories import CATEGORIES, Vector
from profiles.errors import TagveilError
from profiles.risk import ENOUGH_TAGS, risk_bits, risks_bits

type Table = NDArray[np.float64]
type Mask = NDArray[np.bool_]

LEAST_GAIN_BITS = 1e-9
_AHEAD = 13  # a fixed mix is aimed at as it should stand so many tags from now


def owed_tags(account: Account, policy: Policy) -> int:
    """The most that the rate allows."""
    if not 0 <= policy.rate < 1:
        raise TagveilError(f"The rate must be at least 0 and below 1, such as 0.2, and not {policy.rate}.")
    allowance = policy.rate / (1 - policy.rate) * account.real_counts.sum()
    return max(0, math.floor(allowance - account.decoy_counts.sum() + 1e-9))


class Aim:
    """Judges tags and whole decoys against the strategy, as one decoy after another is added.

    It takes no account of the rate. So a higher rate has the same decoys as a lower one, and then more.
    """

    def __init__(self, account: Account, policy: Policy) -> None:
        self._policy = policy
        self._population = account.population
        self._real_tags = account.real_counts.sum()
        self._decoys = account.decoy_counts
        self._apparent = account.real_counts + account.decoy_counts
        self.risk = risk_bits(self._apparent, account.population)
        self.allowed = np.array([name not in policy.exclude for name in CATEGORIES])

    def add(self, counts: Vector) -> None:
        self._decoys = self._decoys + counts
        self._apparent = self._apparent + counts
        self.risk = risk_bits(self._apparent, self._population)

    @property
    def rate(self) -> float:
        return float(self._decoys.sum() / max(self._apparent.sum(), 1))

    def is_within(self, bits: float) -> bool:
        """A risk that rests on too few tags is chance, and needs no cure."""
        return bool(self.risk <= bits or self._real_tags < ENOUGH_TAGS)

    def can_gain(self) -> bool:
        """Whether even one ideal tag would be of use."""
        return bool(self.acceptable(np.eye(len(CATEGORIES))[self.allowed]).any())

    def waste(self, supplied: Mask) -> Vector:
        """For one more tag of each category: 0 for the best that is supplied, 1 if useless, 2 if harmful."""
        policy, open_to = self._policy, self.allowed & supplied
        if policy.strategy != "optimised":
            mix = plan(self._apparent, self._population, 0, policy.strategy, policy.exclude).shares
            short = mix * (self._decoys.sum() + _AHEAD) - self._decoys
            return np.clip(1 - short / max(short[open_to].max(initial=0), 1e-6), 0, 2)
        ratio = np.log2((self._apparent + 0.5) / self._apparent.sum() / self._population)
        lowest = ratio[open_to].min(initial=self.risk)
        return np.clip((ratio - lowest) / max(self.risk - lowest, 1e-6), 0, 2)

    def acceptable(self, added: Table) -> Mask:
        """Which decoys, given as rows of category counts, keep to the rules."""
        fine: Mask = added.any(axis=1) & ~added[:, ~self.allowed].any(axis=1)
        if self._policy.strategy == "optimised":
            fine &= risks_bits(self._apparent + added, self._population) < self.risk - LEAST_GAIN_BITS
        return fine
