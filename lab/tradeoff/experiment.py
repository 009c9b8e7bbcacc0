"""Runs every strategy at every rate over several splits, and sums up with intervals."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from forgery.strategies import STRATEGIES, Strategy, critical_rate, plan
from lab.intervals import ratio_interval
from lab.tradeoff.corpus import Corpus, Floats
from lab.tradeoff.hiding import cures, left_in_view
from lab.tradeoff.recommender import Recommender
from profiles.categories import Vector, shares, to_mapping
from profiles.errors import TagveilError
from profiles.risk import ENOUGH_TAGS, risks_bits

RATES = tuple(step / 20 for step in range(21))
LENGTHS = (30, 50)
SHORTLIST = 500
RERANKED = "reranked"  # optimised forgery, with the site's longer list sorted by the real profile
HIDING = "hiding"  # the rate is the most posts that a user may make private, as a share
BOTH = "both"  # that, and then optimised forgery at the same rate
VARIANTS = (*STRATEGIES, RERANKED, HIDING, BOTH)

_MEASURES = ("risk", "worse", "p30", "p50")


def run(
    corpus: Corpus,
    *,
    rates: Sequence[float] = RATES,
    seeds: Sequence[int] = (0,),
    shortlist: int = SHORTLIST,
    user: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    if user is not None and user not in corpus.users:
        raise TagveilError(f"The data has no user {user!r}. Name one that it has, such as {corpus.users[0]}.")
    if not corpus.counts.any():
        raise TagveilError("No tag in the data has a category. Check that the tag column holds words.")
    single_user = _single_user(corpus, rates, user)
    # Each user's sums over the splits. The last column of rates is no forgery, the baseline.
    sums = np.zeros((len(VARIANTS), len(rates) + 1, len(_MEASURES), len(corpus.users)))
    splits, chance = np.zeros((2, len(corpus.users)))
    for number, seed in enumerate(seeds):
        test = corpus.split(np.random.default_rng(seed))
        counts = corpus.user_profiles(~test)
        users = np.flatnonzero(counts.any(axis=1) & (np.bincount(corpus.user, test) > 0))
        if not len(users):
            continue
        recommender = Recommender(corpus, test, users)
        splits[users] += 1
        chance[users] += recommender.chance_precision
        population, real = _population(counts), _rows_as_shares(counts[users])
        before = risks_bits(real, population)
        left = left_in_view(corpus, ~test, users, population, (*rates, 0.0))
        unforged = recommender.precision(real, LENGTHS)
        for column, rate in enumerate((*rates, 0.0)):
            apparent = {name: _apparent(real, population, rate, name) for name in STRATEGIES}
            public = _rows_as_shares(left[column])
            both = _apparent(public, population, rate, "optimised")
            # The site recommends from private posts too.
            private = (counts[users] - left[column]) / left[column].sum(axis=1, keepdims=True)
            runs = [
                *((shown, recommender.precision(shown, LENGTHS)) for shown in apparent.values()),
                (
                    apparent["optimised"],
                    recommender.precision(apparent["optimised"], LENGTHS, rerank=(real, shortlist)),
                ),
                (public, unforged),
                (both, recommender.precision(both + (1 - rate) * private, LENGTHS)),
            ]
            for row, (shown, precision) in enumerate(runs):
                risks = risks_bits(shown, population)
                sums[row, column][:, users] += np.vstack([risks, risks > before + 1e-9, precision])
            progress(number * (len(rates) + 1) + column + 1, len(seeds) * (len(rates) + 1))
    if not splits.any():
        raise TagveilError(
            "No user has enough posts for an 80/20 split. Use data in which users have at least 3 posts "
            "whose tags have a category."
        )
    sums, chance, splits = sums[..., splits > 0], chance[splits > 0], splits[splits > 0]
    rows = [
        {"strategy": name, "rate": rate} | _summarise(sums[row, column], sums[0, -1], splits, len(seeds))
        for row, name in enumerate(VARIANTS)
        for column, rate in enumerate(rates)
    ]
    risk, _, at_30, at_50 = sums[0, -1].sum(axis=1) / splits.sum()
    return {
        "seeds": list(seeds),
        "shortlist": shortlist,
        "users_tested": len(splits),
        "statistics": corpus.statistics(),
        "baseline": {
            "mean_risk_bits": float(risk),
            "precision_at_30": float(at_30),
            "precision_at_50": float(at_50),
            "chance_precision": float(chance.sum() / splits.sum()),
        },
        "rows": rows,
        "cure": cures(corpus, _population(corpus.user_profiles())),
        "single_user": single_user,
    }


def _summarise(sums: Floats, baseline: Floats, splits: Floats, seeds: int) -> dict[str, Any]:
    risk, worse, at_30, at_50 = sums
    base_risk, _, base_30, base_50 = baseline
    # A loss is paired with the same user's baseline, which takes most of the noise out of it.
    ratios = {
        "risk_reduction": (base_risk - risk, base_risk),
        "utility_loss": (base_50 - at_50, base_50),
        "utility_loss_at_30": (base_30 - at_30, base_30),
        "mean_risk_bits": (risk, splits),
        "precision_at_30": (at_30, splits),
        "precision_at_50": (at_50, splits),
    }
    row: dict[str, Any] = {}
    for name, (top, bottom) in ratios.items():
        row |= zip((name, f"{name}_low", f"{name}_high"), ratio_interval(top, bottom), strict=True)
    return row | {
        "users_worse_off": float(worse.sum() / seeds),
        "share_worse_off": float(worse.sum() / splits.sum()),
    }


def _apparent(real: Floats, population: Vector, rate: float, strategy: Strategy) -> Floats:
    if rate == 0:
        return real
    if strategy == "optimised":
        return np.array([plan(profile, population, rate).apparent for profile in real])
    # The other strategies give everyone the same mix.
    return (1 - rate) * real + rate * plan(population, population, rate, strategy).shares


def _single_user(corpus: Corpus, rates: Sequence[float], name: str | None) -> dict[str, Any]:
    """Curves for the named user's whole history, or else for the user whose risk is the median."""
    counts = corpus.user_profiles()
    population, tags = _population(counts), counts.sum(axis=1)
    if name is None:
        enough = np.flatnonzero(tags >= min(ENOUGH_TAGS, tags.max()))
        by_risk = enough[np.argsort(risks_bits(counts[enough], population), kind="stable")]
        name = corpus.users[by_risk[len(by_risk) // 2]]
    profile = counts[corpus.users.index(name)]
    if not profile.any():
        raise TagveilError(f"None of the tags of user {name!r} has a category. Name another user.")
    return {
        "user": name,
        "tags": int(profile.sum()),
        "profile": to_mapping(shares(profile)),
        "population": to_mapping(population),
        "critical_rate": critical_rate(profile, population),
        "rates": list(rates),
        "risk_bits": {
            strategy: [plan(profile, population, rate, strategy).risk_bits for rate in rates]
            for strategy in STRATEGIES
        },
    }


def _population(counts: Floats) -> Vector:
    return shares(counts.sum(axis=0) + 1)  # an unused category must not make a risk infinite


def _rows_as_shares(counts: Floats) -> Floats:
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
