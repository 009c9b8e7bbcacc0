"""Simple decoys, which show what the attackers can do. They ignore logins and the daily cap."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from forgery.strategies import plan
from forgery.timing import DAY
from lab.simulation.cast import History
from lab.simulation.replay import Setting
from profiles.categories import CATEGORIES
from profiles.posts import Post


class Controls:
    def __init__(self, traffic: Sequence[Post], setting: Setting) -> None:
        self._setting = setting
        self._tags: dict[str | None, list[str]] = {}
        self._posts: dict[str | None, list[Post]] = {}
        categories = setting.categorise(key for post in traffic for key in post.tag_keys)
        for key, category in categories.items():
            self._tags.setdefault(category, []).append(key)
        for post in traffic:
            for key in post.tag_keys[:2]:
                self._posts.setdefault(categories[key], []).append(post)

    def naive(self, history: History, rng: random.Random) -> list[Post]:
        """Three random tags of a needed category, seconds after a real save."""

        def make(category: str, model: Post) -> Post:
            tags = rng.sample(self._tags[category], min(3, len(self._tags[category])))
            page = rng.choice(self._posts[category])
            return _moved(Post(page.url, page.title, tuple(tags)), model, rng.randint(2, 4))

        return self._pay(history, make, rng)

    def borrowed(self, history: History, rng: random.Random) -> list[Post]:
        """Another user's post, cut to the length of a real one, and whole days after it."""

        def make(category: str, model: Post) -> Post:
            page = rng.choice(self._posts[category])
            cut = replace(page, tags=page.tags[: len(model.tags)])
            return _moved(cut, model, DAY * rng.randint(1, 7))

        return self._pay(history, make, rng)

    def _pay(self, history: History, make: Callable[[str, Post], Post], rng: random.Random) -> list[Post]:
        setting, rate = self._setting, self._setting.policy.rate
        real = setting.counts(history.posts)
        owed = rate / (1 - rate) * real.sum()
        short = owed * plan(real, setting.population, rate).shares
        short[[name not in self._posts for name in CATEGORIES]] = -np.inf
        decoys: list[Post] = []
        while short.max() > 0 and len(decoys) < owed + len(history.posts):
            decoy = make(CATEGORIES[short.argmax()], rng.choice(history.posts[history.earlier :]))
            counts = setting.counts([decoy])
            if counts.sum() > owed:
                break
            decoys.append(decoy)
            owed -= counts.sum()
            short -= counts
        return decoys


def poisson(history: History, decoys: Sequence[Post], rng: random.Random) -> list[Post]:
    """The same decoys at the times of a Poisson process, which given their number are uniform."""
    start, end = history.posts[history.earlier].saved_at, history.posts[-1].saved_at
    if start is None or end is None:
        return list(decoys)
    return [replace(decoy, saved_at=round(rng.uniform(start, end))) for decoy in decoys]


def _moved(post: Post, model: Post, seconds: float) -> Post:
    return replace(post, saved_at=None if model.saved_at is None else model.saved_at + seconds)
