"""Classifiers that learn on some users' accounts and hunt for decoys in the others'."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from lab.detect.features import Table
from profiles.categories import Vector
from profiles.posts import Post

_FORM = ("tag count", "spelling", "title", "notes", "visibility")
_TIMING = ("gaps", "calendar")
_ACCOUNT = (*_FORM, "recurrence", "popularity", "fit")
_HISTORY = (*_ACCOUNT, *_TIMING, "history", "strategy")
_PAGE = ("address", "title", "notes", "title fit", "tag count")
ATTACKERS = {
    "page": _PAGE,
    "page-feeds": (*_PAGE, "feed list"),
    "language": ("language",),
    "form": _FORM,
    "timing": _TIMING,
    "account": _ACCOUNT,
    "history": _HISTORY,
    "informed": (*_HISTORY, "sources", "address", "title fit", "feed list", "language"),
}

FOLDS = 3
FEW_USERS = 5  # so many are left out one at a time
RESAMPLES = 200


def suspicion(features: Table, is_decoy: NDArray[np.bool_], users: NDArray[np.intp], seed: int) -> Vector:
    """Each post's chance of being a decoy, from a model that never saw its account.

    A lone account has no others to learn from. There the model is told the truth about the rest of its posts.
    """
    scores, count = np.zeros(len(users)), int(users.max()) + 1
    folds = count if 1 < count <= FEW_USERS else FOLDS
    groups = users if count > 1 else np.arange(len(users))
    # Threads gain little on tables of this size, and lose much on a busy machine.
    with threadpool_limits(1):
        for fold in range(folds):
            test = groups % folds == fold
            varied = [len(np.unique(column[~np.isnan(column)])) > 1 for column in features[~test].T]
            if any(varied) and is_decoy[~test].any():
                model = HistGradientBoostingClassifier(
                    max_iter=80, max_leaf_nodes=20, max_bins=63, early_stopping=False, random_state=seed
                )
                model.fit(features[~test][:, varied], is_decoy[~test])
                scores[test] = model.predict_proba(features[test][:, varied])[:, 1]
    return scores


def auc_with_interval(
    scores: Vector, is_decoy: NDArray[np.bool_], users: NDArray[np.intp], seed: int
) -> tuple[float, float, float]:
    """The AUC, and a 95% interval from resampling whole users, whose posts are not independent."""
    levels = np.unique(scores, return_inverse=True)[1]

    def auc(weights: Vector) -> float:
        decoys, real = np.bincount(levels, weights * is_decoy), np.bincount(levels, weights * ~is_decoy)
        pairs = decoys.sum() * real.sum()
        return float(decoys @ (np.cumsum(real) - real / 2) / pairs) if pairs else 0.5

    count = int(users.max()) + 1
    draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    low, high = np.percentile([auc(draw[users].astype(float)) for draw in draws], [2.5, 97.5])
    return auc(np.ones(len(scores))), float(low), float(high)


def auc_by_account(scores: Vector, is_decoy: NDArray[np.bool_], users: NDArray[np.intp]) -> dict[int, float]:
    """For each account that has decoys. An attacker hunts in one account at a time."""
    with_decoys = np.unique(users[is_decoy]).tolist()
    return {
        user: float(roc_auc_score(is_decoy[users == user], scores[users == user])) for user in with_decoys
    }


def linked_share(accounts: Sequence[Sequence[Post]], seed: int) -> float:
    """How often the raw tags of one random half of an account pick out its other half among all users."""
    rng = np.random.default_rng(seed)
    halves = []
    for posts in accounts:
        order = rng.permutation(len(posts)).tolist()
        halves += [[key for at in half for key in posts[at].tag_keys] for half in (order[::2], order[1::2])]
    vectors = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(halves)
    likeness = (vectors[::2] @ vectors[1::2].T).toarray()
    best = likeness == likeness.max(axis=1, keepdims=True)
    return float(np.mean(best.diagonal() / best.sum(axis=1)))
