"""Chooses the fewest tags to remove, as an integer program.

The survey's heuristics minimise lost utility, one pattern at a time. A user counts lost tags instead, and
one removal can hide several of their combinations, so all are solved together.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from lab.sanitise.history import Combination, History, Removals, Uses
from profiles.errors import TagveilError

SEARCH_SECONDS = 20


@dataclass(frozen=True, slots=True)
class Choice:
    removals: Removals
    fewest: bool  # False if time ran out before a smaller set was ruled out


def choose_removals(history: History, combinations: Sequence[Combination], threshold: int = 1) -> Choice:
    """Take each score below `threshold`. At 1, no period and no page keeps a whole combination."""
    program = _Program()
    for combination in combinations:
        periods = history.periods_with(combination)
        if threshold > 1:
            if history.score(combination) >= threshold:
                program.limit_score(periods, history.profits, threshold - 1)
            continue
        for uses in (*periods, *history.pages_with(combination)):
            program.require(dict.fromkeys(program.absences(uses), 1), 1)
        for tag in _spelling_out(history, combination):
            for absence in program.absences({tag: history.entries_with[tag]}):
                program.require({absence: 1}, 1)
    return program.solve(history.profits)


def _spelling_out(history: History, combination: Combination) -> list[str]:
    """Tags such as "jazz piano", which some importers split into the combination itself."""
    tags = set(combination)
    return [tag for tag in history.entries_with if len(tags) > 1 and " " in tag and tags <= set(tag.split())]


class _Program:
    def __init__(self) -> None:
        self._variables: dict[Hashable, int] = {}
        self._removals: dict[int, tuple[int, str]] = {}
        self._scores: list[int] = []
        self._cells: list[tuple[int, int, int]] = []
        self._minimums: list[int] = []

    def require(self, weights: Mapping[int, int], minimum: int) -> None:
        self._cells += [(len(self._minimums), variable, weight) for variable, weight in weights.items()]
        self._minimums.append(minimum)

    def absences(self, uses: Uses) -> list[int]:
        """For each tag, a variable that can be 1 only if the tag goes from all these entries."""
        return [self._absence(tag, tuple(entries)) for tag, entries in uses.items()]

    def limit_score(self, periods: Sequence[Uses], profits: Mapping[str, int], most: int) -> None:
        scores = []
        for uses in periods:
            lowered = {self._removal(entry, tag): profits[tag] for tag in uses for entry in uses[tag]}
            whole = sum(lowered.values())
            scores.append(self._variable(object()))
            # A period scores what is left in it, or nothing once one of the tags has gone.
            self.require({scores[-1]: 1} | lowered | dict.fromkeys(self.absences(uses), whole), whole)
        self._scores += scores
        self.require(dict.fromkeys(scores, -1), -most)

    def solve(self, profits: Mapping[str, int]) -> Choice:
        if not self._removals:
            return Choice({}, fewest=True)
        size = len(self._variables)
        costs, limits = np.zeros(size), np.ones(size)
        limits[self._scores] = np.inf
        # Of equally small sets, take the rarer tags. All such discounts together are less than one removal.
        scale = 1 + sum(profits[tag] for _, tag in self._removals.values())
        for variable, (_, tag) in self._removals.items():
            # Under a threshold the discounts would slow the search greatly, and rare tags tend to go anyway.
            costs[variable] = 1 if self._scores else scale - profits[tag]
        rows, columns, weights = np.array(self._cells).T
        matrix = coo_array((weights.astype(float), (rows, columns)), shape=(len(self._minimums), size))
        result = milp(
            costs,
            integrality=(limits == 1).astype(int),
            bounds=Bounds(0, limits),
            constraints=LinearConstraint(matrix.tocsr(), lb=self._minimums),
            options={"time_limit": SEARCH_SECONDS, "mip_rel_gap": 0},
        )
        if result.x is None:
            raise TagveilError(
                f"No way to hide these was found in {SEARCH_SECONDS} s. Hide fewer combinations at a time."
            )
        removals: dict[int, set[str]] = {}
        for variable, (entry, tag) in self._removals.items():
            if result.x[variable] > 0.5:
                removals.setdefault(entry, set()).add(tag)
        return Choice(dict(sorted(removals.items())), fewest=result.status == 0)

    def _variable(self, name: Hashable) -> int:
        return self._variables.setdefault(name, len(self._variables))

    def _removal(self, entry: int, tag: str) -> int:
        variable = self._variable((entry, tag))
        self._removals[variable] = entry, tag
        return variable

    def _absence(self, tag: str, entries: tuple[int, ...]) -> int:
        if len(entries) == 1:
            return self._removal(entries[0], tag)
        if (tag, entries) not in self._variables:
            absence = self._variable((tag, entries))
            for entry in entries:
                self.require({self._removal(entry, tag): 1, absence: -1}, 0)
        return self._variables[tag, entries]
