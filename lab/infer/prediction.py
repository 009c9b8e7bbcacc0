"""Ordinary recommenders with the attackers' knowledge: the baselines that inference has to beat."""

import numpy as np

from lab.infer.public import (
    Bulletin,
    Dossiers,
    Guesses,
    Recommend,
    entries,
    marks,
    matrix,
    with_values,
    without,
)


def predict_additions(dossiers: Dossiers, bulletin: Bulletin) -> Guesses:
    """Score each item by the share of a known item's users who have it, summed over the known items."""
    known = marks(dossiers, len(bulletin.ranks))
    rows, _, count = entries(bulletin.pairs)
    holders = bulletin.holders[rows % len(bulletin.holders), rows]
    # Adding to the divisor stops an item with one user from vouching fully for all that user's items.
    return without(known @ with_values(bulletin.pairs, count / (holders + 10)), known)


def predict_history(dossiers: Dossiers, recommend: Recommend, items: int) -> Guesses:
    """What the site recommends to one ordinary account that holds the known items."""
    lists = [recommend([known]) for known in dossiers]
    rows = np.repeat(np.arange(len(lists)), [len(ranked) for ranked in lists])
    confidence = np.concatenate([1 / np.arange(1, len(ranked) + 1) for ranked in lists])
    return matrix(rows, np.concatenate(lists), confidence, (len(lists), items))
