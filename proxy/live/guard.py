"""Judges one site's new saves: by keep_private, by only_public, and by the matters hidden there."""

from collections.abc import Callable

from profiles.matters.account import Item
from profiles.matters.gists import packed
from profiles.matters.terms import terms_in, terms_of
from profiles.posts import Post
from proxy.config.settings import SiteSettings
from proxy.live.findings import Findings
from proxy.live.store import SiteStore
from proxy.mirror.guarding import Grounds, grounds
from proxy.mirror.matters import HiddenMatters
from proxy.store import matters
from proxy.store.database import Transaction


class Guard:
    def __init__(self, settings: Callable[[], SiteSettings], store: SiteStore, findings: Findings) -> None:
        self._settings, self._store, self._findings = settings, store, findings
        self.hidden_matters: list[int] = []  # kept here, so that a request needs no query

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
