"""Waits for a turn to write: after our other work, the user's own writes and their other devices."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from profiles.errors import TagveilError
from proxy.errors import InterruptedByUserError, LoggedOutError, OutsideChangeError, RateLimitError
from proxy.live.client import SiteClient
from proxy.live.site import LiveSite
from proxy.mirror import reconcile
from proxy.sites.client import Login
from proxy.sites.hiding import AllowanceError
from proxy.sync import envelope, history

_LONGEST_RATE_WAIT = 30


async def patiently[T](live: LiveSite, attempt: Callable[[], Awaitable[T | None]]) -> T:
    """Wait out the user's own writes, another device and a short rate limit."""
    give_up_at = time.monotonic() + live.services.limits.patience_seconds
    while True:
        try:
            if (result := await attempt()) is not None:
                return result
            if time.monotonic() > give_up_at:
                raise InterruptedByUserError
        except AllowanceError:
            raise  # it may be for hours, so the caller waits and shows how long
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


async def take_turn(
    write: envelope.Write, login: Login | None = None, *, attended: bool = True, surveying: bool = True
) -> bool:
    """Return False if the store had to be brought up to date first, so that the caller must ask again.

    `attended` means that the user is waiting. `surveying` is False where the history cannot be read just now.
    """
    live = write.live
    async with live.work_lock, live.connection.session(login, leisurely=not attended) as client:
        with suppress(*write.goes_ahead_despite):
            if surveying and live.freshness.stale_since is not None:
                await history.sync(live, client)
                return False
        if not await write.prepare(client):
            return True
        with suppress(*write.goes_ahead_despite):
            if surveying and not await _wait_for_other_devices(live, client, attended=attended):
                return False
        await envelope.perform(write, client)
        while write.has_more:
            await envelope.perform(write, client)
    return True


async def _wait_for_other_devices(live: LiveSite, client: SiteClient, *, attended: bool) -> bool:
    """Raise while another device may be at work. Return False if the store had to be brought up to date."""
    if live.poster is None:  # its writes name one bookmark, and can lose no other
        return True
    limits, freshness = live.services.limits, live.freshness
    freshness.check_quiet_for(limits.outside_attended_seconds if attended else limits.outside_seconds)
    survey = await live.site.survey(client)
    explained = await live.store.read(partial(reconcile.explains, survey=survey))
    client.give_way()
    before = freshness.outside_change_at
    if not explained or freshness.stamp not in (None, survey.stamp):
        await history.sync(live, client)
    freshness.note_stamp(survey.stamp)
    return freshness.outside_change_at == before


async def sync_now(live: LiveSite) -> reconcile.Changes:
    """Because the user asked, which is also how they say that a site's robot check has been passed."""

    async def attempt() -> reconcile.Changes:
        async with live.work_lock, live.connection.session() as client:
            return await history.sync(live, client)

    if not live.settings.own:
        raise TagveilError(f"{live.name} has own = false, so it has no history of yours to read.")
    await live.connection.set_challenged(False)
    try:
        return await patiently(live, attempt)
    finally:
        live.schedule.wake()
