"""One site under one defence: runs every attack on its output, then marks the guesses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from lab.infer.covariance import CovarianceAttack
from lab.infer.lists import ListAttack
from lab.infer.neighbours import sybil_attack
from lab.infer.prediction import predict_additions, predict_history
from lab.infer.public import Dossiers, Guesses, Integers, Matrix, entries, marks, without
from lab.infer.scoring import Marked, mark
from lab.infer.site import Record, Rules, Site

OPTIONS = 4  # for a multiple-choice question
_NEAR = 25  # wrong options are drawn from this many additions either side, in order of popularity


@dataclass(frozen=True, slots=True)
class Outcome:
    attack: str
    guesses: Marked  # `target` is the dossier's position
    hidden: Matrix  # dossiers by items: what there was to find


def run_trial(
    real: Record,
    posted: Record,
    rules: Rules,
    owners: Integers,
    dossiers: Dossiers,
    *,
    seed: int = 0,
    step: Callable[[], None] = lambda: None,
) -> Iterator[Outcome]:
    """`posted` is `real` with any decoys, and `owners` has the user that each dossier is about."""
    items = posted.shape[1]
    real = Record(real.user, real.item, real.period, posted.shape, real.periods)
    site = Site(posted, rules)
    bulletins = site.bulletins(np.concatenate(dossiers))
    first = next(bulletins)
    predicted = predict_additions(dossiers, first)
    lists, covariances = ListAttack(dossiers, first), CovarianceAttack(dossiers, first)
    for bulletin in bulletins:
        lists.observe(bulletin)
        covariances.observe(bulletin)
        step()

    def unknown(record: Record, first_period: int | None, end: int) -> Matrix:
        return without(csr_array(record.between(first_period, end)[owners]), marks(dossiers, items))

    added, history = unknown(real, 0, real.periods), unknown(real, None, real.periods)
    for name, guesses in (lists.guesses() | covariances.guesses()).items():
        yield _outcome(name, guesses, added)

    # The attacker cannot tell a decoy from a real addition, so both are asked about.
    dossier, options = _questions(posted, owners, unknown(posted, 0, real.periods), seed)
    question, option, evidence = entries(covariances.choose(dossier, options))
    chosen = _cells(dossier[question], options[question, option])
    right = np.isin(chosen, _cells(*entries(added)[:2]))
    yield Outcome(
        "multiple_choice", mark(dossier[question], options[question, option], evidence, right), added
    )

    # As when a recommender is tested, the baseline is spared the items that the target had already.
    yield _outcome("prediction", without(predicted, unknown(posted, None, 0)), added)
    yield _outcome("sybil", sybil_attack(dossiers, site.recommend, rules.neighbours, items), history)
    yield _outcome("knn_prediction", predict_history(dossiers, site.recommend, items), history)


def _outcome(attack: str, guesses: Guesses, hidden: Matrix) -> Outcome:
    dossier, item, confidence = entries(guesses)
    right = np.isin(_cells(dossier, item), _cells(*entries(hidden)[:2]), assume_unique=True)
    return Outcome(attack, mark(dossier, item, confidence, right), hidden)


def _cells(rows: Integers, columns: Integers) -> Integers:
    return rows * 2**32 + columns


def _questions(posted: Record, owners: Integers, added: Matrix, seed: int) -> tuple[Integers, Integers]:
    """For each addition, its dossier and the options: the item, and others that the target never had.

    The others are about as popular, and someone else added them during the watch. Otherwise popularity
    alone would give the answer away.
    """
    random = np.random.default_rng(seed)
    popularity = np.bincount(posted.item, posted.period < 0)
    stock = np.unique(posted.item[posted.period >= 0])
    stock = stock[np.lexsort((random.random(len(stock)), popularity[stock]))]
    place = dict(zip(stock.tolist(), range(len(stock)), strict=True))
    held = set(_cells(posted.user, posted.item).tolist())
    dossiers, questions = [], []
    for dossier, item in zip(*(part.tolist() for part in entries(added)[:2]), strict=True):
        near = random.permutation(stock[max(0, place[item] - _NEAR) : place[item] + _NEAR + 1])
        cells = _cells(owners[dossier], near).tolist()
        wrong = [other for other, cell in zip(near.tolist(), cells, strict=True) if cell not in held]
        if len(wrong) >= OPTIONS - 1:
            dossiers.append(dossier)
            questions.append(sorted([item, *wrong[: OPTIONS - 1]]))
    return np.array(dossiers, dtype=np.int64), np.array(questions, dtype=np.int64).reshape(-1, OPTIONS)
