"""Reads a site's bookmarks for findings in the background, and warns of new public ones."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from profiles.meaning.sources import NoModelError
from proxy.engine.unchecked import SCANNING
from proxy.hiding import arrivals
from proxy.live.site import LiveSite
from proxy.problems import Alert
from proxy.store import signs

_MODEL_SECONDS = 2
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
            await _rest(live)


async def _rest(live: LiveSite) -> None:
    """Until there may be more to read. The model's coming changes nothing in the store, so it is looked for."""
    unfinished = await live.findings.is_unfinished()
    if unfinished and live.guard.needs_model:
        live.health.report(SCANNING, live.services.embedder.files.state().text)
    else:
        live.health.clear(SCANNING)
    with suppress(TimeoutError):
        async with asyncio.timeout(_MODEL_SECONDS if unfinished else None):
            await live.store.until_changed()


async def catch_up(live: LiveSite, *, only_arrivals: bool = False, attended: bool = False) -> None:
    """It is `attended` when the user is waiting for it."""
    more, news, lulls = live.settings.own, 0, _Lulls(live)
    if more and await live.findings.model_has_come():
        await live.findings.finish()
    while more:
        # One that must be made private is on show meanwhile, so it waits for no lull.
        urgent = live.guard.active and await live.store.read(signs.arrivals_due)
        at_leisure = attended or not (urgent or only_arrivals or await lulls.stays_busy())
        in_bulk = not live.services.serving or (at_leisure and not live.guard.needs_model)
        more = (urgent or not only_arrivals) and await live.findings.scan_some(in_bulk=in_bulk)
        if live.services.serving and await live.store.read(signs.has_arrivals):
            with suppress(NoModelError):
                await live.findings.read_matters()
            news += await live.store.write(partial(arrivals.take_on, live=live))
            live.schedule.wake()
        if news and not await live.store.read(signs.arrivals_due):  # one warning for a whole import
            _announce(live, news)
            news = 0


class _Lulls:
    """The scan competes with the user's requests for the interpreter, so it runs between them."""

    def __init__(self, live: LiveSite) -> None:
        self._live = live
        self._looked_at, self._loop_seconds = time.monotonic(), time.thread_time()

    async def stays_busy(self) -> bool:
        """Wait for a lull, but not for ever."""
        quiet = self._live.services.limits.lull_seconds / 2
        for _ in range(_MOST_WAITS):
            if not self._loop_was_busy() and time.monotonic() - self._live.schedule.user_active_at > quiet:
                return False
            await asyncio.sleep(quiet)
        return True

    def _loop_was_busy(self) -> bool:
        """Tunnelled traffic passes no hook, and shows only as work on the event loop."""
        now, used = time.monotonic(), time.thread_time()
        busy = used - self._loop_seconds > _BUSY_SHARE * (now - self._looked_at) + _OWN_SECONDS
        self._looked_at, self._loop_seconds = now, used
        return busy


def _announce(live: LiveSite, count: int) -> None:
    also = ", and review your matters" if live.guard.hidden_matters else ""
    rest = f"on {live.name} may give you away. See `tagveil findings {live.name}`{also}."
    one, several = f"A new public bookmark {rest}", f"{{count}} new public bookmarks {rest}"
    live.services.alert(Alert(one, several, live.name, count=count))
