"""One generator's decoys, mixed into the real accounts: what they achieve, and what an attack leaves."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from forgery import hiding
from forgery.strategies import plan
from forgery.timing import SHORTEST_GAP
from lab.detect.attackers import auc_by_account, auc_with_interval, linked_share, suspicion
from lab.detect.features import Observer
from lab.simulation.cast import History
from lab.simulation.replay import Setting
from profiles.categories import Vector
from profiles.posts import Post
from profiles.risk import risks_bits


class Trial:
    """Posts from before forgery began are known to be real, and are not scored."""

    def __init__(
        self, histories: Sequence[History], decoys: Sequence[list[Post]], setting: Setting, observer: Observer
    ) -> None:
        self._setting = setting
        self._names = [history.user for history in histories]
        self._accounts = [[*history.posts, *own] for history, own in zip(histories, decoys, strict=True)]
        tables, flags = [], []
        for history, posts in zip(histories, self._accounts, strict=True):
            features = observer.features(history, posts)
            tables.append({family: table[history.earlier :] for family, table in features.items()})
            flags.append(np.arange(history.earlier, len(posts)) >= len(history.posts))
        self._features = {family: np.vstack([table[family] for table in tables]) for family in tables[0]}
        self._is_decoy = np.concatenate(flags)
        self._users = np.repeat(np.arange(len(flags)), [len(own) for own in flags])
        self._real = np.array([setting.counts(history.posts) for history in histories])
        self._apparent = np.array([setting.counts(posts) for posts in self._accounts])
        self._counts = np.array(
            [
                setting.counts([post])
                for history, posts in zip(histories, self._accounts, strict=True)
                for post in posts[history.earlier :]
            ]
        )

    def summary(self, seed: int) -> dict[str, float]:
        rate, population = self._setting.policy.rate, self._setting.population
        before, after = self._mean_risk(self._real), self._mean_risk(self._apparent)
        ideal = float(np.mean([plan(counts, population, rate).risk_bits for counts in self._real]))
        return {
            "decoys": int(self._is_decoy.sum()),
            "rate_reached": float(1 - self._real.sum() / self._apparent.sum()),
            "real_risk_bits": before,
            "apparent_risk_bits": after,
            "closed_form_risk_bits": ideal,
            "risk_reduction": 1 - after / before,
            "share_of_closed_form": (before - after) / (before - ideal),
            "linked": linked_share(self._accounts, seed),
        }

    def shares_of_closed_form(self) -> dict[str, float]:
        rate, population = self._setting.policy.rate, self._setting.population
        before, after = risks_bits(self._real, population), risks_bits(self._apparent, population)
        ideal = np.array([plan(counts, population, rate).risk_bits for counts in self._real])
        return dict(
            zip(self._names, ((before - after) / np.maximum(before - ideal, 1e-9)).tolist(), strict=True)
        )

    def out_of_reach(self, login: float) -> float:
        """The share of real posts at times that no decoy could have: in an import, or after a lapsed login."""
        before, _, after = np.expm1(self._features["gaps"][~self._is_decoy, :3].T).round()
        return float(np.mean((before > login) | (np.fmin(before, after) < SHORTEST_GAP)))

    def attack(self, families: Sequence[str], seed: int, *, by_account: bool) -> dict[str, Any]:
        """`by_account` suits a few accounts: the AUC is the mean of theirs, between the lowest and highest."""
        features = np.hstack([self._features[family] for family in families])
        scores = suspicion(features, self._is_decoy, self._users, seed)
        apart = {}
        if by_account:
            own = auc_by_account(scores, self._is_decoy, self._users)
            auc, low, high = fmean(own.values()), min(own.values()), max(own.values())
            apart["auc_by_account"] = {self._names[user]: figure for user, figure in own.items()}
        else:
            auc, low, high = auc_with_interval(scores, self._is_decoy, self._users, seed)
        left = self._mean_risk(self._filtered(scores, seed))
        return {
            "auc": auc,
            "auc_low": low,
            "auc_high": high,
            "filtered_risk_bits": left,
            "filtered_risk_reduction": 1 - left / self._mean_risk(self._real),
            **apart,
        }

    def _filtered(self, scores: Vector, seed: int) -> Vector:
        """Each account's counts without its most suspect posts, as many as it has decoys."""
        ties = np.random.default_rng(seed).random(len(scores))
        left = self._apparent.copy()
        for user in range(len(left)):
            own = np.flatnonzero(self._users == user)
            suspects = own[np.lexsort((ties[own], -scores[own]))][: self._is_decoy[own].sum()]
            left[user] -= self._counts[suspects].sum(axis=0)
        return left

    def _mean_risk(self, counts: Vector) -> float:
        return float(risks_bits(counts, self._setting.population).mean())


def hiding_row(histories: Sequence[History], setting: Setting) -> dict[str, Any]:
    """The rate is spent on making bookmarks private. A later visitor sees only real ones."""
    before, after = [], []
    for history in histories:
        counts = np.array([setting.counts([post]) for post in history.posts])
        number = hiding.number_for(setting.policy.rate, len(counts))
        (hidden,) = hiding.curve(counts, np.zeros(counts.shape[1]), setting.population, [number])
        before.append(float(risks_bits(counts.sum(axis=0), setting.population)))
        after.append(hidden.risk_bits)
    return {
        "generator": "hiding",
        "attacker": "afterwards",
        **dict.fromkeys(("auc", "auc_low", "auc_high")),
        "filtered_risk_bits": fmean(after),
        "filtered_risk_reduction": 1 - fmean(after) / fmean(before),
        "features": [],
    }
