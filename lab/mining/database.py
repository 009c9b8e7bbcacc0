"""Transactions and sequences whose items carry utilities (quantity times unit profit)."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from lab.mining.arrays import Ints
from profiles.errors import TagveilError

type Itemset = tuple[int, ...]  # ascending
type Pattern = tuple[Itemset, ...]  # events, in order
type Row = dict[int, int]  # item to utility
type Events = list[Row]  # one sequence

PATTERN_LIMIT = 1_000_000
UTILITY_LIMIT = 10**13  # for a whole database; keeps every sum exact in 64 bits


class TooManyPatternsError(TagveilError):
    def __init__(self, threshold: int, limit: int, *, estimated: bool = False) -> None:
        basis = ", going by samples of the search" if estimated else ""
        super().__init__(
            f"A threshold of {threshold:,} gives more than {limit:,} patterns{basis}. "
            "Raise the threshold, or raise --max-patterns if you want that many."
        )


@dataclass(frozen=True, slots=True)
class Database:
    """Transactions, end to end. An item occurs at most once in each, and no utility is negative."""

    items: Ints
    utilities: Ints
    lengths: Ints

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[int, int]]) -> Self:
        return cls(
            np.array([item for row in rows for item in row], dtype=np.int64),
            np.array([utility for row in rows for utility in row.values()], dtype=np.int64),
            np.array([len(row) for row in rows], dtype=np.int64),
        )

    def rows(self) -> list[Row]:
        cells = zip(self.items.tolist(), self.utilities.tolist(), strict=True)
        return [dict(islice(cells, length)) for length in self.lengths.tolist()]


def total_utility(rows: Iterable[Mapping[int, int]]) -> int:
    return sum(sum(row.values()) for row in rows)


def unit_profits(rows: Iterable[Mapping[int, int]]) -> dict[int, int]:
    """The greatest profit that makes each item's quantities whole, for data that holds only utilities."""
    profits: dict[int, int] = {}
    for row in rows:
        for item, utility in row.items():
            profits[item] = math.gcd(profits.get(item, 0), utility)
    return {item: profit or 1 for item, profit in profits.items()}
