"""Lets the targets run Tagveil's own controller, and adds their decoys to the site's record."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from forgery.account import TOKEN_SECONDS, Policy
from forgery.controller import Controller
from forgery.strategies import Strategy
from forgery.supply.screen import seen_page, starter_pages
from lab.folksonomy import Folksonomy
from lab.infer.site import Record
from lab.infer.timeline import Timeline
from lab.simulation.cast import MOST_SEEN, History
from lab.simulation.replay import Setting, replay
from profiles.categories import Categorise
from profiles.meaning.layout import Embed
from profiles.population import population_profile
from profiles.posts import Post
from profiles.user import count_categories, count_tags

# Forgery starts this many posts before the watch, so that the attacker meets its steady state.
LEAD_IN = 15
POSTS_PER_AUTHOR = 50

# An item gets a plain address, so that it can be a decoy. None is opened.
_ADDRESS = "https://web.dev/item/{}"


class Forger:
    """Decoys come from other users' earlier posts, which are items of the site, or from the starter list.

    Starter pages stand in for feeds. Each joins the site as a new item, numbered after the data's own.
    """

    def __init__(
        self,
        data: Folksonomy,
        timeline: Timeline,
        *,
        categorise: Categorise,
        embed: Embed,
        strategy: Strategy = "optimised",
        seed: int = 0,
    ) -> None:
        self._data, self._timeline, self._strategy, self._seed = data, timeline, strategy, seed
        self._addresses = {name: _ADDRESS.format(number) for number, name in enumerate(timeline.items)}
        category = cache(lambda tag: categorise([tag])[tag])
        self._categorise: Categorise = lambda tags: {tag: category(tag) for tag in tags}
        targets = set(timeline.targets.tolist())
        others = [number for number in range(len(timeline.users)) if number not in targets]
        posts = [post for user in others for post in self._posts(user)[0][-POSTS_PER_AUTHOR:] if post.public]
        passing = [
            self._placed(post) for post in random.Random(seed).sample(posts, min(MOST_SEEN, len(posts)))
        ]
        self._population = population_profile(
            "delicious", count_categories(count_tags(passing), self._categorise)
        )
        self._controller = Controller(categorise=self._categorise, embed=embed, secret=b"")
        self._controller.offer([*filter(None, map(seen_page, passing)), *starter_pages()])

    def decoys(self, rate: float) -> Iterator[list[Post]]:
        """Each target's decoys in turn. An API token is assumed, which lets the most go out."""
        setting = Setting(self._categorise, self._population, Policy(rate, "operator", self._strategy))
        for user in self._timeline.targets.tolist():
            earlier, watched = self._posts(user)
            posts = [self._placed(post) for post in (*earlier[-LEAD_IN:], *watched)]
            if not self._data.timed:
                posts = _in_sittings(posts)
            chance = random.Random(f"{self._seed} {user}")
            controller = self._controller.with_secret(chance.randbytes(16))
            history = History(self._timeline.users[user], posts, 0)
            yield replay(history, controller, setting, TOKEN_SECONDS, chance)

    def with_decoys(self, decoys: Sequence[list[Post]]) -> Record:
        """The record with each target's decoys. One that names a real item of theirs is withdrawn."""
        record = self._timeline.record
        numbers = {address: number for number, address in enumerate(self._addresses.values())}
        posts = [post for own in decoys for post in own]
        user = np.repeat(self._timeline.targets, [len(own) for own in decoys])
        item = np.array([numbers.setdefault(post.url, len(numbers)) for post in posts], dtype=np.int64)
        period = self._timeline.period_of([post.saved_at or 0.0 for post in posts])
        real = np.isin(user * len(numbers) + item, record.user * len(numbers) + record.item)
        kept = ~real & (period < record.periods)
        return Record(
            np.concatenate([record.user, user[kept]]),
            np.concatenate([record.item, item[kept]]),
            np.concatenate([record.period, period[kept]]),
            (record.shape[0], len(numbers)),
            record.periods,
        )

    def _posts(self, user: int) -> tuple[Sequence[Post], Sequence[Post]]:
        """A user's posts before the watch, and during it."""
        posts = self._data.posts[self._timeline.users[user]]
        periods = self._timeline.period_of([post.saved_at or 0.0 for post in posts])
        first, end = np.searchsorted(periods, [0, self._timeline.record.periods]).tolist()
        return posts[:first], posts[first:end]

    def _placed(self, post: Post) -> Post:
        return replace(post, url=self._addresses[post.url], title=post.title or "Untitled")


def _in_sittings(posts: Sequence[Post]) -> list[Post]:
    """Without times of day, the posts of one date are taken to be a minute apart."""
    placed: list[Post] = []
    time = -np.inf
    for post in posts:
        time = max(time + 60, post.saved_at or 0.0)
        placed.append(replace(post, saved_at=time))
    return placed
