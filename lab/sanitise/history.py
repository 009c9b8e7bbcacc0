"""A bookmark history as a utility database.

A period of bookmarking is a transaction, a tag's uses in it are its quantity, and its rarity is its profit.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import Literal

from profiles.posts import Post
from profiles.rarity import rarity_bits

type Period = Literal["bookmark", "day", "week", "month"]
type Combination = tuple[str, ...]  # tag keys, sorted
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
        self.periods = _period_numbers(posts, period)
        first_with_url: dict[str, int] = {}
        self.pages = [
            first_with_url.setdefault(post.url.strip() or str(at), at) for at, post in enumerate(posts)
        ]

    def holders(self, combination: Combination, groups: Sequence[int]) -> dict[int, dict[str, list[int]]]:
        """Each period or page that has the whole combination, with the entries that carry each tag."""
        found: dict[int, dict[str, list[int]]] = {}
        for tag in combination:
            for entry in self.entries_with.get(tag, ()):
                found.setdefault(groups[entry], {}).setdefault(tag, []).append(entry)
        return {group: uses for group, uses in found.items() if len(uses) == len(combination)}

    def score(self, combination: Combination) -> int:
        """The combination's utility: uses times rarity, over the periods that hold all of it."""
        holders = self.holders(combination, self.periods).values()
        return sum(self.profits[tag] * len(entries) for uses in holders for tag, entries in uses.items())

    def period_count(self, combination: Combination) -> int:
        return len(self.holders(combination, self.periods))

    def bookmark_count(self, combination: Combination) -> int:
        return len(self.holders(combination, self.pages))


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
