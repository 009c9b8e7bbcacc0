"""The pages on offer as tables, and the search among them for one that could pass for a given bookmark."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from forgery.account import MOST_TAGS, Page, host_of
from forgery.budget import Aim, Table
from forgery.compose.habits import Habits, stem
from profiles.categories import CATEGORIES, INDEX, Categorise, Vector
from profiles.posts import Post, page_key
from profiles.spelling import compact

NO_CATEGORY = len(CATEGORIES)
OPTIONS = 2 * MOST_TAGS
_PLURAL = re.compile(r"(?:ies?|y|s)$")  # what `city` and `cities` differ by; one of them is enough

# What a draft pays for each way in which it differs from the model, set on two real histories.
# The page: depth, length, digits and hyphens of its path, and the length and words of its title.
PAGE_COSTS = np.array([2.0, 1.5, 0.7, 0.7, 1.5, 1.5])
HOST_COST = 2.5  # for how often its host recurs in the account
NOTES_COST = 2.0
NAMED_COST, FIT_COST = 2.0, 15.0  # a tag: whether the title holds it, and how close they are in meaning
MISSING_COST = 9.0
# And for a tag in a category that is not needed, or that the account has never used.
WASTE_COST, NEW_TAG_COST = 5.0, 0.5
NOISE = 0.5
# Looks never outweigh protection: a draft whose tags waste more than this, on average, is a last resort.
MOST_WASTE = 0.45


class Pool:
    """Each table has a row for each page and, where it concerns tags, a column for each that fits it."""

    def __init__(self, pages: Sequence[Page], categorise: Categorise) -> None:
        distinct = {page_key(page.post.url): page for page in pages}
        self.keys, self.pages = list(distinct), list(distinct.values())
        posts = [page.post for page in self.pages]
        self._hosts = [host_of(post.url) for post in posts]
        self._shapes = np.array([_shape(post.url, post.title) for post in posts]).reshape(-1, len(PAGE_COSTS))
        self._notes = np.log1p([len(post.notes) for post in posts])
        named = categorise({tag for post in posts for tag in post.tags})
        self._words = list(named)
        self._categories = np.array(
            [INDEX.get(name or "", NO_CATEGORY) for name in named.values()], dtype=np.intp
        )
        position = {word: at for at, word in enumerate(self._words)}
        self._options = np.zeros((len(posts), OPTIONS), dtype=np.intp)
        self._offered, self._named = np.zeros((2, len(posts), OPTIONS), dtype=bool)
        self._fits = np.full((len(posts), OPTIONS), np.nan)
        self._topics = np.zeros((len(posts), NO_CATEGORY), dtype=bool)
        for row, page in enumerate(self.pages):
            own = {_PLURAL.sub("", compact(tag)): at for at, tag in enumerate(page.post.tags[:OPTIONS])}
            for at in own.values():
                tag = page.post.tags[at]
                self._options[row, at], self._offered[row, at] = position[tag], True
                self._named[row, at] = names(page.post.title, tag)
            self._fits[row, : len(page.fits)] = page.fits[:OPTIONS]
            topics = filter(None, [*page.topics, *map(named.get, page.post.tags)])
            self._topics[row, [INDEX[name] for name in topics]] = True

    def drafts(
        self, model: Post, fits: Sequence[float], habits: Habits, aim: Aim, dice: np.random.Generator
    ) -> Iterator[tuple[int, list[str], bool]]:
        """The rows that keep to the rules, best first, each with a stand-in for each of the model's tags.

        The last item says whether the draft is a last resort.
        """
        if not self.pages:
            return
        wastes = np.append(aim.waste(), 0.5)
        waste = wastes[self._categories]
        new = np.array([stem(word) not in habits.spellings for word in self._words])
        prices = np.where(self._offered, (WASTE_COST * waste**2 + NEW_TAG_COST * new)[self._options], np.inf)
        prices += NOISE * dice.random(prices.shape)
        categories, rows = self._categories[self._options], np.arange(len(self.pages))
        cost = self._unlikeness(model, habits) + NOISE * dice.random(len(rows))
        added = np.zeros((len(rows), NO_CATEGORY + 1))
        picks = []
        for tag, fit in zip(model.tags, fits, strict=True):
            unlike = NAMED_COST * (self._named != names(model.title, tag))
            scores = prices + unlike + FIT_COST * np.nan_to_num(np.abs(self._fits - fit))
            best = scores.argmin(axis=1)
            # A tag that would do more harm than its absence is left off.
            found = scores[rows, best] < MISSING_COST
            cost += np.where(found, scores[rows, best], MISSING_COST) / len(fits)
            added[rows, categories[rows, best]] += found
            prices[rows, best] = np.inf
            picks.append(np.where(found, self._options[rows, best], -1))
        fine: NDArray[np.bool_] = aim.acceptable(added[:, :NO_CATEGORY]) & ~self._topics[:, ~aim.allowed].any(
            axis=1
        )
        wasted = added @ wastes / np.maximum(added.sum(axis=1), 1)
        excess = np.maximum(wasted - MOST_WASTE, 0)
        for row in rows[fine][np.lexsort((cost[fine], excess[fine]))].tolist():
            yield row, [self._words[pick[row]] for pick in picks if pick[row] >= 0], bool(excess[row])

    def _unlikeness(self, model: Post, habits: Habits) -> Vector:
        cost: Table = np.abs(self._shapes - _shape(model.url, model.title)) @ PAGE_COSTS
        # The model's own use of its host is already counted, and the decoy's is about to be.
        recurrence = np.log1p([habits.hosts[host] for host in self._hosts])
        cost += HOST_COST * np.abs(recurrence - math.log(max(1, habits.hosts[host_of(model.url)])))
        if model.notes:
            cost += NOTES_COST * np.abs(self._notes - math.log1p(len(model.notes)))
        return cost


@lru_cache(maxsize=30_000)
def names(title: str, tag: str) -> bool:
    return stem(tag) in compact(title)


@lru_cache(maxsize=10_000)
def _shape(url: str, title: str) -> tuple[float, ...]:
    path = page_key(url).partition("/")[2]
    counts = (
        path.count("/") + bool(path),
        len(path),
        len(re.findall(r"\d", path)),
        path.count("-"),
        len(title),
        title.count(" "),
    )
    return tuple(map(math.log1p, counts))
