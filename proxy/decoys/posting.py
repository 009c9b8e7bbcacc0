"""Posts one decoy, after every check that must come first."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from forgery.account import Rest
from forgery.timing import DAY
from profiles.errors import TagveilError
from proxy.decoys.planner import Planner
from proxy.errors import SiteError, UnexpectedReplyError
from proxy.live.client import SiteClient
from proxy.live.site import LiveSite
from proxy.mirror.ownership import as_posted
from proxy.problems import logger
from proxy.sites.base import DeclinedError
from proxy.store import bookmarks, ledger
from proxy.store.database import Transaction
from proxy.sync import history, lookup, writing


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
    async with live.work_lock:
        check_allowed(live)
        async with live.connection.session(leisurely=not attended) as client:
            if live.freshness.stale_since is not None:
                await history.sync(live, client)
                return None
            await lookup.settle_unsure(live, client)
            settings = live.settings
            entry = await _choose(live, planner)
            if isinstance(entry, Rest):
                return entry
            objection = await planner.objection(entry.post)
            await live.store.read(partial(_check_cap, cap=settings.daily_cap))
            if not await writing.wait_for_other_devices(live, client, attended=attended):
                return None

            def unchanged() -> None:
                check_allowed(live)
                if live.settings != settings:
                    raise NotPostingError(
                        "The site's settings changed while a decoy was on its way. Try again."
                    )

            client.before_each_write(unchanged)
            async with live.decoy_lock:
                result = await _post(live, client, entry, objection)
            await writing.after_write(live, client)
            live.connection.rate_limit.succeeded()
            logger.debug("%s: decoy %d is %s.", live.name, result.id, result.state)
            return result


async def waiting(live: LiveSite) -> list[ledger.Entry]:
    """What the user has accepted, with those that were sent so long ago that they will not now arrive."""
    overdue = live.services.clock() - live.services.limits.unanswered_seconds
    entries = await live.store.read(partial(ledger.entries, states=["accepted", "unconfirmed"]))
    return [
        each
        for each in entries
        if each.state == "accepted" or (each.chosen and (each.sent_at or 0) < overdue)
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


async def _post(
    live: LiveSite, client: SiteClient, entry: ledger.Entry, objection: str | None
) -> ledger.Entry:
    site = live.bookmark_site

    def record(tx: Transaction, new: ledger.Entry) -> ledger.Entry:
        return ledger.move(tx, entry, new) if entry.id else ledger.save(tx, new)

    reason = await live.store.read(partial(_reason_to_cancel, live=live, entry=entry)) or objection
    if (
        entry.state == "unconfirmed"
        and (entry := await lookup.settle(live, client, entry)).state != "unconfirmed"
    ):
        return entry
    if reason is None and await site.find(client, entry.post.url):
        reason = "You already have this page."
        live.freshness.mark_stale()
    if reason:
        return await live.store.write(partial(record, new=replace(entry, state="cancelled", detail=reason)))

    sending = await live.store.write(
        partial(record, new=replace(entry, state="sending", sent_at=live.services.clock()))
    )
    if sending.state != "sending":  # the user has just rejected it
        return sending
    live.store.expect_decoy(sending.page)
    try:
        stored = await site.create(client, sending.post)
    except DeclinedError as error:
        declined = replace(sending, state="cancelled", sent_at=None, detail=str(error))
        return await live.store.write(partial(ledger.move, old=sending, new=declined))
    except TagveilError as error:
        if client.writes_sent:
            await _after_failure(live, client, sending, error)
        else:
            undo = (
                partial(ledger.move, old=sending, new=entry)
                if entry.id
                else partial(ledger.discard, entry=sending)
            )
            await live.store.write(undo)
        raise
    if stored is None:
        return await lookup.settle(live, client, sending)
    return await live.store.write(partial(ledger.move, old=sending, new=as_posted(sending, stored)))


async def _after_failure(
    live: LiveSite, client: SiteClient, sending: ledger.Entry, error: TagveilError
) -> None:
    """The decoy may be on the site, or on its way there."""
    # The site's own error page means that it has finished. A gateway's does not.
    if isinstance(error, UnexpectedReplyError) and error.status == 500:
        with suppress(SiteError):
            after = await lookup.settle(live, client, sending)
            if after.state == "unconfirmed" and after.chosen:
                await live.store.write(
                    partial(
                        ledger.move, old=after, new=replace(after, state="accepted", sent_at=None, detail="")
                    )
                )
            return
    live.overlaps.unanswered(sending.post.url, bool)
    live.schedule.wake()
