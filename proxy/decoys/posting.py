"""Posts one decoy, after every check that must come first."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from forgery.account import Rest
from forgery.timing import DAY
from profiles.errors import TagveilError
from proxy.decoys.planner import Planner
from proxy.errors import SiteError, UnexpectedReplyError
from proxy.events import Bookmark
from proxy.live.client import SiteClient
from proxy.live.overlaps import Trace
from proxy.live.site import LiveSite
from proxy.mirror.ownership import as_posted
from proxy.problems import logger
from proxy.sites.base import DeclinedError
from proxy.store import bookmarks, ledger
from proxy.store.database import Transaction
from proxy.sync import envelope, lookup, writing


class DailyCapError(TagveilError):
    def __init__(self, cap: int, seconds: float) -> None:
        super().__init__(f"The daily cap of {cap} decoys is reached. The rest will follow on later days.")
        self.seconds = seconds


class NotPostingError(TagveilError):
    pass


def check_allowed(live: LiveSite) -> None:
    if "config" in live.services.problems:  # the edit may have been meant to stop us
        raise NotPostingError("Decoys are paused until config.toml has been corrected.")
    if not live.settings.makes_decoys:
        raise NotPostingError(
            f"{live.name} is in {live.settings.mode} mode, which posts nothing. To change that, run "
            f"`tagveil site set {live.name} --mode forge --audience public` (or operator)."
        )


async def post_next(live: LiveSite, planner: Planner, *, attended: bool) -> ledger.Entry | Rest | None:
    """Post an accepted suggestion or, when forging, the next decoy owed. None means: ask again."""
    check_allowed(live)
    write = _Posting(live, planner)
    if not await writing.take_turn(write, attended=attended):
        return None
    return write.rest or write.entry


async def waiting(live: LiveSite) -> list[ledger.Entry]:
    """What the user has accepted, with those that were sent so long ago that they will not now arrive."""
    entries = await live.store.read(partial(ledger.entries, states=["accepted", "unconfirmed"]))
    return [
        x for x in entries if x.state == "accepted" or (x.chosen and not lookup.seconds_to_arrive(live, x))
    ]


async def _choose(live: LiveSite, planner: Planner) -> ledger.Entry | Rest:
    if accepted := await waiting(live):
        return accepted[0]
    if live.settings.mode != "forge":
        return Rest("paid", "No accepted suggestion is waiting.")
    decoy = await planner.next_decoy()
    return decoy if isinstance(decoy, Rest) else ledger.Entry(decoy.post, decoy.source, "accepted")


def _check_cap(tx: Transaction, cap: int) -> None:
    # A time in the future was noted before the clock was set back. It counts for a day at most.
    today = [at for at in ledger.sent_since(tx, tx.now - DAY) if at <= tx.now + DAY]
    if len(today) >= cap:
        raise DailyCapError(cap, today[-cap] + DAY - tx.now if cap else DAY)


def _reason_to_cancel(tx: Transaction, live: LiveSite, entry: ledger.Entry) -> str | None:
    post, policy = entry.post, live.settings.policy
    if policy.audience == "public" and not post.public:
        return "It is private, and you now hide from visitors, who would not see it."
    if bookmarks.on_pages(tx, [post.url]):
        return "You already have this page."
    return None


class _Posting(envelope.Write):
    of_decoys = True
    entry: ledger.Entry  # as it stands after each step

    def __init__(self, live: LiveSite, planner: Planner) -> None:
        super().__init__(live)
        self._planner = planner
        self._stored: Bookmark | None = None
        self.rest: Rest | None = None

    async def prepare(self, client: SiteClient) -> bool:
        live = self.live
        check_allowed(live)
        await lookup.settle_unsure(live, client)
        settings = live.settings
        chosen = await _choose(live, self._planner)
        if isinstance(chosen, Rest):
            self.rest = chosen
            return False
        self.entry = self._as_chosen = chosen
        self._objection = await self._planner.objection(chosen.post)
        await live.store.read(partial(_check_cap, cap=settings.daily_cap))

        def unchanged() -> None:
            check_allowed(live)
            if live.settings != settings:
                raise NotPostingError("The site's settings changed while a decoy was on its way. Try again.")

        client.before_each_write(unchanged)
        return True

    async def _become(self, new: ledger.Entry) -> None:
        old = self.entry
        self.entry = await self.live.store.write(
            lambda tx: ledger.move(tx, old, new) if old.id else ledger.save(tx, new)
        )

    async def look_up(self, client: SiteClient) -> bool:
        live = self.live
        reason = await live.store.read(partial(_reason_to_cancel, live=live, entry=self.entry))
        reason = reason or self._objection
        if self.entry.state == "unconfirmed":
            self.entry = await lookup.settle(live, client, self.entry)
            if self.entry.state != "unconfirmed":
                return False
        if reason is None and await live.bookmark_site.find(client, self.entry.post.url):
            reason = "You already have this page."
            live.freshness.mark_stale()
        if reason:
            await self._become(replace(self.entry, state="cancelled", detail=reason))
        return not reason

    async def record_intent(self) -> bool:
        await self._become(replace(self.entry, state="sending", sent_at=self.live.services.clock()))
        self.live.store.expect_decoy(self.entry.page)
        return self.entry.state == "sending"

    async def take_back_intent(self) -> None:
        if self._as_chosen.id:
            await self._become(self._as_chosen)
        else:
            await self.live.store.write(partial(ledger.discard, entry=self.entry))

    async def send(self, client: SiteClient) -> None:
        try:
            self._stored = await self.live.bookmark_site.create(client, self.entry.post)
        except DeclinedError as error:
            await self._become(replace(self.entry, state="cancelled", sent_at=None, detail=str(error)))
        except UnexpectedReplyError as error:
            # The site's own error page means that it has finished. A web server's does not.
            if client.writes_sent and error.status == 500:
                with suppress(SiteError):
                    self.entry = await lookup.settle(self.live, client, self.entry)
                if self.entry.state == "unconfirmed" and self.entry.chosen:
                    await self._become(replace(self.entry, state="accepted", sent_at=None, detail=""))
            raise

    async def read_back(self, client: SiteClient) -> None:
        if self._stored:
            await self._become(as_posted(self.entry, self._stored))
        elif self.entry.state == "sending":
            self.entry = await lookup.settle(self.live, client, self.entry)
        logger.debug("%s: decoy %d is %s.", self.live.name, self.entry.id, self.entry.state)

    def trace(self) -> Trace | None:
        return Trace(self.entry.post.url, bool) if self.entry.state == "sending" else None
