"""An account's bookmarks as arrays, with what can be said of each before any matter is named."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from profiles.findings.meaning import chances_of
from profiles.findings.signs import Sign
from profiles.findings.topics import TOPICS
from profiles.matters import gists
from profiles.matters.kinds import kinds
from profiles.meaning.layout import DIMENSIONS, Vectors

type Rows = NDArray[np.intp]
type Values = NDArray[np.float32]

_AT_ONCE = 512  # rows, so that the vectors are never all unpacked
_DOUBTED = 20  # a small account's mean is mostly chance, so it counts as having this many blank rows more
_COMPARED, _NEIGHBOURS = 1000, 5


class Item(NamedTuple):
    """A bookmark that the model has read."""

    url: str
    public: bool
    saved_at: float | None
    gist: bytes
    signs: Sequence[Sign]


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return scaled


class Account:
    """Likeness is a cosine with the account's mean taken off, so what all its bookmarks share adds nothing."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.urls = [item.url for item in items]
        self.public = np.array([item.public for item in items], bool)
        self.saved_at = np.array([item.saved_at for item in items], float)  # NaN if unknown
        self.signs = np.zeros((len(items), len(TOPICS)), np.float32)  # the strongest for each topic
        for row, item in enumerate(items):
            for sign in item.signs:
                place = row, TOPICS.index(sign.topic)
                self.signs[place] = max(float(self.signs[place]), sign.strength)
        packed = [item.gist for item in items]
        self._steps = gists.steps_in(packed)
        self._mean = self._steps.sum(axis=0, dtype=np.float32) * gists.STEP / (len(items) + _DOUBTED)
        self._lengths = self._by_parts(lambda rows: np.linalg.norm(self._raw(rows) - self._mean, axis=1))
        terms, counts = gists.terms_within(packed)
        # Terms are numbered afresh, from 0, so that a value for each is an array.
        self.vocabulary, self._terms = np.unique(terms, return_inverse=True)
        self._holders = np.repeat(np.arange(len(items)), counts)
        self.uses = np.bincount(self._terms).astype(np.float32)  # by how many bookmarks

    def __len__(self) -> int:
        return len(self.urls)

    def _raw(self, rows: Rows | slice) -> Vectors:
        return np.multiply(self._steps[rows], gists.STEP, dtype=np.float32)

    def _by_parts(self, work: Callable[[slice], Values]) -> Values:
        starts = range(0, max(len(self), 1), _AT_ONCE)
        return np.concatenate([work(slice(start, start + _AT_ONCE)) for start in starts])

    def centred(self, vectors: Vectors) -> Vectors:
        return unit(vectors - self._mean)

    def vectors(self, rows: Rows) -> Vectors:
        return self.centred(self._raw(rows))

    def _likeness(self, rows: slice, centred: Vectors) -> Values:
        products: Values = self._steps[rows].astype(np.float32) @ (centred.T * gists.STEP)
        products -= centred @ self._mean
        products /= np.maximum(self._lengths[rows, None], 1e-6)
        return products

    def likeness(self, centred: Vectors) -> Values:
        """A row for each bookmark, and a column for each of these vectors."""
        return self._by_parts(lambda rows: self._likeness(rows, centred))

    def nearest(self, groups: Sequence[Vectors]) -> Values:
        """A column for each group of centred vectors, with the likeness to its nearest, or 0 if it is empty."""
        filled = [group if len(group) else np.zeros((1, DIMENSIONS), np.float32) for group in groups]
        vectors, starts = np.vstack(filled), np.cumsum([0, *map(len, filled[:-1])])
        return self._by_parts(lambda rows: np.maximum.reduceat(self._likeness(rows, vectors), starts, axis=1))

    def rows_at(self, urls: Sequence[str]) -> Rows:
        """In the order of the URLs. Some sites take one URL twice."""
        wanted, rows = set(urls), defaultdict(list)
        for row, url in enumerate(self.urls if wanted else ()):
            if url in wanted:
                rows[url].append(row)
        return np.array([row for url in urls for row in rows[url]], np.intp)

    def uses_among(self, rows: Rows) -> Values:
        """For each term, how many of these bookmarks have it."""
        among = np.zeros(len(self), bool)
        among[rows] = True
        return np.bincount(self._terms[among[self._holders]], minlength=len(self.uses)).astype(np.float32)

    def total(self, by_term: Values) -> Values:
        """For each bookmark, the sum over its terms."""
        return np.bincount(self._holders, by_term[self._terms], len(self)).astype(np.float32)

    @cached_property
    def public_urls(self) -> set[str]:
        return set(compress(self.urls, self.public.tolist()))

    @cached_property
    def addresses(self) -> list[str]:
        return [url.lower() for url in self.urls]

    @cached_property
    def chances(self) -> Values:
        """Of each of the findings head's labels."""
        return self._by_parts(lambda rows: chances_of(self._raw(rows)).astype(np.float32))

    @cached_property
    def kinds(self) -> Values:
        """The likeness to the nearest phrase of each kind of matter."""
        return self.nearest([self.centred(np.vstack([kind.names, kind.pages])) for kind in kinds()])

    @cached_property
    def company(self) -> Values:
        """The likeness to its nearest neighbours, which is high for the account's everyday interests.

        Those on its own host are left out, since a site's name in the title makes all its pages alike.
        """
        if len(self) <= _NEIGHBOURS:
            return np.zeros(len(self), np.float32)
        sample = np.linspace(0, len(self) - 1, min(len(self), _COMPARED)).astype(np.intp)
        others, hosts = self.vectors(sample), self._hosts()

        def nearest(rows: slice) -> Values:
            likeness = self._likeness(rows, others)
            likeness[hosts[rows, None] == hosts[sample]] = 0
            likeness.partition(-_NEIGHBOURS, axis=1)
            mean: Values = likeness[:, -_NEIGHBOURS:].mean(axis=1)
            return mean

        return self._by_parts(nearest)

    def _hosts(self) -> Rows:
        """A number for each. A host with much of the account, as for notes and posts, is no tie between them."""
        numbers: dict[str, int] = {}
        names = (url.partition("//")[2].partition("/")[0] for url in self.urls)
        hosts = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)
        shared = np.bincount(hosts)[hosts] > len(self) / 3
        return np.where(shared, -1 - np.arange(len(self)), hosts)
