"""The pages that decoys can be made from, and what is known about their tags."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from forgery.account import Page
from forgery.lists import lines, starter_posts, word_list
from forgery.safety import LONGEST_NOTES, objection, tag_objection
from profiles.categories import CATEGORIES, INDEX, Categorise, Vector
from profiles.posts import page_key, tag_key

type Embed = Callable[[Sequence[str]], NDArray[np.float32]]

MOST_SEEN = 2000
MOST_TAGS = 20
NO_CATEGORY = len(CATEGORIES)
TOUCHY = ("Health", "Society")

# A feed item is given the starter tags that lie at least this close to its title (a cosine).
TITLE_FIT = 0.33
TITLE_TAGS = 8

_MOST_CACHED = 30_000
_SEPARATORS = re.compile(r"[\s,_.+-]+")


def word_of(tag: str) -> str:
    """A tag without its spelling: lower case, with an underscore between its parts."""
    return _SEPARATORS.sub("_", tag_key(tag).lstrip("#")).strip("_")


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
    """The starter pages and the safe ones among those offered, with their tags as a table of words."""

    def __init__(self, offered: Iterable[Page], categorise: Categorise, meanings: Meanings) -> None:
        offered = list(offered)
        seen = [page for page in offered if page.source == "seen"][:MOST_SEEN]
        feed = [page for page in offered if page.source == "feed"]
        self._categorise = categorise
        self._sightings = Counter(word for page in seen for word in set(map(word_of, page.post.tags)))

        pages: dict[str, Page] = {}
        passing = _tame([*_safe(seen), *_tagged(_safe(feed), meanings)], categorise)
        for page in (*passing, *_starter_pages()):
            if page.post.tags:
                pages.setdefault(page_key(page.post.url), page)
        self.keys = list(pages)
        self.pages = list(pages.values())
        self.words = list(dict.fromkeys(word for page in self.pages for word in page.post.tags))
        self.index = {word: position for position, word in enumerate(self.words)}
        # Short rows are padded with the position just past the last word.
        self.table = np.full((len(self.pages), MOST_TAGS), len(self.words))
        for row, page in zip(self.table, self.pages, strict=True):
            row[: len(page.post.tags)] = [self.index[word] for word in page.post.tags]
        self.sizes = np.array([len(page.post.tags) for page in self.pages])
        self.title_lengths = np.array([len(page.post.title) for page in self.pages])
        self.sources = np.array([page.source for page in self.pages])

    @cached_property
    def word_categories(self) -> NDArray[np.intp]:
        return self.categories(self.words)

    @cached_property
    def word_popularity(self) -> Vector:
        return self.popularity(self.words)

    def categories(self, tags: Sequence[str]) -> NDArray[np.intp]:
        named = self._categorise(tags)
        return np.array([INDEX.get(named[tag] or "", NO_CATEGORY) for tag in tags], dtype=np.intp)

    def popularity(self, words: Sequence[str]) -> Vector:
        """The log of how often each word is used as a tag, going by passing posts and the bundled counts."""
        bundled = _bundled_counts()
        return np.log([0.5 + self._sightings[word] + bundled.get(word, 0.0) for word in words])


@cache
def _bundled_counts() -> dict[str, float]:
    return {word: float(count) for word, count in map(str.split, lines("popularity.tsv"))}


@cache
def _starter_pages() -> list[Page]:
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
            words = [word for word in dict.fromkeys(map(word_of, tags)) if tag_objection(word) is None]
            kept.append(Page(replace(post, tags=tuple(words[:MOST_TAGS])), page.source))
    return kept


def _tame(pages: Sequence[Page], categorise: Categorise) -> list[Page]:
    """No blocklist names every illness, sect or politician, so in those categories only listed tags pass."""
    listed = {word for page in _starter_pages() for word in page.post.tags} | word_list("tame.txt")
    unlisted = categorise({word for page in pages for word in page.post.tags} - listed)
    return [page for page in pages if all(unlisted.get(word) not in TOUCHY for word in page.post.tags)]


def _tagged(pages: Sequence[Page], meanings: Meanings) -> list[Page]:
    """Add everyday tags to feed items, whose own are few, and in a publisher's style."""
    words = list(dict.fromkeys(word for page in _starter_pages() for word in page.post.tags))
    if not pages or not words:
        return []
    fits = meanings([page.post.title for page in pages]) @ meanings(words).T
    tagged = []
    for page, fit in zip(pages, fits, strict=True):
        own = [word for word in page.post.tags if word in words]
        near = [words[position] for position in np.argsort(-fit)[:TITLE_TAGS] if fit[position] >= TITLE_FIT]
        tagged.append(Page(replace(page.post, tags=tuple(dict.fromkeys(own + near))[:MOST_TAGS]), "feed"))
    return tagged
