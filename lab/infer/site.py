"""A simulated site that replays a record of transactions and publishes recommendations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from lab.infer.public import Bulletin, Floats, Integers, Matrix, entries, matrix, with_values


@dataclass(frozen=True, slots=True)
class Record:
    """The site's hidden state: who added which item, and when. No user has an item twice."""

    user: Integers
    item: Integers
    period: Integers  # from 0 while the attacker watches, and negative before
    shape: tuple[int, int]  # users, items
    periods: int

    def between(self, first: int | None, end: int) -> Matrix:
        """Users by items, for the periods from `first`, or from the beginning, up to but not `end`."""
        chosen = self.period < end if first is None else (self.period >= first) & (self.period < end)
        return matrix(self.user[chosen], self.item[chosen], 1.0, self.shape)


@dataclass(frozen=True, slots=True)
class Rules:
    """What the operator chooses."""

    list_length: int = 50  # of related items and of personal recommendations
    update_every: int = 1  # periods
    least_users: int = 1  # an item with fewer appears nowhere
    chunks: int = 1  # each update refreshes the covariances of one chunk of the items, in turn
    neighbours: int = 10


class Site:
    def __init__(self, record: Record, rules: Rules) -> None:
        self._record = record
        self._rules = rules
        self._final = record.between(None, record.periods)
        self._final_by_item = csr_array(self._final.T)
        self._sizes = np.diff(self._final.indptr)
        self._listed = np.diff(self._final_by_item.indptr) >= rules.least_users

    def bulletins(self, asked: Integers) -> Iterator[Bulletin]:
        """Publish before the first watched period, then at each update until nothing is left to show."""
        record, rules = self._record, self._rules
        items = np.arange(record.shape[1])
        rows = _selector(np.isin(items, asked).astype(np.float64))
        held, pairs = csr_array(record.shape), csr_array((len(items), len(items)))
        ends = [*range(0, record.periods, rules.update_every), *[record.periods] * rules.chunks]
        last: Bulletin | None = None
        for update, end in enumerate(ends):
            added = record.between(ends[update - 1] if update else None, end)
            # Adding only the new pairs keeps an update's cost in step with the period's activity.
            new_pairs = csr_array(rows @ held.T) @ added + csr_array(rows @ added.T) @ (held + added)
            new_pairs.sort_indices()
            held, pairs = held + added, pairs + new_pairs
            holders: Floats = held.sum(axis=0)
            holders[holders < rules.least_users] = 0
            row, column, count = entries(pairs)
            shown = with_values(pairs, count * ((row != column) & (holders[row] > 0) & (holders[column] > 0)))
            related = _related(shown, holders, rules.list_length)
            by_chunk = np.tile(holders, (rules.chunks, 1))
            if last is not None and rules.chunks > 1:
                due = (items % rules.chunks == update % rules.chunks).astype(np.float64)
                shown = _selector(due) @ shown + _selector(1 - due) @ last.pairs
                shown.sort_indices()
                by_chunk = last.holders.copy()
                by_chunk[update % rules.chunks] = holders
            ranks = 1 + np.searchsorted(np.sort(-holders), -holders)
            last = Bulletin(related, ranks, shown, by_chunk, int(np.count_nonzero(self._sizes)))
            yield last

    def recommend(self, accounts: Sequence[Integers]) -> Integers:
        """Rank items by how many of the first account's nearest neighbours, by cosine, have them.

        The accounts join the site's users, as they are after the last period, for this call only.
        """
        own, others = accounts[0], accounts[1:]
        users, shared = np.unique(
            np.concatenate([_row(self._final_by_item, item) for item in own]), return_counts=True
        )
        mine = set(own.tolist())
        overlap = np.array([*(len(mine.intersection(other.tolist())) for other in others), *shared.tolist()])
        sizes = np.array([*map(len, others), *self._sizes[users].tolist()])
        nearest = np.argsort(-(overlap**2) / sizes, kind="stable")[: self._rules.neighbours]
        histories = [
            others[at] if at < len(others) else _row(self._final, int(users[at - len(others)]))
            for at in nearest[overlap[nearest] > 0].tolist()
        ]
        items, votes = np.unique(np.concatenate([own, *histories]), return_counts=True)
        votes[np.searchsorted(items, own)] = 0
        offered = self._listed[items] & (votes > 0)
        ranked: Integers = items[offered][np.argsort(-votes[offered], kind="stable")]
        return ranked[: self._rules.list_length]


def _related(pairs: Matrix, holders: Floats, length: int) -> Matrix:
    """Each row's most similar items by cosine. A tie goes to the lower item number, every time."""
    items = len(holders)
    # Within a row, this orders items as the cosine does, and carries the item in its low digits.
    similarity = np.rint(pairs.data**2 / holders[pairs.indices] * 1e6).astype(np.int64)
    keys = pairs.indices - similarity * items
    bounds = pairs.indptr.tolist()
    lists = [np.empty(0, dtype=np.int64)]
    for row in np.flatnonzero(np.diff(pairs.indptr)).tolist():
        best = keys[bounds[row] : bounds[row + 1]]
        if len(best) > length:
            best.partition(length)
        lists.append(np.sort(best[:length]))
    sizes = np.minimum(np.diff(pairs.indptr), length)
    rows = np.repeat(np.arange(items), sizes)
    place = np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[rows]
    return matrix(rows, np.concatenate(lists) % items, (length - place).astype(np.float64), (items, items))


def _selector(kept: Floats) -> Matrix:
    result = csr_array(diags_array(kept))
    result.eliminate_zeros()
    return result


def _row(table: Matrix, row: int) -> Integers:
    return table.indices[table.indptr[row] : table.indptr[row + 1]].astype(np.int64)
