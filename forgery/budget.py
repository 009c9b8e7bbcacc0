"""How many decoy tags an account owes, and in which categories they would do good."""

import math

import numpy as np
from numpy.typing import NDArray

from forgery.account import Account, Policy
from forgery.strategies import plan
from profiles.categories import CATEGORIES, Vector
from profiles.errors import TagveilError
from profiles.risk import risk_bits, risks_bits

type Table = NDArray[np.float64]

LEAST_GAIN_BITS = 1e-9


def owed_tags(account: Account, policy: Policy) -> int:
    if not 0 <= policy.rate < 1:
        raise TagveilError(f"The rate must be at least 0 and below 1, such as 0.2, and not {policy.rate}.")
    allowance = policy.rate / (1 - policy.rate) * account.real_counts.sum()
    return max(0, math.floor(allowance - account.decoy_counts.sum() + 1e-9))


def useful_tags(account: Account, policy: Policy) -> int:
    """The tags that are owed, less those that the optimised strategy would find no use for."""
    owed = owed_tags(account, policy)
    if policy.strategy != "optimised" or not owed:
        return owed
    apparent = account.real_counts + account.decoy_counts
    amounts = np.unique(np.linspace(0, owed, 101).round())
    risks = np.array([_least_risk(apparent, amount, account, policy) for amount in amounts])
    return int(amounts[np.argmax(risks <= risks.min() + LEAST_GAIN_BITS)])


def _least_risk(counts: Vector, tags: float, account: Account, policy: Policy) -> float:
    rate = tags / (counts.sum() + tags)
    return plan(counts, account.population, rate, "optimised", policy.exclude).risk_bits


class Aim:
    """Judges tags and whole decoys against the strategy, from what has really been posted."""

    def __init__(self, account: Account, policy: Policy) -> None:
        self._account = account
        self._policy = policy
        self._apparent = account.real_counts + account.decoy_counts
        self.risk = risk_bits(self._apparent, account.population)
        self.owed = owed_tags(account, policy)
        self.allowed = np.array([name not in policy.exclude for name in CATEGORIES])
        rate = self.owed / (self._apparent.sum() + self.owed)
        self._plan = plan(self._apparent, account.population, rate, policy.strategy, policy.exclude)

    def can_gain(self) -> bool:
        """Whether even one ideal tag would be of use."""
        return bool(self.acceptable(np.eye(len(CATEGORIES))[self.allowed]).any())

    def waste(self) -> Vector:
        """For one more tag of each category: 0 where it is wanted, 1 where it is useless, 2 if harmful."""
        if self._policy.strategy != "optimised":
            decoys = self._account.decoy_counts
            short = self._plan.shares * (decoys.sum() + self.owed) - decoys
            return np.clip(1 - 2 * short / short.max(), 0, 2)
        ratio = np.log2((self._apparent + 0.5) / self._apparent.sum() / self._account.population)
        lowest = ratio[self.allowed].min()
        return np.clip((ratio - lowest) / max(self.risk - lowest, 1e-6), 0, 2)

    def acceptable(self, added: Table) -> NDArray[np.bool_]:
        """Which decoys, given as rows of category counts, keep to the rules."""
        sizes = added.sum(axis=1)
        fine: NDArray[np.bool_] = (sizes > 0) & (sizes <= self.owed) & ~added[:, ~self.allowed].any(axis=1)
        if self._policy.strategy == "optimised":
            fine &= risks_bits(self._apparent + added, self._account.population) < self.risk - LEAST_GAIN_BITS
        return fine
