"""Drafts decoys that take after one of the user's posts, and ranks them.

A draft is a page and some tags that fit it. Its cost weighs how unlike the model post it looks against
how much of the strategy's promise it gives up. The figures were set on `lab detect`'s tuning users.
"""

from collections.abc import Container
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from forgery.account import Page
from forgery.budget import Aim, Table
from forgery.compose.choices import Choices
from forgery.compose.habits import Habits, words_of
from forgery.compose.likeness import Likeness, Positions, distance
from forgery.compose.pool import NO_CATEGORY, Pool
from forgery.compose.vocabulary import FAMILIAR_FIT
from profiles.categories import Vector
from profiles.posts import Post

PAGES = 60
DRAFTS_PER_PAGE = 9
SPARE_WORDS = 12
PARTNERS = 3  # a tag is judged as a pair with this many of those already picked

# Decoys aim to keep this much of the closed form's gain, and spend the rest on looking real.
EFFICIENCY = 0.87
# Below the floor, looks give way. It stands clear of 75% because the last post's worth goes unspent.
FLOOR, FLOOR_COST = 0.81, 45.0
LEAST, LEAST_COST = 0.73, 100.0
# An account that stands out more has more to lose: all three rise by up to this much, at this risk.
STAKES, STAKES_BITS = 0.09, 4.0
# Its decoys can never look much like its posts, so the weight of looks falls to this.
LEAST_LOOKS = 0.15

# For a tag in a category that is not needed. It rises with the shortfall.
WASTE_COST = 2.0
PRESSURE = 8.0
# Each further attempt multiplies that cost, until the best draft is efficient enough.
ATTEMPTS = ((1, FLOOR), (5, LEAST), (30, 0))
# A tag with no category wastes nothing, but at no cost the same few would be on every decoy.
FREE_WASTE = 0.4

LENT_COST = 1.2  # for a tag that fits the page loosely
MISSING_COST = 12.0
TITLE_COST = 3.0
SOURCE_BONUS = {"seen": 0.25, "feed": 0.15}
# The first decoys set the cover interests, so the installation's taste counts for most then.
TASTE_BONUS, FIRST_TASTE_BONUS = 0.25, 3.0
NOISE = 0.5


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
        self._aim = aim
        self._rng = rng
        self._title = model.title
        self._size = size
        exposure = min(1, aim.risk / STAKES_BITS)
        self._stakes = STAKES * exposure
        self._looks = 1 - (1 - LEAST_LOOKS) * exposure**2
        slots = list(words_of(model.tags))[:size]
        self._choices = choices = Choices(pool, habits, slots, model.public)
        self._likeness = Likeness(pool.vocabulary, habits, choices, slots, rng)

        waste = np.append(np.where(aim.allowed, aim.waste(), np.inf), FREE_WASTE)[choices.categories]
        counted = choices.categories != NO_CATEGORY
        waste[[word for word in choices.of_model if not counted[word]]] = 0
        apt = choices.fits >= FAMILIAR_FIT
        offered = choices.offered & apt if size == 1 else choices.offered
        self._pages = pages = np.flatnonzero((offered & ((waste < 1) & counted)[choices.options]).any(axis=1))
        self._options, self._apt = choices.options[pages], apt[pages]
        self._waste = np.where(offered[pages], waste.astype(np.float32)[self._options], np.inf)
        self._looseness = LENT_COST * self._likeness.focus * (1 - choices.fits[pages].clip(0, 1))

    def drafts(self, taste: Vector, taken: Container[str]) -> list[Draft]:
        """Drafts that keep to the rules, best first."""
        pool, aim = self._pool, self._aim
        liking = (TASTE_BONUS + FIRST_TASTE_BONUS / (1 + aim.posted)) * taste + pool.bonus(SOURCE_BONUS)
        if self._title:
            liking -= TITLE_COST * np.abs(np.log(pool.title_lengths / len(self._title)))
        waste_cost = WASTE_COST * (1 + PRESSURE * max(0, EFFICIENCY + self._stakes - aim.efficiency_so_far()))
        ranked: list[tuple[float, float, Draft]] = []
        for insistence, enough in ATTEMPTS:
            prices = self._waste * (waste_cost * insistence) + self._looseness
            ranked += self._attempt(prices, liking[self._pages], taken)
            ranked.sort(key=itemgetter(0))
            if ranked and ranked[0][1] >= enough:
                break
        return [draft for *_, draft in ranked]

    def _attempt(
        self, prices: Table, liking: Vector, taken: Container[str]
    ) -> list[tuple[float, float, Draft]]:
        """The best drafts at these prices for the pages' options, each with its cost and efficiency."""
        shortlist = self._shortlist(prices, liking, taken)
        if not shortlist:
            return []
        picks, cost = self._match(shortlist, prices[shortlist])
        categories = np.where(picks < 0, NO_CATEGORY, self._choices.categories[picks])
        added = np.eye(NO_CATEGORY + 1)[categories].sum(axis=1)[:, :NO_CATEGORY]
        fine = self._aim.acceptable(added) & np.isfinite(cost)
        if not fine.any():
            return []
        rows, picks = np.repeat(shortlist, DRAFTS_PER_PAGE)[fine], picks[fine]
        efficiency = self._aim.efficiency(added[fine]) - self._stakes
        shortfall = FLOOR_COST * (FLOOR - efficiency).clip(0) + LEAST_COST * (LEAST - efficiency).clip(0)
        # One decoy moves the efficiency of many only a little, and must answer for it all the same.
        cost = self._looks * cost[fine] - liking[rows] + shortfall * (1 + self._aim.posted / self._size)
        ranked = []
        for at in np.argsort(cost)[:PAGES]:
            words = [self._choices.words[word] for word in picks[at] if word >= 0]
            ranked.append((cost[at], efficiency[at], Draft(self._pool.pages[self._pages[rows[at]]], words)))
        return ranked

    def _shortlist(self, prices: Table, liking: Vector, taken: Container[str]) -> list[int]:
        """The pages whose words match the slots best, one by one. Pairs are too costly to weigh here."""
        prices, rows = prices.copy(), np.arange(len(prices))
        cost = np.zeros(len(rows))
        for slot in self._likeness.most_used_first:
            scores = prices + self._likeness.unlike[slot].take(self._options)
            best = scores.argmin(axis=1)
            cost += np.minimum(scores[rows, best], 2 * MISSING_COST) / self._size
            prices[rows, best] = np.inf
        ranked = np.argsort(self._looks * cost - liking + NOISE * self._rng.random(len(rows))).tolist()
        return list(islice((row for row in ranked if self._pool.keys[self._pages[row]] not in taken), PAGES))

    def _match(self, shortlist: list[int], prices: Table) -> tuple[Positions, Vector]:
        """Fill the slots one by one in every draft at once. A pick of -1 is a slot left empty."""
        size, likeness = self._size, self._likeness
        words, apt = self._options[shortlist], self._apt[shortlist]
        kept = np.argsort(prices + likeness.unlike.min(axis=0)[words], axis=1)[:, : 2 * size + SPARE_WORDS]
        at = np.arange(len(shortlist))[:, None], kept
        words, prices, apt = words[at], prices[at], apt[at]
        pairs = likeness.pairs(words)
        page = np.repeat(np.arange(len(shortlist)), DRAFTS_PER_PAGE)
        rows = np.arange(len(page))
        price = prices[page] * self._rng.uniform(0.2, 2, (len(page), 1))
        picks = np.zeros((len(page), size), dtype=np.intp)
        found: NDArray[np.bool_] = np.zeros(picks.shape, dtype=bool)
        counted = self._choices.categories[words[page]] != NO_CATEGORY
        cost, spent = np.zeros((2, len(page)))
        order = self._rng.permutation(size)
        for step, slot in enumerate(order):
            unlike = likeness.unlike[slot][words[page]]
            partners = order[max(0, step - PARTNERS) : step]
            for other in partners:
                unlike += distance(pairs[page, picks[:, other]], likeness.wanted_pairs[slot, other]) / len(
                    partners
                )
            best = (price + unlike + NOISE * self._rng.random(price.shape)).argmin(axis=1)
            picks[:, slot], found[:, slot] = best, np.isfinite(price[rows, best])
            cost += np.where(found[:, slot], unlike[rows, best], MISSING_COST) / size
            spent += counted[rows, best]
            price[rows, best] = np.inf
            price[counted & (spent >= self._aim.owed)[:, None]] = np.inf
        # Tags that go on anything do not make a decoy: at least one must be about the page.
        cost[~(apt[page[:, None], picks] & found).any(axis=1)] = np.inf
        chosen = words[page[:, None], picks]
        first, second = np.triu_indices(size, 1)
        cost += likeness.overall(chosen, pairs[page[:, None], picks[:, first], picks[:, second]])
        return np.where(found, chosen, -1), cost
