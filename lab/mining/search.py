"""Walks a tree of patterns a batch of branches at a time, so that NumPy does the work of many at once."""

from collections.abc import Callable, Iterator
from typing import Protocol, Self

import numpy as np

from lab.mining import arrays
from lab.mining.arrays import Ints
from lab.mining.database import TooManyPatternsError

type Found = tuple[Ints, Ints]  # patterns, one line each, and their utilities

WORTHWHILE = 0.9  # pruning or merging that leaves more than this share of the data is not worth its cost
_BATCH_ENTRIES = 60_000  # keeps the working arrays in the processor's cache
# After this many entries of work, sample this many a level, and stop if the estimate passes this many times
# the limit. A small sample is quick, but rough, and often misses the few branches that hold most patterns.
_SAMPLES = ((15_000_000, 200_000, 2.0), (30_000_000, 1_000_000, 1.2))


class Step(Protocol):
    """Several prefixes of one size, each extended by one item."""

    costs: Ints  # for each extension that may lead further (a branch), the entries that follow it

    def high(self) -> Found: ...

    def descend(self, branches: Ints) -> Self: ...


def search(
    root: Step,
    min_utility: int,
    max_size: int | None,
    limit: int,
    progress: Callable[[int, int], None] | None,
) -> Iterator[Found]:
    """Raises once the patterns pass `limit`, or sooner if the search is long and samples show that they will."""
    count, work, done, samples = 0, 0, 0.0, list(_SAMPLES)
    stack: list[Iterator[tuple[Step, float]]] = [iter([(root, 1.0)])]
    while stack:
        step, share = next(stack[-1], (None, 0.0))
        if step is None:
            stack.pop()
            continue
        patterns, utilities = step.high()
        if (count := count + len(utilities)) > limit:
            raise TooManyPatternsError(min_utility, limit)
        yield patterns.astype(np.min_scalar_type(patterns.max(initial=0))), utilities
        if len(stack) != max_size and len(step.costs):
            stack.append(_children(step, share))
            work += int(step.costs.sum())
        elif progress:
            done += share
            progress(round(1000 * done), 1000)
        if samples and work > samples[0][0]:
            _, entries, margin = samples.pop(0)
            if all(_sample_exceeds(root, entries, margin * limit, max_size, seed) for seed in range(2)):
                raise TooManyPatternsError(min_utility, limit, estimated=True)


def _children(step: Step, share: float) -> Iterator[tuple[Step, float]]:
    # The last branches tend to be the richest in patterns, so starting there meets the limit sooner.
    for start, stop in reversed(arrays.chunks(step.costs, _BATCH_ENTRIES)):
        yield step.descend(np.arange(start, stop)), share * (stop - start) / len(step.costs)


def _sample_exceeds(step: Step, entries: int, bound: float, max_size: int | None, seed: int) -> bool:
    """Knuth's estimate of a tree's size: follow a random share of each level, and scale up what is found."""
    random = np.random.default_rng(seed)
    estimate, weight, size = 0.0, 1.0, 1
    while (estimate := estimate + weight * len(step.high()[1])) <= bound:
        if size == max_size or not (branches := len(step.costs)):
            return False
        kept = min(branches, max(1, branches * entries // int(step.costs.sum())))
        step = step.descend(np.sort(random.choice(branches, kept, replace=False)))
        weight, size = weight * branches / kept, size + 1
    return True
