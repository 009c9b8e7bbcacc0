"""Reads the account's history from the site, and notices changes made on other devices."""

import math
import time
from dataclasses import replace
from functools import partial
from itertools import batched

from proxy.errors import InterruptedByUserError, OutsideChangeError
from proxy.events import Bookmark
from proxy.live.client import Client
from proxy.live.services import logger
from proxy.live.site import Link
from proxy.mirror import learning, reconcile
from proxy.mirror.ownership import as_posted, ours_among
from proxy.store import counts, ledger


async def look_up(link: Link, client: Client, entry: ledger.Entry) -> tuple[ledger.Entry, Bookmark | None]:
    """Ask the site what became of a decoy, and write that down. Return the bookmark if it is still ours."""
    found = await link.bookmark_site.find(client, entry.post.url, entry.remote_id)
    if client.mark != link.gate.user_writes:  # a rename, say, that the entry does not show yet
        raise InterruptedByUserError
    ours = ours_among(entry, found)
    if ours:
        new = as_posted(entry, ours)
    elif found:
        new = replace(entry, state="adopted", detail="It has been changed on the site, so it is yours now.")
    elif entry.state == "posted":
        new = replace(entry, state="deleted", detail="It was no longer on the site.")
    else:
        new = replace(entry, state="unconfirmed", detail="It was sent, but has not appeared on the site.")
    if new != entry:
        entry = await link.write(partial(ledger.move, old=entry, new=new))
    return entry, ours if entry.state == "posted" else None


async def settle_unsure(link: Link, client: Client) -> None:
    """Look up the decoys whose sending ended in a crash, a time-out or an error."""
    async with link.decoy_lock:
        for entry in await link.read(partial(ledger.entries, states=["sending"])):
            await look_up(link, client, entry)


async def sync(link: Link, client: Client) -> reconcile.Changes:
    """The caller holds the work lock."""
    asked_at, began_at = link.stale_since, link.clock()
    listing: list[Bookmark] = []
    try:
        link.activity = "Reading the history"
        async for page in link.site.history(client):
            listing += page
            link.activity = f"Reading the history: {len(listing):,} bookmarks so far"
        # The model's work is done in small steps beforehand, so that saves need not wait for it.
        tags = await link.read(lambda _: {tag for each in listing for tag in each.post.tag_keys})
        for batch in batched(tags, 200):
            await link.write(partial(counts.categories_of, keys=batch))
        # A listing that the user wrote into is a moment behind. A short one is simply read again.
        overtaken = client.mark != link.gate.user_writes
        if overtaken and len(listing) < 1000:
            raise InterruptedByUserError
        client.mark = await link.gate.until_user_idle()
        await link.inbox.join()
        await link.write(partial(learning.follow_blind_edits, listing=listing, overtaken=overtaken))
        doubtful = await link.read(partial(reconcile.doubtful_decoys, listing=listing))
        for entry in doubtful:
            async with link.decoy_lock:
                await look_up(link, client, entry)
        async with link.decoy_lock:
            if not overtaken and client.mark != link.gate.user_writes:
                raise InterruptedByUserError
            spare_since = began_at if overtaken else math.inf
            changes = await link.write(
                partial(reconcile.adopt_listing, listing=listing, spare_since=spare_since)
            )
            link.decoy_pages = await link.read(ledger.pages_on_site)
    finally:
        link.activity = None
    if overtaken:
        link.mark_stale()
    elif link.stale_since == asked_at:
        link.stale_since = None
    # Differences that we had no reason to expect are news. Otherwise only a recent date says so.
    age = (
        0.0
        if asked_at is None and (changes.differences or doubtful)
        else link.clock() - changes.newest_added_at
    )
    if age > -link.limits.outside_seconds:
        link.outside_change_at = max(link.outside_change_at, time.monotonic() - max(age, 0))
    link.problems.clear("syncing")
    logger.debug("%s: read %d bookmarks, with %d differences.", link.name, len(listing), changes.differences)
    return changes


async def check_for_outside_changes(link: Link, client: Client, quiet_seconds: float) -> bool:
    """Raise while another device may be at work. Return False if the store had to be brought up to date."""
    _wait_out(link, quiet_seconds)
    if link.stale_since is not None:
        await sync(link, client)
        return False
    survey = await link.bookmark_site.survey(client)
    explained = await link.read(partial(reconcile.explains, survey=survey))
    if client.mark != link.gate.user_writes:
        raise InterruptedByUserError
    if not explained or link.stamp not in (None, survey.stamp):
        before = link.outside_change_at
        await sync(link, client)
        link.stamp = survey.stamp
        return link.outside_change_at == before
    link.stamp = survey.stamp
    return True


async def note_own_write(link: Link, client: Client) -> None:
    """Our write has moved the site's stamp, which must not pass for another device's doing."""
    if link.stamp is not None:
        link.stamp = None
        link.stamp = (await link.bookmark_site.survey(client)).stamp


async def poll(link: Link, client: Client) -> None:
    """For a site where saves can go past us unseen."""
    stamp = (await link.bookmark_site.survey(client)).stamp
    if stamp != link.synced_stamp:
        await sync(link, client)
        link.stamp = link.synced_stamp = stamp


def _wait_out(link: Link, quiet_seconds: float) -> None:
    remaining = link.outside_change_at + quiet_seconds - time.monotonic()
    if remaining > 0:
        raise OutsideChangeError(remaining)
