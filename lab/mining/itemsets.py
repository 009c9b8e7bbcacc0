"""Finds high-utility itemsets.

The search is EFIM's (Zida, Fournier-Viger, Lin, Wu and Tseng): project the data on a prefix, drop items by
local utility, merge equal rows, and extend the prefix where the subtree's utility allows. Each step takes
a whole batch of prefixes, so that NumPy does the work and the interpreter's cost is spread thin.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from lab.mining import arrays
from lab.mining.arrays import Ints, sum_by
from lab.mining.database import PATTERN_LIMIT, Database, Itemset, TooManyPatternsError

_BATCH_ENTRIES = 60_000  # keeps the working arrays in the processor's cache
_WORTHWHILE = 0.9  # a step that leaves more than this share of the data is not worth its cost


@dataclass(frozen=True, slots=True)
class _Batch:
    """What follows each of several prefixes, in the rows that hold it."""

    prefixes: Ints  # one line each
    prefix_of: Ints  # by row
    base: Ints  # by row: the prefix's utility there
    row: Ints  # by entry, ascending
    item: Ints  # by entry, ascending within a row
    utility: Ints  # by entry
    share: float  # of the whole search, for progress


def mine_itemsets(
    database: Database,
    min_utility: int,
    *,
    max_size: int | None = None,
    limit: int = PATTERN_LIMIT,
    progress: Callable[[int, int], None] | None = None,
) -> dict[Itemset, int]:
    """Every itemset whose utility is at least `min_utility` (1 or more), in ascending order."""
    names, root = _root(database, min_utility, row_bonus=0)
    return _in_order(_search(root, len(names), min_utility, max_size, limit, progress), names)


def count_frequent(database: Database, min_support: int, limit: int) -> int:
    """How many itemsets occur in `min_support` rows or more. Stops as soon as they pass `limit`."""
    # Where items are worth nothing and each row is worth 1, utility is support.
    worthless = replace(database, utilities=np.zeros_like(database.utilities))
    names, root = _root(worthless, min_support, row_bonus=1)
    return sum(len(supports) for _, supports in _search(root, len(names), min_support, None, limit, None))


def _search(
    root: _Batch,
    items: int,
    min_utility: int,
    max_size: int | None,
    limit: int,
    progress: Callable[[int, int], None] | None,
) -> list[tuple[Ints, Ints]]:
    found = []
    count, done = 0, 0.0
    stack = [iter([root])]
    while stack:
        batch = next(stack[-1], None)
        if batch is None:
            stack.pop()
            continue
        step = _Step(batch, items, min_utility)
        itemsets, utilities = step.high_itemsets()
        count += len(utilities)
        if count > limit:
            raise TooManyPatternsError(min_utility, limit)
        found.append((itemsets.astype(np.min_scalar_type(items)), utilities))
        if len(stack) != max_size and step.has_children():
            stack.append(step.children())
        elif progress:
            done += batch.share
            progress(round(1000 * done), 1000)
    return found


def _in_order(found: list[tuple[Ints, Ints]], names: Ints) -> dict[Itemset, int]:
    result: dict[Itemset, int] = {}
    for itemsets, utilities in found:
        result.update(zip(map(tuple, np.sort(names[itemsets]).tolist()), utilities.tolist(), strict=True))
    return {itemset: result[itemset] for itemset in sorted(result)}


def _root(database: Database, min_utility: int, row_bonus: int) -> tuple[Ints, _Batch]:
    """Number the items by rising transaction-weighted utility, which keeps projections small."""
    rows = len(database.lengths)
    row = arrays.owners(database.lengths)
    names, item = arrays.compact(database.items, int(database.items.max(initial=0)) + 1)
    weights = sum_by(item, sum_by(row, database.utilities, rows)[row] + row_bonus, len(names))
    by_weight = np.argsort(weights, kind="stable")
    kept = np.flatnonzero(weights[item] >= min_utility)
    row, item = row[kept], np.argsort(by_weight)[item[kept]]
    order = np.argsort(row * len(names) + item)
    zeros = np.zeros(rows, dtype=np.int64)
    empty = np.zeros((1, 0), dtype=np.int64)
    return names[by_weight], _Batch(
        empty, zeros, zeros + row_bonus, row[order], item[order], database.utilities[kept][order], 1
    )


class _Step:
    """Extends each prefix of a batch by one item. A slot stands for one (prefix, item) pair."""

    def __init__(self, batch: _Batch, items: int, min_utility: int) -> None:
        self.batch, self.items, self.min_utility = batch, items, min_utility
        self.base, self.row, self.utility = batch.base, batch.row, batch.utility
        keys = (batch.prefix_of * items)[batch.row] + batch.item
        self.keys, self.slot = arrays.compact(keys, len(batch.prefixes) * items)
        self._drop_hopeless_items()
        self._merge_equal_rows()
        self.reached = self.base[self.row] + self.utility
        self.following = arrays.left_in_run(self.row)
        bounds = self._by_slot(self.reached + arrays.sums_after(self.utility, self.following))
        self.growing = np.flatnonzero((bounds >= min_utility)[self.slot] & (self.following > 0))

    def _by_slot(self, values: Ints) -> Ints:
        return sum_by(self.slot, values, len(self.keys))

    def _keep(self, entries: Ints) -> None:
        self.row, self.slot, self.utility = self.row[entries], self.slot[entries], self.utility[entries]

    def _drop_hopeless_items(self) -> None:
        """Dropping an item lowers the bounds of the others, so repeat while that pays."""
        while before := len(self.row):
            totals = self.base + sum_by(self.row, self.utility, len(self.base))
            hopeful = self._by_slot(totals[self.row]) >= self.min_utility
            self._keep(np.flatnonzero(hopeful[self.slot]))
            if len(self.row) > _WORTHWHILE * before:
                break

    def _merge_equal_rows(self) -> None:
        starts = arrays.run_starts(self.row)
        lengths = np.diff(starts, append=len(self.row))
        hashes = np.add.reduceat(_scramble(len(self.keys))[self.slot], starts)
        _, models, group = np.unique(hashes, return_index=True, return_inverse=True)
        if len(models) > _WORTHWHILE * len(starts):
            return
        merged_lengths = lengths[models]
        target = arrays.spans(arrays.starts_of(merged_lengths)[group], lengths)
        slot = self.slot[arrays.spans(starts[models], merged_lengths)]
        # Merging only saves time, so a clash of hashes is answered by leaving the rows apart.
        if np.array_equal(merged_lengths[group], lengths) and np.array_equal(slot[target], self.slot):
            self.base = sum_by(group, self.base[self.row[starts]], len(models))
            self.utility = sum_by(target, self.utility, len(slot))
            self.row, self.slot = arrays.owners(merged_lengths), slot

    def _itemsets(self, slots: Ints) -> Ints:
        prefix, item = np.divmod(self.keys[slots], self.items)
        return np.column_stack([self.batch.prefixes[prefix], item])

    def high_itemsets(self) -> tuple[Ints, Ints]:
        utilities = self._by_slot(self.reached)
        high = np.flatnonzero(utilities >= self.min_utility)
        return self._itemsets(high), utilities[high]

    def has_children(self) -> bool:
        return len(self.growing) > 0

    def children(self) -> Iterator[_Batch]:
        entries = self.growing[arrays.stable_order(self.slot[self.growing], len(self.keys))]
        slots, lengths = self.slot[entries], self.following[entries]
        firsts = arrays.run_starts(slots)
        edges = np.append(firsts, len(entries))
        item = (self.keys % self.items)[self.slot]
        for start, stop in arrays.chunks(np.add.reduceat(lengths, firsts), _BATCH_ENTRIES):
            rows = slice(edges[start], edges[stop])
            source = arrays.spans(entries[rows] + 1, lengths[rows])
            yield _Batch(
                prefixes=self._itemsets(slots[firsts[start:stop]]),
                prefix_of=arrays.owners(np.diff(edges[start : stop + 1])),
                base=self.reached[entries[rows]],
                row=arrays.owners(lengths[rows]),
                item=item[source],
                utility=self.utility[source],
                share=self.batch.share * (stop - start) / len(firsts),
            )


def _scramble(size: int) -> Ints:
    """Numbers that look random, without the time that importing numpy.random takes."""
    values = np.arange(1, size + 1)
    for _ in range(2):
        values *= 0x5851F42D4C957F2D
        values ^= values >> 29
    return values
