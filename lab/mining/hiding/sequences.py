"""Hides sequential patterns by lowering quantities. The survey names these methods; the detail is ours."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from lab.mining.database import Events, Itemset, Pattern, unit_profits
from lab.mining.hiding.loop import Cells, Edit, Hider, Match
from lab.mining.sequences import FlatSequences, patterns_as_reached

METHODS = ("hhusp", "mspcf", "hhusp-a", "hhusp-d", "mhhusp", "hus-hiding")


def hide_sequences(
    sequences: Sequence[Events],
    sensitive: Mapping[Pattern, int],
    min_utility: int,
    method: str,
    *,
    profits: Mapping[int, int] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> tuple[list[Events], list[Edit]]:
    """Take the patterns, given with their utilities, below `min_utility` in a copy of `sequences`."""
    flat = FlatSequences(sequences)
    store = (IndexedSequences if method == "hus-hiding" else Sequences)(flat, len(sequences))
    profits = profits or unit_profits(event for sequence in sequences for event in sequence)
    hider = Hider(store, profits, min_utility, rivals=sensitive if method == "mspcf" else ())
    if method in ("mhhusp", "hus-hiding"):
        for pattern in filter(sensitive.__contains__, patterns_as_reached(flat, min_utility, progress)):
            known = len(hider.edits)
            hider.hide(pattern)
            # The search sees the edits, and so skips what they have already hidden.
            for edit in hider.edits[known:]:
                flat.utility[edit.cell] = edit.after
    else:
        patterns = list(sensitive)
        if method in ("hhusp-a", "hhusp-d"):
            patterns.sort(key=sensitive.__getitem__, reverse=method == "hhusp-d")
        for done, pattern in enumerate(patterns, 1):
            hider.hide(pattern)
            if progress:
                progress(done, len(patterns))
    return [store.events_of(cells) for cells in store.rows], hider.edits


class Sequences:
    """Finds a pattern by scanning. Cells are numbered in reading order."""

    def __init__(self, flat: FlatSequences, count: int) -> None:
        self._item: list[int] = flat.names[flat.item].tolist()
        self._event: list[int] = flat.event.tolist()
        self.rows: list[Cells] = [{} for _ in range(count)]
        for cell, (row, utility) in enumerate(zip(flat.row.tolist(), flat.utility.tolist(), strict=True)):
            self.rows[row][cell] = utility
        self._contents = [set(map(self.item, cells)) for cells in self.rows]

    def item(self, cell: int) -> int:
        return self._item[cell]

    def items(self, pattern: Pattern) -> set[int]:
        return {item for event in pattern for item in event}

    def events_of(self, cells: Cells) -> Events:
        events = groupby(cells, self._event.__getitem__)
        return [{self._item[cell]: cells[cell] for cell in event} for _, event in events]

    def candidates(self, pattern: Pattern) -> Iterable[int]:
        items = self.items(pattern)
        return (row for row, contents in enumerate(self._contents) if items <= contents)

    def positions(self, row: int, item: int) -> list[int]:
        items = self._item
        return [cell for cell in self.rows[row] if items[cell] == item]

    def _occurrences(self, row: int, itemset: Itemset) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Each event that holds the whole itemset, with its cells."""
        cells = sorted(cell for item in itemset for cell in self.positions(row, item))
        for event, group in groupby(cells, self._event.__getitem__):
            if len(members := tuple(group)) == len(itemset):
                yield event, members

    def match(self, pattern: Pattern, row: int) -> Match:
        utility = self.rows[row].__getitem__
        # The best match so far that ends in each event, as (event, utility, cells).
        paths: list[tuple[int, int, tuple[int, ...]]] = [(-1, 0, ())]
        for itemset in pattern:
            longer, passed, best = [], 0, paths[0]
            for event, cells in self._occurrences(row, itemset):
                while passed < len(paths) and paths[passed][0] < event:
                    if paths[passed][1] > best[1]:
                        best = paths[passed]
                    passed += 1
                if passed:
                    longer.append((event, best[1] + sum(map(utility, cells)), best[2] + cells))
            if not longer:
                return ()
            paths = longer
        return max(paths, key=lambda path: path[1])[2]


class IndexedSequences(Sequences):
    """HUS-Hiding's store: where each item occurs is worked out once."""

    def __init__(self, flat: FlatSequences, count: int) -> None:
        super().__init__(flat, count)
        self._index: dict[int, dict[int, list[int]]] = defaultdict(dict)
        for row, cells in enumerate(self.rows):
            for cell in cells:
                self._index[self._item[cell]].setdefault(row, []).append(cell)

    def candidates(self, pattern: Pattern) -> Iterable[int]:
        rarest, *others = sorted((self._index[item] for item in self.items(pattern)), key=len)
        return set(rarest).intersection(*others)

    def positions(self, row: int, item: int) -> list[int]:
        return list(filter(self.rows[row].__contains__, self._index[item][row]))
