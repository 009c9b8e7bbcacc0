"""Reads the account's history from the site, and notices changes made on other devices."""

import math
from functools import partial
from itertools import batched

from proxy.events import Bookmark
from proxy.live.client import SiteClient
from proxy.live.site import LiveSite
from proxy.mirror import learning, reconcile
from proxy.problems import logger
from proxy.store import counts
from proxy.sync.lookup import look_up


async def sync(live: LiveSite, client: SiteClient) -> reconcile.Changes:
    """The caller holds the work lock."""
    asked_at, began_at = live.freshness.stale_since, live.services.clock()
    listing: list[Bookmark] = []
    try:
        live.health.show_activity("Reading the history")
        async for page in live.site.history(client):
            listing += page
            live.health.show_activity(f"Reading the history: {len(listing):,} bookmarks so far")
        # The model's work is done in small steps beforehand, so that saves need not wait for it.
        tags = await live.store.read(lambda _: {tag for each in listing for tag in each.post.tag_keys})
        for batch in batched(tags, 200):
            await live.store.write(partial(counts.categories_of, keys=batch))
        # A listing that the user wrote into is a moment behind. A short one is simply read again.
        overtaken = client.overtaken
        if len(listing) < 1000:
            client.give_way()
        await client.begin_again()
        await live.connection.inbox.join()
        await live.store.write(partial(learning.follow_blind_edits, listing=listing, overtaken=overtaken))
        doubtful = await live.store.read(partial(reconcile.doubtful_decoys, listing=listing))
        for entry in doubtful:
            async with live.decoy_lock:
                await look_up(live, client, entry)
        async with live.decoy_lock:
            if not overtaken:
                client.give_way()
            spare_since = began_at if overtaken else math.inf
            changes = await live.store.write(
                partial(reconcile.adopt_listing, listing=listing, spare_since=spare_since)
            )
            await live.store.load_decoy_pages()
    finally:
        live.health.show_activity(None)
    if overtaken:
        live.freshness.mark_stale()
    else:
        live.freshness.mark_fresh(asked_at)
    # Differences that we had no reason to expect are news. Otherwise only a recent date says so.
    age = (
        0.0
        if asked_at is None and (changes.differences or doubtful)
        else live.services.clock() - changes.newest_added_at
    )
    if age > -live.services.limits.outside_seconds:
        live.freshness.note_outside_change(max(age, 0))
    live.health.clear("syncing")
    logger.debug("%s: read %d bookmarks, with %d differences.", live.name, len(listing), changes.differences)
    return changes


async def check_for_outside_changes(live: LiveSite, client: SiteClient, quiet_seconds: float) -> bool:
    """Raise while another device may be at work. Return False if the store had to be brought up to date."""
    live.freshness.check_quiet_for(quiet_seconds)
    if live.freshness.stale_since is not None:
        await sync(live, client)
        return False
    survey = await live.bookmark_site.survey(client)
    explained = await live.store.read(partial(reconcile.explains, survey=survey))
    client.give_way()
    before = live.freshness.outside_change_at
    if not explained or live.freshness.stamp not in (None, survey.stamp):
        await sync(live, client)
    live.freshness.note_stamp(survey.stamp)
    return live.freshness.outside_change_at == before


async def note_own_write(live: LiveSite, client: SiteClient) -> None:
    """Our write has moved the site's stamp, which must not pass for another device's doing."""
    if live.freshness.stamp is not None:
        live.freshness.note_stamp(None)
        live.freshness.note_stamp((await live.bookmark_site.survey(client)).stamp)


async def poll(live: LiveSite, client: SiteClient) -> None:
    """For a site where saves can go past us unseen."""
    stamp = (await live.bookmark_site.survey(client)).stamp
    if stamp != live.freshness.synced_stamp:
        await sync(live, client)
        live.freshness.note_stamp(stamp, synced=True)
