"""Lists the tag combinations that say most about their owner."""

import math
from dataclasses import dataclass

from lab.mining.database import Database, TooManyPatternsError
from lab.mining.itemsets import mine_itemsets
from lab.sanitise.history import Combination, History
from profiles.errors import TagveilError

MAX_CANDIDATES = 50_000_000  # combinations within periods: a bound on the miner's work
MAX_PATTERNS = 2_000_000  # and on its memory

_TOO_MANY = "There are too many combinations of tags to weigh. Choose a shorter --period or a smaller --size."


@dataclass(frozen=True, slots=True)
class Finding:
    tags: Combination
    score: int
    periods: int
    bookmarks: int  # that carry all the tags


def measure(history: History, combination: Combination) -> Finding:
    periods = len(history.periods_with(combination))
    return Finding(combination, history.score(combination), periods, len(history.pages_with(combination)))


def most_identifying(history: History, count: int, size: int = 2) -> list[Finding]:
    """The highest-scoring combinations of `size` tags. Those that recur come before those seen once."""
    found = _highest(history, count, size, least_periods=2)
    if len(found) < count:
        once = _highest(history, count, size, least_periods=1)
        found = list(dict.fromkeys([*found, *once]))[:count]
    return [measure(history, combination) for combination in found]


def _highest(history: History, count: int, size: int, least_periods: int) -> list[Combination]:
    names = sorted(tag for tag, periods in history.by_period.items() if len(periods) >= least_periods)
    rows: dict[int, dict[int, int]] = {}
    for item, tag in enumerate(names):
        for period, entries in history.by_period[tag].items():
            rows.setdefault(period, {})[item] = len(entries) * history.profits[tag]
    useful = [row for row in rows.values() if len(row) >= size]
    if sum(math.comb(len(row), size) for row in useful) > MAX_CANDIDATES:
        raise TagveilError(_TOO_MANY)
    database = Database.from_rows(useful)
    # No combination scores more than its tags do apart. Lower the threshold from there until enough pass.
    totals = sorted(history.profits[tag] * len(history.entries_with[tag]) for tag in names)
    threshold = 2 * sum(totals[-size:]) if useful else 0
    found: list[Combination] = []
    while threshold > 1 and len(found) < count:
        threshold //= 2
        try:
            scores = mine_itemsets(database, threshold, max_size=size, limit=MAX_PATTERNS)
        except TooManyPatternsError:
            raise TagveilError(_TOO_MANY) from None
        found = []
        for items in sorted(scores, key=scores.__getitem__, reverse=True):
            tags = tuple(names[item] for item in items)
            if len(tags) == size and len(history.periods_with(tags)) >= least_periods:
                found.append(tags)
                if len(found) == count:
                    break
    return found
