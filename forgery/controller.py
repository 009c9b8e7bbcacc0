"""Drafts decoys, and says which goes out next. The proxy and the lab both run this.

There is one run of decoys for an account, whatever the rate: `plan.py` reads its figures off that run, and
`next_decoy` carries it out.
"""

import copy
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from forgery import plan, timing
from forgery.account import Account, Decoy, Page, Policy, Rest
from forgery.budget import Aim
from forgery.compose.habits import Habits
from forgery.compose.pool import Pool
from forgery.compose.search import Model, Search
from forgery.languages import SUPPORTED
from forgery.lists import subjects
from forgery.plan import Draft, Outlook
from forgery.supply.screen import Screen, starter_pages
from forgery.supply.share import draw
from profiles.categories import Categorise
from profiles.meaning.layout import Embed
from profiles.posts import Post, page_key
from profiles.spelling import stem

NO_LISTS = Rest("no_pages", "Decoys are paused: the bundled lists are missing or empty; reinstall Tagveil.")


class Controller:
    """Keeps only caches. What it has drafted is in the `Draft` that its caller keeps.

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

    def next_decoy(self, account: Account, policy: Policy, draft: Draft) -> Decoy | Rest:
        """The next decoy, or why there is none. This may run the model, so keep it off the event loop."""
        if not (starter_pages() and subjects()):
            return NO_LISTS
        return next(plan.due(account, policy, self._run(account, policy, draft)))

    def outlook(
        self,
        account: Account,
        policy: Policy,
        draft: Draft,
        threshold: float,
        now: float,
        progress: Callable[[int], None] = lambda count: None,
    ) -> Outlook:
        """Draft as far as the policy and the threshold need, and give the figures. This runs the model."""
        return plan.outlook(account, policy, self._run(account, policy, draft, progress), threshold, now)

    def _run(
        self,
        account: Account,
        policy: Policy,
        draft: Draft,
        progress: Callable[[int], None] = lambda count: None,
    ) -> Iterator[Decoy]:
        """The drafted decoys that are still of use, and then new ones, which are added to the draft."""
        aim = Aim(account, policy)
        yield from draft.of_use(account, aim)
        pool, habits = self._pool(self._offered), Habits(account, policy)
        search = Search(pool, habits, aim, account.taken)
        for decoy in draft.decoys:
            if page_key(decoy.post.url) not in account.taken:
                search.use(decoy.post)
                habits.learn(decoy.post)
        while aim.can_gain() and (new := self._compose(pool, search, habits, aim, policy)):
            draft.decoys.append(new)
            draft.ran_out = False
            progress(len(draft.decoys))
            aim.add(new.counts)
            search.use(new.post)
            habits.learn(new.post)
            yield new
        draft.ran_out = True

    def _compose(self, pool: Pool, search: Search, habits: Habits, aim: Aim, policy: Policy) -> Decoy | None:
        rng = random.Random(draw(self._secret, f"{aim.rate} {aim.risk}"))
        dice = np.random.default_rng(rng.getrandbits(64))
        own = habits.model(rng.random())
        language = habits.language(own) if habits.language(own) in SUPPORTED else "en"
        fits = self._screen.meanings.fits(own.title, own.tags)
        # A page's further tags may undo the good of its first.
        for size in range(len(own.tags), 0, -1):
            model = Model(replace(own, tags=own.tags[:size]), language, fits[:size])
            for row, words in search.best(model, dice):
                page = pool.pages[row]
                tags = self._spelt(words, own, habits, rng)
                post = Post(
                    page.post.url, page.post.title, tags, page.post.notes if own.notes else "", own.public
                )
                # Spelling can change a tag's category, so the finished post is judged again.
                categories = filter(None, self._categorise(post.tag_keys).values())
                decoy = Decoy(post, page.source, tuple(categories), page.language)
                if not aim.acceptable(decoy.counts[None])[0]:
                    continue
                if not self.objection(post, policy, [page]):
                    return decoy
                search.rule_out(row)
        return None

    def _spelt(self, words: list[str], model: Post, habits: Habits, rng: random.Random) -> tuple[str, ...]:
        tags = {}
        for word, like in zip(words, model.tags, strict=False):
            own = habits.translations.get(word, word)
            # A translation that counts in another category would undo the choice of the word.
            if own != word and len(set(self._categorise([word, own]).values())) > 1:
                own = word
            tags[stem(own)] = habits.spell(own, like, rng)
        return tuple(tags.values())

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

    def next_time(self, account: Account, policy: Policy, now: float, rng: random.Random) -> float:
        """When the next decoy should go out.

        Ask again, and drop the earlier answer, after every real save, after every decoy, at a fresh
        login, and when the time was missed. Do not ask at other moments: each answer is a new draw.
        """
        return timing.next_time(account, policy, now, rng)
