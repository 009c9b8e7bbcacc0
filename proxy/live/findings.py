"""Reads one site's bookmarks for what they give away, a few at a time."""

import asyncio
from dataclasses import replace
from functools import partial

from forgery.timing import DAY
from profiles.findings.ranking import Finding, topics_of
from profiles.findings.signs import Sign
from profiles.findings.topics import Topic
from profiles.posts import Audience, Post, tag_key
from proxy.live.services import Services
from proxy.live.store import SiteStore
from proxy.mirror import findings
from proxy.store import records, signs
from proxy.store.database import Transaction

_BATCH = 25  # a save that waits for the model gets its turn between any two bookmarks


class Findings:
    def __init__(self, name: str, hidden_prefix: str | None, store: SiteStore, services: Services) -> None:
        self._name, self._hidden_prefix, self._store, self._services = name, hidden_prefix, store, services
        self._ranked: dict[Audience, tuple[object, list[Finding]]] = {}
        self._scanning = asyncio.Lock()

    def ranked(self, tx: Transaction, audience: Audience) -> list[Finding]:
        """Kept until a sign changes, so that `status` costs the same at any size."""
        version = (records.fact(tx, "signs_version"), tx.now // DAY)
        if (kept := self._ranked.get(audience)) is None or kept[0] != version:
            kept = self._ranked[audience] = (version, findings.ranked(tx, audience))
        return kept[1]

    async def current(self, audience: Audience | None = None) -> list[Finding]:
        """As the site's own audience sees them, unless another is named."""
        chosen = audience or self._services.settings.site(self._name).policy.audience
        return await self._store.read(partial(self.ranked, audience=chosen))

    async def warm(self) -> None:
        await asyncio.to_thread(self._services.detector.signs, Post("", "A title for the model to read"))

    async def judge(self, post: Post) -> dict[Topic, str]:
        """The topics under which a bookmark would be a finding if it were public."""

        def read(tx: Transaction) -> dict[Topic, str]:
            found = self._services.detector.signs(self._as_visitors_see(post))
            present = self.ranked(tx, "public") if any(sign.topic == "place" for sign in found) else []
            return topics_of(post, found, findings.dismissed(tx), present)

        return await self._store.read(read)

    async def follow_detector(self) -> None:
        """Start again if the watch-words or the release have changed."""
        fingerprint = await asyncio.to_thread(lambda: self._services.detector.fingerprint)
        async with self._scanning:
            if await self._store.read(partial(records.fact, name="detector")) != fingerprint:
                await self._store.write(partial(signs.start_again, fingerprint=fingerprint))

    async def scan_some(self) -> bool:
        """Return whether there was anything to read."""
        async with self._scanning:
            if unread := await self._store.read(partial(signs.due, most=_BATCH)):
                read = await asyncio.to_thread(lambda: [(each, self._signs(each)) for each in unread])
                await self._store.write(partial(signs.record, read=read))
            return bool(unread)

    def _signs(self, unread: signs.Unread) -> dict[Audience, list[Sign]]:
        whole, read = (
            replace(unread.post, notes=""),
            partial(self._services.detector.signs, from_notes=unread.from_notes),
        )
        found, shown = read(whole), self._as_visitors_see(whole)
        return {"operator": found, "public": found if shown == whole else read(shown)}

    def _as_visitors_see(self, post: Post) -> Post:
        shown = replace(post, public=True).tags_seen_by("public", self._hidden_prefix)
        return replace(post, tags=tuple(tag for tag in post.tags if tag_key(tag) in shown))
