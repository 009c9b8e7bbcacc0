"""The sybil method against a k-nearest-neighbour recommender."""

import numpy as np

from lab.infer.public import Dossiers, Guesses, Integers, Recommend, marks

CHECKS = 3


def sybil_attack(dossiers: Dossiers, recommend: Recommend, neighbours: int, items: int) -> Guesses:
    """With k accounts that hold the known items, one place among the k neighbours is left for the target.

    Someone else may take that place. So the attack is repeated with one known item left out, a few
    times, and confidence is the number of runs that name the item.
    """

    def run(histories: list[Integers]) -> Guesses:
        return marks([recommend([history] * neighbours) for history in histories], items)

    found = votes = run(list(dossiers))
    for check in range(CHECKS):
        fewer = [np.delete(known, check % len(known)) for known in dossiers]
        votes = votes + run(fewer).multiply(found).tocsr()
    return votes
