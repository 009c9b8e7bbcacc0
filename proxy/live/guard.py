"""Judges one site's new saves: by keep_private, by only_public, and by the matters hidden there."""

from collections.abc import Callable

from profiles.posts import Post
from proxy.config.settings import SiteSettings
from proxy.live.findings import Findings
from proxy.live.store import SiteStore
from proxy.mirror.guarding import Grounds, grounds
from proxy.store import matters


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
        topics = await self._findings.judge(post) if self.needs_model else ()
        return grounds(self._settings(), post, topics)
