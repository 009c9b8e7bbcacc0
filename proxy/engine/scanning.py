"""Reads a site's bookmarks for findings in the background, and warns of new public ones."""

import asyncio
import time
from functools import partial

from proxy.engine.unchecked import SCANNING
from proxy.hiding import asking, choosing
from proxy.live.site import LiveSite
from proxy.mirror import findings, guarding
from proxy.problems import Alert
from proxy.sites import KINDS
from proxy.store import matters, signs
from proxy.store.database import Transaction

_MOST_WAITS = 10  # so that the scan goes on, slowly, under steady traffic
_BUSY_SHARE, _OWN_SECONDS = 0.1, 0.003


async def keep_scanning(live: LiveSite) -> None:
    while True:
        try:
            await catch_up(live)
        except Exception as error:
            live.health.report(SCANNING, error)
            await asyncio.sleep(live.services.limits.retry_seconds)
        else:
            live.health.clear(SCANNING)
            await live.store.until_changed()


async def catch_up(live: LiveSite, *, only_arrivals: bool = False) -> None:
    more, news, lulls = live.settings.own, 0, _Lulls(live)
    while more:
        # One that must be made private is on show meanwhile, so it waits for no lull.
        urgent = live.guard.active and await live.store.read(signs.arrivals_due)
        if not (urgent or only_arrivals):
            await lulls.wait()
        more = (urgent or not only_arrivals) and await live.findings.scan_some()
        if live.services.serving and await live.store.read(signs.has_arrivals):
            news += await live.store.write(partial(_take_arrivals, live=live))
            live.schedule.wake()
        if news and not await live.store.read(signs.arrivals_due):  # one warning for a whole import
            _announce(live, news)
            news = 0


def _take_arrivals(tx: Transaction, live: LiveSite) -> int:
    """Take on the new public bookmarks that did not pass through us. Return how many to warn of.

    Those to be kept private go into the journal in the same step, so that a crash loses none.
    """
    arrivals = findings.take_arrivals(tx)
    published = choosing.published(tx, [each.post.url for each in arrivals])
    hides, kept, news = live.hider is not None and not KINDS[live.settings.kind].takes_down, {}, 0
    for post, topics, _ in arrivals:
        if post.url in published:
            continue
        grounds = guarding.grounds(live.settings, post, topics)
        if grounds and hides:
            kept[post.url] = topics
            for id in grounds.matters:
                matters.note_hidden(tx, id, [post.url])
        elif topics:
            news += 1
    asking.to_hide(tx, kept, kept, "arrived")
    return news


class _Lulls:
    """The scan competes with the user's requests for the interpreter, so it runs between them."""

    def __init__(self, live: LiveSite) -> None:
        self._live = live
        self._looked_at, self._loop_seconds = time.monotonic(), time.thread_time()

    async def wait(self) -> None:
        quiet = self._live.services.limits.lull_seconds / 2
        for _ in range(_MOST_WAITS):
            if not self._loop_was_busy() and time.monotonic() - self._live.schedule.user_active_at > quiet:
                return
            await asyncio.sleep(quiet)

    def _loop_was_busy(self) -> bool:
        """Tunnelled traffic passes no hook, and shows only as work on the event loop."""
        now, used = time.monotonic(), time.thread_time()
        busy = used - self._loop_seconds > _BUSY_SHARE * (now - self._looked_at) + _OWN_SECONDS
        self._looked_at, self._loop_seconds = now, used
        return busy


def _announce(live: LiveSite, count: int) -> None:
    rest = f"on {live.name} may give you away. See `tagveil findings {live.name}`."
    one, several = f"A new public bookmark {rest}", f"{{count}} new public bookmarks {rest}"
    live.services.alert(Alert(one, several, live.name, count=count))
