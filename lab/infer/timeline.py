"""Turns a dated folksonomy into a site's record, and chooses when to watch and whom."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np

from lab.folksonomy import Folksonomy
from lab.infer.public import Floats, Integers
from lab.infer.site import Record
from profiles.errors import TagveilError

type Period = Literal["day", "week", "month"]

_DAY = 86400
_ENOUGH_TARGETS = 10


@dataclass(frozen=True, slots=True)
class Timeline:
    record: Record
    users: Sequence[str]
    items: Sequence[str]
    period: Period
    first: int  # the first watched period, counted from 1970
    targets: Integers
    known: Sequence[int]  # those of the amounts asked for that the targets' histories allow

    def period_of(self, times: Sequence[float]) -> Integers:
        return _periods(np.array(times, dtype=np.float64), self.period) - self.first

    def first_day(self, period: int) -> str:
        number = self.first + period
        if self.period == "month":
            return f"{np.datetime64(number, 'M')}-01"
        return str(np.datetime64(number * 7 - 3 if self.period == "week" else number, "D"))


def lay_out(
    data: Folksonomy,
    random: np.random.Generator,
    *,
    known: Sequence[int],
    targets: int,
    periods: int | None = None,
    period: Period | None = None,
    start: datetime | None = None,
) -> Timeline:
    """A target has `max(known)` items before the watch and adds one during it.

    Without `start`, the watch covers the stretch that has the most such users.
    """
    if not data.dated:
        raise TagveilError(
            f"{data.name} has no dates, and inference works from changes over time. Use data with a "
            "column named time, timestamp or date."
        )
    users = sorted(data.posts)
    # Item numbers are public and break ties, so they must not follow the order of the posts.
    names = sorted({post.url for posts in data.posts.values() for post in posts})
    items = [names[position] for position in random.permutation(len(names))]
    number = {name: position for position, name in enumerate(items)}
    user = np.repeat(np.arange(len(users)), [len(data.posts[name]) for name in users])
    item = np.array([number[post.url] for name in users for post in data.posts[name]])
    times = np.array([post.saved_at for name in users for post in data.posts[name]], dtype=np.float64)
    period = period or _natural_period(times)
    periods = periods or (12 if period == "month" else 26)
    when = _periods(times, period)

    levels = sorted(known)
    while True:
        if start is None:
            first = _busiest_start(user, when, levels[-1], periods)
        else:
            first = int(_periods(np.array([start.timestamp()]), period)[0])
        earlier = np.bincount(user, when < first)
        active = np.bincount(user, (when >= first) & (when < first + periods))
        eligible = np.flatnonzero((earlier >= levels[-1]) & (active > 0))
        if len(eligible) >= _ENOUGH_TARGETS or len(levels) == 1:
            break
        levels.pop()
    if not len(eligible):
        oldest, newest = (np.datetime64(int(time // _DAY), "D") for time in (times.min(), times.max()))
        raise TagveilError(
            f"No user in {data.name} has {levels[0]} items before the watched {period}s and adds another "
            f"during them. Its dates run from {oldest} to {newest}. Try a smaller --known, a shorter --period "
            "or another --start."
        )
    periods = min(periods, int(when.max()) - first + 1)
    kept = when < first + periods
    record = Record(user[kept], item[kept], when[kept] - first, (len(users), len(items)), periods)
    chosen = np.sort(random.choice(eligible, min(targets, len(eligible)), replace=False))
    return Timeline(record, users, items, period, first, chosen, levels)


def _natural_period(times: Floats) -> Period:
    """Weeks, unless the dates are too coarse or too close together for that."""
    days = np.unique(times // _DAY)
    if days[-1] - days[0] < 60:
        return "day"
    return "month" if np.median(np.diff(days)) > 14 else "week"


def _periods(times: Floats, period: Period) -> Integers:
    days = (times // _DAY).astype(np.int64)
    if period == "month":
        return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    return (days + 3) // 7 if period == "week" else days  # 1970 began on a Thursday


def _busiest_start(user: Integers, when: Integers, history: int, periods: int) -> int:
    """The posts come by user, oldest first."""
    later = np.flatnonzero(np.arange(len(user)) - np.searchsorted(user, user) >= history)
    # A post is its user's first in the watch if that starts after their last, and not too long before it.
    opens, closes = np.maximum(when[later - 1], when[later] - periods) + 1, when[later]
    origin, span = int(when.min()), int(np.ptp(when)) + 2
    steps = np.bincount(opens - origin, minlength=span) - np.bincount(closes + 1 - origin, minlength=span)
    return origin + int(np.cumsum(steps).argmax())
