"""Posts one decoy, after every check that must come first."""

from dataclasses import replace
from functools import partial

from forgery.account import Rest
from forgery.safety import objection
from forgery.timing import DAY
from profiles.errors import TagveilError
from proxy.decoys.planner import Planner
from proxy.live.client import Client
from proxy.live.services import logger
from proxy.live.site import Link
from proxy.mirror.ownership import as_posted
from proxy.sites.base import DeclinedError
from proxy.store import bookmarks, ledger
from proxy.store.database import Transaction
from proxy.sync import history


class DailyCapError(TagveilError):
    def __init__(self, cap: int, seconds: float) -> None:
        super().__init__(f"The daily cap of {cap} decoys is reached. The rest will follow on later days.")
        self.seconds = seconds


class NotPostingError(TagveilError):
    pass


def check_allowed(link: Link) -> None:
    if "config" in link.shared.problems:  # the edit may have been meant to stop us
        raise NotPostingError("Decoys are paused until config.toml has been corrected.")
    if not link.settings.makes_decoys:
        raise NotPostingError(
            f"{link.name} is in {link.settings.mode} mode, which posts nothing. To change that, run "
            f"`tagveil site set {link.name} --mode forge --audience public` (or operator)."
        )


async def post_next(link: Link, planner: Planner, *, attended: bool) -> ledger.Entry | Rest | None:
    """Post an accepted suggestion or, when forging, the next decoy owed. None means: ask again."""
    async with link.work_lock:
        check_allowed(link)
        async with link.session(leisurely=not attended) as client:
            quiet = link.limits.outside_attended_seconds if attended else link.limits.outside_seconds
            if link.stale_since is not None:
                await history.sync(link, client)
                return None
            await history.settle_unsure(link, client)
            settings = link.settings
            entry = await _choose(link, planner)
            if isinstance(entry, Rest):
                return entry
            await link.read(partial(_check_cap, cap=settings.daily_cap))
            if not await history.check_for_outside_changes(link, client, quiet):
                return None

            def unchanged() -> None:
                check_allowed(link)
                if link.settings != settings:
                    raise NotPostingError(
                        "The site's settings changed while a decoy was on its way. Try again."
                    )

            client.before_write = unchanged
            async with link.decoy_lock:
                result = await _post(link, client, entry)
            await history.note_own_write(link, client)
            link.pace.succeeded()
            logger.debug("%s: decoy %d is %s.", link.name, result.id, result.state)
            return result


async def _choose(link: Link, planner: Planner) -> ledger.Entry | Rest:
    if accepted := await link.read(partial(ledger.entries, states=["accepted"])):
        return accepted[0]
    if link.settings.mode != "forge":
        return Rest("paid", "No accepted suggestion is waiting.")
    decoy = await planner.next_decoy()
    return decoy if isinstance(decoy, Rest) else ledger.Entry(decoy.post, decoy.source, "accepted")


def _check_cap(tx: Transaction, cap: int) -> None:
    # A time in the future was noted before the clock was set back. It counts for a day at most.
    today = [at for at in ledger.sent_since(tx, tx.now - DAY) if at <= tx.now + DAY]
    if len(today) >= cap:
        raise DailyCapError(cap, today[-cap] + DAY - tx.now if cap else DAY)


def _reason_to_cancel(tx: Transaction, link: Link, entry: ledger.Entry) -> str | None:
    post, policy = entry.post, link.settings.policy
    if excluded := set(tx.categorise(post.tags).values()) & set(policy.exclude):
        return f"You have excluded {excluded.pop()}."
    if bookmarks.on_pages(tx, [post.url]):
        return "You already have this page."
    return objection(post)


async def _post(link: Link, client: Client, entry: ledger.Entry) -> ledger.Entry:
    site = link.bookmark_site

    def record(tx: Transaction, new: ledger.Entry) -> ledger.Entry:
        return ledger.move(tx, entry, new) if entry.id else ledger.save(tx, new)

    reason = await link.read(partial(_reason_to_cancel, link=link, entry=entry))
    if reason is None and await site.find(client, entry.post.url):
        reason = "You already have this page."
        link.mark_stale()
    if reason:
        return await link.write(partial(record, new=replace(entry, state="cancelled", detail=reason)))

    sending = await link.write(partial(record, new=replace(entry, state="sending", sent_at=link.clock())))
    if sending.state != "sending":  # the user has just rejected it
        return sending
    link.decoy_pages.add(sending.page)
    try:
        stored = await site.create(client, sending.post)
    except DeclinedError as error:
        declined = replace(sending, state="cancelled", sent_at=None, detail=str(error))
        return await link.write(partial(ledger.move, old=sending, new=declined))
    except TagveilError:
        if not client.writes_sent:
            undo = (
                partial(ledger.move, old=sending, new=entry)
                if entry.id
                else partial(ledger.discard, entry=sending)
            )
            await link.write(undo)
        raise
    if stored is None:
        return (await history.look_up(link, client, sending))[0]
    return await link.write(partial(ledger.move, old=sending, new=as_posted(sending, stored)))
