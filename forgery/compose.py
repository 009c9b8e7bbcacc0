"""Drafts decoys that take after one of the user's posts, and ranks them.

A draft is a page and some tags that fit it. Each tag stands in for one of the model post's tags: it
should be as often used in the account, as popular and as long, and as close to the post's other tags.
"""

from collections.abc import Container
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from forgery.account import Page
from forgery.budget import Aim, Table
from forgery.habits import Habits, words_of
from forgery.pool import NO_CATEGORY, Pool
from forgery.vocabulary import FAMILIAR_FIT, FIT
from forgery.words import shapes
from profiles.categories import Vector
from profiles.posts import Post

PAGES = 20
DRAFTS_PER_PAGE = 4

# A draft's cost is the sum of what follows. The figures were set on `lab detect`'s tuning users.

# Decoys aim to keep this much of the closed form's gain, and spend the rest on looking real.
EFFICIENCY = 0.88
SHORTFALL_COST = 2.0
# Below the floor, looks give way. It stands clear of 75% because the last post's worth goes unspent.
FLOOR = 0.83
FLOOR_COST = 40.0
# For a tag in a category that is not needed. It rises with the shortfall, and again below the floor.
WASTE_COST = 2.5
PRESSURE = 8.0
INSISTENCE = (1, 5)

# For a difference from the model: in a tag's uses, popularity, length, parts and digits, and in a
# pair's closeness, uses in passing traffic and uses in the account.
TAG_WEIGHTS = np.array([4, 1.3, 4, 2, 2])
PAIR_WEIGHTS = np.array([3, 1, 0.7])
SPREAD_COST = 0.33  # for the least, mean and greatest of each, over the post
MISSING_COST = 12.0
TITLE_COST = 3.0

# The nearest match tends to the average, and a decoy's tags go on to recur less than real ones do.
TAG_STRETCH = np.array([0.2, 0.1, 0.2, 0, 0])
TAG_OFFSETS = np.array([0.4, -0.1, 0, 0, 0])

TASTE_BONUS = 0.5
SOURCE_BONUS = {"seen": 0.5, "feed": 0.25}
NOISE = 0.5

type Positions = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Draft:
    page: Page
    words: list[str]  # in the order of the model's tags


class Composer:
    """Makes the drafts for one decoy, of up to `size` tags."""

    def __init__(
        self, pool: Pool, habits: Habits, aim: Aim, model: Post, size: int, rng: np.random.Generator
    ) -> None:
        self._pool = pool
        self._habits = habits
        self._aim = aim
        self._rng = rng
        self._model = model
        self._slots = list(words_of(model.tags))[:size]
        # A decoy's use of a word is about to be counted, and the model's already is.
        uses = np.log1p(pool.marked(habits.uses))
        self._tags = np.column_stack([uses, pool.vocabulary.word_popularity, pool.word_shapes]) * TAG_WEIGHTS
        self._wanted = self._targets()
        self._unlike = np.array([_distance(self._tags, wanted) for wanted in self._wanted])

        waste = np.append(np.where(aim.allowed, aim.waste(), np.inf), 0.0)[pool.word_categories]
        familiar = pool.marked(dict.fromkeys(habits.reusable(model.public), 1)) > 0
        offered = pool.fits >= np.where(familiar, FAMILIAR_FIT, FIT)[pool.options]
        self._waste = np.where(offered, waste[pool.options], np.inf)
        self._useful = ((self._waste < 1) & (pool.word_categories != NO_CATEGORY)[pool.options]).any(axis=1)

    def drafts(self, taste: Vector, taken: Container[str]) -> list[Draft]:
        """Drafts that keep to the rules, best first."""
        pool = self._pool
        liking = TASTE_BONUS * taste + pool.bonus(SOURCE_BONUS)
        if self._model.title:
            liking -= TITLE_COST * np.abs(np.log(pool.title_lengths / len(self._model.title)))
        so_far = self._aim.efficiency_so_far()
        waste_cost = WASTE_COST * (1 + PRESSURE * max(0, EFFICIENCY - so_far))
        ranked: list[tuple[float, float, Draft]] = []
        for insistence in INSISTENCE:
            ranked += self._attempt(self._waste * waste_cost * insistence, liking, taken)
            ranked.sort(key=itemgetter(0))
            if ranked and ranked[0][1] >= FLOOR:
                break
        return [draft for *_, draft in ranked]

    def _attempt(
        self, price: Table, liking: Vector, taken: Container[str]
    ) -> list[tuple[float, float, Draft]]:
        """The best drafts at these prices for the pages' options, each with its cost and efficiency."""
        pool = self._pool
        shortlist = self._shortlist(price, liking, taken)
        if not shortlist:
            return []
        pages = np.repeat(shortlist, DRAFTS_PER_PAGE)
        picks, cost = self._match(shortlist, price[shortlist])
        categories = np.where(picks < 0, NO_CATEGORY, pool.word_categories[picks])
        added = np.eye(NO_CATEGORY + 1)[categories].sum(axis=1)[:, :NO_CATEGORY]
        fine = self._aim.acceptable(added)
        if not fine.any():
            return []
        pages, picks, efficiency = pages[fine], picks[fine], self._aim.efficiency(added[fine])
        shortfall = SHORTFALL_COST * (EFFICIENCY - efficiency).clip(0) + FLOOR_COST * (
            FLOOR - efficiency
        ).clip(0)
        # One decoy moves the efficiency of many only a little, and must answer for it all the same.
        cost = cost[fine] - liking[pages] + shortfall * (1 + self._aim.posted / len(self._slots))
        return [
            (
                cost[row],
                efficiency[row],
                Draft(pool.pages[pages[row]], [pool.words[w] for w in picks[row] if w >= 0]),
            )
            for row in np.argsort(cost)[:PAGES]
        ]

    def _shortlist(self, price: Table, liking: Vector, taken: Container[str]) -> list[int]:
        """The pages whose words match the slots best, one by one. Pairs are too costly to weigh here."""
        pool = self._pool
        pages = np.flatnonzero(self._useful)
        options, rows = pool.options[pages], np.arange(len(pages))
        price = price[pages].astype(np.float32)
        cost = np.zeros(len(pages))
        for unlike in self._unlike.astype(np.float32)[np.argsort(-self._wanted[:, 0])]:
            scores = price + unlike.take(options)
            best = scores.argmin(axis=1)
            cost += np.minimum(scores[rows, best], 2 * MISSING_COST) / len(self._slots)
            price[rows, best] = np.inf
        ranked = pages[np.argsort(cost - liking[pages] + NOISE * self._rng.random(len(pages)))]
        return list(islice((int(page) for page in ranked if pool.keys[page] not in taken), PAGES))

    def _match(self, pages: list[int], prices: Table) -> tuple[Positions, Vector]:
        """Fill the slots one by one in every draft at once. A pick of -1 is a slot left empty."""
        pool, size = self._pool, len(self._slots)
        words = pool.options[pages]
        pairs, model_pairs = self._pairs(pages)
        page = np.repeat(np.arange(len(pages)), DRAFTS_PER_PAGE)
        rows = np.arange(len(page))
        price = prices[page] * self._rng.uniform(0.2, 2, (len(page), 1))
        picks = np.zeros((len(page), size), dtype=np.intp)
        found = np.zeros(picks.shape, dtype=bool)
        cost = np.zeros(len(page))
        order = self._rng.permutation(size)
        for step, slot in enumerate(order):
            distance = self._unlike[slot][words[page]]
            partners = order[max(0, step - 3) : step]
            for other in partners:
                distance += _distance(pairs[page, picks[:, other]], model_pairs[slot, other]) / len(partners)
            best = (price + distance + NOISE * self._rng.random(price.shape)).argmin(axis=1)
            picks[:, slot], found[:, slot] = best, np.isfinite(price[rows, best])
            cost += np.where(found[:, slot], distance[rows, best], MISSING_COST) / size
            price[rows, best] = np.inf
        chosen = words[page[:, None], picks]
        cost += SPREAD_COST * _distance(_spread(self._tags[chosen]), _spread(self._wanted[None]))
        if size > 1:
            first, second = np.triu_indices(size, 1)
            own = pairs[page[:, None], picks[:, first], picks[:, second]]
            cost += SPREAD_COST * _distance(_spread(own), _spread(model_pairs[None, first, second]))
        return np.where(found, chosen, -1), cost

    def _pairs(self, pages: list[int]) -> tuple[Table, Table]:
        """The traits of every pair of each page's options, and of every pair of the model's tags."""
        pool = self._pool
        distinct, places = np.unique(pool.options[pages], return_inverse=True)
        uses = np.log1p(self._habits.pair_uses([pool.words[word] for word in distinct]))
        general = np.stack([pool.pairs(page) for page in pages], axis=1)
        pairs = np.stack([*general, uses[places[:, :, None], places[:, None, :]]], axis=-1)
        uses = np.log(np.maximum(self._habits.pair_uses(self._slots), 1))
        model = np.stack([*pool.vocabulary.pairs(self._slots), uses], axis=-1)
        return pairs * PAIR_WEIGHTS, model * PAIR_WEIGHTS

    def _traits(self, words: list[str]) -> Table:
        uses = np.log([max(1, self._habits.uses[word]) for word in words])
        return np.column_stack([uses, self._pool.vocabulary.popularity(words), shapes(words)]) * TAG_WEIGHTS

    def _targets(self) -> Table:
        """The model's traits, overstated, and moved to undo what earlier decoys fell short by."""
        model = self._traits(self._slots)
        words = list(self._habits.uses)
        if not words:
            return model
        traits = self._traits(words)
        decoy = np.array([self._habits.decoy_uses[word] for word in words])
        real = np.array([self._habits.uses[word] for word in words]) - decoy
        usual = real @ traits / max(real.sum(), 1)
        drift = decoy @ (usual - traits) / (decoy.sum() + 5)
        targets: Table = model + TAG_STRETCH * (model - usual) + drift + TAG_OFFSETS * TAG_WEIGHTS
        return targets


def _distance(traits: Table, wanted: Table) -> Table:
    distance: Table = np.abs(traits - wanted) @ np.ones(traits.shape[-1])
    return distance


def _spread(traits: Table) -> Table:
    return np.hstack([traits.min(axis=1), traits.mean(axis=1), traits.max(axis=1)])
