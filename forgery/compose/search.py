"""The search among the unused pages for one that could pass for a given bookmark, and would lower the risk."""

import math
from collections.abc import Container, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from forgery.account import host_of
from forgery.budget import Aim, Mask
from forgery.compose.habits import Habits, is_joined
from forgery.compose.pool import NO_CATEGORY, Pool, names, shape
from profiles.categories import Vector
from profiles.posts import Post, page_key
from profiles.spelling import stem

type Rows = NDArray[np.intp]

# What a decoy pays for each way in which it differs from its model. They were set on the lab's tuning accounts.
PAGE_COSTS = np.array([8.0, 8.0, 3.0, 3.0, 6.0, 6.0])  # in the order of `shape`
HOST_COST = 10.0  # for how often its host recurs in the account
NOTES_COST = 6.0
LANGUAGE_COST = 100.0
MISSING_COST = 160.0  # for lacking all the model's tags, and in proportion for some
# A tag: whether the title holds it, how close they are in meaning, its length, and whether it has several words.
NAMED_COST, FIT_COST, LENGTH_COST, JOINED_COST = 4.0, 30.0, 80.0, 50.0
NEW_TAG_COST = 0.5
# Protection: for each tag in a category that is not needed, and for the waste of the whole beyond a limit.
WASTE_COST = 20.0
MOST_WASTE, EXCESS_COST = 0.45, 200.0
PLAIN_WASTE = 0.4  # a tag with no category does no good, but it spends none of the rate
NOISE = 0.5

SHORTLIST = 800  # pages that have their tags chosen at one time


@dataclass(frozen=True, slots=True)
class Model:
    """One of the user's bookmarks, for a decoy to take after."""

    post: Post
    language: str
    fits: list[float]  # how close each tag is to the title


class Search:
    """Lasts for one run of decoys, and is told of each."""

    def __init__(self, pool: Pool, habits: Habits, aim: Aim, taken: Container[str]) -> None:
        self._pool, self._habits, self._aim = pool, habits, aim
        self._rows = {key: row for row, key in enumerate(pool.keys)}
        self._free: Mask = (
            np.array([key not in taken for key in pool.keys], dtype=bool)
            & ~pool.topics[:, ~aim.allowed].any(axis=1)
            & np.isin(pool.languages, ["en", *habits.languages])
        )
        self._host_uses = np.array([habits.hosts[host] for host in pool.host_names.tolist()])
        self._new = np.array([word not in habits.spellings for word in pool.stems.tolist()], dtype=bool)

    def rule_out(self, row: int) -> None:
        self._free[row] = False

    def use(self, decoy: Post) -> None:
        row = self._rows.get(page_key(decoy.url))
        if row is not None:
            self.rule_out(row)
            self._host_uses[self._pool.hosts[row]] += 1
        for tag in decoy.tags:
            self._new &= self._pool.stems != stem(tag)

    def best(self, model: Model, dice: np.random.Generator) -> Iterator[tuple[int, list[str]]]:
        """Rows that keep to the rules, best first, each with stand-ins for the model's tags."""
        pool, rows = self._pool, np.flatnonzero(self._free)
        held, size = pool.held[rows], len(model.post.tags)
        wastes = np.append(self._aim.waste(held[:, :NO_CATEGORY].any(axis=0)), PLAIN_WASTE)
        cost = self._unlikeness(model, rows) + NOISE * dice.random(len(rows))

        # The shortlist goes by each page's least wasteful tags.
        order = np.argsort(wastes)
        took = np.diff(np.minimum(held[:, order].cumsum(axis=1), size), axis=1, prepend=0)
        hopes = (
            cost + _shortcomings(took, wastes[order], size) + WASTE_COST * took @ wastes[order] ** 2 / size
        )
        ranked = np.argsort(hopes)
        for start in range(0, len(rows), SHORTLIST):
            some = ranked[start : start + SHORTLIST]
            yield from self._tagged(model, rows[some], cost[some], wastes, dice)
            if size > 1:  # a decoy with fewer tags is likelier to be found than one further down
                return

    def _tagged(
        self, model: Model, rows: Rows, cost: Vector, wastes: Vector, dice: np.random.Generator
    ) -> Iterator[tuple[int, list[str]]]:
        pool, size = self._pool, len(model.post.tags)
        options, each = pool.options[rows], np.arange(len(rows))
        categories = pool.categories[options]
        prices = WASTE_COST * wastes[categories] ** 2 + NEW_TAG_COST * self._new[options]
        prices = np.where(pool.offered[rows], prices + NOISE * dice.random(prices.shape), np.inf)
        added = np.zeros((len(rows), NO_CATEGORY + 1))
        picks = []
        for slot, (tag, fit) in enumerate(zip(model.post.tags, model.fits, strict=True)):
            scores = (
                prices
                + NAMED_COST * (pool.named[rows] != names(model.post.title, tag))
                + FIT_COST * np.nan_to_num(np.abs(pool.fits[rows] - fit))
                + LENGTH_COST * np.abs(pool.lengths[options] - math.log(len(tag)))
                + JOINED_COST * (pool.joined[options] != is_joined(tag))
            )
            if slot == size - 1:  # a decoy with no category would do nothing
                scores[~added[:, :NO_CATEGORY].any(axis=1)[:, None] & (categories == NO_CATEGORY)] = np.inf
            best = scores.argmin(axis=1)
            found = np.isfinite(scores[each, best])
            cost = cost + np.where(found, scores[each, best], 0) / size
            added[each, categories[each, best]] += found
            prices[each, best] = np.inf
            picks.append(np.where(found, options[each, best], -1))
        cost = cost + _shortcomings(added, wastes, size)
        fine = np.flatnonzero(self._aim.acceptable(added[:, :NO_CATEGORY]))
        for at in fine[np.argsort(cost[fine])].tolist():
            yield int(rows[at]), [pool.words[pick[at]] for pick in picks if pick[at] >= 0]

    def _unlikeness(self, model: Model, rows: Rows) -> Vector:
        pool, post = self._pool, model.post
        cost: Vector = np.abs(pool.shapes[rows] - shape(post.url, post.title)) @ PAGE_COSTS
        # The model's own use of its host is already counted, and the decoy's is about to be.
        recurrence = np.log1p(self._host_uses)[pool.hosts[rows]]
        cost += HOST_COST * np.abs(recurrence - math.log(max(1, self._habits.hosts[host_of(post.url)])))
        cost += LANGUAGE_COST * (pool.languages[rows] != model.language)
        if post.notes:
            cost += NOTES_COST * np.abs(pool.notes[rows] - math.log1p(len(post.notes)))
        return cost


def _shortcomings(added: NDArray[np.float64], wastes: Vector, size: int) -> Vector:
    """The cost of having fewer tags than the model, and of wasting too much."""
    sizes = added.sum(axis=1)
    excess = np.maximum(added @ wastes / np.maximum(sizes, 1) - MOST_WASTE, 0)
    cost: Vector = MISSING_COST * (1 - sizes / size) + EXCESS_COST * excess
    return cost
