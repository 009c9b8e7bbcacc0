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
from proxy.live.site import LiveSite
from proxy.mirror.reconcile import Changes
from proxy.store import ledger
from proxy.sync import history, lookup

_LONGEST_RATE_WAIT = 30


@dataclass
class Outcome:
    done: int = 0
    skipped: list[ledger.Entry] = field(default_factory=list)
    message: str = ""
    failed: bool = False  # it stopped short, for the reason in the message


async def _patiently[T](live: LiveSite, attempt: Callable[[], Awaitable[T | None]]) -> T:
    """Wait out the user's own writes, another device and a short rate limit."""
    give_up_at = time.monotonic() + live.services.limits.patience_seconds
    while True:
        try:
            if (result := await attempt()) is not None:
                return result
            if time.monotonic() > give_up_at:
                raise InterruptedByUserError
        except LoggedOutError:
            if not live.connection.usable_logins():
                raise
        except (InterruptedByUserError, OutsideChangeError, RateLimitError) as error:
            seconds = 0.1 if isinstance(error, InterruptedByUserError) else error.seconds
            if seconds > _LONGEST_RATE_WAIT or time.monotonic() + seconds > give_up_at:
                raise
            live.health.show_activity(str(error))
            await asyncio.sleep(seconds)
            live.health.show_activity(None)


async def send(live: LiveSite, planner: Planner) -> Outcome:
    """Post all that is owed or accepted, without the usual pacing."""
    posting.check_allowed(live)
    await live.connection.login()
    outcome = Outcome()
    try:
        while not isinstance(
            result := await _patiently(live, partial(posting.post_next, live, planner, attended=True)), Rest
        ):
            if result.state == "posted":
                outcome.done += 1
            else:
                outcome.skipped.append(result)
            if result.state == "unconfirmed":
                raise TagveilError("The site took a decoy and did not store it. Check that it works.")
            live.health.show_activity(f"Posted {outcome.done} so far")
        outcome.message = result.message
    except posting.DailyCapError as error:
        outcome.message = str(error)
    except TagveilError as error:
        outcome.message, outcome.failed = str(error), True
    finally:
        live.health.show_activity(None)
        live.schedule.wake()
    return outcome


async def sync(live: LiveSite) -> Changes:
    async def attempt() -> Changes:
        async with live.work_lock, live.connection.session() as client:
            changes = await history.sync(live, client)
            await lookup.settle_unsure(live, client)
            return changes

    if not live.settings.own:
        raise TagveilError(f"{live.name} has own = false, so it has no history of yours to read.")
    await live.connection.set_challenged(
        False
    )  # asking for a sync is how the user says that the site is content again
    try:
        return await _patiently(live, attempt)
    finally:
        live.schedule.wake()


async def delete(live: LiveSite, entries: Sequence[ledger.Entry]) -> Outcome:
    outcome = Outcome()
    try:
        for position, entry in enumerate(entries):
            live.health.show_activity(f"Deleting decoy {position + 1} of {len(entries)}")
            after, deleted = await _patiently(live, partial(removal.delete, live, entry.id))
            if deleted:
                outcome.done += 1
            elif after.state != "unconfirmed":
                outcome.skipped.append(after)
    except TagveilError as error:
        outcome.message, outcome.failed = str(error), True
    finally:
        live.health.show_activity(None)
        live.schedule.wake()
    return outcome


async def purge(live: LiveSite) -> Outcome:
    """The site must already be in watch mode."""
    async with live.work_lock:  # a decoy that was on its way has now landed or given way
        before = await live.store.read(partial(ledger.entries, states=(*ledger.MAYBE_ON_SITE, "deleted")))
    on_site = {entry.id for entry in before if entry.state != "deleted"}
    if not on_site and not (before and live.connection.usable_logins()):
        return Outcome()
    with suppress(RateLimitError):  # each decoy is looked up anyway
        await sync(live)  # a restored backup may have brought some back
    entries = await live.store.read(ledger.entries)
    return await delete(
        live, [each for each in entries if each.id in on_site or each.state in ledger.MAYBE_ON_SITE]
    )
