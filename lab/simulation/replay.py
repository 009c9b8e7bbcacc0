"""Runs the proxy's controller over one user's history, on a simulated clock with the live limits."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from forgery.account import RECENT_POSTS, Account, Policy, Rest
from forgery.controller import Controller
from forgery.plan import Draft
from forgery.supply.share import TURN_SECONDS
from forgery.timing import DAY
from lab.simulation.cast import History
from lab.simulation.web import Subscription
from profiles.categories import CATEGORIES, Categorise, Vector
from profiles.posts import Post, page_key
from profiles.user import count_categories, count_tags

READINGS = 4  # of the feeds in one history, a month apart. The proxy keeps their pages for as long


@dataclass(frozen=True, slots=True)
class Setting:
    """What every account in an experiment shares."""

    categorise: Categorise
    population: Vector
    policy: Policy

    def counts(self, posts: Sequence[Post]) -> Vector:
        return count_categories(count_tags(posts, self.policy.audience), self.categorise)


class _Replay:
    def __init__(self, controller: Controller, setting: Setting, login: float, rng: random.Random) -> None:
        self._controller = controller
        self._setting = setting
        self._login = login
        self._rng = rng
        self._real: list[Post] = []
        self._real_counts = self._decoy_counts = np.zeros(len(CATEGORIES))
        self._draft = Draft()
        self._taken: set[str] = set()
        self._sent_at: list[float] = []
        self.decoys: list[Post] = []

    def save(self, post: Post) -> None:
        self._real.append(post)
        self._real_counts = self._real_counts + self._setting.counts([post])
        self._taken.add(page_key(post.url))

    def send(self, now: float | None, feeds: Subscription | None = None, date: float = 0.0) -> bool:
        """`date` decides which of the feeds' items have been published."""
        while True:
            if feeds:
                self._controller.offer(feeds.pages(self._account(), date))
            decoy = self._controller.next_decoy(self._account(), self._setting.policy, self._draft)
            if not (feeds and feeds.turn(decoy, date)):
                break
        if isinstance(decoy, Rest):
            return False
        self.decoys.append(replace(decoy.post, saved_at=now))
        self._decoy_counts = self._decoy_counts + self._setting.counts([decoy.post])
        self._taken.add(page_key(decoy.post.url))
        return True

    def run(self, visit: float, until: float) -> None:
        """Send what falls due between a visit and the next, for as long as the login lasts."""
        policy, now = self._setting.policy, visit
        while True:
            # Sites keep whole seconds, and a fraction would give a decoy away.
            now = math.ceil(self._controller.next_time(self._account(), policy, now, self._rng))
            today = sum(time > now - DAY for time in self._sent_at)
            if now >= min(until, visit + self._login) or today >= policy.daily_cap or not self.send(now):
                return
            self._sent_at.append(now)

    def _account(self) -> Account:
        real, decoys = self._real[-RECENT_POSTS:], self.decoys[-RECENT_POSTS:]
        population = self._setting.population
        return Account(
            self._real_counts, self._decoy_counts, population, real, decoys, self._taken, self._login
        )


def replay(
    history: History, controller: Controller, setting: Setting, login: float, rng: random.Random
) -> list[Post]:
    """The decoys that this user would have. Saves are the only visits that a data set records.

    Without times there is no clock, and whatever is owed goes out after each save.
    """
    run = _Replay(controller, setting, login, rng)
    posts = history.posts
    for position, post in enumerate(posts):
        run.save(post)
        if position < history.earlier:
            continue
        if post.saved_at is None:
            while run.send(None):
                pass
        else:
            following = posts[position + 1].saved_at if position + 1 < len(posts) else None
            run.run(post.saved_at, post.saved_at + DAY if following is None else following)
    return run.decoys


def replay_on_web(
    history: History,
    controller: Controller,
    setting: Setting,
    feeds: Subscription | None,
    rng: random.Random,
    step: Callable[[], None],
) -> list[Post]:
    """What is owed goes out after each save, from the feeds or else from the pages on offer.

    Reading feeds is most of the work. So however long the history, its forgery takes the last few months of it.
    """
    run, posts = _Replay(controller, setting, math.inf, rng), history.posts
    for post in posts[: history.earlier]:
        run.save(post)
    for month, positions in enumerate(
        np.array_split(np.arange(history.earlier, len(posts)), READINGS), start=1
    ):
        date = (posts[-1].saved_at or 0.0) - (READINGS - month) * TURN_SECONDS
        for position in positions.tolist():
            run.save(posts[position])
            while run.send(None, feeds, date):
                pass
        step()
    return run.decoys
