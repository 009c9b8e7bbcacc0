"""Carries out one batch of the journal: look, write down, change, look again."""

import hashlib
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from profiles.posts import Post
from proxy.errors import SiteError, UnexpectedReplyError
from proxy.events import Bookmark
from proxy.live.client import SiteClient
from proxy.live.overlaps import Trace
from proxy.live.site import LiveSite
from proxy.sites.hiding import Hider
from proxy.store import bookmarks, journal, ledger
from proxy.store.database import Transaction, storable
from proxy.store.journal import Entry
from proxy.sync import envelope

type Move = tuple[Entry, Entry]
type Sighting = tuple[Entry, Bookmark | None]

REFUSED = "The site did not change it when asked."
ALTERED = "More than its visibility changed. Check it on the site."
_GONE = "It is no longer on the site at that address."


def digest(post: Post) -> str:
    """Of the words alone, since one site's export, forms and API differ in spacing and in the order of tags."""
    parts = (re.findall(r"[^\s,]+", text) for text in (post.title, post.notes, " ".join(post.tag_keys)))
    title, notes, tags = parts
    return hashlib.sha256(storable(repr((title, notes, sorted(set(tags))))).encode()).hexdigest()[:32]


def among(tx: Transaction, ids: Sequence[int] | None, states: Collection[journal.State]) -> list[Entry]:
    found = journal.entries(tx, states) if ids is None else journal.with_ids(tx, ids)
    return [entry for entry in found if entry.state in states]


class Change(envelope.Write):
    """One batch of these entries, or of any: all to be hidden, or all to be restored."""

    def __init__(self, live: LiveSite, hider: Hider[Any], ids: Sequence[int] | None) -> None:
        super().__init__(live)
        self._hider, self._ids, self._public = hider, ids, False
        self._due: dict[
            int, tuple[Entry, Bookmark]
        ] = {}  # by id: the entry as it was, and what the site held
        self._open: list[Entry] = []  # those whose intent is recorded, and whose result is not

    async def look_up(self, client: SiteClient) -> bool:
        live, hider = self.live, self._hider
        left = await live.store.read(partial(among, ids=self._ids, states=journal.PENDING))
        left = [entry for entry in left if entry.state in journal.TO_HIDE] or left  # the more urgent
        batch = sorted(left, key=lambda entry: entry.at)[: hider.batch(client)]
        if not batch:
            return False
        public = self._public = batch[0].state in journal.TO_RESTORE
        found = await hider.locate(client, [entry.bookmark for entry in batch])
        decoys = await live.store.read(partial(_decoy_ids, found=found))
        settled: list[Move] = []
        for entry, held in _pair(batch, [each for each in found if each.id not in decoys], public):
            after = _without_writing(entry, held, hider.private_place)
            if after is None:
                assert held is not None
                held = replace(held, place=entry.place) if public else held
                obstacle = await hider.obstacle(client, held, public=public)
                if obstacle is None:
                    self._due[entry.id] = entry, held
                    continue
                after = replace(entry, state="hidden" if public else "skipped", detail=obstacle)
            settled.append((entry, after))
        client.give_way()
        await live.store.write(partial(_settle, moves=settled))
        return bool(self._due)

    async def record_intent(self) -> bool:
        now = self.live.services.clock()  # which sends a bookmark that keeps failing to the back of the queue
        intents = [(x, replace(_intent(x, held, self._public), at=now)) for x, held in self._due.values()]
        self._open = await self.live.store.write(partial(journal.move, changes=intents))
        return bool(self._open)

    async def take_back_intent(self) -> None:
        """So that if one turns private now, that is not taken for our doing."""
        moves = [(each, self._due[each.id][0]) for each in self._open]
        await self.live.store.write(partial(journal.move, changes=moves))

    def _targets(self) -> list[Bookmark]:
        return [self._due[entry.id][1] for entry in self._open]

    async def send(self, client: SiteClient) -> None:
        await self._hider.change(client, self._targets(), public=self._public)

    async def read_back(self, client: SiteClient) -> None:
        live, public, targets = self.live, self._public, self._targets()
        status = client.last_reply.status_code if client.last_reply else 0
        now = {(each.post.url, each.id): each for each in await self._hider.locate(client, targets)}
        moves, harmed = [], False
        for entry, target in zip(self._open, targets, strict=True):
            held, detail = now.get((target.post.url, target.id)), ""
            if not client.overtaken and not (held and _same(held.post, target.post)):
                harmed, detail = True, ALTERED
            if held is None:
                moves.append((entry, replace(entry, state="released", detail=_GONE)))
            elif held.post.public == public:
                state: journal.State = "restored" if public else "hidden"
                moves.append(
                    (entry, replace(entry, state=state, modified_at=held.modified_at, detail=detail))
                )
            elif status < 500:  # a server that is in trouble may yet do it
                moves.append((entry, replace(entry, state="hidden" if public else "skipped", detail=REFUSED)))
        await live.store.write(partial(_settle, moves=moves))
        settled = {entry.id for entry, _ in moves}
        self._open = [entry for entry in self._open if entry.id not in settled]
        if client.overtaken or harmed:
            live.freshness.mark_stale()
        if harmed:
            await live.store.write(drop_unsent)
            message = altered_message(live.name)
            live.services.alert(f"{live.name}: {live.health.report('hiding', message, passing=True)}")
            raise SiteError(message)
        if self._open:
            raise UnexpectedReplyError(status)

    def trace(self) -> Trace | None:
        if not self._open:
            return None
        first, public = self._targets()[0], self._public
        return Trace(
            first.post.url, lambda found: any((x.id, x.post.public) == (first.id, public) for x in found)
        )


def _decoy_ids(tx: Transaction, found: Sequence[Bookmark]) -> set[str]:
    """A site that takes one URL twice can hold a decoy beside the user's own copy."""
    urls = {each.post.url for each in found}
    return {
        each.remote_id for each in ledger.entries(tx, ["posted"]) if each.post.url in urls and each.remote_id
    }


def _pair(batch: Sequence[Entry], found: Sequence[Bookmark], public: bool) -> list[Sighting]:
    """Give each entry its own copy of the URL."""
    left, pairs = list(found), []
    for entry in sorted(batch, key=lambda each: each.digest is None):
        copies = [each for each in left if each.post.url == entry.post.url]
        if entry.digest:  # we have seen it on the site, and no other copy will do
            copies = [each for each in copies if entry.may_be(each)]
        elif public:  # its date may be by our clock
            copies = [each for each in copies if entry.may_be(each, journal.SAVING_SECONDS)]
        held = max(
            copies,
            key=lambda each: (each.post.public != public, entry.may_be(each), each.post.saved_at or 0),
            default=None,
        )
        if held:
            left.remove(held)
        pairs.append((entry, held))
    return pairs


def _without_writing(entry: Entry, held: Bookmark | None, private_place: str | None) -> Entry | None:
    """What becomes of an entry whose bookmark needs no change, or must have none."""
    if entry.state in journal.TO_HIDE:
        if held is None:
            return replace(entry, state="skipped", detail=_GONE)
        if held.post.public:
            return None
        if entry.state == "waiting":
            return replace(entry, state="skipped", detail="It was private already.")
        return replace(entry, state="hidden", modified_at=held.modified_at)  # our write landed unanswered
    if held is None:
        return replace(entry, state="released", detail=_GONE)
    if held.post.public:
        return replace(entry, state="restored")
    filed = private_place is not None and held.place != private_place
    touched = None not in (entry.modified_at, held.modified_at) and entry.modified_at != held.modified_at
    if filed or touched or entry.digest not in (None, digest(held.post)):
        detail = (
            "It has been changed since it was hidden, so it stays private. You can publish it on the site."
        )
        return replace(entry, state="released", detail=detail)
    return None


def altered_message(name: str) -> str:
    return (
        "More than the visibility of a bookmark changed on the site, so Tagveil has stopped. A plugin, a rule "
        f"or another device may have done it. `tagveil hidden {name}` shows which."
    )


def _intent(entry: Entry, held: Bookmark, public: bool) -> Entry:
    seen = replace(entry, post=held.post, remote_id=held.id, digest=digest(held.post), detail="")
    return replace(seen, state="restoring") if public else replace(seen, state="hiding", place=held.place)


def _same(post: Post, other: Post) -> bool:
    return (digest(post), len(post.tags), post.saved_at) == (digest(other), len(other.tags), other.saved_at)


def _settle(tx: Transaction, moves: Sequence[Move]) -> None:
    """Bring the journal and our copy of the account up to date together."""
    was = {old.id: old.state for old, _ in moves}
    moved = journal.move(tx, moves)
    hidden = [each for each in moved if each.state == "hidden" and was[each.id] == "hiding"]
    changed = hidden + [each for each in moved if each.state == "restored"]
    rows = bookmarks.on_pages(tx, [entry.post.url for entry in changed])
    updates = []
    for entry in changed:
        public = entry.state == "restored"
        copies = [
            r for r in rows if (r.bookmark.post.url, r.bookmark.post.public) == (entry.post.url, not public)
        ]
        if row := max(copies, key=lambda row: entry.may_be(row.bookmark), default=None):
            rows.remove(row)
            post = replace(row.bookmark.post, public=public, saved_at=entry.post.saved_at)
            updates.append((row, Bookmark(post, entry.remote_id)))
    bookmarks.update(tx, updates)
    arrivals = [each.state for each in moved if each.cause == "arrived" and was[each.id] in journal.TO_HIDE]
    tx.alerts.extend([journal.caught_alert(tx.site, "arrived")] * arrivals.count("hidden"))
    if "skipped" in arrivals:
        tx.alerts.append(
            f"{tx.site}: A new bookmark could not be made private. See `tagveil hidden {tx.site}`."
        )


def drop_unsent(tx: Transaction) -> int:
    waiting = [(each, replace(each, state="skipped")) for each in journal.entries(tx, ["waiting"])]
    returning = [(each, replace(each, state="hidden")) for each in journal.entries(tx, ["returning"])]
    detail = "Tagveil was stopped before it came to this one."
    return len(journal.move(tx, [(old, replace(new, detail=detail)) for old, new in waiting + returning]))
