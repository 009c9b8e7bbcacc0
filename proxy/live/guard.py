"""Judges one site's new saves: by keep_private, by only_public, and by the matters hidden there."""

import time
from collections import deque
from collections.abc import Callable

from profiles.matters.account import Item
from profiles.matters.gists import packed
from profiles.matters.terms import terms_in, terms_of
from profiles.posts import Post, page_key
from proxy.config.settings import SiteSettings
from proxy.live.findings import Findings
from proxy.live.store import SiteStore
from proxy.mirror.guarding import Grounds, grounds
from proxy.mirror.matters import HiddenMatters
from proxy.store import journal, matters
from proxy.store.database import Transaction

_MOST_ATTEMPTS = 100


class Guard:
    def __init__(self, settings: Callable[[], SiteSettings], store: SiteStore, findings: Findings) -> None:
        self._settings, self._store, self._findings = settings, store, findings
        self.hidden_matters: list[int] = []  # kept here, so that a request needs no query
        self._attempts: deque[tuple[str, float]] = deque(maxlen=_MOST_ATTEMPTS)

    def note_attempt(self, url: str) -> None:
        """A new save of this page has just been made private."""
        self._attempts.append((page_key(url), time.monotonic()))

    def take_repeated(self, url: str) -> bool:
        """Whether it was lately saved as new more than once. That is answered only once."""
        since = time.monotonic() - journal.SAVING_SECONDS
        recent = [each for each in self._attempts if each[0] == page_key(url) and each[1] > since]
        for each in recent[1:]:
            self._attempts.remove(each)
        return len(recent) > 1

    async def load(self) -> None:
        """Again whenever a matter is hidden, unhidden or removed."""
        self.hidden_matters = await self._store.read(matters.guarded)

    @property
    def active(self) -> bool:
        """Whether the user expects some new saves to be made private."""
        return self.needs_model or self._settings().only_public is not None

    @property
    def needs_model(self) -> bool:
        return bool(self._settings().keep_private or self.hidden_matters)

    async def judge(self, post: Post) -> Grounds:
        """A save that is on its way to the site. It raises if that takes the model, and there is none."""
        if not self.needs_model:
            return grounds(self._settings(), post)
        if self.hidden_matters:
            await self._findings.read_matters()

        def read(tx: Transaction) -> Grounds:
            signs, vector = self._findings.read_now(post)
            # Notes are long and wander, so of their words only the owner's own count.
            own = terms_in(" ".join(each.words for each in matters.named(tx))) if post.notes else set()
            gist = packed(vector, terms_of(post) | (own & terms_in(post.notes)))
            item = Item(post.url, True, None, gist, signs)
            topics = self._findings.topics(tx, post, signs)
            return grounds(self._settings(), post, topics, HiddenMatters(tx).close_to(item))

        return await self._store.read(read)
