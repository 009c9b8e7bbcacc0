"""Changing the visibility of bookmarks, as one kind of write."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched
from typing import Any

from proxy.errors import UnexpectedReplyError
from proxy.events import Bookmark
from proxy.hiding import comparing
from proxy.live.client import SiteClient
from proxy.live.overlaps import Trace
from proxy.live.site import LiveSite
from proxy.sites.base import DeclinedError
from proxy.sites.hiding import USE_BROWSER, Hider
from proxy.store import bookmarks, journal, ledger
from proxy.store.database import Transaction
from proxy.store.journal import Entry
from proxy.sync import envelope

type Move = tuple[Entry, Entry]

REFUSED = "The site did not change it when asked."
_MOST_UNDONE = 2  # after that it is the site's own doing


def _next_up(tx: Transaction, ids: Collection[int] | None, most: int) -> list[Entry]:
    """All to be hidden, or all to be restored. A new save that is still public goes before anything."""
    queue = journal.queue(tx, journal.TO_HIDE, urgent=True)
    for states in (journal.TO_HIDE, journal.TO_RESTORE):
        queue = queue or [id for id in journal.queue(tx, states) if ids is None or id in ids]
    return journal.with_ids(tx, queue[:most])


def _decoy_ids(tx: Transaction, found: Sequence[Bookmark]) -> set[str]:
    """A site that takes one URL twice can hold a decoy beside the user's own copy."""
    urls = {each.post.url for each in found}
    return {each.remote_id for each in ledger.on_pages(tx, urls) if each.state == "posted" and each.remote_id}


class Change(envelope.Write):
    """As many of these entries, or of any, as the site can look up together. They go out batch by batch."""

    def __init__(
        self,
        live: LiveSite,
        hider: Hider[Any],
        ids: Collection[int] | None,
        show: Callable[[int], None],
        undone: Counter[int],
        *,
        defers: bool = False,
    ) -> None:
        """`show` is told how many more have been dealt with. One that `defers` has another login to fall back on.

        `undone` counts, from turn to turn, how often each entry's hiding has been undone at once.
        """
        super().__init__(live)
        self._hider, self._ids, self._show, self._defers, self.public = hider, ids, show, defers, False
        self._undone = undone
        self.deferred: set[int] = set()  # those that this login cannot change safely
        self._batches: list[tuple[tuple[Entry, Bookmark | None], ...]] = []
        self._due: dict[int, tuple[Entry, Bookmark]] = {}  # by id: as it was, and as the site held it
        self._open: list[Entry] = []  # those whose intent is recorded, and whose result is not
        self._stored: Sequence[Bookmark] | None = None
        self.written: list[Entry] = []  # the last batch, as it was recorded

    async def _locate(self, client: SiteClient) -> None:
        store, hider = self.live.store, self._hider
        entries = await store.read(partial(_next_up, ids=self._ids, most=hider.together(client)))
        if entries:
            self.public = entries[0].state in journal.TO_RESTORE
            found = await hider.locate(client, [entry.bookmark for entry in entries])
            decoys = await store.read(partial(_decoy_ids, found=found))
            pairs = comparing.pair(entries, [each for each in found if each.id not in decoys], self.public)
            self._batches = list(batched(pairs, hider.batch(client)))

    async def look_up(self, client: SiteClient) -> bool:
        hider, settled, self._due = self._hider, [], {}
        if not self.has_more:
            await self._locate(client)
        batch = self._batches.pop(0) if self._batches else ()
        self.has_more = bool(self._batches)
        for entry, held in batch:
            after = comparing.without_writing(entry, held, hider)
            if after is None and entry.detail == journal.EXPOSED and self.live.takes_down:  # never unasked
                after = replace(entry, state="restored", detail="It is on the site again.")
            if after is None:
                assert held is not None
                held = replace(held, place=entry.place) if self.public else held
                obstacle = await hider.obstacle(client, held, public=self.public)
                if obstacle is None:
                    self._due[entry.id] = entry, held
                    continue
                if self._defers:
                    self.deferred.add(entry.id)
                    continue
                after = self._as_it_was(entry, obstacle)
            settled.append((entry, after))
        client.give_way()
        if settled:
            await self._record(settled)
        return bool(self._due)

    def _as_it_was(self, entry: Entry, why: str) -> Entry:
        if self.live.settings.gateway_port:  # where no browser's login is borrowed
            why = why.replace(USE_BROWSER, "Change it on the site yourself.")
        return replace(entry, state="hidden" if self.public else "skipped", detail=why)

    async def record_intent(self) -> bool:
        now = self.live.services.clock()  # which sends a bookmark that keeps failing to the back of the queue
        intents = [(x, replace(_intent(x, held, self.public), at=now)) for x, held in self._due.values()]
        self._open = await self.live.store.write(partial(journal.move, changes=intents))
        if len(self._open) < len(intents):  # the user has stopped it, or asked for something else
            self.has_more = False
        return bool(self._open)

    async def take_back_intent(self) -> None:
        """So that if one turns private now, that is not taken for our doing."""
        moves = [(each, self._due[each.id][0]) for each in self._open]
        await self.live.store.write(partial(journal.move, changes=moves))

    def _targets(self) -> list[Bookmark]:
        return [self._due[entry.id][1] for entry in self._open]

    async def send(self, client: SiteClient) -> None:
        try:
            self._stored = await self._hider.change(client, self._targets(), public=self.public)
        except DeclinedError as error:
            await self._record([(each, self._as_it_was(each, str(error))) for each in self._open])
            self._open = []

    async def read_back(self, client: SiteClient) -> None:
        live, public, targets = self.live, self.public, self._targets()
        if not targets:
            return
        status = client.last_reply.status_code if client.last_reply else 0
        stored = self._stored or await self._hider.locate(client, targets)
        if client.overtaken:  # the user may have just edited one, so the next turn's look-up decides
            self._open, self.has_more = [], False
            return
        now, moves = {(each.post.url, each.id): each for each in stored}, []
        for entry, target in zip(self._open, targets, strict=True):
            held = now.get((target.post.url, target.id))
            altered = comparing.old_values(target.post, held.post if held else None)
            after = replace(entry, altered=altered or entry.altered)
            if held is None:
                after = replace(after, state="deleted", detail=journal.GONE)
            elif held.post.public == public:
                after = replace(after, state="restored" if public else "hidden", modified_at=held.modified_at)
            elif status < 500 and not public and held != target and self._undone[entry.id] < _MOST_UNDONE:
                self._undone[entry.id] += 1  # another device has saved it since, so the next turn tries again
            elif status < 500:
                after = self._as_it_was(after, REFUSED)
            else:
                continue  # a server that is in trouble may yet do it
            if after.state != "hiding":
                del self._undone[entry.id]
            moves.append((entry, after))

        self.written = await self._record(moves)
        self._open = [entry for entry in self._open if entry.id not in {old.id for old, _ in moves}]
        harmed = any(old.altered != new.altered for old, new in moves)
        if harmed:
            message = live.health.report("hiding", altered_message(live.name), passing=True)
            live.services.alert(f"{live.name}: {message}")
            live.freshness.mark_stale()
        if self._open:
            raise UnexpectedReplyError(status)
        if self.has_more:
            urgent = await live.store.read(partial(journal.queue, states=journal.TO_HIDE, urgent=True))
            self.has_more = not (harmed or urgent)

    async def _record(self, moves: Sequence[Move]) -> list[Entry]:
        moved = await self.live.store.write(partial(_settle, moves=moves))
        self._show(sum(self._ids is None or entry.id in self._ids for entry in moved))
        return moved

    def trace(self) -> Trace | None:
        if not self._open:
            return None
        first, public = self._targets()[0], self.public
        return Trace(
            first.post.url, lambda found: any((x.id, x.post.public) == (first.id, public) for x in found)
        )


def altered_message(name: str) -> str:
    return (
        "More than the visibility of a bookmark changed on the site. A plugin, a rule or another device may have "
        f"done it. `tagveil hidden {name}` shows the old values."
    )


def _intent(entry: Entry, held: Bookmark, public: bool) -> Entry:
    exposed = entry.detail == journal.EXPOSED
    seen = replace(entry, remote_id=held.id, detail=entry.detail if exposed else "")
    if not (exposed and entry.digest):  # the edit that exposed it is a change since it was hidden
        seen = replace(seen, post=held.post, digest=journal.digest(held.post))
    if public:
        return replace(seen, state="restoring")
    half_moved = entry.state == "hiding" and entry.place is not None and not exposed
    return replace(seen, state="hiding", place=entry.place if half_moved else held.place)


def _settle(tx: Transaction, moves: Sequence[Move]) -> list[Entry]:
    """Bring the journal and our copy of the account up to date together."""
    was = {old.id: old.state for old, _ in moves}
    moved = journal.move(tx, moves)
    hidden = [each for each in moved if each.state == "hidden" and was[each.id] == "hiding"]
    changed = hidden + [each for each in moved if each.state == "restored"]
    rows, updates = defaultdict(list), []
    for each in bookmarks.on_pages(tx, [entry.post.url for entry in changed]):
        rows[each.bookmark.post.url, each.bookmark.post.public].append(each)
    for entry in changed:
        public = entry.state == "restored"
        copies = rows[entry.post.url, not public]
        if row := max(copies, key=lambda row: entry.may_be(row.bookmark), default=None):
            copies.remove(row)
            post = replace(row.bookmark.post, public=public, saved_at=entry.post.saved_at)
            updates.append((row, Bookmark(post, entry.remote_id)))
    bookmarks.update(tx, updates)
    arrivals = [each for each in hidden if each.cause == "arrived" and each.detail != journal.EXPOSED]
    tx.alerts.extend([journal.caught_alert(tx.site, "arrived")] * len(arrivals))
    failed = {each.id for each in moved if each.state == "skipped" and not each.answered}
    if failed and any(each.id in failed for each in journal.still_public(tx)):
        text = "A bookmark could not be made private, and is still public."
        tx.alerts.append(f"{tx.site}: {text} See `tagveil hidden {tx.site}`.")
    return moved
