"""Chooses which public bookmarks to make private, so that what stays in view is closer to the population.

`bookmarks` has a row of category counts for each bookmark that can be hidden, and `fixed` holds the counts
that stay in view whatever happens, such as decoys. The exact problem is an integer program with a convex
constraint. A greedy order, improved by exchanges, comes close to it and takes no solver.

Hiding nearly everything would end a warning only by leaving too little to judge. So no plan leaves fewer
than `keep_tags` of the bookmarks' own tags, and a plan says when that held it back.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from profiles.categories import Vector
from profiles.risk import ENOUGH_TAGS, risks_bits

type Table = NDArray[np.float64]
type Rows = NDArray[np.intp]
type Mask = NDArray[np.bool_]

_LEAST_GAIN_BITS = 1e-9
_SHORTLIST = 40  # bookmarks whose effect is worked out exactly at each step; the slope picks them
_STEPS = 200  # a greedy step hides one bookmark in this many, so that large accounts take few steps
_EXCHANGES = 30


@dataclass(frozen=True, slots=True)
class Hiding:
    hidden: list[int]  # rows of `bookmarks`, ascending
    risk_bits: float  # of what stays in view, `fixed` included
    counts: Vector  # the bookmarks' tags that stay in view, without `fixed`
    held_back: bool  # hiding one more would lower the risk, but would leave fewer than `keep_tags`


def to_threshold(
    bookmarks: Table, fixed: Vector, population: Vector, threshold: float, *, keep_tags: int = ENOUGH_TAGS
) -> Hiding:
    """The fewest bookmarks that bring the risk to the threshold or under.

    If none do, the result's risk is over the threshold, and is the lowest that was found.
    """
    search = _Search(bookmarks, fixed, population, keep_tags)
    hidden = search.best_of(search.order(threshold), threshold)
    if search.risk(hidden) > threshold:  # the tags to spare may have gone on large bookmarks
        thrifty = search.best_of(search.order(threshold, per_tag=True), threshold)
        hidden = min(hidden, thrifty, key=search.risk)
    while hidden.any() and search.risk(hidden) <= threshold:
        fewer = search.exchange(search.release(hidden, threshold))
        if search.risk(fewer) > threshold:
            break
        hidden = fewer
    return search.result(hidden)


def curve(
    bookmarks: Table,
    fixed: Vector,
    population: Vector,
    numbers: Iterable[int],
    *,
    keep_tags: int = ENOUGH_TAGS,
) -> list[Hiding]:
    """For each number, the lowest risk found by hiding at most that many bookmarks."""
    search, numbers = _Search(bookmarks, fixed, population, keep_tags), list(numbers)
    order = search.order(0.0, most=max(numbers, default=0))
    best = search.result(search.mask(order[:0]))
    found, tried = {}, 0
    for number in sorted(numbers):
        if (size := min(number, len(order))) > tried:
            tried, hidden = size, search.best_of(order[:size], 0.0)
            if search.risk(hidden) < best.risk_bits - _LEAST_GAIN_BITS:
                best = search.result(hidden)
        found[number] = best
    return [found[number] for number in numbers]


def number_for(share: float, bookmarks: int) -> int:
    """The most bookmarks that stay within a share of them."""
    return int(share * bookmarks + 1e-9)


class _Search:
    def __init__(self, bookmarks: Table, fixed: Vector, population: Vector, keep_tags: int) -> None:
        self._rows = np.asarray(bookmarks, dtype=np.float64).reshape(-1, len(population))
        self._sizes = self._rows.sum(axis=1)
        self._fixed, self._population = fixed, population
        self._all = self._rows.sum(axis=0) + fixed
        self._floor = max(1, keep_tags) + fixed.sum()

    def mask(self, rows: Rows) -> Mask:
        hidden = np.zeros(len(self._rows), dtype=np.bool_)
        hidden[rows] = True
        return hidden

    def risk(self, hidden: Mask) -> float:
        return float(self._risks(self._left(hidden)))

    def result(self, hidden: Mask) -> Hiding:
        left, risk = self._left(hidden), self.risk(hidden)
        barred = self._rows[~hidden & (left.sum() - self._sizes < self._floor)]
        held_back = bool((self._risks(left - barred) < risk - _LEAST_GAIN_BITS).any())
        return Hiding(np.flatnonzero(hidden).tolist(), risk, left - self._fixed, held_back)

    def order(self, threshold: float, *, most: int | None = None, per_tag: bool = False) -> Rows:
        """Greedy, until the threshold is met. It goes on through a rise in risk, which a fall may follow."""
        left, shown = self._all, self._sizes > 0
        order: list[int] = []
        while (risk := self._risks(left)) > threshold and (most is None or len(order) < most):
            spare = left.sum() - self._floor
            rows = np.flatnonzero(shown & (self._sizes <= spare))
            if not len(rows):
                break
            step, costs = max(1, len(rows) // _STEPS), self._sizes if per_tag else np.ones_like(self._sizes)
            if len(rows) > _SHORTLIST:
                rows = _highest(rows, self._slopes(left) / np.maximum(costs, 1), max(step, _SHORTLIST))
            changes = (self._risks(left - self._rows[rows]) - risk) / costs[rows]
            rows = rows[np.argsort(changes, kind="stable")[:step]]
            rows = rows[np.cumsum(self._sizes[rows]) <= spare]
            left, shown[rows] = left - self._rows[rows].sum(axis=0), False
            order += rows.tolist()
        return np.array(order, dtype=np.intp)

    def best_of(self, order: Rows, threshold: float) -> Mask:
        """The shortest start of `order` that meets the threshold, or else its best start, improved."""
        risks = self._risks(np.vstack([self._all, self._all - np.cumsum(self._rows[order], axis=0)]))
        goal = threshold if risks.min() <= threshold else risks.min() + _LEAST_GAIN_BITS
        return self.exchange(self.mask(order[: np.argmax(risks <= goal)]))

    def release(self, hidden: Mask, threshold: float) -> Mask:
        """Show again the least useful bookmarks: as many as the threshold allows, and one at least."""
        left, rows = self._left(hidden), np.flatnonzero(hidden)
        rows = rows[np.argsort(self._risks(left + self._rows[rows]), kind="stable")]
        fine = self._risks(left + np.cumsum(self._rows[rows], axis=0)) <= threshold
        return self.mask(rows[max(1, int(np.cumprod(fine).sum())) :])

    def exchange(self, hidden: Mask) -> Mask:
        """Swap hidden bookmarks for shown ones while that lowers the risk: one pair, or a run of the likeliest."""
        hidden = hidden.copy()
        for _ in range(_EXCHANGES):
            left = self._left(hidden)
            slopes, most = self._slopes(left), max(_SHORTLIST, len(hidden) // _SHORTLIST)
            hide = _highest(np.flatnonzero(~hidden & (self._sizes > 0)), slopes, most)
            show = _highest(np.flatnonzero(hidden), -slopes, most)
            if not (run := min(len(hide), len(show))):
                break
            pairs = self._rows[show[:_SHORTLIST], None] - self._rows[hide[:_SHORTLIST]]
            runs = np.cumsum(self._rows[show[:run]] - self._rows[hide[:run]], axis=0)
            after = left + np.vstack([runs, pairs.reshape(-1, len(left))])
            risks = np.where(after.sum(axis=1) >= self._floor, self._risks(after), np.inf)
            if risks[best := int(np.argmin(risks))] > self._risks(left) - _LEAST_GAIN_BITS:
                break
            if best < run:
                hidden[show[: best + 1]], hidden[hide[: best + 1]] = False, True
            else:
                first, second = divmod(best - run, pairs.shape[1])
                hidden[show[first]], hidden[hide[second]] = False, True
        return hidden

    def _left(self, hidden: Mask) -> Vector:
        return np.asarray(self._all - hidden @ self._rows)

    def _slopes(self, left: Vector) -> Vector:
        """How fast the risk falls as each bookmark goes. Half a tag keeps an empty category's slope finite."""
        surprise = np.log2((left + 0.5) / (left + 0.5).sum() / self._population)
        return np.asarray(self._rows @ (surprise - left @ surprise / max(left.sum(), 1)))

    def _risks(self, counts: Table) -> Table:
        return risks_bits(counts, self._population)


def _highest(rows: Rows, scores: Vector, count: int) -> Rows:
    if len(rows) > count:
        rows = rows[np.argpartition(-scores[rows], count)[:count]]
    return rows[np.argsort(-scores[rows], kind="stable")]
