"""Hides itemsets while losing as few others as it can, by integer programming. The method is our own.

One model of a whole database is too large to solve. So we start from the best heuristic's answer, and
repeatedly put a few rows back as they were and let the solver choose their edits afresh. Early rounds
minimise a smooth stand-in for the number of lost itemsets, which gives a direction even when no single
round can save one. Late rounds count the itemsets nearest the threshold exactly.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np
from scipy.special import expit

from lab.mining.arrays import Floats, Ints
from lab.mining.database import Itemset, Row, total_utility, unit_profits
from lab.mining.hiding.integer_model import Model
from lab.mining.hiding.itemsets import Lowered, hide_itemsets
from lab.mining.hiding.loop import Edit
from lab.mining.hiding.table import ItemsetTable
from profiles.errors import TagveilError

TIME_LIMIT = 40.0  # seconds
ITEMSET_LIMIT = 200_000

_STARTS = ("msicf", "msu-miu", "msu-mau", "hhuif")
# How far the stand-in blurs the threshold in each round, as a share of what an itemset typically loses.
_BLURS = np.geomspace(0.15, 0.01, 40)
_SMOOTH_ROWS = 100
_EXACT_ROUNDS = 4
_EXACT_ROWS = 10
_EXACT_ITEMSETS = 16


@dataclass(frozen=True, slots=True)
class _State:
    rows: list[Row]
    utilities: Ints  # by itemset, the sensitive ones first
    kept: int  # the database's utility


def hide_by_integer_programming(
    rows: Sequence[Row],
    sensitive: Sequence[Itemset],
    high: Mapping[Itemset, int],
    min_utility: int,
    *,
    profits: Mapping[int, int] | None = None,
    seed: int = 0,
    seconds: float = TIME_LIMIT,
    progress: Callable[[int, int], None] | None = None,
) -> tuple[Lowered, bool]:
    """`high` holds every high itemset with its utility. Also returns whether all rounds ran in time."""
    deadline = time.monotonic() + seconds
    sensitive = [itemset for itemset in dict.fromkeys(sensitive) if itemset in high]
    if not sensitive:
        return Lowered([dict(row) for row in rows], []), True
    profits = profits or unit_profits(rows)
    search = _Search(rows, sensitive, high, min_utility, profits, seed)
    starts = (hide_itemsets(rows, sensitive, min_utility, name, profits=profits).rows for name in _STARTS)
    best = current = min(map(search.state_of, starts), key=search.cost)
    losses = search.original.utilities - best.utilities
    scale = float(np.median(losses[losses > 0]))
    blurs = [*(scale * _BLURS), *[0.0] * _EXACT_ROUNDS]
    for done, blur in enumerate(blurs, 1):
        if (left := deadline - time.monotonic()) <= 0:
            return search.result(best), False
        if blur:
            attempt = search.resolve_smoothly(current, blur, left)
            current = min(current, attempt, key=lambda state: search.smooth_cost(state, blur))
        else:
            attempt = search.resolve_exactly(best, left)
        best = min(best, attempt, key=search.cost)
        if progress:
            progress(done, len(blurs))
    return search.result(best), time.monotonic() < deadline


class _Search:
    def __init__(
        self,
        rows: Sequence[Row],
        sensitive: Sequence[Itemset],
        high: Mapping[Itemset, int],
        min_utility: int,
        profits: Mapping[int, int],
        seed: int,
    ) -> None:
        self.min_utility, self.secrets = min_utility, len(sensitive)
        self.random = np.random.default_rng(seed)
        secret_items, secret = {item for itemset in sensitive for item in itemset}, set(sensitive)
        exposed = [each for each in high if each not in secret and not secret_items.isdisjoint(each)]
        if len(exposed) > ITEMSET_LIMIT:
            raise TagveilError(
                f"{len(exposed):,} high itemsets share an item with a sensitive one, and integer programming "
                f"can follow {ITEMSET_LIMIT:,}. Raise the threshold, or use the method msicf."
            )
        itemsets = [*sensitive, *exposed]
        self.table = ItemsetTable(itemsets)
        self.profits = np.array([profits[item] for item in self.table.items])
        self.holders = [
            {number for number, row in enumerate(rows) if row.keys() >= itemset}
            for itemset in map(set, sensitive)
        ]
        self.original = _State(list(rows), np.array([high[each] for each in itemsets]), total_utility(rows))

    def cost(self, state: _State) -> tuple[int, int]:
        return int((state.utilities[self.secrets :] < self.min_utility).sum()), -state.kept

    def smooth_cost(self, state: _State, blur: float) -> float:
        return float(expit((self.min_utility - state.utilities[self.secrets :]) / blur).sum())

    def state_of(self, rows: list[Row]) -> _State:
        state = self.original
        changed = [number for number, row in enumerate(rows) if row != state.rows[number]]
        for part in batched(changed, _SMOOTH_ROWS):
            state = self._replace(state, part, [rows[number] for number in part])
        return state

    def result(self, state: _State) -> Lowered:
        edits = [
            Edit(number, item, item, utility, new.get(item, 0))
            for number, (old, new) in enumerate(zip(self.original.rows, state.rows, strict=True))
            for item, utility in old.items()
            if new.get(item) != utility
        ]
        return Lowered(state.rows, edits)

    def resolve_smoothly(self, state: _State, blur: float, seconds: float) -> _State:
        chance = expit((state.utilities - self.min_utility) / blur)
        slopes = chance * (1 - chance)
        slopes[: self.secrets] = 0
        return self._resolve(state, _SMOOTH_ROWS, slopes, 0, seconds)

    def resolve_exactly(self, state: _State, seconds: float) -> _State:
        return self._resolve(state, _EXACT_ROWS, np.zeros(len(state.utilities)), _EXACT_ITEMSETS, seconds)

    def _replace(self, state: _State, part: Sequence[int], new: Sequence[Row]) -> _State:
        rows, old = list(state.rows), [state.rows[number] for number in part]
        for number, row in zip(part, new, strict=True):
            rows[number] = row
        change = (self.table.worth(new) - self.table.worth(old)).sum(axis=1)
        return _State(rows, state.utilities + change, state.kept + total_utility(new) - total_utility(old))

    def _pick_rows(self, state: _State, count: int) -> list[int]:
        """Edited rows, and untouched ones that could take over their edits."""
        pool: set[int] = set()
        for itemset in self.random.permutation(self.secrets):
            if len(pool) < count:
                pool |= self.holders[itemset]
        shuffled: list[int] = self.random.permutation(sorted(pool)).tolist()
        edited = [number for number in shuffled if state.rows[number] != self.original.rows[number]]
        untouched = [number for number in shuffled if state.rows[number] == self.original.rows[number]]
        return (edited[: max(count // 2, count - len(untouched))] + untouched)[:count]

    def _resolve(self, state: _State, rows: int, slopes: Floats, counted: int, seconds: float) -> _State:
        part = self._pick_rows(state, rows)
        fresh = [self.original.rows[number] for number in part]
        restored = self._replace(state, part, fresh)
        model = Model(self.table, self.secrets, fresh, self.profits, restored.utilities - self.min_utility)
        at_stake = np.flatnonzero(model.at_stake())
        nearest = np.argsort(abs(state.utilities[at_stake] - self.min_utility), kind="stable")[:counted]
        new = [dict(row) for row in fresh]
        for row, column, utility in model.solve(slopes, at_stake[nearest], seconds):
            new[row][self.table.items[column]] = utility
            if not utility:
                del new[row][self.table.items[column]]
        attempt = self._replace(restored, part, new)
        # The solver works in floats and may run out of time, so whole numbers have the last word.
        return attempt if (attempt.utilities[: self.secrets] < self.min_utility).all() else state
