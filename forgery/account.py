"""What the controller is told about an account, and what it answers."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from forgery.strategies import Strategy
from profiles.categories import INDEX, Vector
from profiles.posts import Audience, Post, page_key

# The controller sees this many of the newest posts, so its cost does not grow with the account.
RECENT_POSTS = 1000

# On a decoy, which has as many as the bookmark that it takes after, so far as they fit its page.
MOST_TAGS = 16

# A login is forgotten once the user has been away this long, and no decoy can go out without one.
COOKIE_SECONDS = 3600.0
TOKEN_SECONDS = 86400.0

type Source = Literal["seen", "feed", "starter"]
type End = Literal["paid", "threshold", "no_gain", "no_pages"]


@lru_cache(maxsize=30_000)
def host_of(url: str) -> str:
    """Without `www.`; empty for what is no web address."""
    key = page_key(url)
    return "" if key == url.strip() else key.partition("/")[0].partition("?")[0]


@dataclass(frozen=True, slots=True)
class Policy:
    rate: float  # a ceiling
    audience: Audience
    strategy: Strategy = "optimised"
    exclude: tuple[str, ...] = ()
    daily_cap: int = 50
    goal_bits: float | None = None  # no decoy is posted while the risk is within this


@dataclass(frozen=True, slots=True)
class Account:
    real_counts: Vector  # categorised tags that the audience can see, over the whole history
    decoy_counts: Vector  # the same for decoys that are on the site or about to be
    population: Vector
    real: Sequence[Post]  # the newest, oldest first; notes keep their length but not their words
    decoys: Sequence[Post]  # likewise; saved_at is when each was posted, or None if it still waits
    taken: Container[str]  # page keys of every real bookmark, and of every decoy ever proposed
    login_seconds: float = COOKIE_SECONDS  # how long the present login outlasts the user's last visit


@dataclass(frozen=True, slots=True)
class Page:
    """A page that could become a decoy. Its tags all fit it, and its notes are a sentence that may be quoted."""

    post: Post
    source: Source
    topics: tuple[str, ...] = ()  # the categories that it touches on, whichever tags it is given
    fits: tuple[float, ...] = ()  # how close each tag is to the title in meaning, where that was measured
    language: str = "en"


@dataclass(frozen=True, slots=True)
class Decoy:
    post: Post
    source: Source
    categories: tuple[str, ...] = ()  # of each tag that has one
    language: str = "en"

    @property
    def counts(self) -> Vector:
        return np.bincount([INDEX[name] for name in self.categories], minlength=len(INDEX)).astype(float)


@dataclass(frozen=True, slots=True)
class Rest:
    """Why there is no decoy to post just now."""

    reason: End
    message: str
