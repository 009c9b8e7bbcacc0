"""Takes decoys off the site: when the user asks, and when they want a decoy's page for themselves."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from proxy.errors import InterruptedByUserError, RateLimitError, SiteError
from proxy.events import Bookmark
from proxy.live.client import SiteClient
from proxy.live.site import LiveSite
from proxy.mirror import ownership
from proxy.sites.base import Mention
from proxy.sites.client import Login
from proxy.store import bookmarks, ledger
from proxy.store.database import Transaction
from proxy.sync import lookup, writing

_RECORDING_SECONDS = 1


async def _delete(live: LiveSite, client: SiteClient, bookmark: Bookmark) -> list[Bookmark]:
    """Return what is left on its page."""
    site, url, sent = live.bookmark_site, bookmark.post.url, client.writes_sent

    def gone(found: Sequence[Bookmark]) -> bool:
        return not any(each.id == bookmark.id and each.post.title == bookmark.post.title for each in found)

    try:
        await site.delete(client, bookmark)
        # Sites answer a delete that did nothing just as they answer one that worked.
        if not gone(left := await site.find(client, url)):
            raise SiteError("The site did not delete a decoy when asked. Check that it works, and try again.")
    except SiteError:
        if client.writes_sent > sent:
            live.overlaps.unanswered(url, gone)
        raise
    return list(left)


async def _take_down(live: LiveSite, client: SiteClient, id: int) -> tuple[ledger.Entry, bool]:
    """Return the entry, and whether we deleted its bookmark, which the caller records under the decoy lock."""
    entry = await live.store.read(partial(ledger.get, id=id))
    assert entry is not None
    if entry.state not in ledger.MAYBE_ON_SITE:
        return entry, False
    entry, verdict = await lookup.look_up(live, client, entry)
    if verdict.kind != "ours" or verdict.bookmark is None:
        entry = await lookup.record(live, entry, verdict)
        if entry.state not in ledger.MAYBE_ON_SITE:
            live.freshness.mark_stale()  # whatever took its place is a real bookmark
        return entry, False
    if entry.state != "posted":  # a backup is recognised by the date that the site gave it
        entry = await lookup.record(live, entry, verdict)
    for copy in await _delete(live, client, verdict.bookmark):
        # A backup that was imported twice, or a stalled send that was repeated.
        if copy.post.tags and not copy.marks and ownership.same_words(verdict.bookmark.post, copy.post):
            if not await live.store.read(lambda tx: bookmarks.on_pages(tx, [entry.post.url])):
                await _delete(live, client, copy)
            break
    return entry, True


async def _take_down_kept(
    live: LiveSite, client: SiteClient, entry: ledger.Entry
) -> tuple[ledger.Entry, bool]:
    found = await live.bookmark_site.find(client, entry.post.url, entry.remote_id)
    same = [each for each in found if each.id == entry.remote_id] or found
    if len(same) == 1 and ownership.may_be_the_same(entry, same[0]):
        await _delete(live, client, same[0])
        live.freshness.mark_stale()  # it counted as a real bookmark
        return entry, True
    new = replace(entry, state="withdrawn", detail=ownership.SAVED_YOURSELF)
    new = new if found else replace(entry, state="deleted", detail="It was no longer on the site.")
    return await live.store.write(partial(ledger.move, old=entry, new=new)), False


def _record(tx: Transaction, entry: ledger.Entry, state: ledger.State, detail: str) -> ledger.Entry:
    """We have deleted it, whatever a sync has made of it meanwhile."""
    current = ledger.get(tx, entry.id)
    return ledger.save(tx, replace(current, state=state, detail=detail)) if current else entry


async def delete(live: LiveSite, entry: ledger.Entry, *, surveying: bool) -> tuple[ledger.Entry, bool] | None:
    """One decoy, because the user asked. None means: ask again."""
    async with live.work_lock, live.connection.session() as client:
        with suppress(RateLimitError):  # on a history that may be read only rarely
            if surveying and not await writing.wait_for_other_devices(live, client, attended=True):
                return None
        async with live.decoy_lock:
            kept = entry.state == "adopted"
            entry, deleted = await (
                _take_down_kept(live, client, entry) if kept else _take_down(live, client, entry.id)
            )
            if deleted:
                entry = await live.store.write(partial(_record, entry=entry, state="deleted", detail=""))
        await writing.after_write(live, client)
        return entry, deleted


def _in_the_way(tx: Transaction, mentions: Sequence[Mention]) -> list[int]:
    return [
        entry.id
        for mention in mentions
        for entry in ledger.on_page(tx, mention.url)
        if entry.state in ledger.MAYBE_ON_SITE
        and (mention.editing is None or mention.editing != entry.remote_id)  # editing a decoy adopts it
        and not (mention.restoring and ownership.is_backup_of(entry, mention.restoring))
    ]


async def withdraw(live: LiveSite, login: Login, mentions: Sequence[Mention]) -> None:
    """Clear the pages that the user's request names, before it is forwarded."""
    live.connection.gate.give_way()
    try:
        async with asyncio.timeout(live.services.limits.withdraw_seconds):
            ids = await live.store.read(partial(_in_the_way, mentions=mentions))
            if not ids or not await live.connection.is_our_account(login):
                return
            while ids:
                with suppress(InterruptedByUserError):
                    async with live.decoy_lock, live.connection.session(login, urgent=True) as client:
                        await _withdraw_one(live, client, ids[-1])
                        ids.pop()
    except TimeoutError:
        raise SiteError(
            "A decoy could not be withdrawn in time, and your request for its page went ahead. "
            "Check that bookmark's tags and privacy on the site."
        ) from None


async def _withdraw_one(live: LiveSite, client: SiteClient, id: int) -> None:
    entry, deleted = await _take_down(live, client, id)
    live.freshness.note_stamp(None)
    if deleted:
        live.connection.gate.give_way()  # a sync that is under way may have listed it
        job = partial(_record, entry=entry, state="withdrawn", detail="You wanted this page yourself.")
        await live.store.write_soon(job, _RECORDING_SECONDS)
