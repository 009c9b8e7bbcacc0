"""Works out the utilities of many itemsets at once, so that a search need not mine again."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from lab.mining.arrays import Ints
from lab.mining.database import Itemset, Row


class ItemsetTable:
    """One or more itemsets, as a matrix with a column for each of `items`."""

    def __init__(self, itemsets: Sequence[Itemset]) -> None:
        self.sizes = np.array([len(itemset) for itemset in itemsets])
        names, columns = np.unique([item for itemset in itemsets for item in itemset], return_inverse=True)
        self.items: list[int] = names.tolist()
        self.members = sparse.csr_array((np.ones_like(columns), columns, np.r_[0, np.cumsum(self.sizes)]))

    def grid(self, rows: Sequence[Row]) -> Ints:
        """Utilities by item and row, with -1 where the item is absent."""
        return np.array([[row.get(item, -1) for row in rows] for item in self.items], dtype=np.int64)

    def worth(self, rows: Sequence[Row]) -> Ints:
        """Utilities by itemset and row."""
        grid = self.grid(rows)
        return np.where(self.members @ (grid >= 0) == self.sizes[:, None], self.members @ grid, 0)
