"""Brings our copy of the account in line with the site's whole history."""

import asyncio
import math
from functools import partial
from itertools import batched

from forgery.timing import DAY
from proxy.errors import UNREADABLE, SiteError
from proxy.live.client import SiteClient
from proxy.live.gateway_state import ROUND
from proxy.live.site import LiveSite
from proxy.mirror import reconcile, taken_down
from proxy.problems import logger
from proxy.sites.vault import KeepsVault
from proxy.store import counts, records
from proxy.sync import lookup, lost_saves

_VISIT_SECONDS = 4


async def sync(live: LiveSite, client: SiteClient, stamp: str | None = None) -> reconcile.Changes:
    """The caller holds the work lock. `stamp` is the site's, if a poll has just asked for it."""
    await lost_saves.check(live, client)
    asked_at, began_at = live.freshness.stale_since, live.services.clock()
    if stamp is None and is_polled(live):
        stamp = await live.site.stamp(client)
    listing = await lookup.read_listing(live, client)
    await _look_as_visitor(live, client, any(each.post.public for each in listing))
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
    decoys_changed = (
        not overtaken and live.settings.takes_decoys and await lookup.review_all(live, client, listing)
    )
    async with live.decoy_lock:
        if not overtaken:
            client.give_way()
        spare_since = began_at if overtaken else math.inf
        changes = await live.store.write(
            partial(reconcile.adopt_listing, listing=listing, spare_since=spare_since)
        )
    if isinstance(live.site, KeepsVault):
        await live.store.write(partial(taken_down.adopt, listing=listing))
    if overtaken:
        live.freshness.mark_stale()
    else:
        live.freshness.mark_fresh(asked_at, stamp)
    # Differences that we had no reason to expect are news. Otherwise only a recent date says so.
    news = asked_at is None and (changes.differences or decoys_changed)
    age = 0.0 if news else live.services.clock() - changes.newest_added_at
    came_round = live.gateway.came_round(changes.newest_added_at, all_read=asked_at is None)
    if came_round:
        _warn_of_way_round(live)
    # What was saved while the gateway was shut came from devices that now pass through it.
    unseen_device = news or came_round or live.gateway.opened_at is None
    if unseen_device and age > -live.services.limits.outside_seconds:
        live.freshness.note_outside_change(max(age, 0))
    live.health.clear("syncing")
    logger.debug("%s: read %d bookmarks, with %d differences.", live.name, len(listing), changes.differences)
    return changes


def _warn_of_way_round(live: LiveSite) -> None:
    message = (
        "A save reached the site without passing through the gateway, so it was not checked first. Some device "
        f"may use another address for the site. `tagveil gateway {live.name} --check` tries the public one."
    )
    if message not in live.health.messages():
        live.services.alert(f"{live.name}: {message}")
    live.health.report(ROUND, message, passing=True)


async def _look_as_visitor(live: LiveSite, client: SiteClient, has_public: bool = True) -> None:
    try:
        async with asyncio.timeout(_VISIT_SECONDS):  # a server often cannot reach its own public address
            closed = has_public and not await live.site.shows_visitors(client)
    except (SiteError, TimeoutError, *UNREADABLE):  # in doubt, they see it all
        closed = False
    if closed != bool(await live.store.read(partial(records.fact, name="closed_to_visitors"))):
        await live.store.write(partial(records.set_fact, name="closed_to_visitors", value=closed))


def is_polled(live: LiveSite) -> bool:
    """A borrowed login is used to poll only where saves on the site's own pages cannot be seen."""
    return live.connection.has_token or live.site.misses_saves


async def poll(live: LiveSite, client: SiteClient) -> None:
    stamp = await live.site.stamp(client)
    synced_at = await live.store.read(partial(records.fact, name="synced_at"))
    # A stamp may miss a rename, and some sites have none.
    if stamp != live.freshness.polled_stamp or abs(live.services.clock() - (synced_at or 0)) > DAY:
        await sync(live, client, stamp)
    elif await live.store.read(partial(records.fact, name="closed_to_visitors")):
        await _look_as_visitor(live, client)  # opening the site moves no stamp
