"""Asks the site what became of decoys."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from shlex import quote

from proxy.errors import InterruptedByUserError, LoggedOutError, SiteError
from proxy.events import Bookmark
from proxy.live.client import SiteClient
from proxy.live.site import LiveSite
from proxy.mirror import ownership, review
from proxy.mirror.ownership import Verdict
from proxy.store import ledger

_PAUSES_A_PAGE = 2


async def read_listing(live: LiveSite, client: SiteClient) -> list[Bookmark]:
    listing: list[Bookmark] = []
    try:
        live.health.show_activity("Reading the history")
        async for page in live.site.history(client):
            listing += page
            live.health.show_activity(f"Reading the history: {len(listing):,} bookmarks so far")
            client.wait_out_pauses(_PAUSES_A_PAGE)
    finally:
        client.wait_out_pauses(0)
        live.health.show_activity(None)
    return listing


async def _find(live: LiveSite, client: SiteClient, entry: ledger.Entry) -> Sequence[Bookmark]:
    found = await live.bookmark_site.find(client, entry.post.url, entry.remote_id)
    client.give_way()  # to a rename, say, that the entry does not show yet
    return found


async def review_all(
    live: LiveSite,
    client: SiteClient,
    listing: Sequence[Bookmark] | None,
    suspects: Iterable[ledger.Entry] = (),
) -> bool:
    """Judge every decoy, looking up those that the listing leaves in doubt. Return whether any had changed."""
    lookups: dict[int, Sequence[Bookmark]] = {}

    async def look_up_each(entries: Iterable[ledger.Entry]) -> None:
        for entry in entries:
            if entry.id not in lookups:
                lookups[entry.id] = await _find(live, client, entry)

    first = await live.store.read(partial(review.verdicts, listing=listing, lookups={}))
    on_site = await live.store.read(partial(ledger.entries, states=["posted", "sending"]))
    with_ids = [entry for entry in on_site if entry.remote_id]
    await look_up_each([*suspects, *(entry for entry, verdict in first if _in_doubt(entry, verdict))])
    if listing and listing[0].id is None:  # so it does not show that a restored backup has dealt out new ids
        await look_up_each(with_ids[:1] + with_ids[-1:])
    judged = [(entry, ownership.judge(entry, lookups[entry.id])) for entry in on_site if entry.id in lookups]
    renumbered = any(
        verdict.kind == "ours" and verdict.bookmark and entry.remote_id not in (None, verdict.bookmark.id)
        for entry, verdict in judged
    )
    # Where the listing has no times of modification, only the other decoys can show that they share one.
    wants_times = any(
        each.kind == "unclear" and each.bookmark and each.bookmark.modified_at for _, each in judged
    )
    if not listing or (renumbered and listing[0].id is None) or (wants_times and not listing[0].modified_at):
        await look_up_each(on_site)
    client.give_way()
    changed = await live.store.write(partial(review.settle, listing=listing, lookups=lookups))
    await live.store.load_decoy_pages()
    for entry in changed:
        _warn_if_exposed(live, entry, ownership.judge(entry, lookups.get(entry.id, ())))
    return bool(changed)


def _in_doubt(entry: ledger.Entry, verdict: Verdict) -> bool:
    """A listing can be inexact, and nothing is given up on its word alone."""
    if entry.state in ("posted", "changed"):
        return verdict.kind != ("ours" if entry.state == "posted" else "changed")
    back_without_id = verdict.kind == "ours" and verdict.bookmark is not None and verdict.bookmark.id is None
    return (
        back_without_id
        or entry.state == "sending"
        or (entry.state == "unconfirmed" and verdict.kind != "absent")
    )


def _warn_if_exposed(live: LiveSite, entry: ledger.Entry, verdict: Verdict) -> None:
    """A save or an import from another device can take over a decoy's public flag."""
    found = verdict.bookmark
    if not found or entry.state not in ("changed", "withdrawn") or found.id not in (None, entry.remote_id):
        return
    if entry.post.public and found.post.public and entry.post.title.split() != found.post.title.split():
        text = "A bookmark of yours has taken a public decoy's place, and is public even if you saved it as private."
        offer = f"To make it private: `tagveil hide {live.name} --url {quote(found.post.url)}`."
        live.health.report(f"exposed {entry.page}", f"{text} {offer}", passing=True)
        live.services.alert(f"{live.name}: {text} See `tagveil status`.")


async def look_up(live: LiveSite, client: SiteClient, entry: ledger.Entry) -> tuple[ledger.Entry, Verdict]:
    """Judge one decoy just now. The verdict is not yet written down, and the entry is as it then stood."""
    verdict = ownership.judge(entry, await _find(live, client, entry))
    if verdict.kind != "unclear":
        return entry, verdict
    try:
        listing = await read_listing(live, client)
    except (InterruptedByUserError, LoggedOutError):
        raise
    except SiteError:
        return entry, verdict
    await review_all(live, client, listing, [entry])
    live.freshness.mark_stale()  # real bookmarks may have changed too
    current = await live.store.read(partial(ledger.get, id=entry.id))
    entry = current or entry
    if entry.state not in ledger.MAYBE_ON_SITE:
        return entry, Verdict("unclear")
    return entry, ownership.judge(entry, await _find(live, client, entry))


async def record(live: LiveSite, entry: ledger.Entry, verdict: Verdict) -> ledger.Entry:
    after = await live.store.write(partial(ownership.record, entry=entry, verdict=verdict))
    if after.state != entry.state:
        _warn_if_exposed(live, after, verdict)
    return after


async def settle(live: LiveSite, client: SiteClient, entry: ledger.Entry) -> ledger.Entry:
    return await record(live, *await look_up(live, client, entry))


async def next_unsure(live: LiveSite) -> float | None:
    """The seconds until `settle_unsure` has something to do, or an accepted decoy is to be sent again."""
    unsure = await live.store.read(partial(ledger.entries, states=ledger.UNSURE))
    return min((seconds_to_arrive(live, entry) for entry in unsure), default=None)


def seconds_to_arrive(live: LiveSite, entry: ledger.Entry) -> float:
    if entry.state != "unconfirmed":
        return 0
    return max(0, (entry.sent_at or 0) + live.services.limits.unconfirmed_seconds - live.services.clock())


async def settle_unsure(live: LiveSite, client: SiteClient) -> None:
    """Look up the decoys whose sending ended in a crash, a time-out or an error, and give up on the overdue."""
    async with live.decoy_lock:
        for entry in await live.store.read(partial(ledger.entries, states=ledger.UNSURE)):
            if seconds_to_arrive(live, entry):
                continue
            after = await settle(live, client, entry)
            if after.state == entry.state == "unconfirmed" and not after.chosen:
                dropped = replace(after, state="dropped", detail="The site never stored it.")
                await live.store.write(partial(ledger.move, old=after, new=dropped))
