"""Everything that an attacker has: a site's published output, and some of each target's items."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

type Matrix = csr_array[np.float64]
type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]

type Dossiers = Sequence[Integers]
"""The items that the attacker knows, for each target. They come without dates."""

type Guesses = Matrix
"""Dossiers by items: the attacker's confidence, above 0, in each guess."""

type Recommend = Callable[[Sequence[Integers]], Integers]
"""Opens accounts with the given histories, and returns the first one's recommendations, best first."""


@dataclass(frozen=True, slots=True)
class Bulletin:
    """One update of a site. The matrices are items by items, with the rows that were asked for filled."""

    related: Matrix  # an item's place in a row's list, counted up from 1 at the bottom of a full list
    ranks: Integers  # by popularity, from 1; equally popular items share a rank, and unlisted ones are last
    # The covariance matrix is dense, so it is published in the sparse parts that make it up.
    pairs: Matrix  # users who have both items
    holders: Floats  # users who have each item, as of each chunk's last update; row i is in chunk i % chunks
    users: int

    def expected_pairs(self, rows: Integers, columns: Integers) -> Floats:
        """What `pairs` would be for independent items. Covariance is (pairs - expected) / users."""
        chunk = rows % len(self.holders)
        return self.holders[chunk, rows] * self.holders[chunk, columns] / self.users


def matrix(rows: Integers, columns: Integers, values: Floats | float, shape: tuple[int, int]) -> Matrix:
    data = np.broadcast_to(np.asarray(values, dtype=np.float64), len(rows))
    return csr_array((data, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def marks(item_lists: Sequence[Integers], items: int) -> Matrix:
    """One row for each list, with a 1 for each of its items."""
    rows = np.repeat(np.arange(len(item_lists)), [len(row) for row in item_lists])
    return matrix(rows, np.concatenate(item_lists), 1.0, (len(item_lists), items))


def entries(table: Matrix) -> tuple[Integers, Integers, Floats]:
    """Rows, columns and values of the stored cells."""
    rows = np.repeat(np.arange(table.shape[0]), np.diff(table.indptr))
    return rows, table.indices.astype(np.int64), table.data


def with_values(table: Matrix, values: Floats | NDArray[np.bool_]) -> Matrix:
    """The same cells with other values, dropping those that become 0."""
    result = table.copy()
    result.data[:] = values
    result.eliminate_zeros()
    return result


def without(table: Matrix, cells: Matrix) -> Matrix:
    return csr_array(table - table.multiply(with_values(cells, cells.data != 0)))


def values_at(table: Matrix, rows: Integers, columns: Integers) -> Floats:
    return np.asarray(table[rows, columns])
