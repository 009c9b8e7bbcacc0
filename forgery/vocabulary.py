"""What is known about the pool's words: how popular they are, and which go together."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from forgery.lists import lines, word_list
from forgery.words import bare
from profiles.categories import Vector
from profiles.posts import Post

OPTIONS = 44

# A word may join a page's own tags if it scores this much: its closeness to them in meaning, plus the
# root of the share of their posts that it is on. A word that the account already uses needs less.
FIT = 0.6
FAMILIAR_FIT = 0.42
# Only a word that this many users in 1,000 have is lent: a narrow one may be close to a page, and wrong.
BROAD = 10

# A tag on one of 2,000 passing posts is used by about this many users in 1,000.
_USERS_PER_SIGHTING = 4


class Vocabulary:
    def __init__(
        self,
        words: Sequence[str],
        traffic: Sequence[Post],
        meanings: Callable[[Sequence[str]], NDArray[np.float32]],
    ) -> None:
        self._words = words
        self._meanings = meanings
        self._traffic = len(traffic) / 2000
        self._sightings = Counter(word for post in traffic for word in set(map(bare, post.tags)))
        posts = [set(map(bare, post.tags)) for post in traffic]
        self._own = set(map(bare, words))
        # Column 0 stays empty, for words that nobody has been seen to use.
        self._columns = {word: column for column, word in enumerate(sorted(self._own.union(*posts)), start=1)}
        cells = [(row, self._columns[word]) for row, post in enumerate(posts) for word in post]
        rows, columns = np.array(cells, dtype=np.intp).reshape(-1, 2).T
        has = csr_array((np.ones(len(cells)), (rows, columns)), shape=(len(posts), len(self._columns) + 1))
        self._together = (has.T @ has).tocsr()
        self._alone = self._together.diagonal()
        self._word_columns = self._columns_of(words)
        # Any two single words look alike to the model, until what they all share is taken away.
        vectors = meanings(words)
        self._vectors = vectors - vectors.mean(axis=0)
        self._vectors /= np.linalg.norm(self._vectors, axis=1, keepdims=True)
        self.word_popularity = self.popularity(words)
        self._neutral = np.array([word in word_list("neutral.txt") for word in words])

    def popularity(self, words: Sequence[str]) -> Vector:
        """The log of how many users in 1,000 have each word, going by traffic and the bundled counts."""
        return np.array([math.log1p(self._users(bare(word))) for word in words])

    def pairs(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Two tables: how close each pair is in meaning, and how often it shares a post."""
        vectors, columns = self._meanings(words), self._columns_of(words)
        alone = self._alone[columns]
        # One sighting is discounted, since it may be the very page that the words came from.
        together = np.maximum(self._together[columns].toarray()[:, columns] - 0.7, 0)
        shares = together / (1 + np.minimum.outer(alone, alone))
        return np.array([vectors @ vectors.T, np.sqrt(shares)], dtype=np.float32)

    def options(self, pages: Sequence[Sequence[int]]) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """For pages with these words, given by position: the words that fit each best, and how well.

        A page's own words fit infinitely well.
        """
        broad = np.flatnonzero(self.word_popularity >= math.log1p(BROAD))
        shares = self._together[self._word_columns][:, self._word_columns[broad]].toarray().astype(np.float32)
        shares = np.maximum(shares - 1, 0) / (2 + self._alone[self._word_columns, None])
        lent, neutral = self._vectors[broad], self._neutral[broad]
        words = np.zeros((len(pages), OPTIONS), dtype=np.intp)
        fits = np.zeros(words.shape, dtype=np.float32)
        for row, own in enumerate(map(list, pages)):
            subject = self._vectors[own].sum(axis=0)
            fit = lent @ subject / np.linalg.norm(subject) + np.sqrt(shares[own].mean(axis=0))
            fit[neutral] = np.maximum(fit[neutral], FAMILIAR_FIT)
            best = [at for at in np.argsort(-fit)[:OPTIONS] if broad[at] not in own][: OPTIONS - len(own)]
            words[row, : len(own) + len(best)] = [*own, *broad[best]]
            fits[row, : len(own) + len(best)] = [*[np.inf] * len(own), *fit[best]]
        return words, fits

    def _users(self, word: str) -> float:
        seen = _USERS_PER_SIGHTING * self._sightings[word]
        if word in _bundled_counts():
            return (2 * _bundled_counts()[word] + seen) / (2 + self._traffic)
        # A word from outside the pool is the user's own, and so has been seen in use.
        return 4 + 0.7 * seen if seen or word not in self._own else 0

    def _columns_of(self, words: Sequence[str]) -> NDArray[np.intp]:
        return np.array([self._columns.get(bare(word), 0) for word in words])


@cache
def _bundled_counts() -> dict[str, float]:
    return {word: float(count) for word, count in map(str.split, lines("popularity.tsv"))}
