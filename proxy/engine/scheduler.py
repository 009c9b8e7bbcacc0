"""A site's background work: catching up, suggesting, and posting each decoy when its time comes."""

import asyncio
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from forgery.account import Rest
from proxy.decoys import posting
from proxy.decoys.feed_file import RETRY_SECONDS
from proxy.decoys.planner import Planner
from proxy.engine.unchecked import SYNCING, Lookout
from proxy.errors import (
    ChallengeError,
    InterruptedByUserError,
    LoggedOutError,
    NoLoginError,
    OutsideChangeError,
    RateLimitError,
)
from proxy.hiding.work import Hiding
from proxy.live.site import LiveSite
from proxy.pause import growing_pause
from proxy.store import ledger, records
from proxy.store.database import StoreError, Transaction
from proxy.sync import history, lookup, lost_saves

_LATE_SECONDS = 120  # any later than this and the machine slept, or the clock jumped
_LONGEST_RETRY = 3600
_HURRY = 30


def cancel_waiting(tx: Transaction, states: tuple[ledger.State, ...] = ledger.WAITING) -> None:
    if "accepted" in states:
        for entry in ledger.entries(tx, ledger.UNSURE):
            if entry.chosen:  # so that it is not sent again
                ledger.save(tx, replace(entry, chosen=False))
    for entry in ledger.entries(tx, states):
        if entry.state == "suggested":
            ledger.discard(tx, entry)
        else:
            ledger.save(tx, replace(entry, state="cancelled", detail="The site's mode changed."))


def _soonest(waits: Iterable[float | None]) -> float | None:
    return min((wait for wait in waits if wait is not None), default=None)


class Scheduler:
    def __init__(self, live: LiveSite, planner: Planner, hiding: Hiding) -> None:
        self._live, self._planner, self._hiding = live, planner, hiding
        self._settings = live.settings
        self.lookout = Lookout(live)
        self._failures, self._hiding_waits = 0, False
        self._retry_at = self._polled_at = float("-inf")

    async def run(self) -> None:
        """Sleeps until there is a reason to wake, so that an idle proxy uses no CPU."""
        live = self._live
        while True:
            waits = [await self._attempt()]
            await self.lookout.look()
            # Wake to wipe a login from memory when it lapses.
            waits += [
                login.lapses_at - live.services.clock() + 1
                for login in live.connection.held_logins()
                if not login.given
            ]
            await live.schedule.sleep(_soonest(waits))

    async def _attempt(self) -> float | None:
        """Return the seconds until there is more to do, if there will be."""
        live, lull = self._live, self._live.services.limits.lull_seconds
        wait = max(live.schedule.user_active_at + lull, self._retry_at) - time.monotonic()
        if wait > 0:
            await asyncio.sleep(min(wait, lull))  # deaf to wakes, which come with each save
            return max(0, wait - lull)
        try:
            live.health.show_pause(None)
            seconds = await self._step()
        except InterruptedByUserError:
            return lull
        except LoggedOutError:
            return 0  # another login may still be good
        except (NoLoginError, ChallengeError, posting.NotPostingError) as error:
            self._pause(str(error))
            return None
        except (OutsideChangeError, RateLimitError, posting.DailyCapError) as error:
            self._pause(str(error))
            return error.seconds
        except Exception as error:
            self._pause(message := live.health.report(SYNCING, error))
            if isinstance(error, StoreError) and not self._failures:
                live.services.alert(message)
            self._failures += 1
            # What waits to be hidden is on show meanwhile, and a site often starts a moment after we do.
            first = live.services.limits.retry_seconds / (_HURRY if self._hiding_waits else 1)
            delay = growing_pause(self._failures, first, _LONGEST_RETRY)
            self._retry_at = time.monotonic() + delay
            return delay
        self._failures = 0
        live.health.clear(SYNCING)
        return seconds

    async def follow_settings(self) -> None:
        """Drop what was planned under other settings."""
        live, settings = self._live, self._live.settings
        if not settings.makes_decoys:
            await live.store.write(cancel_waiting)
        elif settings != self._settings or settings.mode == "forge":
            await live.store.write(partial(cancel_waiting, states=("suggested",)))
        if settings != self._settings:
            if settings.makes_decoys:  # so the user no longer wants the rest purged
                await live.store.write(partial(records.set_fact, name="purging", value=False))
            self._settings = settings
            live.schedule.plan(None)

    async def _step(self) -> float | None:
        live = self._live
        await self.follow_settings()
        if live.settings.mode == "off" or not live.settings.own:
            return None
        self._hiding_waits = bool(await self._hiding.pending())
        connected = live.connection.usable_logins()
        next_poll = await self._catch_up() if connected else None
        if await self._hiding.tend():
            return 0
        if not live.settings.makes_decoys:
            return next_poll
        return _soonest([next_poll, await self._decoys()])

    async def _catch_up(self) -> float | None:
        live, every = self._live, self._live.poll_minutes * 60
        due = history.is_polled(live) and time.monotonic() >= self._polled_at + every
        unsure = await lookup.next_unsure(live) == 0
        if due or unsure or live.freshness.stale_since is not None or live.overlaps.writes:
            async with live.work_lock, live.connection.session() as client:
                if (stale := live.freshness.stale_since is not None) or due:
                    await (history.sync if stale else history.poll)(live, client)
                    self._polled_at = time.monotonic()
                await lost_saves.check(live, client)
                await lookup.settle_unsure(live, client)
        next_poll = self._polled_at + every - time.monotonic() if history.is_polled(live) else None
        next_look = await lookup.next_unsure(live)
        if next_look == 0:  # the site has left it in doubt
            next_look = live.services.limits.retry_seconds
        return _soonest([next_poll, next_look, lost_saves.next_check(live)])

    async def _decoys(self) -> float | None:
        live = self._live
        posting.check_allowed(live)
        if await posting.waiting(live):
            await posting.post_next(live, self._planner, attended=False)
            return live.services.limits.lull_seconds
        if live.settings.mode == "suggest":
            async with live.work_lock:
                return self._rest(await self._planner.suggest())
        await live.connection.login()
        if live.schedule.due_at is None or live.services.clock() > live.schedule.due_at + _LATE_SECONDS:
            if isinstance(answer := await self._planner.next_decoy(), Rest):
                live.schedule.plan(None)
                return self._rest(answer)
            live.schedule.plan(await self._planner.next_time())
        if (wait := (live.schedule.due_at or 0) - live.services.clock()) > 0:
            return wait
        result = await posting.post_next(live, self._planner, attended=False)
        if result is not None:
            live.schedule.plan(None)
        if isinstance(result, Rest):
            return self._rest(result)
        return 0

    def _pause(self, reason: str) -> None:
        self._live.health.show_pause(reason)
        self._live.schedule.plan(None)

    def _rest(self, rest: Rest | None) -> float | None:
        """Return when to look again: the feeds may soon have more pages."""
        self._live.health.show_pause(rest.message if rest and rest.reason == "no_pages" else None)
        return RETRY_SECONDS if rest and rest.reason == "no_pages" else None
