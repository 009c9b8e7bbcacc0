"""Adds noisy items to transactions, and reconstructs supports from the noisy data alone.

The scheme is Lin and Cheng's ("Privacy preserving itemset mining through noisy items"). The amount of
noise, the queue's workings and the estimator are our own derivation.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from typing import Any, Literal

import numpy as np
from scipy import sparse

from lab.mining.arrays import Floats, Ints, owners
from lab.mining.database import Itemset
from lab.mining.itemsets import frequent_itemsets
from profiles.errors import TagveilError

type Draw = Literal["queue", "uniform"]

CANDIDATE_LIMIT = 100_000
_USUAL_CAP = 100
_BATCH = 200


@dataclass(frozen=True, slots=True)
class Noise:
    """The public parameters: every item that may occur, noisy items per real one, and the most in a row."""

    universe: Sequence[int]  # ascending
    rate: Fraction
    cap: int

    def added(self, length: int) -> int:
        return min(math.ceil(self.rate * length), self.cap)


def plan_noise(rows: Sequence[Itemset], rate: Fraction, cap: int | None = None, items: int = 0) -> Noise:
    """The universe is the items in `rows` and 1 to `items`. The default cap leaves room to reconstruct."""
    universe = sorted({*chain.from_iterable(rows), *range(1, items + 1)})
    longest = max(map(len, rows))
    room = len(universe) - longest
    noise = Noise(universe, rate, cap or max(1, min(_USUAL_CAP, room // 2)))
    if noise.added(longest) >= room:
        raise TagveilError(
            f"The longest row has {longest} of the {len(universe)} items, which leaves no room for "
            f"{noise.added(longest)} more and one to spare. Lower --cap, or allow more items with --items."
        )
    return noise


def add_noise(
    rows: Sequence[Itemset], noise: Noise, draw: Draw, random: np.random.Generator
) -> list[Itemset]:
    """Each row comes back sorted, since the order would show which items are noise."""

    def stream() -> Iterator[int]:
        universe = np.array(noise.universe)
        while True:
            refill = random.permutation(universe) if draw == "queue" else random.choice(universe, 1024)
            yield from refill.tolist()

    queue, noisy = stream(), []
    lengths = {length: length + noise.added(length) for length in set(map(len, rows))}
    for row in rows:
        items = set(row)
        # An item that the row has already is discarded: holding it for the next row biases the estimates.
        while len(items) < lengths[len(row)]:
            items.add(next(queue))
        noisy.append(tuple(sorted(items)))
    return noisy


def _matrix(rows: Sequence[Itemset], universe: Sequence[int]) -> sparse.csr_array[np.int64, tuple[int, int]]:
    columns = np.searchsorted(universe, np.fromiter(chain.from_iterable(rows), dtype=np.int64))
    edges = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones_like(columns), columns, edges), shape=(len(rows), len(universe)))


def _overlaps(
    rows: Sequence[Itemset], itemsets: Sequence[Itemset], universe: Sequence[int]
) -> Iterator[tuple[Ints, Ints, Ints, Ints]]:
    """By batch: each itemset's size, then (itemset, row, items lacking) for each row that shares an item."""
    by_item = _matrix(rows, universe).T.tocsr()
    for start in range(0, len(itemsets), _BATCH):
        members = _matrix(itemsets[start : start + _BATCH], universe)
        sizes, shared = np.diff(members.indptr).astype(np.int64), members @ by_item
        itemset = owners(np.diff(shared.indptr).astype(np.int64))
        yield sizes, itemset, shared.indices.astype(np.int64), sizes[itemset] - shared.data


def supports(rows: Sequence[Itemset], itemsets: Sequence[Itemset], universe: Sequence[int]) -> list[int]:
    counts: list[int] = []
    for sizes, itemset, _, lacking in _overlaps(rows, itemsets, universe):
        counts += np.bincount(itemset[lacking == 0], minlength=len(sizes)).tolist()
    return counts


def _weights(noise: Noise, longest: int, size: int) -> Floats:
    """What a noisy row counts for, by its length and by how many of an itemset's items it lacks."""
    if len(noise.universe) - longest < size:
        raise TagveilError(
            f"A noisy row has {longest} of the {len(noise.universe)} items, which is too many to reconstruct "
            f"itemsets of {size}. Lower --cap, raise --min-support, or allow more items with --items."
        )
    weights = np.ones((longest + 1, size + 1))
    for length in range(longest + 1):
        added = noise.added(length)
        if length + added <= longest:
            absent, lacking = len(noise.universe) - length - added, np.arange(size)
            weights[length + added, 1:] = np.cumprod(-(added + lacking) / (absent - lacking))
    return weights


def reconstruct(
    noisy: Sequence[Itemset],
    itemsets: Sequence[Itemset],
    noise: Noise,
    progress: Callable[[int, int], None] | None = None,
) -> list[float]:
    """Estimate each itemset's original support. Estimates can be negative; clipping would bias them."""
    lengths = np.array([len(row) for row in noisy])
    weights = _weights(noise, int(lengths.max()), max(map(len, itemsets), default=0))
    if_all_opposed = np.bincount(lengths) @ weights
    estimates: list[float] = []
    for sizes, itemset, row, lacking in _overlaps(noisy, itemsets, noise.universe):
        gain = weights[lengths[row], lacking] - weights[lengths[row], sizes[itemset]]
        estimates += (if_all_opposed[sizes] + np.bincount(itemset, gain, len(sizes))).tolist()
        if progress:
            progress(len(estimates), len(itemsets))
    return estimates


def evaluate(
    rows: Sequence[Itemset],
    noisy: Sequence[Itemset],
    noise: Noise,
    min_support: int,
    limit: int = CANDIDATE_LIMIT,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Noise only raises supports, so the candidates include every itemset that is truly frequent."""
    candidates = frequent_itemsets(noisy, min_support, limit)
    itemsets = list(candidates)
    estimates = reconstruct(noisy, itemsets, noise, progress)
    verdicts = {
        (True, True): "found",
        (True, False): "missed",
        (False, True): "false",
        (False, False): "rejected",
    }
    table: list[dict[str, Any]] = [
        {
            "itemset": list(itemset),
            "support": support,
            "noisy_support": candidates[itemset],
            "estimate": estimate,
            "verdict": verdicts[support >= min_support, estimate >= min_support - 1e-9],
        }
        for itemset, support, estimate in zip(
            itemsets, supports(rows, itemsets, noise.universe), estimates, strict=True
        )
    ]
    frequent = [row for row in table if row["support"] >= min_support]

    def mean(values: list[float]) -> float | None:
        return sum(values) / len(values) if values else None

    return {
        "transactions": len(rows),
        "items": len(noise.universe),
        "noise": float(noise.rate),
        "cap": noise.cap,
        "real_items": sum(map(len, rows)),
        "noisy_items": sum(map(len, noisy)) - sum(map(len, rows)),
        "min_support": min_support,
        "frequent": len(frequent),
        "candidates": len(table),
        "false": sum(row["verdict"] == "false" for row in table),
        "missed": sum(row["verdict"] == "missed" for row in table),
        "mean_relative_error": mean([abs(row["estimate"] / row["support"] - 1) for row in frequent]),
        "uncorrected_error": mean([row["noisy_support"] / row["support"] - 1 for row in frequent]),
        "mean_bias": mean([row["estimate"] - row["support"] for row in frequent]),
        "exposure": exposure(rows, noisy),
        "rows": table,
    }


def exposure(rows: Sequence[Itemset], noisy: Sequence[Itemset]) -> list[dict[str, Any]]:
    """For each real item, the share of its appearances that are real; most exposed first."""
    real, seen = Counter(chain.from_iterable(rows)), Counter(chain.from_iterable(noisy))
    order = sorted(real, key=lambda item: (-real[item] / seen[item], item))
    return [
        {"item": item, "real": real[item], "seen": seen[item], "real_share": real[item] / seen[item]}
        for item in order
    ]
