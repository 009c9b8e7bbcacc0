"""The one loop behind every method that hides patterns by lowering quantities.

After Gan, Lin, Chao, Wang and Yu, "Privacy Preserving Utility Mining: A Survey". While a pattern is at or
above the threshold, pick a victim in one of its matches and cut it by the excess. Methods differ only in
the victim they pick, in the order of the patterns, and in how matches are found.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

type Cells = dict[int, int]  # one row: cell to utility
type Match = Sequence[int]  # the cells of one row that make up a pattern
# Gives (score, cell) for a match. The victim is the cell with the highest score, in the lowest row.
type Choice = Callable[[Cells, Match], tuple[int, int]]


class Store[P](Protocol):
    """Rows that can be searched for patterns of type P. A cell is one occurrence of an item."""

    rows: list[Cells]

    def item(self, cell: int) -> int: ...

    def items(self, pattern: P) -> Iterable[int]: ...

    def candidates(self, pattern: P) -> Iterable[int]:
        """Rows that may hold the pattern, and all that do."""

    def match(self, pattern: P, row: int) -> Match:
        """The row's best match as it now stands, or nothing."""


@dataclass(frozen=True, slots=True)
class Edit:
    row: int  # from 0
    cell: int
    item: int
    before: int  # utility
    after: int  # 0: the item was removed


def greatest_item(cells: Cells, match: Match) -> tuple[int, int]:
    victim = max(match, key=cells.__getitem__)
    return cells[victim], victim


def greatest_item_of_greatest_match(cells: Cells, match: Match) -> tuple[int, int]:
    return _worth(cells, match), max(match, key=cells.__getitem__)


def least_item_of_greatest_match(cells: Cells, match: Match) -> tuple[int, int]:
    return _worth(cells, match), min(match, key=cells.__getitem__)


def _worth(cells: Cells, match: Match) -> int:
    return sum(map(cells.__getitem__, match))


class _Tally[P]:
    """A pattern's matches and utility, kept true through edits."""

    def __init__(self, store: Store[P], pattern: P) -> None:
        self.store, self.pattern = store, pattern
        self.matches: dict[int, tuple[Match, int]] = {}
        self.utility = 0
        for row in store.candidates(pattern):
            self._look(row)

    def _look(self, row: int) -> None:
        if match := self.store.match(self.pattern, row):
            worth = _worth(self.store.rows[row], match)
            self.matches[row] = match, worth
            self.utility += worth

    def notice(self, row: int, cell: int) -> None:
        """Edits only lower, so a best match without the edited cell stays the best."""
        if row in self.matches and cell in self.matches[row][0]:
            self.utility -= self.matches.pop(row)[1]
            self._look(row)


class Hider[P]:
    """Edits `store` in place.

    Given `rivals`, the victim must be the pattern's item that most of the rivals still high contain.
    """

    def __init__(
        self,
        store: Store[P],
        profits: Mapping[int, int],
        min_utility: int,
        choose: Choice = greatest_item,
        rivals: Iterable[P] = (),
    ) -> None:
        self.store, self.profits, self.min_utility, self.choose = store, profits, min_utility, choose
        self.edits: list[Edit] = []
        tallies = (_Tally(store, pattern) for pattern in rivals)
        self._rivals = {tally.pattern: tally for tally in tallies if tally.utility >= min_utility}
        self._conflicts = Counter(item for rival in self._rivals for item in set(store.items(rival)))

    def hide(self, pattern: P) -> None:
        tally = self._rivals.get(pattern) or _Tally(self.store, pattern)
        queue: list[tuple[int, int, int]] = []
        focus = None
        while (excess := tally.utility - self.min_utility + 1) > 0:
            wanted = self._most_conflicted(pattern)
            if not queue or wanted != focus:
                focus = wanted
                queue = sorted(self._bid(tally, row, focus) for row in tally.matches)
            _, row, cell = heapq.heappop(queue)
            self._lower(row, cell, excess)
            tally.notice(row, cell)
            if row in tally.matches:
                heapq.heappush(queue, self._bid(tally, row, focus))

    def _most_conflicted(self, pattern: P) -> int | None:
        if not self._rivals:
            return None
        return max(sorted(self.store.items(pattern)), key=self._conflicts.__getitem__)

    def _bid(self, tally: _Tally[P], row: int, focus: int | None) -> tuple[int, int, int]:
        match = tally.matches[row][0]
        if focus is not None:
            match = [cell for cell in match if self.store.item(cell) == focus]
        score, cell = self.choose(self.store.rows[row], match)
        return -score, row, cell

    def _lower(self, row: int, cell: int, excess: int) -> None:
        cells, item = self.store.rows[row], self.store.item(cell)
        before = cells[cell]
        after = max(0, before - excess - -excess % self.profits[item])  # whole units, rounded up
        if after:
            cells[cell] = after
        else:
            del cells[cell]
        self.edits.append(Edit(row, cell, item, before, after))
        for rival in list(self._rivals.values()):
            rival.notice(row, cell)
            if rival.utility < self.min_utility:
                del self._rivals[rival.pattern]
                self._conflicts.subtract(set(self.store.items(rival.pattern)))
