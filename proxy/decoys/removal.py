"""Takes decoys off the site: when the user asks, and when they want a decoy's page for themselves."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from profiles.posts import page_key
from proxy.errors import InterruptedByUserError, RateLimitError, SiteError
from proxy.live.client import SiteClient
from proxy.live.site import LiveSite
from proxy.mirror.ownership import ours_among, same_words
from proxy.sites.base import Mention
from proxy.sites.client import Login
from proxy.store import ledger
from proxy.store.database import Transaction
from proxy.sync import history, lookup


async def _take_down(
    live: LiveSite, client: SiteClient, id: int, state: ledger.State
) -> tuple[ledger.Entry, bool]:
    """Return the entry as it now stands, and whether we deleted its bookmark. The caller holds the decoy lock."""
    entry = await live.store.read(partial(ledger.get, id=id))
    assert entry is not None
    if entry.state not in ledger.MAYBE_ON_SITE:
        return entry, False
    entry, ours = await lookup.look_up(live, client, entry)
    if ours is None:
        if entry.state != "unconfirmed":
            live.freshness.mark_stale()  # whatever took its place is a real bookmark
        return entry, False
    site = live.bookmark_site
    await site.delete(client, ours)
    # Sites answer a delete that did nothing just as they answer one that worked.
    remaining = [each for each in await site.find(client, entry.post.url) if each.id == ours.id]
    if ours_among(entry, remaining):
        raise SiteError("The site did not delete a decoy when asked. Check that it works, and try again.")
    detail = "You wanted this page yourself." if state == "withdrawn" else ""
    return await live.store.write(
        partial(ledger.move, old=entry, new=replace(entry, state=state, detail=detail))
    ), True


async def delete(live: LiveSite, id: int) -> tuple[ledger.Entry, bool] | None:
    """One decoy, because the user asked. None means: ask again."""
    async with live.work_lock, live.connection.session() as client:
        quiet = live.services.limits.outside_attended_seconds
        with suppress(
            RateLimitError
        ):  # on a history that may be read only rarely; the decoy is looked up anyway
            if not await history.check_for_outside_changes(live, client, quiet):
                return None
        async with live.decoy_lock:
            result = await _take_down(live, client, id, "deleted")
        await history.note_own_write(live, client)
        return result


def _in_the_way(tx: Transaction, mentions: Sequence[Mention]) -> list[int]:
    return [
        entry.id
        for mention in mentions
        for entry in ledger.on_page(tx, mention.url)
        if entry.state in ledger.MAYBE_ON_SITE
        and (mention.editing is None or mention.editing != entry.remote_id)  # editing a decoy adopts it
        and not (mention.restoring and same_words(entry.post, mention.restoring))
    ]


async def withdraw(live: LiveSite, login: Login, mentions: Sequence[Mention]) -> None:
    """Clear the pages that the user's request names, before it is forwarded."""
    mentions = [mention for mention in mentions if page_key(mention.url) in live.store.decoy_pages]
    if not mentions:
        return
    live.connection.gate.give_way()
    try:
        async with asyncio.timeout(live.services.limits.withdraw_seconds):
            ids = await live.store.read(partial(_in_the_way, mentions=mentions))
            if not ids or not await live.connection.is_our_account(login):
                return
            while ids:
                with suppress(InterruptedByUserError):
                    async with live.decoy_lock, live.connection.session(login) as client:
                        await _take_down(live, client, ids[-1], "withdrawn")
                        ids.pop()
                        live.freshness.note_stamp(None)
    except TimeoutError:
        raise SiteError(
            "A decoy could not be withdrawn in time, and your request for its page went ahead. "
            "Check that bookmark's tags and privacy on the site."
        ) from None
