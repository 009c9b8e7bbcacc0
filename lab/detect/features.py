"""What an attacker can measure about each post of an account. No feature is told which posts are decoys."""

import math
import re
from collections import Counter
from collections.abc import Container, Sequence
from itertools import combinations
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from forgery.account import host_of
from forgery.languages import language_of
from forgery.supply.meanings import Meanings
from forgery.timing import DAY, HOUR
from lab.folksonomy import Folksonomy
from lab.simulation.cast import History
from lab.simulation.replay import Setting
from profiles.categories import INDEX, shares
from profiles.posts import Post
from profiles.spelling import compact, words_of

type Table = NDArray[np.float64]

FAMILIES = {
    "tag count": "tags per post",
    "spelling": "the case, separators, digits and length of tags",
    "title": "the title's length",
    "notes": "the length of the notes",
    "visibility": "public or private",
    "gaps": "gaps to the neighbouring posts",
    "calendar": "hour and weekday",
    "recurrence": "how often the tags, and pairs of them, recur in the account",
    "popularity": "how many other users have the tags",
    "fit": "how close the tags are in meaning, and how often other users pair them",
    "history": "likeness to the posts from before forgery began",
    "strategy": "whether the tags fall in the categories that forgery would fill",
    "sources": "whether the page and tags are in the starter list or the passing traffic",
    "address": "the address's depth, length, digits, hyphens and query, and how often its host recurs",
    "title fit": "how close the tags are to the title in meaning, and how many of them it holds",
    "feed list": "whether the host is among the feeds or in the starter list",
    "language": "how much of the account is in the title's language, and whether that is English",
}

_SEPARATOR = re.compile(r"[ _.+-]")
_MISSING = math.nan


def families_in(data: Folksonomy, *, pages: bool = False) -> list[str]:
    """The families that this data set can support. `pages` says that its addresses are real."""
    posts = [post for posts in data.posts.values() for post in posts]
    has = {
        "title": any(post.title for post in posts),
        "notes": any(post.notes for post in posts),
        "visibility": not all(post.public for post in posts),
        "gaps": data.timed,
        "calendar": data.timed,
        "sources": not pages,
        **dict.fromkeys(("address", "title fit", "feed list", "language"), pages),
    }
    return [family for family in FAMILIES if has.get(family, True)]


class Observer:
    """Sees the whole site, and knows the pages that decoys are made from."""

    def __init__(
        self,
        data: Folksonomy,
        sources: Sequence[Post],
        setting: Setting,
        meanings: Meanings,
        feed_hosts: Container[str] | None = None,
    ) -> None:
        self._data = data
        self._setting = setting
        self._meanings = meanings
        self._families = families_in(data, pages=feed_hosts is not None)
        self._feed_hosts = feed_hosts
        self._users: Counter[str | tuple[str, str]] = Counter()
        for posts in data.posts.values():
            self._users.update(_tags_and_pairs(posts))
        self._source_tags: dict[str, set[str]] = {}
        for post in sources:
            self._source_tags.setdefault(post.url, set()).update(map(compact, post.tags))
        self._source_words = set[str]().union(*self._source_tags.values())
        self._known: dict[str, dict[Post, list[float]]] = {}

    def features(self, history: History, posts: Sequence[Post]) -> dict[str, Table]:
        """A row for each of `posts`, which are the user's whole account with its decoys."""
        keys = [post.tag_keys for post in posts]
        alone = np.array(self._alone(history, posts))
        tables = {
            "tag count": _column([len(tags) for tags in keys]),
            "spelling": alone[:, :8],
            "title": _column([len(post.title) for post in posts]),
            "notes": _column([len(post.notes) for post in posts]),
            "visibility": _column([post.public for post in posts]),
            "recurrence": _recurrence(keys),
            "popularity": alone[:, 8:11],
            "fit": alone[:, 11:17],
            "history": alone[:, 17:20],
            "strategy": self._strategy(history, posts, keys),
            "sources": alone[:, 20:],
        }
        if self._data.timed:
            times = np.array([post.saved_at for post in posts], dtype=float)
            tables |= {"gaps": _gaps(times), "calendar": _calendar(times)}
        if self._feed_hosts is not None:
            tables |= {
                "address": _addresses(posts),
                "title fit": np.array([self._title_fit(post) for post in posts]),
                "language": _languages(posts),
                "feed list": _column([host_of(post.url) in self._feed_hosts for post in posts]),
            }
        return {family: _with_context(tables[family]) for family in self._families}

    def _alone(self, history: History, posts: Sequence[Post]) -> list[list[float]]:
        """What does not depend on the other decoys, and so can be kept for the next generator."""
        known = self._known.setdefault(history.user, {})
        own = _tags_and_pairs(self._data.posts[history.user])
        earlier = Counter(key for post in history.posts[: history.earlier] for key in post.tag_keys)
        self._meanings(
            [text for post in posts if post not in known for text in post.tag_keys]
        )  # in one batch
        earlier_vectors = self._meanings(list(earlier))
        for post in posts:
            if post in known:
                continue
            keys = post.tag_keys
            users = {key: self._users[key] - (key in own) for key in keys}
            vectors = self._meanings(keys)
            pairs = {pair: self._users[pair] - (pair in own) for pair in combinations(sorted(keys), 2)}
            overlaps = [count / (1 + min(users[a], users[b])) for (a, b), count in pairs.items()]
            cosines = [cosine for at, row in enumerate((vectors @ vectors.T).tolist()) for cosine in row[:at]]
            nearest = (vectors @ earlier_vectors.T).max(axis=1).tolist()
            words = [compact(key) for key in keys]
            known[post] = [
                *_spelling(post.tags),
                *_spread([math.log1p(count) for count in users.values()]),
                *_spread(cosines),
                *_spread(overlaps),
                fmean(math.log1p(earlier[key]) for key in keys),
                fmean(nearest),
                max(nearest),
                post.url in self._source_tags,
                fmean(word in self._source_tags.get(post.url, ()) for word in words),
                fmean(word in self._source_words for word in words),
            ]
        return [known[post] for post in posts]

    def _title_fit(self, post: Post) -> list[float]:
        held = [compact(tag) in compact(post.title) for tag in post.tags]
        return [*_spread(self._meanings.fits(post.title, post.tags)), fmean(held), len(words_of(post.title))]

    def _strategy(self, history: History, posts: Sequence[Post], keys: Sequence[tuple[str, ...]]) -> Table:
        setting = self._setting
        categories = setting.categorise({key for tags in keys for key in tags})
        tables = []
        for known in (history.posts[: history.earlier], posts):
            ratios = np.log(shares(setting.counts(known) + 0.5) / setting.population).tolist()
            ratio = {key: ratios[INDEX[name]] for key, name in categories.items() if name}
            tables.append([_spread([ratio[key] for key in tags if key in ratio]) for tags in keys])
        return np.hstack(tables)


def _tags_and_pairs(posts: Sequence[Post]) -> set[str | tuple[str, str]]:
    found: set[str | tuple[str, str]] = set()
    for post in posts:
        keys = sorted(post.tag_keys)
        found.update(keys, combinations(keys, 2))
    return found


def _column(values: Sequence[float]) -> Table:
    return np.array(values, dtype=float)[:, None]


def _spread(values: Sequence[float]) -> tuple[float, float, float]:
    return (min(values), fmean(values), max(values)) if values else (_MISSING,) * 3


def _spelling(tags: Sequence[str]) -> list[float]:
    return [
        *_spread([len(tag) for tag in tags]),
        fmean(tag != tag.lower() for tag in tags),
        fmean(tag.isupper() for tag in tags),
        fmean(bool(_SEPARATOR.search(tag)) for tag in tags),
        fmean(any(map(str.isdigit, tag)) for tag in tags),
        fmean(not (tag.isascii() and tag[0].isalnum()) for tag in tags),
    ]


def _addresses(posts: Sequence[Post]) -> Table:
    hosts = Counter(host_of(post.url) for post in posts)
    rows = []
    for post in posts:
        path, _, query = post.url.partition("//")[2].partition("/")[2].partition("?")
        depth = len([part for part in path.split("/") if part])
        digits, recurs = sum(map(str.isdigit, path)), math.log(hosts[host_of(post.url)])
        rows.append([depth, len(post.url), len(path), len(query), digits, path.count("-"), recurs])
    return np.array(rows)


def _languages(posts: Sequence[Post]) -> Table:
    codes = [language_of(post.title) for post in posts]
    uses = Counter(codes)
    return np.array([[uses[code] / len(codes), code == "en"] for code in codes])


def _recurrence(keys: Sequence[tuple[str, ...]]) -> Table:
    uses = Counter(key for tags in keys for key in tags)
    pairs = [list(combinations(sorted(tags), 2)) for tags in keys]
    pair_uses = Counter(pair for own in pairs for pair in own)
    repeats = Counter(frozenset(tags) for tags in keys)
    return np.array(
        [
            [
                *_spread([math.log(uses[key]) for key in tags]),
                fmean(uses[key] == 1 for key in tags),
                *_spread([math.log(pair_uses[pair]) for pair in own]),
                max(uses[key] for key in tags) / len(keys),
                repeats[frozenset(tags)],
            ]
            for tags, own in zip(keys, pairs, strict=True)
        ]
    )


def _gaps(times: NDArray[np.float64]) -> Table:
    """To the nearest two posts on each side. Posts of the same second are 0 apart, in whatever order."""
    ordered = np.pad(np.sort(times), 3, constant_values=_MISSING)
    first = np.searchsorted(ordered[3:-3], times, "left") + 3
    last = np.searchsorted(ordered[3:-3], times, "right") + 2
    before = [times - ordered[last - step] for step in (1, 2)]
    after = [ordered[first + step] - times for step in (1, 2)]
    return np.log1p(np.column_stack([*before, *after, np.fmin(before[0], after[0])]))


def _calendar(times: NDArray[np.float64]) -> Table:
    hours, days = times % DAY / HOUR, times // DAY
    weekdays = (days + 3) % 7
    apart = np.abs(hours[:, None] - hours)
    other_day = days[:, None] != days
    others = np.maximum(other_day.sum(axis=1), 1)
    usual_hour = ((np.minimum(apart, 24 - apart) < 1.5) & other_day).sum(axis=1) / others
    usual_weekday = ((weekdays[:, None] == weekdays) & other_day).sum(axis=1) / others
    return np.column_stack([hours, weekdays, usual_hour, usual_weekday])


def _with_context(table: Table) -> Table:
    """Each feature as it is, and as a distance from the account's own mean."""
    present = ~np.isnan(table)
    means = np.where(present, table, 0).sum(axis=0) / np.maximum(present.sum(axis=0), 1)
    return np.hstack([table, table - means])
