"""Algorithms 2 and 3: infer from covariances with known items that rise together."""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
from scipy.sparse import csr_array

from lab.infer.public import (
    Bulletin,
    Dossiers,
    Guesses,
    Integers,
    Matrix,
    entries,
    marks,
    matrix,
    values_at,
    with_values,
    without,
)

LEAST_SUPPORT = 2
LEAST_SCORE = 0.2
CHOICE_SCORE = 0.5


def change(before: Bulletin, after: Bulletin) -> Matrix:
    """The change in covariance wherever a pair gained a user. Elsewhere it can only drift down."""
    gained = after.pairs - before.pairs
    rows, columns, count = entries(gained)
    expected = after.expected_pairs(rows, columns) - before.expected_pairs(rows, columns)
    return with_values(gained, (count - expected) / after.users)


def strict_interval(changes: Sequence[Matrix]) -> Matrix:
    return changes[0]


def first_change(changes: Sequence[Matrix]) -> Matrix:
    return reduce(lambda first, later: first + without(later, first), changes)


def largest_change(changes: Sequence[Matrix]) -> Matrix:
    def larger(one: Matrix, other: Matrix) -> Matrix:
        gap = abs(other) - abs(one)
        beaten = with_values(gap, gap.data > 0)
        return csr_array(without(one, beaten) + other.multiply(beaten))

    return reduce(larger, changes)


DELTAS: dict[str, Callable[[Sequence[Matrix]], Matrix]] = {
    "covariance_strict": strict_interval,
    "covariance_first": first_change,
    "covariance_largest": largest_change,
}


def propagated(dossiers: Dossiers, bulletin: Bulletin) -> Matrix:
    """Mark the known items that the published matrix already reflects for this target.

    Once two of a user's items have reached the matrix, their pair has at least one user. So the item
    with the most empty pairs is dropped, again and again, until no pair is empty.
    """
    rows = np.concatenate([np.repeat(known, len(known)) for known in dossiers])
    columns = np.concatenate([np.tile(known, len(known)) for known in dossiers])
    # A look-up scans its whole row, so the rows are first cut down to the cells that matter.
    among = csr_array(bulletin.pairs.multiply(matrix(rows, columns, 1.0, bulletin.pairs.shape)))
    empty = (values_at(among, rows, columns) == 0) & (rows != columns)
    ends = np.cumsum([len(known) ** 2 for known in dossiers])
    kept = []
    for known, cells in zip(dossiers, np.split(empty, ends[:-1]), strict=True):
        gaps = cells.reshape(len(known), -1) | cells.reshape(len(known), -1).T
        faults, keep = gaps.sum(axis=1), np.ones(len(known), dtype=np.bool_)
        while faults[worst := faults.argmax()] > 0:
            keep[worst] = False
            faults = (faults - gaps[worst]) * keep
        kept.append(known[keep])
    return marks(kept, len(bulletin.ranks))


class CovarianceAttack:
    """Shown each bulletin in turn, it keeps every item's best evidence over the periods."""

    def __init__(self, dossiers: Dossiers, first: Bulletin) -> None:
        self._dossiers = dossiers
        self._known = marks(dossiers, len(first.ranks))
        self._last = first
        # The inference window is one round of the chunks. With one chunk, the three deltas are the same.
        self._window = len(first.holders)
        self._deltas = list(DELTAS) if self._window > 1 else ["covariance_strict"]
        self._pending: list[tuple[Matrix, Matrix]] = []
        self._best: dict[str, Matrix] = dict.fromkeys(self._deltas, csr_array(self._known.shape))
        self._by_support: Matrix = csr_array(self._known.shape)

    def observe(self, bulletin: Bulletin) -> None:
        self._pending.append((propagated(self._dossiers, self._last), change(self._last, bulletin)))
        self._last = bulletin
        if len(self._pending) == self._window:
            self._infer()

    def guesses(self) -> dict[str, Guesses]:
        """Algorithm 2. Confidence orders guesses by score, and then by support."""
        self._finish()
        return {name: without(best, self._known) for name, best in self._best.items()}

    def choose(self, dossier: Integers, options: Integers) -> Guesses:
        """Algorithm 3. For each question, the options with the most support and then the best score.

        Each question has an entry in `dossier` and a row of `options`. So has the result, by position.
        """
        self._finish()
        shape = (len(options), options.shape[1])
        if not len(dossier):
            return csr_array(shape)
        evidence = values_at(self._by_support, np.repeat(dossier, shape[1]), options.ravel())
        evidence = evidence.reshape(options.shape)
        question, option = np.nonzero((evidence > 0) & (evidence == evidence.max(axis=1, keepdims=True)))
        return matrix(question, option, evidence[question, option], shape)

    def _finish(self) -> None:
        while self._pending:
            self._infer()

    def _infer(self) -> None:
        usable = self._pending[0][0]
        changes = [step for _, step in self._pending]
        del self._pending[0]
        for name in self._deltas:
            delta = DELTAS[name](changes)
            supports = usable @ with_values(delta, delta.data > 0)
            rows, _, support = entries(supports)
            score = support / usable.sum(axis=1)[rows] * (support >= LEAST_SUPPORT)
            confidence = with_values(supports, (score + support * 1e-6) * (score >= LEAST_SCORE))
            self._best[name] = csr_array(self._best[name].maximum(confidence))
            if name == self._deltas[-1]:
                evidence = with_values(supports, (support + score / 2) * (score >= CHOICE_SCORE))
                self._by_support = csr_array(self._by_support.maximum(evidence))
