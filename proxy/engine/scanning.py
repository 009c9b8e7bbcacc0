"""Reads a site's bookmarks for findings in the background, and warns of new public ones."""

import asyncio
import time
from functools import partial

from proxy.hiding import asking
from proxy.live.site import LiveSite
from proxy.mirror import findings
from proxy.sites.hiding import hider_for
from proxy.store import signs
from proxy.store.database import Transaction

_TOPIC = "reading your bookmarks for findings"
_LULL_SECONDS = 0.05
_LONGEST_WAIT = 2.0


async def keep_scanning(live: LiveSite) -> None:
    while True:
        try:
            await catch_up(live)
        except Exception as error:
            live.health.report(_TOPIC, error)
            await asyncio.sleep(live.services.limits.retry_seconds)
        else:
            live.health.clear(_TOPIC)
            await live.store.until_changed()


async def catch_up(live: LiveSite) -> None:
    more, news = live.settings.own, 0
    while more:
        await _until_lull(live)
        more = await live.findings.scan_some()
        if live.services.serving and await live.store.read(signs.has_arrivals):
            news += len(await live.store.write(partial(_take_arrivals, live=live)))
            live.schedule.wake()
        if news and not await live.store.read(signs.arrivals_due):  # one warning for a whole import
            _announce(live, news)
            news = 0


def _take_arrivals(tx: Transaction, live: LiveSite) -> list[findings.Arrival]:
    """Those to be kept private go into the journal in the same step, so that a crash loses none."""
    kept = live.settings.keep_private if hider_for(live.site) else ()
    return asking.for_arrivals(tx, findings.take_arrivals(tx), kept)


async def _until_lull(live: LiveSite) -> None:
    """The scan competes with the user's requests for the interpreter."""
    give_up_at = time.monotonic() + _LONGEST_WAIT
    while (wait := min(live.schedule.user_active_at + _LULL_SECONDS, give_up_at) - time.monotonic()) > 0:
        await asyncio.sleep(wait)


def _announce(live: LiveSite, count: int) -> None:
    what = "A new public bookmark" if count == 1 else f"{count:,} new public bookmarks"
    live.services.alert(f"{what} on {live.name} may give you away. See `tagveil findings {live.name}`.")
