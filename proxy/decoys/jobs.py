"""What the user asks for and waits on: sending, purging and syncing."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from forgery.account import Rest
from profiles.errors import TagveilError
from proxy.decoys import posting, removal
from proxy.decoys.planner import Planner
from proxy.errors import InterruptedByUserError, LoggedOutError, OutsideChangeError, RateLimitError
from proxy.live.site import Link
from proxy.mirror.reconcile import Changes
from proxy.store import ledger
from proxy.sync import history

_LONGEST_RATE_WAIT = 30


@dataclass
class Outcome:
    done: int = 0
    skipped: list[ledger.Entry] = field(default_factory=list)
    message: str = ""
    failed: bool = False  # it stopped short, for the reason in the message


async def _patiently[T](link: Link, attempt: Callable[[], Awaitable[T | None]]) -> T:
    """Wait out the user's own writes, another device and a short rate limit."""
    give_up_at = time.monotonic() + link.limits.patience_seconds
    while True:
        try:
            if (result := await attempt()) is not None:
                return result
            if time.monotonic() > give_up_at:
                raise InterruptedByUserError
        except LoggedOutError:
            if not any(link.usable_logins()):
                raise
        except (InterruptedByUserError, OutsideChangeError, RateLimitError) as error:
            seconds = 0.1 if isinstance(error, InterruptedByUserError) else error.seconds
            if seconds > _LONGEST_RATE_WAIT or time.monotonic() + seconds > give_up_at:
                raise
            link.activity = str(error)
            await asyncio.sleep(seconds)
            link.activity = None


async def send(link: Link, planner: Planner) -> Outcome:
    """Post all that is owed or accepted, without the usual pacing."""
    posting.check_allowed(link)
    await link.login()
    outcome = Outcome()
    try:
        while not isinstance(
            result := await _patiently(link, partial(posting.post_next, link, planner, attended=True)), Rest
        ):
            if result.state == "posted":
                outcome.done += 1
            else:
                outcome.skipped.append(result)
            if result.state == "unconfirmed":
                raise TagveilError("The site took a decoy and did not store it. Check that it works.")
            link.activity = f"Posted {outcome.done} so far"
        outcome.message = result.message
    except posting.DailyCapError as error:
        outcome.message = str(error)
    except TagveilError as error:
        outcome.message, outcome.failed = str(error), True
    finally:
        link.activity = None
        link.wake.set()
    return outcome


async def sync(link: Link) -> Changes:
    async def attempt() -> Changes:
        async with link.work_lock, link.session() as client:
            changes = await history.sync(link, client)
            await history.settle_unsure(link, client)
            return changes

    if not link.settings.own:
        raise TagveilError(f"{link.name} has own = false, so it has no history of yours to read.")
    await link.set_challenged(False)  # asking for a sync is how the user says that the site is content again
    try:
        return await _patiently(link, attempt)
    finally:
        link.wake.set()


async def delete(link: Link, entries: Sequence[ledger.Entry]) -> Outcome:
    outcome = Outcome()
    try:
        for position, entry in enumerate(entries):
            link.activity = f"Deleting decoy {position + 1} of {len(entries)}"
            after, deleted = await _patiently(link, partial(removal.delete, link, entry.id))
            if deleted:
                outcome.done += 1
            elif after.state != "unconfirmed":
                outcome.skipped.append(after)
    except TagveilError as error:
        outcome.message, outcome.failed = str(error), True
    finally:
        link.activity = None
        link.wake.set()
    return outcome


async def purge(link: Link) -> Outcome:
    """The site must already be in watch mode."""
    async with link.work_lock:  # a decoy that was on its way has now landed or given way
        before = await link.read(partial(ledger.entries, states=(*ledger.MAYBE_ON_SITE, "deleted")))
    on_site = {entry.id for entry in before if entry.state != "deleted"}
    if not on_site and not (before and any(link.usable_logins())):
        return Outcome()
    with suppress(RateLimitError):  # each decoy is looked up anyway
        await sync(link)  # a restored backup may have brought some back
    entries = await link.read(ledger.entries)
    return await delete(
        link, [each for each in entries if each.id in on_site or each.state in ledger.MAYBE_ON_SITE]
    )
