"""Hides itemsets by inserting or deleting whole transactions, chosen by a genetic algorithm.

After Lin and others (2014 for insertion, 2017 for PPUMGAT). The threshold is a share of the database's
utility, so it moves with every change. Deletion does not promise to hide everything.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from lab.mining.arrays import Ints
from lab.mining.database import PATTERN_LIMIT, Database, Itemset, Row, TooManyPatternsError
from lab.mining.hiding.metrics import side_effects
from lab.mining.hiding.table import ItemsetTable
from lab.mining.itemsets import mine_itemsets
from lab.mining.threshold import amount_of
from profiles.errors import TagveilError

METHODS = ("ga-insertion", "ga-deletion", "ppumgat", "ppumgat+")
INSERTION_LIMIT = 500_000
_EMPTY = -1  # a gene that names no transaction
_STORE_CELLS = 40_000_000


@dataclass(frozen=True, slots=True)
class Evolution:
    """The defaults are the published ones for dense data."""

    population: int = 20
    generations: int = 100
    mutation: float = 0.1
    weights: tuple[float, float, float] = (0.98, 0.01, 0.01)  # failed, missing and artificial itemsets


@dataclass(frozen=True, slots=True)
class Scope:
    candidates: Ints  # rows, by rising utility
    length: int  # of a chromosome
    budget: Fraction  # the utility that insertion must exceed, or that deletion may take


class Problem:
    """`sensitive` is drawn from `high`, the itemsets at or above `share` of the rows' utility."""

    def __init__(
        self,
        rows: Sequence[Row],
        sensitive: Sequence[Itemset],
        high: Mapping[Itemset, int],
        share: Fraction,
        limit: int = PATTERN_LIMIT,
    ) -> None:
        self.rows, self.sensitive, self.high, self.share, self.limit = rows, sensitive, high, share, limit
        self.database = Database.from_rows(rows)
        self.row_utility = np.array([sum(row.values()) for row in rows])
        self.total = int(self.row_utility.sum())
        self.holds = np.array([[row.keys() >= each for row in rows] for each in map(set, sensitive)])

    def _by_utility(self, rows: Ints) -> Ints:
        return rows[np.argsort(self.row_utility[rows], kind="stable")]

    def insertion_scope(self) -> Scope:
        needed = max(self.high[itemset] for itemset in self.sensitive) / self.share - self.total
        candidates = self._by_utility(np.flatnonzero(~self.holds.any(axis=0) & (self.row_utility > 0)))
        if not len(candidates):
            raise TagveilError(
                "Every transaction holds a sensitive itemset, so none can be copied. Use another method."
            )
        running = np.cumsum(self.row_utility[candidates])
        laps, rest = divmod(math.floor(needed), int(running[-1]))
        length = laps * len(candidates) + int(np.searchsorted(running, rest, side="right")) + 1
        if length > INSERTION_LIMIT:
            raise TagveilError(
                f"It would insert {length:,} transactions; the limit is {INSERTION_LIMIT:,}. Use another method."
            )
        return Scope(candidates, length, needed)

    def deletion_scope(self) -> Scope:
        budget = int((self.holds @ self.row_utility).sum()) - len(self.sensitive) * self.share * self.total
        small = self.row_utility < math.ceil(budget)
        candidates = self._by_utility(np.flatnonzero(self.holds.any(axis=0) & small))
        if not len(candidates):
            raise TagveilError(
                "No transaction that holds a sensitive itemset fits the deletion budget. Use another method."
            )
        length = int((np.cumsum(self.row_utility[candidates]) <= math.floor(budget)).sum())
        return Scope(candidates, length, budget)

    def mine_again(self, copies: Ints) -> tuple[int, int, int]:
        """How many itemsets are failed, missing and artificial if each row occurs `copies` times."""
        utilities = self.database.utilities * np.repeat(copies, self.database.lengths)
        threshold = amount_of(self.share, int(utilities.sum()))
        after = mine_itemsets(replace(self.database, utilities=utilities), threshold, limit=self.limit)
        effects = side_effects(self.high, after, self.sensitive)
        return len(effects.failed), len(effects.missing), len(effects.artificial)


class PreLarge:
    """Every itemset down to `floor`, with its utility in each candidate row, to spare mining again."""

    def __init__(self, problem: Problem, candidates: Ints, floor: int) -> None:
        self.problem, self.candidates = problem, candidates
        limit = min(problem.limit, _STORE_CELLS // len(candidates))
        stored = mine_itemsets(problem.database, floor, limit=limit)
        self.utilities = np.array(list(stored.values()))
        rows = [problem.rows[number] for number in candidates]
        self.worth = ItemsetTable(list(stored)).worth(rows).astype(np.float64)
        secret = set(problem.sensitive)
        self.secret = np.array([itemset in secret for itemset in stored])
        self.was_high = np.array([itemset in problem.high for itemset in stored])

    def count(self, copies: Ints) -> tuple[int, int, int]:
        threshold = amount_of(self.problem.share, int(copies @ self.problem.row_utility))
        high = self.utilities + self.worth @ (copies[self.candidates] - 1) >= threshold
        missing = self.was_high & ~self.secret & ~high
        return int((high & self.secret).sum()), int(missing.sum()), int((high & ~self.was_high).sum())


def hide_genetically(
    problem: Problem,
    method: str,
    evolution: Evolution,
    *,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> list[Row]:
    """The rows that remain, followed by any inserted copies."""
    inserting = method == "ga-insertion"
    scope = problem.insertion_scope() if inserting else problem.deletion_scope()
    utilities = problem.row_utility[scope.candidates]
    store, reach = None, 0  # the store is complete for a change of utility up to `reach`
    if inserting:
        reach = scope.length * int(utilities.max())
        store = _store(problem, scope, problem.share * (problem.total + reach) - reach)
    elif method == "ppumgat+":
        reach = min(math.floor(scope.budget), int(utilities.sum()))
        store = _store(problem, scope, problem.share * (problem.total - reach))

    def copies_of(genes: Ints) -> Ints:
        named = np.bincount(genes[genes != _EMPTY], minlength=len(problem.rows))
        return np.asarray(1 + named if inserting else named == 0, dtype=np.int64)

    known: dict[bytes, float] = {}

    def fitness(genes: Ints) -> float:
        copies = copies_of(genes)
        change = abs(int(copies @ problem.row_utility) - problem.total)
        if inserting and change <= scope.budget:
            return math.inf
        if (key := copies[scope.candidates].tobytes()) not in known:
            count = store.count if store and change <= reach else problem.mine_again
            known[key] = float(np.dot(evolution.weights, count(copies)))
        return known[key]

    copies = copies_of(_evolve(scope, fitness, evolution, np.random.default_rng(seed), progress))
    order = [*np.flatnonzero(copies), *np.repeat(np.arange(len(copies)), np.maximum(copies - 1, 0))]
    return [dict(problem.rows[number]) for number in order]


def _store(problem: Problem, scope: Scope, floor: Fraction) -> PreLarge | None:
    """None where the store would be too large, since mining again gives the same counts."""
    try:
        return PreLarge(problem, scope.candidates, math.ceil(floor)) if floor > 0 else None
    except TooManyPatternsError:
        return None


def _evolve(
    scope: Scope,
    fitness: Callable[[Ints], float],
    evolution: Evolution,
    random: np.random.Generator,
    progress: Callable[[int, int], None] | None,
) -> Ints:
    def at_random() -> Ints:
        # The share of empty genes varies, so that small changes are tried as well as large ones.
        genes = scope.candidates[random.integers(len(scope.candidates), size=scope.length)]
        genes[random.random(scope.length) < random.random()] = _EMPTY
        return genes

    def child_of(mother: Ints, father: Ints) -> Ints:
        cut = random.integers(1, max(scope.length, 2))
        child = np.concatenate([mother[:cut], father[cut:]])
        if random.random() < evolution.mutation:
            child[random.integers(scope.length)] = random.choice(np.append(scope.candidates, _EMPTY))
        return child

    # The smallest candidates always suffice for insertion, so the population starts with a valid answer.
    survivors = [np.resize(scope.candidates, scope.length)]
    for generation in range(1, evolution.generations + 1):
        parents = survivors + [at_random() for _ in range(evolution.population - len(survivors))]
        couples = random.permutation(len(parents))[: len(parents) // 2 * 2].reshape(-1, 2)
        children = [child_of(parents[a], parents[b]) for pair in couples for a, b in (pair, pair[::-1])]
        survivors = sorted(parents + children, key=fitness)[: evolution.population // 2]
        if progress:
            progress(generation, evolution.generations)
    return survivors[0]
