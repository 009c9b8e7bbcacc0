"""Ranks an export by the user's matters, and words the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from profiles.findings.detector import Detector
from profiles.matters.account import Account
from profiles.matters.reading import read_items, read_question
from profiles.matters.review import Review
from profiles.meaning.layout import DIMENSIONS, Embed, Vectors
from profiles.posts import Post
from tagveil.report import findings

SHOWN, LISTED = 20, 100  # in the terminal; in JSON and HTML

CAVEAT = (
    "This goes by your words alone, so many of these are harmless and some clues are further down. "
    "`tagveil review` learns from your answers, and finds more."
)


@dataclass(frozen=True)
class Ranking:
    words: str
    likeliest: Sequence[tuple[Post, str]]  # each with why, which may be empty

    @property
    def title(self) -> str:
        return f"Likeliest to give away “{self.words}”"

    def lines(self, noun: str) -> list[str]:
        return [findings.name(post, noun) + (f": {why}" if why else "") for post, why in self.likeliest]

    def as_json(self) -> dict[str, object]:
        rows = [{"url": x.url, "title": x.title, "why": why, "public": x.public} for x, why in self.likeliest]
        return {"words": self.words, "bookmarks": rows}


def remembering(embed: Embed) -> Embed:
    """So that the model reads a title once, for findings and matters alike."""
    known: dict[str, Vectors] = {}

    def remember(texts: Sequence[str]) -> Vectors:
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, embed(new), strict=True))
        return np.array([known[text] for text in texts], np.float32).reshape(-1, DIMENSIONS)

    return remember


def rank(
    matters: Sequence[str], seen: Sequence[Post], embed: Embed, progress: Callable[[int, int], None]
) -> list[Ranking]:
    """`seen` is what the audience sees, which for whoever runs the site includes the private ones."""
    if not matters:
        return []
    items = read_items([replace(post, public=True) for post in seen], embed, Detector(embed), progress)
    account, posts, rankings = Account(items), {post.url: post for post in seen}, []
    for words in matters:
        review = Review(account, read_question(words, embed))
        whys = review.whys(review.likeliest(LISTED))
        rankings.append(Ranking(words, [(posts[url], why) for url, why in whys.items()]))
    return rankings
