"""What is known about the pool's words: how popular they are, and which go together."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from forgery.lists import lines
from profiles.categories import Vector
from profiles.posts import Post
from profiles.spelling import compact

OPTIONS = 32

# A word may join a page's own tags if it scores this much: its closeness to them in meaning, plus the
# root of the share of their posts that it is on. A word that the account already uses needs less.
FIT = 0.6
FAMILIAR_FIT = 0.42
# Only a word that this many users in 1,000 have is lent: a narrow one may be close to a page, and wrong.
BROAD = 10

# A tag on one of 2,000 passing posts is used by about this many users in 1,000.
_USERS_PER_SIGHTING = 4

_MOST_CACHED = 3000

type Fits = NDArray[np.float32]


class Vocabulary:
    """`pages` holds each page's own words, as positions in `words`."""

    def __init__(
        self,
        words: Sequence[str],
        pages: Sequence[Sequence[int]],
        traffic: Sequence[Post],
        meanings: Callable[[Sequence[str]], NDArray[np.float32]],
    ) -> None:
        self._words = words
        self._index = {word: position for position, word in enumerate(words)}
        self._meanings = meanings
        self._traffic = len(traffic) / 2000
        posts = [set(map(compact, post.tags)) for post in traffic]
        self._sightings = Counter(word for post in posts for word in post)
        self._own = set(map(compact, words))
        # Column 0 stays empty, for words that nobody has been seen to use.
        self._columns = {word: column for column, word in enumerate(sorted(self._own.union(*posts)), start=1)}
        has = _incidence([[self._columns[word] for word in post] for post in posts], len(self._columns) + 1)
        self._together = (has.T @ has).tocsr()
        self._alone = self._together.diagonal()
        self._word_columns = self._columns_of(words)
        self._pages = _incidence(pages, len(words))
        self._centre = meanings(words).mean(axis=0)
        self._subjects = _unit(self._pages @ self._directions(words))
        self._fits: dict[str, Fits] = {}
        self._ties: dict[tuple[str, ...], list[float]] = {}
        self.word_popularity = self.popularity(words)

    def popularity(self, words: Sequence[str]) -> Vector:
        """The log of how many users in 1,000 have each word, going by traffic and the bundled counts."""
        return np.array([math.log1p(self._users(compact(word))) for word in words])

    def pairs(self, words: Sequence[str], rows: NDArray[np.intp]) -> NDArray[np.float32]:
        """For each pair in each row of positions in `words`: its closeness, and how often it shares a post."""
        vectors, columns = self._meanings(words)[rows], self._columns_of(words)
        together = self._together[columns][:, columns].toarray()[rows[:, :, None], rows[:, None, :]]
        alone = self._alone[columns][rows]
        # One sighting counts for less, since it may be the very page that the words came from.
        shares = np.maximum(together - 0.3, 0) / (1 + np.minimum(alone[:, :, None], alone[:, None, :]))
        return np.array([vectors @ vectors.mT, np.sqrt(shares)])

    def options(self) -> tuple[NDArray[np.intp], Fits]:
        """For each page: the positions of its own words and of the broad ones that fit best, and their fits."""
        broad = np.flatnonzero(self.word_popularity >= math.log1p(BROAD))
        fits = self._fit([self._words[word] for word in broad.tolist()])
        words = np.zeros((len(fits), OPTIONS), dtype=np.intp)
        kept = np.full(words.shape, -np.inf, dtype=np.float32)
        for row, (own, fit) in enumerate(zip(self._pages.tolil().rows, fits, strict=True)):
            best = [at for at in np.argsort(-fit)[:OPTIONS] if fit[at] < np.inf][: OPTIONS - len(own)]
            words[row, : len(own) + len(best)] = [*own, *broad[best]]
            kept[row, : len(own) + len(best)] = [*[np.inf] * len(own), *fit[best]]
        return words, kept

    def fits(self, words: Sequence[str]) -> Fits:
        """How well each of these words fits each page, which is a row. Its own fit infinitely well."""
        if len(self._fits) > _MOST_CACHED:
            self._fits = {}
        if new := [word for word in words if word not in self._fits]:
            self._fits.update(zip(new, self._fit(new).T.copy(), strict=True))
        return np.array([self._fits[word] for word in words]).reshape(len(words), len(self._subjects)).T

    def ties(self, words: tuple[str, ...]) -> list[float]:
        """How close each of a post's words, two or more, is to the rest of them."""
        if words not in self._ties:
            if len(self._ties) > _MOST_CACHED:
                self._ties = {}
            own = self._directions(words)
            self._ties[words] = (own * _unit(own.sum(axis=0) - own)).sum(axis=1).tolist()
        return self._ties[words]

    def _fit(self, words: Sequence[str]) -> Fits:
        together = self._together[self._columns_of(words)].toarray()[:, self._word_columns].T
        shares = np.maximum(together - 1, 0) / (2 + self._alone[self._word_columns, None])
        fits: Fits = self._subjects @ self._directions(words).T
        fits += np.sqrt(self._pages @ shares / self._pages.sum(axis=1)[:, None])
        chosen = _incidence(
            [[self._index[word]] if word in self._index else [] for word in words], len(self._words)
        )
        fits[(self._pages @ chosen.T).toarray() > 0] = np.inf
        return fits

    def _directions(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Any two single words look alike to the model, until what they all share is taken away."""
        return _unit(self._meanings(words) - self._centre)

    def _users(self, word: str) -> float:
        seen = _USERS_PER_SIGHTING * self._sightings[word]
        if word in _bundled_counts():
            return (2 * _bundled_counts()[word] + seen) / (2 + self._traffic)
        # A word from outside the pool is the user's own, and so has been seen in use.
        return 4 + 0.7 * seen if seen or word not in self._own else 0

    def _columns_of(self, words: Sequence[str]) -> NDArray[np.intp]:
        return np.array([self._columns.get(compact(word), 0) for word in words])


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    units: NDArray[np.float32] = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return units


def _incidence(rows: Sequence[Sequence[int]], width: int) -> "csr_array[np.float32]":
    cells = np.array([(row, at) for row, own in enumerate(rows) for at in own], dtype=np.intp).reshape(-1, 2)
    return csr_array((np.ones(len(cells), np.float32), (cells[:, 0], cells[:, 1])), shape=(len(rows), width))


@cache
def _bundled_counts() -> dict[str, float]:
    return {word: float(count) for word, count in map(str.split, lines("popularity.tsv"))}


def shapes(words: Sequence[str]) -> NDArray[np.float64]:
    """For each word: the log of its length, whether it has parts, and whether it has digits."""
    rows = [(math.log(len(word)), "_" in word, any(map(str.isdigit, word))) for word in words]
    return np.array(rows).reshape(-1, 3)
