"""The cosine content-based recommender, scored without luck.

With 13 categories, thousands of items share a profile, so the end of a top-V list nearly always
falls inside a tie. Each tied item counts by its chance of being shown if ties were broken at random.
Items with the same profile are scored once, as a group.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from lab.tradeoff.corpus import Corpus, Floats, Integers, Mask

_STEPS = 10**9  # cosines that differ only by rounding error must tie
_BLOCK_CELLS = 500_000  # scores held at once


class Recommender:
    """Offers `users` the items that anyone has in the test set, except those they trained on."""

    def __init__(self, corpus: Corpus, test: Mask, users: Integers) -> None:
        items = np.unique(corpus.item[test])
        counts = corpus.item_profiles()[items].astype(np.int64)
        lowest_terms = counts // np.maximum(np.gcd.reduce(counts, axis=1), 1)[:, None]
        profiles, group, sizes = np.unique(lowest_terms, axis=0, return_inverse=True, return_counts=True)
        group_of = np.full(corpus.item.max() + 1, -1)
        group_of[items] = group

        def tally(posts: Mask) -> "csr_array[np.float64]":
            posts = posts & (group_of[corpus.item] >= 0)
            cells = (corpus.user[posts], group_of[corpus.item[posts]])
            everyone = csr_array((np.ones(len(cells[0])), cells), shape=(len(corpus.users), len(sizes)))
            return csr_array(everyone[users])

        self._directions = _unit(profiles.astype(np.float64))
        wanted, owned = tally(test), tally(~test)
        self.chance_precision: Floats = wanted.sum(axis=1) / (len(items) - owned.sum(axis=1))
        self._sizes = sizes
        rows = max(1, _BLOCK_CELLS // len(sizes))
        blocks = [slice(start, start + rows) for start in range(0, len(users), rows)]
        self._blocks = [(block, wanted[block], owned[block].tocoo()) for block in blocks]

    def precision(
        self, apparent: Floats, lengths: Sequence[int], *, rerank: tuple[Floats, int] | None = None
    ) -> Floats:
        """Each user's expected precision (columns) at each list length (rows).

        With `rerank`, the real profiles and a longer length, the user fetches that many items and
        sorts them again by their real profile.
        """
        fetched = max(lengths) if rerank is None else rerank[1]
        result = np.zeros((len(lengths), len(apparent)))
        for block, wanted, owned in self._blocks:
            scores = _unit(apparent[block]) @ self._directions.T
            # Only groups with an item left to offer may count towards the `fetched` best.
            spent = owned.data == self._sizes[owned.col]
            scores[owned.row[spent], owned.col[spent]] = -1
            last = max(0, scores.shape[1] - fetched)
            floor = np.maximum(np.partition(scores, last, axis=1)[:, last], 0) - 2 / _STEPS
            cells = np.flatnonzero(scores >= floor[:, None])
            user, group = np.divmod(cells, scores.shape[1])
            offered = self._sizes[group] - owned.toarray().ravel()[cells]
            hits = wanted.toarray().ravel()[cells]
            score = scores.ravel()[cells]
            if rerank is not None:
                (share,) = _shown_shares(user, score, offered, [fetched])
                kept = share > 0
                user, offered, hits = user[kept], (offered * share)[kept], (hits * share)[kept]
                score = (_unit(rerank[0][block]) @ self._directions.T).ravel()[cells[kept]]
            for row, share in enumerate(_shown_shares(user, score, offered, lengths)):
                result[row, block] = np.bincount(user, hits * share, len(scores)) / lengths[row]
        return result


def _shown_shares(user: Integers, score: Floats, items: Floats, lengths: Sequence[int]) -> list[Floats]:
    """For each length, the share of each entry's items that fits in its user's list."""
    keys = user * (_STEPS + 1) + np.rint((1 - score) * _STEPS).astype(np.int64)
    ties, tie_of = np.unique(keys, return_inverse=True)
    tied = np.bincount(tie_of, items)
    before = np.cumsum(tied) - tied
    owner = ties // (_STEPS + 1)
    ahead = before - before[np.searchsorted(owner, np.arange(owner[-1] + 1))][owner]
    return [np.clip((length - ahead) / tied, 0, 1)[tie_of] for length in lengths]


def _unit(rows: Floats) -> Floats:
    norms = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(norms > 0, norms, 1.0)
