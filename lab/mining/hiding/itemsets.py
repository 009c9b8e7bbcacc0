"""Hides itemsets by lowering quantities: HHUIF, MSICF, FPUTT, MSU-MAU and MSU-MIU."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from lab.mining.database import Itemset, Row, unit_profits
from lab.mining.hiding import loop
from lab.mining.hiding.loop import Edit, Hider, Match

CHOICES: dict[str, loop.Choice] = {
    "hhuif": loop.greatest_item,
    "msicf": loop.greatest_item,
    "fputt": loop.greatest_item,
    "msu-mau": loop.greatest_item_of_greatest_match,
    "msu-miu": loop.least_item_of_greatest_match,
}


@dataclass(frozen=True, slots=True)
class Lowered:
    rows: list[Row]  # in step with the input, so some may be empty
    edits: list[Edit]


def hide_itemsets(
    rows: Sequence[Mapping[int, int]],
    sensitive: Iterable[Iterable[int]],
    min_utility: int,
    method: str,
    *,
    profits: Mapping[int, int] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Lowered:
    """Take each sensitive itemset, in order, below `min_utility` (1 or more) in a copy of `rows`.

    `rows` map items to utilities, which fall in whole multiples of `profits`. `method` is a key of CHOICES.
    """
    itemsets = [tuple(sorted(set(itemset))) for itemset in sensitive]
    store = SensitiveTree(rows, itemsets) if method == "fputt" else Transactions(rows)
    rivals = itemsets if method == "msicf" else []
    hider = Hider(store, profits or unit_profits(rows), min_utility, CHOICES[method], rivals)
    for done, itemset in enumerate(itemsets, 1):
        hider.hide(itemset)
        if progress:
            progress(done, len(itemsets))
    return Lowered(store.rows, hider.edits)


class Transactions:
    """Finds an itemset by scanning. A cell is named by its item."""

    def __init__(self, rows: Sequence[Mapping[int, int]]) -> None:
        self.rows = [dict(row) for row in rows]

    def item(self, cell: int) -> int:
        return cell

    def items(self, pattern: Itemset) -> Itemset:
        return pattern

    def candidates(self, pattern: Itemset) -> Iterable[int]:
        return range(len(self.rows))

    def match(self, pattern: Itemset, row: int) -> Match:
        return pattern if all(map(self.rows[row].__contains__, pattern)) else ()


@dataclass(slots=True)
class _Node:
    children: dict[int, "_Node"] = field(default_factory=dict)
    rows: list[int] = field(default_factory=list)  # those whose path ends here


class SensitiveTree(Transactions):
    """FPUTT's index: a prefix tree of the sensitive items, with a table from itemsets to its nodes."""

    def __init__(self, rows: Sequence[Mapping[int, int]], sensitive: Sequence[Itemset]) -> None:
        super().__init__(rows)
        wanted = {itemset: set(itemset) for itemset in sensitive}
        items = {item for itemset in sensitive for item in itemset}
        paths = {
            number: items.intersection(row)
            for number, row in enumerate(self.rows)
            if any(row.keys() >= itemset for itemset in wanted.values())
        }
        counts = Counter(item for path in paths.values() for item in path)
        self.header = dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))
        self._table: dict[Itemset, list[_Node]] = {itemset: [] for itemset in sensitive}
        root = _Node()
        for number, path in paths.items():
            node = root
            for item in filter(path.__contains__, self.header):
                node = node.children.setdefault(item, _Node())
            if not node.rows:
                for itemset, members in wanted.items():
                    if members <= path:
                        self._table[itemset].append(node)
            node.rows.append(number)

    def candidates(self, pattern: Itemset) -> Iterable[int]:
        return (row for node in self._table[pattern] for row in node.rows)
