"""Decides the next decoy, and when it goes out. The proxy and the lab both run this."""

import copy
import hashlib
import math
import random
from collections.abc import Iterable

import numpy as np

from forgery import timing
from forgery.account import Account, Backlog, Decoy, Page, Policy, Rest
from forgery.budget import Aim, owed_tags, useful_tags
from forgery.compose.compose import Composer, Draft
from forgery.compose.habits import Habits, words_of, write_notes
from forgery.compose.pool import MOST_TAGS, NO_CATEGORY, Embed, Meanings, Pool, starter_pages
from forgery.safety import objection
from profiles.categories import Categorise, Vector
from profiles.posts import Post

PAID = Rest("paid", "The decoys are within one post of the rate.")
NO_GAIN = Rest("no_gain", "No further decoy would lower the risk.")
NO_LISTS = Rest("no_pages", "Decoys are paused: the bundled lists are missing or empty; reinstall Tagveil.")
NO_PAGES = Rest(
    "no_pages",
    "Decoys are paused: no unused page fits the categories that are needed. "
    "Add feeds to `decoys.feeds`, or browse other people's recent bookmarks through the proxy.",
)


class Controller:
    """Keeps only caches: every answer is planned afresh from the account.

    `secret` belongs to one installation and site. It decides which cover interests this account
    leans to, so it must outlast restarts and stay private.
    """

    def __init__(self, *, categorise: Categorise, embed: Embed, secret: bytes) -> None:
        self._categorise = categorise
        self._meanings = Meanings(embed)
        self._secret = secret
        self._offered: tuple[Page, ...] = ()
        self._cache: tuple[tuple[Page, ...], Pool, Vector] | None = None

    def offer(self, pages: Iterable[Page]) -> None:
        """Replace the pages from passing traffic and feeds. Of the former, the first 2,000 are used.

        This is cheap: the pages are filtered and read when the next decoy is wanted.
        """
        self._offered = tuple(pages)

    def with_secret(self, secret: bytes) -> "Controller":
        """Another installation's controller, which shares the work done on these pages."""
        pool, _ = self._pool()
        other = copy.copy(self)
        other._secret = secret
        other._cache = (self._offered, pool, other._taste(pool))
        return other

    def next_decoy(self, account: Account, policy: Policy, rng: random.Random) -> Decoy | Rest:
        """The next decoy, or why there is none. This may run the model, so keep it off the event loop."""
        if not owed_tags(account, policy):
            return PAID
        aim = Aim(account, policy)
        if not aim.can_gain():
            return NO_GAIN
        if not starter_pages():
            return NO_LISTS
        pool, taste = self._pool()
        habits = Habits(account, policy)
        # The size is settled in advance and saved up for. Taking whatever the debt allows just now
        # would make decoys shorter than real posts.
        model = habits.model(self._draw(f"size {account.decoy_counts.sum():.0f}"), self._categorise, rng)
        size = min(len(words_of(model.tags)), MOST_TAGS)
        if (pool.categories(model.tag_keys[:size]) != NO_CATEGORY).sum() > aim.owed:
            return PAID
        dice = np.random.default_rng(rng.getrandbits(64))
        while size:
            for draft in Composer(pool, habits, aim, model, size, dice).drafts(taste, account.taken):
                post = _write(draft, model, habits, rng)
                # Spelling can change a tag's category, so the finished post is judged again.
                counts = np.bincount(pool.categories(post.tag_keys), minlength=NO_CATEGORY + 1)
                if aim.acceptable(counts[None, :NO_CATEGORY].astype(float))[0] and not objection(post):
                    return Decoy(post, draft.page.source)
            if size > aim.owed:
                return PAID
            size //= 2
        return NO_PAGES

    def backlog(self, account: Account, policy: Policy, now: float) -> Backlog:
        """What is still to be posted, and roughly how long that will take. Needs no model."""
        tags = useful_tags(account, policy)
        posts = math.ceil(tags / timing.tags_per_post(account, policy))
        return Backlog(tags, posts, timing.days_to_post(posts, account, policy, now))

    def next_time(self, account: Account, policy: Policy, now: float, rng: random.Random) -> float:
        """When the next decoy should go out.

        Ask again, and drop the earlier answer, after every real save, after every decoy, at a fresh
        login, and when the time was missed. Do not ask at other moments: each answer is a new draw.
        """
        return timing.next_time(account, policy, now, rng)

    def _pool(self) -> tuple[Pool, Vector]:
        offered = self._offered
        if self._cache is None or self._cache[0] != offered:
            pool = Pool(offered, self._categorise, self._meanings)
            self._cache = (offered, pool, self._taste(pool))
        return self._cache[1:]

    def _taste(self, pool: Pool) -> Vector:
        """How much this installation leans to each page: the sum of its leanings to the page's tags."""
        leaning = np.array([self._draw(word) - 0.5 for word in pool.words])
        taste: Vector = (leaning[pool.options] * pool.owns).sum(axis=1) * np.sqrt(12 / pool.owns.sum(axis=1))
        return taste

    def _draw(self, name: str) -> float:
        """A number from 0 to 1 that is fixed for this installation, and that nobody else can predict."""
        digest = hashlib.blake2b(self._secret + name.encode(), digest_size=6).digest()
        return int.from_bytes(digest) / 2**48


def _write(draft: Draft, model: Post, habits: Habits, rng: random.Random) -> Post:
    page = draft.page.post
    styles = words_of(model.tags).values()
    tags = tuple(habits.spell(word, like, rng) for word, like in zip(draft.words, styles, strict=False))
    # Two words may be spelt alike, as `web_design` and `webdesign` are by some users.
    tags = tuple({tag.lower(): tag for tag in tags}.values())
    notes = write_notes(page, draft.words, len(model.notes), rng)
    return Post(page.url, page.title, tags, notes, model.public)
