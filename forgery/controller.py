"""Decides the next decoy, and when it goes out. The proxy and the lab both run this."""

import copy
import random
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from forgery import timing
from forgery.account import LARGE_DEBT, Account, Backlog, Decoy, Page, Policy, Rest
from forgery.budget import Aim, owed_tags
from forgery.compose.habits import Habits
from forgery.compose.pool import Pool
from forgery.lists import subjects
from forgery.supply.screen import Screen, starter_pages
from forgery.supply.share import draw
from profiles.categories import Categorise, Vector
from profiles.findings.detector import Embed
from profiles.posts import Post, page_key
from profiles.user import count_categories, count_tags

PAID = Rest("paid", "The decoys are within one post of the rate.")
NO_GAIN = Rest("no_gain", "No further decoy would lower the risk.")
NO_LISTS = Rest("no_pages", "Decoys are paused: the bundled lists are missing or empty; reinstall Tagveil.")
NO_PAGES = Rest(
    "no_pages",
    "Decoys are paused: no unused page fits the categories that are needed. They go on when the feeds have new "
    "items. `tagveil status` says what each feed supplied, and `decoys.feeds` in config.toml sets the list.",
)

REHEARSED = 24
SAMPLES = 3


class Controller:
    """Keeps only caches: every answer is planned afresh from the account.

    `secret` belongs to one installation and site. It decides which real post each decoy takes after.
    """

    def __init__(
        self, *, categorise: Categorise, embed: Embed, secret: bytes, watch_words: Iterable[str] = ()
    ) -> None:
        self._categorise = categorise
        self._screen = Screen(embed, watch_words)
        self._secret = secret
        self._offered: tuple[Page, ...] = ()
        self._pool = lru_cache(1)(lambda pages: Pool(pages, categorise))

    def offer(self, pages: Iterable[Page]) -> None:
        """Replace the pages that decoys are made from. The caller answers for their sources."""
        self._offered = tuple(pages)

    def with_secret(self, secret: bytes) -> "Controller":
        """Another installation's controller, which shares the work done on these pages."""
        other = copy.copy(self)
        other._secret = secret
        return other

    def next_decoy(self, account: Account, policy: Policy, rng: random.Random) -> Decoy | Rest:
        """The next decoy, or why there is none. This may run the model, so keep it off the event loop."""
        # The model is settled in advance and saved up for. Taking whatever the debt allows just now
        # would make decoys shorter than real posts.
        chance = draw(self._secret, f"{account.decoy_counts.sum():.0f}")
        return self._decoy(account, policy, _rank(chance, owed_tags(account, policy)), rng)

    def _decoy(self, account: Account, policy: Policy, rank: float, rng: random.Random) -> Decoy | Rest:
        if not owed_tags(account, policy):
            return PAID
        aim = Aim(account, policy)
        if not aim.can_gain():
            return NO_GAIN
        if not (starter_pages() and subjects()):
            return NO_LISTS
        habits = Habits(account, policy)
        model = habits.model(rank, self._categorise)
        if len(model.tags) > aim.owed:
            return PAID
        # A page's further tags may undo the good of its first, and the next try would have the same model.
        for size in range(len(model.tags), 0, -1):
            shorter = replace(model, tags=model.tags[:size])
            if decoy := self._like(shorter, account, policy, habits, aim, rng):
                return decoy
        return NO_PAGES

    def _like(
        self, model: Post, account: Account, policy: Policy, habits: Habits, aim: Aim, rng: random.Random
    ) -> Decoy | None:
        pool, dice = self._pool(self._offered), np.random.default_rng(rng.getrandbits(64))
        fits = self._screen.meanings.fits(model.title, model.tags)
        for row, words, wasteful in pool.drafts(model, fits, habits, aim, dice):
            if pool.keys[row] in account.taken:
                continue
            page = pool.pages[row]
            tags = tuple(habits.spell(word, like, rng) for word, like in zip(words, model.tags, strict=False))
            post = Post(
                page.post.url, page.post.title, tags, page.post.notes if model.notes else "", model.public
            )
            # Spelling can change a tag's category, so the finished post is judged again.
            if aim.acceptable(self._counts([post])[None])[0] and not self.objection(post, policy, [page]):
                return Decoy(post, page.source, wasteful and aim.owed > LARGE_DEBT)
        return None

    def objection(self, post: Post, policy: Policy, pages: Iterable[Page]) -> str | None:
        """Why this decoy may not go out, whenever it was made from one of `pages`. This runs the model."""
        if policy.exclude:
            own = (page for page in (*pages, *starter_pages()) if page.post.url == post.url)
            topics = {*self._categorise([*post.tags, post.title]).values()}.union(
                *(page.topics for page in own)
            )
            if excluded := topics & set(policy.exclude):
                return f"You have excluded {excluded.pop()}."
        return self._screen.objection(post)

    def rehearse(
        self, account: Account, policy: Policy, now: float, rng: random.Random
    ) -> tuple[Backlog, list[Decoy]]:
        """The backlog, going by decoys that are drafted for the purpose and then dropped; and the first few."""
        made: list[Decoy] = []
        ahead, owed = account, owed_tags(account, policy)
        for number in range(REHEARSED):
            # Steps of the golden ratio cover short and long posts evenly, however soon they stop.
            rank = _rank((0.5 + 0.618 * number) % 1, owed * (1 - number / REHEARSED))
            decoy = self._decoy(ahead, policy, rank, rng)
            if isinstance(decoy, Rest):
                break
            made.append(decoy)
            ahead = replace(
                ahead,
                decoy_counts=ahead.decoy_counts + self._counts([decoy.post]),
                decoys=[*ahead.decoys, decoy.post],
                taken=_Also(ahead.taken, page_key(decoy.post.url)),
            )
        size = (ahead.decoy_counts - account.decoy_counts).sum() / len(made) if made else None
        return timing.backlog(account, policy, now, size), made[:SAMPLES]

    def next_time(self, account: Account, policy: Policy, now: float, rng: random.Random) -> float:
        """When the next decoy should go out.

        Ask again, and drop the earlier answer, after every real save, after every decoy, at a fresh
        login, and when the time was missed. Do not ask at other moments: each answer is a new draw.
        """
        return timing.next_time(account, policy, now, rng)

    def _counts(self, posts: Iterable[Post]) -> Vector:
        return count_categories(count_tags(posts), self._categorise)


def _rank(chance: float, owed: float) -> float:
    """A large debt takes after the posts with more tags. At one tag a page, the pages would run out."""
    return 1 - (1 - chance) * LARGE_DEBT / max(owed, LARGE_DEBT)


@dataclass(frozen=True, slots=True)
class _Also:
    taken: Container[str]
    page: str

    def __contains__(self, page: object) -> bool:
        return page == self.page or page in self.taken
