"""Finds high-utility itemsets.

The search is EFIM's (Zida, Fournier-Viger, Lin, Wu and Tseng): project the data on a prefix, drop items by
local utility, merge equal rows, and extend the prefix where the subtree's utility allows.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from lab.mining import arrays
from lab.mining.arrays import Ints, sum_by
from lab.mining.database import PATTERN_LIMIT, Database, Itemset
from lab.mining.search import WORTHWHILE, Found, search


@dataclass(frozen=True, slots=True)
class _Batch:
    """What follows each of several prefixes, in the rows that hold it."""

    prefixes: Ints  # one line each
    prefix_of: Ints  # by row
    base: Ints  # by row: the prefix's utility there
    row: Ints  # by entry, ascending
    item: Ints  # by entry, ascending within a row
    utility: Ints  # by entry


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
    # Tuples are made last, so that a search which passes the limit never pays for them.
    return _in_order(list(search(root, min_utility, max_size, limit, progress)), names)


def frequent_itemsets(rows: Sequence[Itemset], min_support: int, limit: int) -> dict[Itemset, int]:
    """Every itemset that occurs in `min_support` rows or more, with its support, in ascending order."""
    # Where items are worth nothing and each row is worth 1, utility is support.
    worthless = Database.from_rows([dict.fromkeys(row, 0) for row in rows])
    names, root = _root(worthless, min_support, row_bonus=1)
    return _in_order(list(search(root, min_support, None, limit, None)), names)


def _in_order(found: Iterable[Found], names: Ints) -> dict[Itemset, int]:
    result: dict[Itemset, int] = {}
    for itemsets, utilities in found:
        result.update(zip(map(tuple, np.sort(names[itemsets]).tolist()), utilities.tolist(), strict=True))
    return {itemset: result[itemset] for itemset in sorted(result)}


def _root(database: Database, min_utility: int, row_bonus: int) -> tuple[Ints, "_Step"]:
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
    batch = _Batch(empty, zeros, zeros + row_bonus, row[order], item[order], database.utilities[kept][order])
    return names[by_weight], _Step(batch, len(names), min_utility)


class _Step:
    """Extends each prefix of a batch by one item. A slot stands for one (prefix, item) pair."""

    def __init__(self, batch: _Batch, items: int, min_utility: int) -> None:
        self.prefixes, self.items, self.min_utility = batch.prefixes, items, min_utility
        self.base, self.row, self.utility = batch.base, batch.row, batch.utility
        keys = (batch.prefix_of * items)[batch.row] + batch.item
        self.keys, self.slot = arrays.compact(keys, len(batch.prefixes) * items)
        self._drop_hopeless_items()
        self._merge_equal_rows()
        self.reached = self.base[self.row] + self.utility
        self.following = arrays.left_in_run(self.row)
        bounds = self._by_slot(self.reached + arrays.sums_after(self.utility, self.following))
        growing = np.flatnonzero((bounds >= min_utility)[self.slot] & (self.following > 0))
        self.growing = growing[arrays.stable_order(self.slot[growing], len(self.keys))]
        self.firsts, self.sizes = arrays.runs(self.slot[self.growing])
        self.costs: Ints = np.add.reduceat(self.following[self.growing], self.firsts)
        self.item = self.keys[self.slot] % items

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
            if len(self.row) > WORTHWHILE * before:
                break

    def _merge_equal_rows(self) -> None:
        starts, lengths = arrays.runs(self.row)
        hashes = np.add.reduceat(_scramble(len(self.keys))[self.slot], starts)
        _, models, group = np.unique(hashes, return_index=True, return_inverse=True)
        if len(models) > WORTHWHILE * len(starts):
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
        return np.column_stack([self.prefixes[prefix], item])

    def high(self) -> Found:
        utilities = self._by_slot(self.reached)
        high = np.flatnonzero(utilities >= self.min_utility)
        return self._itemsets(high), utilities[high]

    def descend(self, branches: Ints) -> "_Step":
        firsts, sizes = self.firsts[branches], self.sizes[branches]
        entries = self.growing[arrays.spans(firsts, sizes)]
        lengths = self.following[entries]
        source = arrays.spans(entries + 1, lengths)
        batch = _Batch(
            prefixes=self._itemsets(self.slot[self.growing[firsts]]),
            prefix_of=arrays.owners(sizes),
            base=self.reached[entries],
            row=arrays.owners(lengths),
            item=self.item[source],
            utility=self.utility[source],
        )
        return _Step(batch, self.items, self.min_utility)


def _scramble(size: int) -> Ints:
    """Numbers that look random, without the time that importing numpy.random takes."""
    values = np.arange(1, size + 1)
    for _ in range(2):
        values *= 0x5851F42D4C957F2D
        values ^= values >> 29
    return values
