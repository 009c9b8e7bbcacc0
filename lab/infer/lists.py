"""Algorithm 1: infers from items that appear or rise in the related-items lists of known items."""

import numpy as np
from scipy.sparse import csr_array

from lab.infer.public import (
    Bulletin,
    Dossiers,
    Guesses,
    Matrix,
    entries,
    marks,
    values_at,
    with_values,
    without,
)

ATTACKS = ("list_count", "list_weighted", "list_rank_hint")


class ListAttack:
    """Shown each bulletin in turn, it keeps every item's best score over the periods."""

    def __init__(self, dossiers: Dossiers, first: Bulletin) -> None:
        self._known = marks(dossiers, len(first.ranks))
        self._last = first
        self._best: dict[str, Matrix] = dict.fromkeys(ATTACKS, csr_array(self._known.shape))

    def observe(self, bulletin: Bulletin) -> None:
        moves = bulletin.related - self._last.related
        rose = with_values(moves, moves.data > 0)
        weighted = self._weights(bulletin) @ rose
        # A rise may be the known item's doing. An item that someone added also climbs in popularity.
        climbed = bulletin.ranks < self._last.ranks
        hinted = with_values(weighted, weighted.data * climbed[weighted.indices])
        for name, scores in zip(ATTACKS, (self._known @ rose, weighted, hinted), strict=True):
            self._best[name] = csr_array(self._best[name].maximum(scores))
        self._last = bulletin

    def guesses(self) -> dict[str, Guesses]:
        return {name: without(best, self._known) for name, best in self._best.items()}

    def _weights(self, bulletin: Bulletin) -> Matrix:
        """Obscure known items weigh more, and those that are in each other's lists weigh less."""
        listed = with_values(bulletin.related, bulletin.related.data > 0)
        rows, items, _ = entries(self._known)
        alike = values_at(csr_array(self._known @ listed.maximum(listed.T)), rows, items)
        # By Zipf's law, the logarithm of a rank is close to the item's inverse document frequency.
        return with_values(self._known, np.log1p(bulletin.ranks[items]) / np.sqrt(1 + alike))
