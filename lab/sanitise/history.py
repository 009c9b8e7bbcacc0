"""A bookmark history as a utility database.

A period of bookmarking is a transaction, a tag's uses in it are its quantity, and its rarity is its profit.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Literal

from profiles.posts import Post
from profiles.rarity import rarity_bits

type Period = Literal["bookmark", "day", "week", "month"]
type Combination = tuple[str, ...]  # tag keys, sorted
type Uses = Mapping[str, Sequence[int]]  # the entries that carry each tag, in one period or under one URL
type Removals = Mapping[int, Collection[str]]  # tag keys, by the entry's position in the file

# More than this in a day is an import, whose date says nothing of what was saved together.
BULK_DAY = 100

_SECONDS_A_DAY = 86400
_PERIOD_NAMES = {"day": "%Y-%m-%d", "week": "%G-%V", "month": "%Y-%m"}


class History:
    """`posts` has one post for each entry in the file, even where a URL is repeated."""

    def __init__(self, posts: Sequence[Post], period: Period) -> None:
        self.posts, self.period = posts, period
        self.tags = [post.tag_keys for post in posts]
        self.entries_with: dict[str, list[int]] = {}
        for entry, tags in enumerate(self.tags):
            for tag in tags:
                self.entries_with.setdefault(tag, []).append(entry)
        self.profits = {tag: max(1, round(rarity_bits(tag))) for tag in self.entries_with}
        periods = _period_numbers(posts, period)
        self.by_period = {tag: _grouped(entries, periods) for tag, entries in self.entries_with.items()}
        first: dict[str | int, int] = {}
        self._pages = [first.setdefault(post.url.strip() or at, at) for at, post in enumerate(posts)]

    def periods_with(self, combination: Combination) -> list[Uses]:
        return _holding_all({tag: self.by_period.get(tag, {}) for tag in combination})

    def pages_with(self, combination: Combination) -> list[Uses]:
        """The same by URL, since an importer unites the tags of a repeated one, whatever its dates."""
        return _holding_all(
            {tag: _grouped(self.entries_with.get(tag, ()), self._pages) for tag in combination}
        )

    def score(self, combination: Combination) -> int:
        """The combination's utility: uses times rarity, over the periods that hold all of it."""
        periods = self.periods_with(combination)
        return sum(self.profits[tag] * len(entries) for uses in periods for tag, entries in uses.items())


def _grouped(entries: Iterable[int], group_of: Sequence[int]) -> dict[int, list[int]]:
    groups: dict[int, list[int]] = {}
    for entry in entries:
        groups.setdefault(group_of[entry], []).append(entry)
    return groups


def _holding_all(by_tag: Mapping[str, Mapping[int, Sequence[int]]]) -> list[Uses]:
    fewest = min(by_tag.values(), key=len)
    shared = (group for group in fewest if all(group in groups for groups in by_tag.values()))
    return [{tag: groups[group] for tag, groups in by_tag.items()} for group in shared]


def _period_numbers(posts: Sequence[Post], period: Period) -> list[int]:
    """Name each entry's period by its first entry. One with no telling date is a period of its own."""
    days = [None if post.saved_at is None else post.saved_at // _SECONDS_A_DAY for post in posts]
    names = {
        day: datetime.fromtimestamp(day * _SECONDS_A_DAY, UTC).strftime(_PERIOD_NAMES[period])
        for day, entries in Counter(days).items()
        if day is not None and entries <= BULK_DAY and period != "bookmark"
    }
    first: dict[str | int, int] = {}
    return [first.setdefault(at if day is None else names.get(day, at), at) for at, day in enumerate(days)]
