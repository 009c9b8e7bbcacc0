"""What comes before and after any write of ours, whether it is of a decoy or of a bookmark's visibility."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial

from profiles.errors import TagveilError
from proxy.errors import InterruptedByUserError, LoggedOutError, OutsideChangeError, RateLimitError
from proxy.live.client import SiteClient
from proxy.live.site import LiveSite
from proxy.mirror import reconcile
from proxy.sites.base import LosesWrites
from proxy.sync import history, lost_saves

_LONGEST_RATE_WAIT = 30
_OWN_WRITE_SECONDS = 5


async def patiently[T](live: LiveSite, attempt: Callable[[], Awaitable[T | None]]) -> T:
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


async def wait_for_other_devices(live: LiveSite, client: SiteClient, *, attended: bool) -> bool:
    """Raise while another device may be at work. Return False if the store had to be brought up to date."""
    limits, freshness = live.services.limits, live.freshness
    freshness.check_quiet_for(limits.outside_attended_seconds if attended else limits.outside_seconds)
    if freshness.stale_since is not None:
        await history.sync(live, client)
        return False
    survey = await live.bookmark_site.survey(client)
    explained = await live.store.read(partial(reconcile.explains, survey=survey))
    client.give_way()
    before = freshness.outside_change_at
    if not explained or freshness.stamp not in (None, survey.stamp):
        await history.sync(live, client)
    freshness.note_stamp(survey.stamp)
    return freshness.outside_change_at == before


async def after_write(live: LiveSite, client: SiteClient) -> None:
    site = live.bookmark_site
    # Our write has moved the site's stamp, which must not pass for another device's doing.
    if live.freshness.stamp is not None:
        live.freshness.note_stamp(None)
        live.freshness.note_stamp((await site.survey(client)).stamp)
    # The gate has kept apart those that came through us, though the site lists them side by side.
    if client.writes_sent and isinstance(site, LosesWrites) and await site.overlapped(client):
        if client.overtaken or time.monotonic() - live.schedule.user_active_at < _OWN_WRITE_SECONDS:
            return
        live.freshness.note_outside_change(0)
        live.freshness.mark_stale()
        lost_saves.warn(
            live, "Another device wrote at the same moment as Tagveil, and the site may have lost that."
        )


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
