"""Finds high-utility sequential patterns.

A pattern is worth its best match in each sequence, summed over the sequences, as in USpan (Yin, Zheng and
Cao). A prefix grows by one item, in its last event or in a new one.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lab.mining import arrays
from lab.mining.arrays import Ints, sum_by
from lab.mining.database import PATTERN_LIMIT, Events, Pattern
from lab.mining.search import WORTHWHILE, Found, search

_NO_MATCH = -1


class FlatSequences:
    """Every cell (an item in an event) in reading order, with the items of an event ascending."""

    def __init__(self, sequences: Sequence[Events]) -> None:
        events = [sorted(event.items()) for sequence in sequences for event in sequence]
        cells = np.array([cell for event in events for cell in event], dtype=np.int64).reshape(-1, 2)
        self.names, self.item = np.unique(cells[:, 0], return_inverse=True)
        self.utility = cells[:, 1].copy()
        self.event = arrays.owners(np.array([len(event) for event in events], dtype=np.int64))
        self.row = arrays.owners(np.array([len(each) for each in sequences], dtype=np.int64))[self.event]
        _, from_end = np.unique((self.row * len(self.names) + self.item)[::-1], return_index=True)
        self.is_last = np.zeros(len(cells), dtype=np.int64)  # of its item, in its sequence
        self.is_last[len(cells) - 1 - from_end] = 1


@dataclass(frozen=True, slots=True)
class _Batch:
    """What follows the first match of each of several prefixes."""

    prefixes: Ints  # one line each; twice the item, plus 1 if it joins the event before it
    prefix_of: Ints  # by row
    row: Ints  # by entry, like the rest
    cell: Ints
    earlier: Ints  # the prefix's best match that ends in an earlier event
    within: Ints  # its best match that ends earlier in this event


def mine_sequences(
    sequences: Sequence[Events],
    min_utility: int,
    *,
    max_size: int | None = None,
    limit: int = PATTERN_LIMIT,
    progress: Callable[[int, int], None] | None = None,
) -> dict[Pattern, int]:
    """Every pattern whose utility is at least `min_utility` (1 or more), in ascending order."""
    flat = FlatSequences(sequences)
    found = list(search(_root(flat, min_utility), min_utility, max_size, limit, progress))
    pairs = (zip(_decode(flat, codes), utilities.tolist(), strict=True) for codes, utilities in found)
    return dict(sorted(pair for batch in pairs for pair in batch))


def patterns_as_reached(
    flat: FlatSequences, min_utility: int, progress: Callable[[int, int], None] | None = None
) -> Iterator[Pattern]:
    """The caller may lower `flat.utility` on the way. Every pattern still high at the end is given."""
    for codes, _ in search(_root(flat, min_utility), min_utility, None, sys.maxsize, progress):
        yield from _decode(flat, codes)


def _decode(flat: FlatSequences, codes: Ints) -> Iterator[Pattern]:
    for items, joins in zip(flat.names[codes // 2].tolist(), (codes % 2).tolist(), strict=True):
        events: list[tuple[int, ...]] = []
        for item, joined in zip(items, joins, strict=True):
            events.append((*events.pop(), item) if joined else (item,))
        yield tuple(events)


def _root(flat: FlatSequences, min_utility: int) -> "_Step":
    zeros = np.zeros_like(flat.row)
    rows = np.zeros(flat.row.max(initial=0) + 1, dtype=np.int64)
    empty = np.zeros((1, 0), dtype=np.int64)
    return _Step(
        flat, _Batch(empty, rows, flat.row, np.arange(len(zeros)), zeros, zeros + _NO_MATCH), min_utility
    )


class _Step:
    """Extends each prefix by one item.

    An end is an entry where an extension can finish. Ends are grouped by extension, then by row.
    """

    def __init__(self, flat: FlatSequences, batch: _Batch, min_utility: int) -> None:
        self.flat, self.batch, self.min_utility = flat, batch, min_utility
        items = len(flat.names)
        keys = (batch.prefix_of * items)[batch.row] + flat.item[batch.cell]
        self.keys, slot = arrays.compact(keys, len(batch.prefixes) * items)
        kept = self._hopeful_entries(slot)
        self.row, self.cell = batch.row[kept], batch.cell[kept]
        self.following = arrays.left_in_run(self.row)
        utility = flat.utility[self.cell]

        before = np.column_stack([batch.earlier[kept], batch.within[kept]]).ravel()
        options = np.flatnonzero(before != _NO_MATCH)
        extension = 2 * slot[kept][options >> 1] + (options & 1)
        order = arrays.stable_order(extension, 2 * len(self.keys))
        options, extension = options[order], extension[order]
        self.ends = options >> 1
        self.reached = before[options] + utility[self.ends]

        self.groups, self.group_sizes = arrays.runs(extension * len(batch.prefix_of) + self.row[self.ends])
        self.extension = extension[self.groups]
        self.best = np.maximum.reduceat(self.reached, self.groups)
        rest = arrays.sums_after(utility, self.following)[self.ends]
        bounds = self._by_extension(np.maximum.reduceat(self.reached + rest, self.groups))
        room = self.following[self.ends[self.groups]]
        self.growing = np.flatnonzero((bounds >= min_utility)[self.extension] & (room > 0))
        self.firsts, self.sizes = arrays.runs(self.extension[self.growing])
        self.costs: Ints = np.add.reduceat(room[self.growing], self.firsts)
        self.in_event = arrays.left_in_run(self.row * len(flat.event) + flat.event[self.cell])

    def _by_extension(self, values: Ints) -> Ints:
        return sum_by(self.extension, values, 2 * len(self.keys))

    def _hopeful_entries(self, slot: Ints) -> Ints:
        """Drop items whose rows cannot reach the threshold together, and repeat while that pays."""
        batch = self.batch
        kept, row = np.arange(len(slot)), batch.row
        start = np.maximum(batch.earlier, batch.within)
        utility, is_last = self.flat.utility[batch.cell], self.flat.is_last[batch.cell]
        while True:
            running = np.cumsum(utility)
            firsts, lengths = arrays.runs(row)
            most = np.maximum.reduceat(start + utility - running, firsts) + running[firsts + lengths - 1]
            bounds = sum_by(slot, np.repeat(most, lengths) * is_last, len(self.keys))
            hopeful = np.flatnonzero((bounds >= self.min_utility)[slot])
            if not 0 < len(hopeful) <= WORTHWHILE * len(kept):
                return kept[hopeful]
            kept, row, slot, start, utility, is_last = (
                column[hopeful] for column in (kept, row, slot, start, utility, is_last)
            )

    def _codes(self, extensions: Ints) -> Ints:
        prefix, item = np.divmod(self.keys[extensions >> 1], len(self.flat.names))
        return np.column_stack([self.batch.prefixes[prefix], 2 * item + (extensions & 1)])

    def high(self) -> Found:
        utilities = self._by_extension(self.best)
        high = np.flatnonzero(utilities >= self.min_utility)
        return self._codes(high), utilities[high]

    def descend(self, branches: Ints) -> "_Step":
        firsts, sizes = self.firsts[branches], self.sizes[branches]
        prefixes = self._codes(self.extension[self.growing[firsts]])
        entries = self._project(self.growing[arrays.spans(firsts, sizes)])
        return _Step(self.flat, _Batch(prefixes, arrays.owners(sizes), *entries), self.min_utility)

    def _project(self, groups: Ints) -> tuple[Ints, Ints, Ints, Ints]:
        """Make a row of what follows each group's first end, and spread the ends' utilities along it."""
        first, sizes = self.ends[self.groups[groups]], self.group_sizes[groups]
        lengths = self.following[first]
        row = arrays.owners(lengths)
        members = arrays.spans(self.groups[groups], sizes)
        ends, reached = self.ends[members], self.reached[members]
        just_after = ends + np.repeat(arrays.starts_of(lengths) - first, sizes)
        beside = self.in_event[ends]

        within = np.full(len(row), _NO_MATCH)
        within[arrays.spans(just_after, beside)] = np.repeat(reached, beside)
        earlier = np.full(len(row), _NO_MATCH)
        continues = beside < self.following[ends]
        earlier[(just_after + beside)[continues]] = reached[continues]
        # Lifting each row above the one before keeps a running maximum from crossing rows.
        lift = arrays.starts_of(self.best[groups] + 1)[row]
        earlier = np.maximum.accumulate(earlier + lift) - lift
        return row, self.cell[arrays.spans(first + 1, lengths)], earlier, within
