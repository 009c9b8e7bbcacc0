"""The hiding planner beside the exact answer, for each user of a data set who is over the threshold.

python benchmarks/hiding_exact.py DATA/delicious.tsv
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from forgery.hiding import Table, to_threshold
from lab.folksonomy import load_folksonomy
from lab.tradeoff.corpus import Corpus
from profiles.categories import Vector, shares
from profiles.categoriser.categoriser import Categoriser
from profiles.risk import DEFAULT_THRESHOLD_BITS, ENOUGH_TAGS, risk_bits


def fewest(rows: Table, population: Vector) -> int | None:
    """Cutting planes. Risk is at least the mean of log(p/q) over what is left, for any shares p."""
    kinds, copies = np.unique(rows, axis=0, return_counts=True)
    cuts, kept, ones = [LinearConstraint(kinds.sum(axis=1), lb=ENOUGH_TAGS)], copies, np.ones(len(kinds))
    while risk_bits(left := kept @ kinds, population) > DEFAULT_THRESHOLD_BITS + 1e-6:
        surprise = np.log2(shares(left + 1e-6) / population)
        cuts.append(LinearConstraint(kinds @ (surprise - DEFAULT_THRESHOLD_BITS), ub=0))
        result = milp(-ones, integrality=ones, bounds=Bounds(0, copies), constraints=cuts)
        if result.x is None:
            return None
        kept = result.x.round()
    return int(len(rows) - kept.sum())


if __name__ == "__main__":
    corpus = Corpus.of(load_folksonomy(Path(sys.argv[1])), Categoriser())
    population, outcomes = shares(corpus.counts.sum(axis=0) + 1), Counter[str]()
    for rows in corpus.accounts():
        if rows.sum() >= ENOUGH_TAGS and risk_bits(rows.sum(axis=0), population) > DEFAULT_THRESHOLD_BITS:
            plan = to_threshold(rows, np.zeros_like(population), population, DEFAULT_THRESHOLD_BITS)
            best = fewest(rows, population)
            if plan.risk_bits > DEFAULT_THRESHOLD_BITS:
                outcomes["No cure exists" if best is None else "A cure was missed"] += 1
            else:
                outcomes[f"{len(plan.hidden) - best} more than the fewest"] += 1
    for outcome, users in sorted(outcomes.items()):
        print(f"{outcome}: {users} users")
