"""The integer program that chooses the edits to a few rows."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from lab.mining.arrays import Floats, Ints
from lab.mining.database import Row
from lab.mining.hiding.table import ItemsetTable


class Model:
    """`table` lists the `secrets` sensitive itemsets first. `margins` are utilities less the threshold.

    Each cell in a sensitive itemset has two variables: whether it goes, and by how many units it falls.
    A sensitive itemset loses no more in a row than it has there. For the others, two edits in one row
    simply add up, which may overstate the harm but keeps the model small.
    """

    def __init__(
        self, table: ItemsetTable, secrets: int, rows: Sequence[Row], profits: Ints, margins: Ints
    ) -> None:
        self.secrets, self.worth, self.margins = secrets, table.worth(rows), margins
        needed = (self.worth[: self.secrets] > 0) & (margins[: self.secrets, None] >= 0)
        self.secret_of, self.secret_row = np.nonzero(needed)
        self.column, self.row = np.nonzero(table.members[: self.secrets].T @ needed)
        self.members = table.members
        self.utility, self.profit = table.grid(rows)[self.column, self.row], profits[self.column]

    def at_stake(self) -> NDArray[np.bool_]:
        """The other itemsets that these edits can lose, and can also keep."""
        editable = np.zeros((self.members.shape[1], self.worth.shape[1]), dtype=np.int64)
        editable[self.column, self.row] = 1
        most = (self.worth * (self.members @ editable > 0)).sum(axis=1)
        others = np.arange(len(most)) >= self.secrets
        return np.asarray(others & (self.margins >= 0) & (most > self.margins))

    def _losses(self, itemsets: Ints) -> Ints:
        """What each itemset loses for one step of each variable."""
        removal = self.members[itemsets].toarray()[:, self.column] * self.worth[itemsets][:, self.row]
        return np.hstack([removal, (removal > 0) * self.profit])

    def _prices(self, slopes: Floats) -> Floats:
        removal = (self.members.T @ (self.worth * slopes[:, None]))[self.column, self.row]
        unit = (self.members.T @ ((self.worth > 0) * slopes[:, None]))[self.column, self.row]
        harm, utility = np.r_[removal, unit * self.profit], np.r_[self.utility, self.profit]
        # Lost utility only breaks ties: all of it together weighs less than one itemset.
        return np.asarray(100 * harm / (harm.max() or 1) + utility / (2 * self.utility.sum() + 1))

    def solve(self, slopes: Floats, counted: Ints, seconds: float) -> list[tuple[int, int, int]]:
        """Minimise the losses weighted by `slopes`, plus the number of `counted` itemsets lost.

        Returns (row, column, new utility) for each edit.
        """
        cells, shares = len(self.row), len(self.secret_of)
        if not cells:
            return []
        held = self.worth[self.secret_of, self.secret_row]
        same_row = np.tile(self.row, 2) == self.secret_row[:, None]
        secret_losses = self._losses(np.arange(self.secrets))[self.secret_of] * same_row
        by_secret = sparse.coo_array((held, (self.secret_of, np.arange(shares))), (self.secrets, shares))
        reach = self.worth[counted].sum(axis=1)
        # Columns: removals and cuts; the share that a secret loses in a row; whether an itemset is lost.
        matrix = sparse.block_array(
            [
                [sparse.coo_array(-secret_losses / held[:, None]), sparse.eye_array(shares), None],
                [None, -by_secret, None],
                [sparse.coo_array(self._losses(counted)), None, sparse.diags_array(-2.0 * reach)],
            ]
        )
        limits = np.r_[np.zeros(shares), -self.margins[: self.secrets] - 1, self.margins[counted]]
        units = np.maximum(self.utility // self.profit - 1, 0)
        run = partial(
            milp,
            np.r_[self._prices(slopes), np.zeros(shares), np.ones(len(counted))],
            constraints=LinearConstraint(matrix, ub=limits.astype(np.float64)),
            options={"time_limit": seconds, "node_limit": 20, "mip_rel_gap": 0.001},
        )
        whole = np.r_[np.ones(cells), np.zeros(cells + shares), np.ones(len(counted))].astype(np.int64)
        high = np.r_[np.ones(cells), units, np.ones(shares + len(counted))].astype(np.float64)
        low = np.zeros(len(high))
        if len(counted):
            whole[cells : 2 * cells] = 1
        elif (relaxed := run(bounds=Bounds(low, high)).x) is not None:
            # The relaxation settles all but a few removals, and leaves the solver little to branch on.
            low[:cells], high[:cells] = relaxed[:cells] > 1 - 1e-6, relaxed[:cells] > 1e-6
        with _silenced():
            solution = run(bounds=Bounds(low, high), integrality=whole).x
        if solution is None:
            return []
        cuts = np.ceil(solution[cells : 2 * cells] - 1e-6).astype(np.int64)
        removed = solution[:cells] > 0.5
        after = np.where(removed, 0, self.utility - cuts * self.profit)
        edits = np.column_stack([self.row, self.column, after])[removed | (cuts > 0)]
        return [(row, column, utility) for row, column, utility in edits.tolist()]


@contextmanager
def _silenced() -> Iterator[None]:
    """HiGHS writes debugging lines straight to standard output, where they would spoil our JSON."""
    saved = os.dup(1)
    try:
        with Path(os.devnull).open("wb") as sink:
            os.dup2(sink.fileno(), 1)
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)
