"""Asks the site what became of a decoy."""

from dataclasses import replace
from functools import partial

from proxy.events import Bookmark
from proxy.live.client import SiteClient
from proxy.live.site import LiveSite
from proxy.mirror.ownership import as_posted, ours_among
from proxy.store import ledger


async def look_up(
    live: LiveSite, client: SiteClient, entry: ledger.Entry
) -> tuple[ledger.Entry, Bookmark | None]:
    """Ask the site what became of a decoy, and write that down. Return the bookmark if it is still ours."""
    found = await live.bookmark_site.find(client, entry.post.url, entry.remote_id)
    client.give_way()  # to a rename, say, that the entry does not show yet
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
        entry = await live.store.write(partial(ledger.move, old=entry, new=new))
    return entry, ours if entry.state == "posted" else None


async def settle_unsure(live: LiveSite, client: SiteClient) -> None:
    """Look up the decoys whose sending ended in a crash, a time-out or an error."""
    async with live.decoy_lock:
        for entry in await live.store.read(partial(ledger.entries, states=["sending"])):
            await look_up(live, client, entry)
