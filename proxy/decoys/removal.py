"""Takes decoys off the site: when the user asks, and when they want a decoy's page for themselves."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from proxy.errors import InterruptedByUserError, RateLimitError, SiteError
from proxy.events import Bookmark
from proxy.live.client import SiteClient
from proxy.live.overlaps import Trace
from proxy.live.site import LiveSite
from proxy.mirror import ownership
from proxy.sites.base import Mention
from proxy.sites.client import Login
from proxy.store import bookmarks, ledger
from proxy.store.database import Transaction
from proxy.sync import envelope, lookup

_RECORDING_SECONDS = 1


class Removal(envelope.Write):
    """Of one decoy, because the user asked. The ledger needs no intent: the next look-up finds that it has gone."""

    of_decoys = True
    goes_ahead_despite = (RateLimitError,)  # on a history that may be read only rarely
    _target: Bookmark

    def __init__(self, live: LiveSite, entry: ledger.Entry, *, even_if_changed: bool = False) -> None:
        super().__init__(live)
        self.entry, self._kept = entry, entry.state in ledger.AS_REAL
        self._deletable = ("ours", "unclear") if even_if_changed else ("ours",)
        self.deleted = False

    async def look_up(self, client: SiteClient) -> bool:
        target = await (self._look_up_kept if self._kept else self._look_up_ours)(client)
        if target:
            self._target = target
        elif self.entry.state not in ledger.MAYBE_ON_SITE:
            self.live.freshness.mark_stale()  # whatever is on its page is a real bookmark
        return target is not None

    async def _look_up_ours(self, client: SiteClient) -> Bookmark | None:
        live = self.live
        current = await live.store.read(partial(ledger.get, id=self.entry.id))
        self.entry = current or self.entry
        if self.entry.state not in ledger.MAYBE_ON_SITE:
            return None
        self.entry, verdict = await lookup.look_up(live, client, self.entry)
        if verdict.kind != "ours" or self.entry.state != "posted":  # a backup is known by the site's date
            self.entry = await lookup.record(live, self.entry, verdict)
        return verdict.bookmark if verdict.kind in self._deletable and self.entry.state == "posted" else None

    async def _look_up_kept(self, client: SiteClient) -> Bookmark | None:
        entry = self.entry
        found = await self.live.bookmark_site.find(client, entry.post.url, entry.remote_id)
        same = [each for each in found if each.id == entry.remote_id] or found
        replaced = entry.state == "changed" and ownership.judge(entry, same).kind == "another"
        if len(same) == 1 and ownership.may_be_the_same(entry, same[0]) and not replaced:
            return same[0]
        new = replace(entry, state="withdrawn", detail=ownership.SAVED_YOURSELF)
        new = new if found else replace(entry, state="deleted", detail="It was no longer on the site.")
        self.entry = await self.live.store.write(partial(ledger.move, old=entry, new=new))
        return None

    async def send(self, client: SiteClient) -> None:
        await self.live.bookmark_site.delete(client, self._target)

    async def read_back(self, client: SiteClient) -> None:
        left = await self._check_gone(client)
        # A backup that was imported twice, or a stalled send that was repeated.
        twins = [
            x for x in left if x.post.tags and not x.marks and ownership.same_words(self._target.post, x.post)
        ]
        if twins and not await self.live.store.read(partial(bookmarks.on_pages, urls=[self.entry.post.url])):
            self._target = twins[0]
            await self.send(client)
            await self._check_gone(client)
        if self._kept:
            self.live.freshness.mark_stale()  # it counted as a real bookmark
        self.deleted = True
        await self._record()

    async def _check_gone(self, client: SiteClient) -> Sequence[Bookmark]:
        """Sites answer a delete that did nothing just as they answer one that worked."""
        left = await self.live.bookmark_site.find(client, self._target.post.url)
        if not self._is_gone(left):
            raise SiteError("The site did not delete a decoy when asked. Check that it works, and try again.")
        return left

    def _is_gone(self, found: Sequence[Bookmark]) -> bool:
        return not any(
            (each.id, each.post.title) == (self._target.id, self._target.post.title) for each in found
        )

    async def _record(self) -> None:
        self.entry = await self.live.store.write(
            partial(_record, entry=self.entry, state="deleted", detail="")
        )

    def trace(self) -> Trace:
        return Trace(self._target.post.url, self._is_gone)


class _Withdrawal(Removal):
    """A request of the user's waits for it."""

    async def _record(self) -> None:
        live = self.live
        live.freshness.note_stamp(None)
        live.connection.gate.give_way()  # a sync that is under way may have listed it
        job = partial(_record, entry=self.entry, state="withdrawn", detail="You wanted this page yourself.")
        await live.store.write_soon(job, _RECORDING_SECONDS)


def _record(tx: Transaction, entry: ledger.Entry, state: ledger.State, detail: str) -> ledger.Entry:
    """We have deleted it, whatever a sync has made of it meanwhile."""
    current = ledger.get(tx, entry.id)
    return ledger.save(tx, replace(current, state=state, detail=detail)) if current else entry


def _in_the_way(tx: Transaction, mentions: Sequence[Mention]) -> list[ledger.Entry]:
    return [
        entry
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
            entries = await live.store.read(partial(_in_the_way, mentions=mentions))
            if not entries or not await live.connection.is_our_account(login):
                return
            while entries:
                with suppress(InterruptedByUserError):
                    async with live.connection.session(login, urgent=True) as client:
                        await envelope.perform(_Withdrawal(live, entries[-1]), client)
                    entries.pop()
    except TimeoutError:
        raise SiteError(
            "A decoy could not be withdrawn in time, and your request for its page went ahead. "
            "Check that bookmark's tags and privacy on the site."
        ) from None
