"""Times the hiding planner on 50,000 bookmarks, beside a greedy search that hides one at a time.

python benchmarks/hiding_plan.py [BOOKMARKS]

Exits with 1 if a plan takes over 5 CPU seconds.
"""

import sys
import time

import numpy as np
from scipy.stats import entropy

from forgery.hiding import Table, curve, number_for, to_threshold
from profiles.categories import CATEGORIES, Vector
from profiles.risk import risk_bits

LIMIT_SECONDS = 5


def one_at_a_time(rows: Table, population: Vector, threshold: float) -> int:
    kinds, copies = np.unique(rows, axis=0, return_counts=True)
    left = rows.sum(axis=0)
    while risk_bits(left, population) > threshold:
        shown = np.flatnonzero(copies)
        best = shown[np.argmin(entropy(left - kinds[shown], population, axis=1))]
        left, copies[best] = left - kinds[best], copies[best] - 1
    return len(rows) - int(copies.sum())


if __name__ == "__main__":
    size, random = int(sys.argv[1]) if sys.argv[1:] else 50_000, np.random.default_rng(0)
    population, none = random.dirichlet(np.full(len(CATEGORIES), 4.0)), np.zeros(len(CATEGORIES))
    taste = 0.5 * population + 0.5 * random.dirichlet(np.full(len(CATEGORIES), 0.1))
    rows = random.multinomial(1 + random.poisson(3, size), random.dirichlet(taste * 2, size)).astype(float)
    risk, times = risk_bits(rows.sum(axis=0), population), []
    print(f"{size:,} bookmarks, {risk:.2f} bits")
    for threshold in (0.7 * risk, 0.2 * risk, 0.0):  # the last is the longest search
        started = time.process_time()
        plan = to_threshold(rows, none, population, threshold)
        times.append(time.process_time() - started)
        print(f"To {threshold:.2f} bits: hides {len(plan.hidden):,} in {times[-1]:.2f} CPU seconds")
    started = time.process_time()
    curve(rows, none, population, [number_for(step / 20, size) for step in range(11)])
    middle = time.process_time()
    print(f"A curve of 11 points up to half: {middle - started:.2f} CPU seconds")
    hidden = one_at_a_time(rows, population, 0.7 * risk)
    ratio = (time.process_time() - middle) / times[0]
    print(f"One at a time, to {0.7 * risk:.2f} bits: hides {hidden:,}, and takes {ratio:.0f} times as long")
    sys.exit(max(times) > LIMIT_SECONDS)
