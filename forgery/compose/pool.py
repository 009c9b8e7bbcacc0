"""The pages on offer, as tables that can be searched quickly."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from forgery.account import MOST_TAGS, Page, host_of
from profiles.categories import CATEGORIES, INDEX, Categorise
from profiles.posts import page_key
from profiles.spelling import compact, singulars, stem, words_of

NO_CATEGORY = len(CATEGORIES)


class Pool:
    """Each table has a row for each page and, where it concerns tags, a column for each that fits it."""

    def __init__(self, pages: Sequence[Page], categorise: Categorise) -> None:
        distinct = {page_key(page.post.url): page for page in pages}
        self.keys, self.pages = list(distinct), list(distinct.values())
        posts = [page.post for page in self.pages]
        hosts = np.array([host_of(post.url) for post in posts], dtype=str)
        self.host_names, self.hosts = np.unique(hosts, return_inverse=True)
        self.shapes = np.array([shape(post.url, post.title) for post in posts]).reshape(
            -1, len(shape("", ""))
        )
        self.notes = np.log1p([len(post.notes) for post in posts])
        self.languages = np.array([page.language for page in self.pages], dtype=str)

        named = categorise({tag for post in posts for tag in post.tags})
        self.words = sorted(named)
        self.stems = np.array([stem(word) for word in self.words], dtype=str)
        self.categories = np.array(
            [INDEX.get(named[word] or "", NO_CATEGORY) for word in self.words], np.intp
        )
        self.lengths = np.log([len(word) for word in self.words])
        self.joined = np.array([len(words_of(word)) > 1 for word in self.words], dtype=bool)

        size = (len(posts), min(MOST_TAGS, max((len(post.tags) for post in posts), default=1)))
        self.options = np.zeros(size, dtype=np.intp)  # positions in `words`
        self.offered, self.named = np.zeros((2, *size), dtype=bool)
        self.fits = np.full(size, np.nan)
        self.held = np.zeros((len(posts), NO_CATEGORY + 1))  # how many options each category has
        self.topics = np.zeros((len(posts), NO_CATEGORY), dtype=bool)
        position = {word: at for at, word in enumerate(self.words)}
        for row, page in enumerate(self.pages):
            # Of a tag and its plural, one is enough.
            for at in {
                stem(tag, shortest=4): at for at, tag in enumerate(page.post.tags[:MOST_TAGS])
            }.values():
                tag = page.post.tags[at]
                self.options[row, at], self.offered[row, at] = position[tag], True
                self.named[row, at] = names(page.post.title, tag)
                self.held[row, self.categories[position[tag]]] += 1
            self.fits[row, : len(page.fits)] = page.fits[:MOST_TAGS]
            topics = filter(None, [*page.topics, *map(named.get, page.post.tags)])
            self.topics[row, [INDEX[name] for name in topics]] = True


def names(title: str, tag: str) -> bool:
    word = compact(tag)
    return any(form in compact(title) for form in (word, *singulars(word)))


@lru_cache(maxsize=20_000)
def shape(url: str, title: str) -> tuple[float, ...]:
    """The depth, length, digits and hyphens of the path, and the length and words of the title."""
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
