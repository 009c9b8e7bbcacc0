"""Puts back a save of the user's that a stalled write of ours has undone."""

import time
from collections.abc import Sequence
from contextlib import suppress

from profiles.posts import Post
from proxy.errors import UnexpectedReplyError
from proxy.events import Bookmark, Deleted, Event, Saved, Seen, Unchanged
from proxy.live.client import SiteClient
from proxy.live.overlaps import Overlapped
from proxy.live.site import LiveSite
from proxy.mirror.sweeps import labels
from proxy.sites.base import LosesWrites
from proxy.store import bookmarks
from proxy.sync import envelope

_UNDONE = "A stalled write of Tagveil's overlapped changes of yours, and the site may have undone them."


async def note(live: LiveSite, events: Sequence[Event]) -> None:
    """Before the events are learnt, so that our copy still has what they replaced."""
    for event in events if live.overlaps.writes else ():
        if isinstance(event, Saved):
            before = None if event.new else await _known(live, event.bookmark.id, event.bookmark.post.url)
            live.overlaps.note_save(event.bookmark.post.url, before, event.bookmark.post)
        elif isinstance(event, Deleted) and (before := await _known(live, event.id, event.url or "")):
            live.overlaps.note_save(before.url, before, None)
        elif not isinstance(event, Seen | Unchanged):
            live.overlaps.note_other_change()


async def _known(live: LiveSite, id: str | None, url: str) -> Post | None:
    rows = await live.store.read(lambda tx: bookmarks.with_id(tx, id or "") or bookmarks.on_pages(tx, [url]))
    return rows[0].bookmark.post if rows else None


def next_check(live: LiveSite) -> float | None:
    """In seconds: soon at first, and less often as the write gets older."""
    ages = (time.monotonic() - write.since for write in live.overlaps.writes)
    return min((min(1 + age / 4, 30) for age in ages), default=None)


async def check(live: LiveSite, client: SiteClient) -> None:
    """Only a write that did land can have undone anything. The caller holds the work lock."""
    differing = {
        url: save
        for url, save in list(live.overlaps.saves.items())
        if not await _stands(live, client, url, save)
    }
    for write in list(live.overlaps.writes):
        overdue = time.monotonic() - write.since > live.services.limits.unanswered_seconds
        try:
            if write.landed(await live.bookmark_site.find(client, write.url)):
                await _repair(live, client)
            elif not overdue:
                continue
        except UnexpectedReplyError:
            if not overdue:
                raise
            envelope.warn_of_loss(live, _UNDONE)  # trying for ever would stop every sync
        client.give_way()  # a save that is on its way has still to be noted
        live.overlaps.resolve(write)
    # These differed before any write that is left had landed, so another device has changed them.
    live.overlaps.forget(differing)


async def _stands(live: LiveSite, client: SiteClient, url: str, save: Overlapped) -> bool:
    look = _PutBack(live, url, save)
    with suppress(UnexpectedReplyError):
        await look.look_up(client)
        return look.stands
    return True


def _shows(held: Bookmark | None, post: Post | None) -> bool:
    if held is None or post is None:
        return held is None and post is None
    return labels(held.post) == labels(post) and post.title.split() in ([], held.post.title.split())


async def _repair(live: LiveSite, client: SiteClient) -> None:
    sure = not live.overlaps.other_changes
    for url, save in list(live.overlaps.saves.items()):
        write = _PutBack(live, url, save)
        await envelope.perform(write, client)
        sure = sure and write.stands
    if not sure:
        envelope.warn_of_loss(live, _UNDONE)


class _PutBack(envelope.Write):
    def __init__(self, live: LiveSite, url: str, save: Overlapped) -> None:
        super().__init__(live)
        self._url, self._save = url, save
        self._held: Bookmark | None = None
        self.stands = False  # the site shows the save

    async def _look(self, client: SiteClient) -> None:
        found = await self.live.bookmark_site.find(client, self._url)
        self._held = max(found, key=lambda each: _shows(each, self._save.after), default=None)
        self.stands = _shows(self._held, self._save.after)

    async def look_up(self, client: SiteClient) -> bool:
        await self._look(client)
        undone = not self.stands and (self._held is None or _shows(self._held, self._save.before))
        return undone and self._save.after is not None and self._url.startswith("http")

    async def send(self, client: SiteClient) -> None:
        assert isinstance(self.live.site, LosesWrites)
        assert self._save.after is not None
        await self.live.site.put_back(client, self._save.after, self._held)
        self.live.freshness.mark_stale()

    async def read_back(self, client: SiteClient) -> None:
        await self._look(client)
        if self.stands:
            lost = "the site lost a save of yours to a stalled write of Tagveil's"
            self.live.services.alert(f"{self.live.name}: {lost}. It has been put back.")
