"""Who plays which part: the users under attack, and those whose posts stand in for passing traffic."""

import hashlib
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from lab.folksonomy import Folksonomy
from profiles.errors import TagveilError
from profiles.posts import Post

type Group = Literal["traffic", "tuning", "held-out"]

FEWEST_POSTS = 10
MOST_POSTS = 200  # the newest, so that a few huge accounts do not decide the figures
MOST_SEEN = 2000  # as many passing posts as the proxy keeps
FEWEST_USERS = 6
POSTS_PER_AUTHOR = 50
EARLIER_SHARE = 0.25  # of a history, saved before forgery begins

# Data sets number their items, so each is given a plain address. None is opened.
_STAND_IN = "https://web.dev/item/{}"
_NO_TITLE = "Untitled"


@dataclass(frozen=True, slots=True)
class History:
    user: str
    posts: Sequence[Post]
    earlier: int  # how many were saved before forgery began


@dataclass(frozen=True, slots=True)
class Cast:
    histories: Sequence[History]
    traffic: Sequence[Post]


def group_of(user: str) -> Group:
    """Fixed by the user's name alone, so that no seed or option moves anyone between groups."""
    draw = int.from_bytes(hashlib.sha256(user.encode()).digest()[:4]) % 100
    return "traffic" if draw < 15 else "tuning" if draw < 50 else "held-out"


def choose_cast(data: Folksonomy, group: Group, most_users: int, rng: random.Random) -> Cast:
    users = [user for user, posts in data.posts.items() if len(posts) >= FEWEST_POSTS]
    users = [user for user in users if group_of(user) == group]
    authors = [posts for user, posts in data.posts.items() if group_of(user) == "traffic"]
    traffic = [post for posts in authors for post in posts[-POSTS_PER_AUTHOR:] if post.public]
    if len(users) < FEWEST_USERS or not traffic:
        raise TagveilError(
            f"{data.name} is too small: it has {len(users)} {group} users with {FEWEST_POSTS} or more posts, "
            f"and {len(traffic)} public posts to stand in for traffic. Use a data set of 40 or more such users."
        )
    items = dict.fromkeys(post.url for posts in data.posts.values() for post in posts)
    urls = {item: _STAND_IN.format(number) for number, item in enumerate(items)}
    histories = []
    for user in rng.sample(users, min(most_users, len(users))):
        posts = [_placed(post, urls, data.timed) for post in data.posts[user][-MOST_POSTS:]]
        histories.append(History(user, posts, int(len(posts) * EARLIER_SHARE)))
    passing = rng.sample(traffic, min(MOST_SEEN, len(traffic)))
    return Cast(histories, [_placed(replace(p, title=p.title or _NO_TITLE), urls, False) for p in passing])


def _placed(post: Post, urls: Mapping[str, str], timed: bool) -> Post:
    return replace(post, url=urls[post.url], saved_at=post.saved_at if timed else None)
