"""Operations on rows of unequal length that lie end to end in one array."""

import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.int64]
type Floats = NDArray[np.float64]


def starts_of(lengths: Ints) -> Ints:
    return np.cumsum(lengths) - lengths


def owners(lengths: Ints) -> Ints:
    """The row of each entry."""
    return np.repeat(np.arange(len(lengths)), lengths)


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges from each start, end to end."""
    positions = np.repeat(starts - starts_of(lengths), lengths)
    positions += np.arange(len(positions))
    return positions


def sum_by(keys: Ints, values: Ints, size: int) -> Ints:
    sums = np.zeros(size, dtype=np.int64)
    np.add.at(sums, keys, values)
    return sums


def run_starts(keys: Ints) -> Ints:
    """Where each run of equal keys begins."""
    changed = np.ones(len(keys), dtype=np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=changed[1:])
    return np.flatnonzero(changed)


def compact(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """Give keys below `size` slots in a small table, in order. Returns (key by slot, slot by entry)."""
    if size <= 8 * len(keys):
        return np.arange(size), keys
    return np.unique(keys, return_inverse=True)


def stable_order(keys: Ints, size: int) -> Ints:
    # NumPy sorts 16-bit keys by radix, several times as fast as wider ones.
    return np.argsort(keys.astype(np.min_scalar_type(size)), kind="stable")


def chunks(costs: Ints, budget: int) -> list[tuple[int, int]]:
    """Split into consecutive (start, stop) ranges that each cost about `budget`."""
    firsts = run_starts(starts_of(costs) // budget).tolist()
    return list(zip(firsts, [*firsts[1:], len(costs)], strict=True))


def left_in_run(keys: Ints) -> Ints:
    """How many entries follow each one in its run of equal keys."""
    edges = np.append(run_starts(keys), len(keys))
    return np.asarray(np.repeat(edges[1:] - 1, np.diff(edges)) - np.arange(len(keys)))


def sums_after(values: Ints, following: Ints) -> Ints:
    """For each entry, the sum of the next `following` values."""
    running = np.cumsum(values)
    return np.asarray(running[np.arange(len(values)) + following] - running)


def runs(keys: Ints) -> tuple[Ints, Ints]:
    """The start and length of each run of equal keys."""
    starts = run_starts(keys)
    return starts, np.diff(starts, append=len(keys))
