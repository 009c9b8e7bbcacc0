"""Drafts decoys that take after one of the user's posts, and ranks them.

A draft is a page and some tags that fit it. Each tag stands in for one of the model post's tags, and
should be as often used in the account, as popular and as long as that one.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from forgery.account import Page
from forgery.budget import Aim, Table
from forgery.habits import Habits, words_of
from forgery.lists import lines
from forgery.pool import NO_CATEGORY, Meanings, Pool
from profiles.categories import Vector
from profiles.posts import Post

PAGES = 24
DRAFTS_PER_PAGE = 8

# Decoys keep this much of the closed form's gain if they can; the rest is spent on looking real.
EFFICIENCY = 0.88

# A word that the account already uses may join a page's tags if it lies this close to them (a cosine).
FIT = 0.6

SOURCE_BONUS = {"seen": 0.6, "feed": 0.3}

type Positions = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Draft:
    page: Page
    words: list[str]  # in the order of the model's tags


@cache
def _neutral_words() -> frozenset[str]:
    return frozenset(word for line in lines("neutral.txt") for word in line.split())


class Composer:
    def __init__(
        self, pool: Pool, meanings: Meanings, habits: Habits, aim: Aim, rng: np.random.Generator
    ) -> None:
        self._pool = pool
        self._meanings = meanings
        self._habits = habits
        self._aim = aim
        self._rng = rng
        self._waste = np.append(np.where(aim.allowed, aim.waste(), np.inf), 0.0)

    def drafts(self, model: Post, size: int, taste: Vector, taken: Container[str]) -> Iterator[Draft]:
        """Drafts of up to `size` tags that keep to the rules, best first."""
        pages = self._shortlist(model, size, taste, taken)
        if not pages:
            return
        slots = list(words_of(model.tags))[:size]
        words, offered = self._options(pages, model.public)
        categories = self._pool.categories(words)
        traits, wanted = self._traits(words), self._traits(slots)
        unlike = np.abs(wanted[:, None] - traits).sum(axis=2)
        offered = np.repeat(offered, DRAFTS_PER_PAGE, axis=0)
        thrift = self._rng.uniform(0.5, 5, (len(offered), 1))
        waste = self._waste[categories]
        price = np.where(offered, thrift * waste, np.inf)
        chosen = np.zeros(offered.shape)
        picks = np.full((len(offered), len(slots)), -1)
        cost = np.zeros(len(offered))
        rows = np.arange(len(offered))
        for slot in self._rng.permutation(len(slots)):
            scores = price + unlike[slot] + self._rng.random(price.shape)
            best = scores.argmin(axis=1)
            found = np.isfinite(scores[rows, best])
            picks[found, slot] = best[found]
            chosen[rows[found], best[found]] = 1
            price[rows, best] = np.inf
            cost += np.where(found, unlike[slot, best], 8) / len(slots)
        added = (chosen @ np.eye(NO_CATEGORY + 1)[categories])[:, :NO_CATEGORY]
        fine = np.flatnonzero(self._aim.acceptable(added))
        if not len(fine):
            return
        cost = cost[fine] + 30 * np.maximum(EFFICIENCY - self._aim.efficiency(added[fine]), 0)
        for row in fine[np.argsort(cost)]:
            page = self._pool.pages[pages[row // DRAFTS_PER_PAGE]]
            yield Draft(page, [words[pick] for pick in picks[row] if pick >= 0])

    def _shortlist(self, model: Post, size: int, taste: Vector, taken: Container[str]) -> list[int]:
        pool = self._pool
        if not pool.pages:
            return []
        worth = np.where(pool.word_categories == NO_CATEGORY, 0, 1 - self._waste[pool.word_categories])
        worth = np.maximum(worth, 0)
        used = np.zeros(len(pool.words))
        for word, count in self._habits.decoy_uses.items():
            if word in pool.index:
                used[pool.index[word]] = np.log1p(count)
        useful = np.minimum(np.append(worth, 0)[pool.table].sum(axis=1), size) / size
        lasting = np.minimum(np.append(worth * used, 0)[pool.table].sum(axis=1) / size, 1)
        score = 4 * useful + lasting + 0.4 * taste + 0.3 * self._rng.gumbel(size=len(useful))
        for source, bonus in SOURCE_BONUS.items():
            score += bonus * (pool.sources == source)
        if model.title:
            score -= np.abs(np.log(pool.title_lengths / len(model.title)))
        pages = []
        for page in np.argsort(-score):
            if useful[page] > 0 and pool.keys[page] not in taken:
                pages.append(int(page))
                if len(pages) == PAGES:
                    break
        return pages

    def _options(self, pages: list[int], public: bool) -> tuple[list[str], NDArray[np.bool_]]:
        """The words on offer, and which of them fit which page."""
        own = [self._pool.pages[page].post.tags for page in pages]
        known = self._habits.reusable(public)
        familiar = sorted(word for word in known if word in self._pool.index or word in _neutral_words())
        words = list(dict.fromkeys([word for tags in own for word in tags] + familiar))
        index = {word: position for position, word in enumerate(words)}
        offered = np.zeros((len(pages), len(words)), dtype=bool)
        for row, tags in zip(offered, own, strict=True):
            row[[index[word] for word in tags]] = True
        vectors = self._meanings(words)
        subjects = offered.astype(np.float32) @ vectors
        fit = subjects @ vectors.T / np.linalg.norm(subjects, axis=1, keepdims=True)
        neutral = np.array([word in _neutral_words() for word in words])
        offered |= np.array([word in known for word in words]) & ((fit >= FIT) | neutral)
        return words, offered

    def _traits(self, words: list[str]) -> Table:
        uses = np.log1p([self._habits.uses[word] for word in words])
        lengths = np.log([len(word) for word in words])
        return np.column_stack([uses, 0.5 * self._pool.popularity(words), lengths])
