"""The pages that decoys can be made from, and what is known about their tags."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from forgery.account import Page
from forgery.compose.vocabulary import Vocabulary, shapes
from forgery.lists import starter_posts, word_list
from forgery.safety import LONGEST_NOTES, objection, tag_objection
from profiles.categories import CATEGORIES, INDEX, Categorise, Vector
from profiles.posts import page_key
from profiles.spelling import phrase

type Embed = Callable[[Sequence[str]], NDArray[np.float32]]

MOST_SEEN = 2000
MOST_TAGS = 20
NO_CATEGORY = len(CATEGORIES)
TOUCHY = ("Health", "Society")

# A feed item is given the starter tags that lie at least this close to its title (a cosine).
TITLE_FIT = 0.33
TITLE_TAGS = 8

_MOST_CACHED = 30_000


class Meanings:
    """Embeddings, worked out only for the texts that come up, and once each."""

    def __init__(self, embed: Embed) -> None:
        self._embed = embed
        self._known: dict[str, NDArray[np.float32]] = {}

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if len(self._known) > _MOST_CACHED:
            self._known = {}
        known = self._known
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            vectors = self._embed([text.replace("_", " ") for text in new])
            lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
            known.update(zip(new, vectors / lengths, strict=True))
        return np.array([known[text] for text in texts])


class Pool:
    """The starter pages and the safe ones among those offered, each with the words that could be its tags."""

    def __init__(self, offered: Iterable[Page], categorise: Categorise, meanings: Meanings) -> None:
        offered = list(offered)
        seen = [page for page in offered if page.source == "seen"][:MOST_SEEN]
        feed = [page for page in offered if page.source == "feed"]
        self._categorise = categorise
        pages: dict[str, Page] = {}
        passing = _tame([*_safe(seen), *_tagged(_safe(feed), meanings)], categorise)
        for page in (*passing, *starter_pages()):
            if page.post.tags:
                pages.setdefault(page_key(page.post.url), page)
        self.keys = list(pages)
        self.pages = list(pages.values())
        own = (word for page in self.pages for word in page.post.tags)
        self.words = list(dict.fromkeys(own))
        self.index = {word: position for position, word in enumerate(self.words)}
        self.word_categories = self.categories(self.words)
        self.title_lengths = np.array([len(page.post.title) for page in self.pages])
        self._sources = np.array([page.source for page in self.pages])
        positions = [[self.index[word] for word in page.post.tags] for page in self.pages]
        self.vocabulary = Vocabulary(self.words, positions, [page.post for page in seen], meanings)
        self.options, self.fits = self.vocabulary.options()
        self.owns = self.fits == np.inf
        self.word_shapes = shapes(self.words)

    def marked(self, values: Mapping[str, int]) -> Vector:
        """The given value for each of the pool's words, or 0."""
        marks = np.zeros(len(self.words))
        for word in values.keys() & self.index.keys():
            marks[self.index[word]] = values[word]
        return marks

    def bonus(self, by_source: Mapping[str, float]) -> Vector:
        return np.select([self._sources == source for source in by_source], list(by_source.values()))

    def categories(self, tags: Sequence[str]) -> NDArray[np.intp]:
        named = self._categorise(tags)
        return np.array([INDEX.get(named[tag] or "", NO_CATEGORY) for tag in tags], dtype=np.intp)


@cache
def starter_pages() -> list[Page]:
    """There are none if any of the lists is missing."""
    return _safe(Page(post, "starter") for post in starter_posts())


def _safe(pages: Iterable[Page]) -> list[Page]:
    """Keep the harmless pages. One blocked tag condemns its page, but a merely odd one is just dropped."""
    kept = []
    for page in pages:
        tags = [tag for tag in page.post.tags if re.fullmatch(r"#?[^\W\d_][\w .+-]+", tag)]
        # A stranger's notes are their own words, and may be about themselves.
        notes = page.post.notes[:LONGEST_NOTES] if page.source == "feed" else ""
        post = replace(page.post, title=" ".join(page.post.title.split()), tags=tuple(tags), notes=notes)
        if page.post.public and objection(post) is None:
            words = [word for word in dict.fromkeys(map(phrase, tags)) if tag_objection(word) is None]
            kept.append(Page(replace(post, tags=tuple(words[:MOST_TAGS])), page.source))
    return kept


def _tame(pages: Sequence[Page], categorise: Categorise) -> list[Page]:
    """No blocklist names every illness, sect or politician, so in those categories only listed tags pass."""
    listed = {word for page in starter_pages() for word in page.post.tags} | word_list("tame.txt")
    unlisted = categorise({word for page in pages for word in page.post.tags} - listed)
    return [page for page in pages if all(unlisted.get(word) not in TOUCHY for word in page.post.tags)]


def _tagged(pages: Sequence[Page], meanings: Meanings) -> list[Page]:
    """Add everyday tags to feed items, whose own are few, and in a publisher's style."""
    words = list(dict.fromkeys(word for page in starter_pages() for word in page.post.tags))
    if not pages:
        return []
    fits = meanings([page.post.title for page in pages]) @ meanings(words).T
    tagged = []
    for page, fit in zip(pages, fits, strict=True):
        own = [word for word in page.post.tags if word in words]
        near = [words[position] for position in np.argsort(-fit)[:TITLE_TAGS] if fit[position] >= TITLE_FIT]
        tagged.append(Page(replace(page.post, tags=tuple(dict.fromkeys(own + near))[:MOST_TAGS]), "feed"))
    return tagged
