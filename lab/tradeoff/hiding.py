"""Making posts private, as `tagveil hide` plans it. Visitors lose sight of them, and the site does not."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from forgery.hiding import curve, number_for, to_threshold
from forgery.strategies import plan
from lab.tradeoff.corpus import Corpus, Floats, Integers, Mask
from profiles.categories import Vector
from profiles.risk import DEFAULT_THRESHOLD_BITS, ENOUGH_TAGS, risk_bits

DECOY_RATE = 0.1

# Name, the rate of the decoys that are already there, and the tags that must stay in view.
_CURES = (("hiding", 0.0, ENOUGH_TAGS), ("both", DECOY_RATE, ENOUGH_TAGS), ("unlimited", 0.0, 1))


def left_in_view(
    corpus: Corpus, posts: Mask, users: Integers, population: Vector, rates: Sequence[float]
) -> Floats:
    """By rate and user, the category counts after hiding at most that share of the user's `posts`."""
    accounts, nothing, left = corpus.accounts(posts), np.zeros_like(population), []
    for user in users:
        numbers = [number_for(rate, len(accounts[user])) for rate in rates]
        left.append([point.counts for point in curve(accounts[user], nothing, population, numbers)])
    return np.array(left).swapaxes(0, 1)


def cures(corpus: Corpus, population: Vector) -> dict[str, Any]:
    """How hiding serves the users whose whole history would bring a warning."""
    threshold = DEFAULT_THRESHOLD_BITS
    judged = [rows for rows in corpus.accounts() if rows.sum() >= ENOUGH_TAGS]
    warned = [rows for rows in judged if risk_bits(rows.sum(axis=0), population) > threshold]
    results = []
    for name, rate, keep_tags in _CURES if warned else ():
        hidden, held_back = [], 0
        for rows in warned:
            decoys = rate / (1 - rate) * rows.sum() * plan(rows.sum(axis=0), population, rate).shares
            found = to_threshold(rows, decoys, population, threshold, keep_tags=keep_tags)
            if found.risk_bits <= threshold:
                hidden.append(len(found.hidden) / len(rows))
            else:
                held_back += found.held_back
        results.append(
            {
                "method": name,
                "users_cured": len(hidden),
                "share_cured": len(hidden) / len(warned),
                "median_share_hidden": float(np.median(hidden)) if hidden else None,
                "users_held_back": held_back,
            }
        )
    return {"threshold_bits": threshold, "users": len(judged), "users_over": len(warned), "rows": results}
