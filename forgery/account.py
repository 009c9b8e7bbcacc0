"""What the controller is told about an account, and what it answers."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Literal

from forgery.strategies import Strategy
from profiles.categories import Vector
from profiles.posts import Audience, Post

# The controller sees this many of the newest posts, so its cost does not grow with the account.
RECENT_POSTS = 1000

# A login is forgotten once the user has been away this long, and no decoy can go out without one.
COOKIE_SECONDS = 3600.0
TOKEN_SECONDS = 86400.0

type Source = Literal["seen", "feed", "starter"]


@dataclass(frozen=True, slots=True)
class Policy:
    rate: float
    audience: Audience
    strategy: Strategy = "optimised"
    exclude: tuple[str, ...] = ()
    daily_cap: int = 50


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
    """A page that could become a decoy, with the tags that its source gives it."""

    post: Post
    source: Source


@dataclass(frozen=True, slots=True)
class Decoy:
    post: Post
    source: Source


@dataclass(frozen=True, slots=True)
class Rest:
    """Why there is no decoy to post just now."""

    reason: Literal["paid", "no_gain", "no_pages"]
    message: str


@dataclass(frozen=True, slots=True)
class Backlog:
    tags: int
    posts: int
    days: float  # at a pace that is plausible for this user, under the daily cap
