"""A site's background work: catching up, suggesting, and posting each decoy when its time comes."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

from forgery.account import Rest
from proxy.decoys import posting
from proxy.decoys.planner import Planner
from proxy.errors import (
    ChallengeError,
    InterruptedByUserError,
    LoggedOutError,
    NoLoginError,
    OutsideChangeError,
    RateLimitError,
)
from proxy.live.site import Link
from proxy.store import ledger
from proxy.store.database import Transaction
from proxy.sync import history

_TOPIC = "syncing"
_LATE_SECONDS = 120  # any later than this and the machine slept, or the clock jumped
_LONGEST_RETRY = 3600


def cancel_waiting(tx: Transaction, states: tuple[ledger.State, ...] = ledger.WAITING) -> None:
    for entry in ledger.entries(tx, states):
        if entry.state == "suggested":
            ledger.discard(tx, entry)
        else:
            ledger.save(tx, replace(entry, state="cancelled", detail="The site's mode changed."))


class Scheduler:
    def __init__(self, link: Link, planner: Planner) -> None:
        self._link, self._planner = link, planner
        self._settings = link.settings
        self._failures = 0
        self._retry_at = self._polled_at = float("-inf")

    async def run(self) -> None:
        """Sleeps until there is a reason to wake, so that an idle proxy uses no CPU."""
        link = self._link
        while True:
            link.wake.clear()
            waits = [await self._attempt()]
            # Wake to wipe a login from memory when it lapses.
            waits += [
                login.lapses_at - link.clock() + 1
                for login in link.logins.live(link.clock())
                if not login.given
            ]
            with suppress(TimeoutError):
                async with asyncio.timeout(min((wait for wait in waits if wait is not None), default=None)):
                    await link.wake.wait()

    async def _attempt(self) -> float | None:
        """Return the seconds until there is more to do, if there will be."""
        link, now = self._link, time.monotonic()
        if (wait := max(link.user_active_at + link.limits.lull_seconds, self._retry_at) - now) > 0:
            await asyncio.sleep(
                min(wait, link.limits.lull_seconds)
            )  # deaf to wakes, which come with each save
            return max(0, wait - link.limits.lull_seconds)
        try:
            link.paused = None
            seconds = await self._step()
        except InterruptedByUserError:
            return link.limits.lull_seconds
        except LoggedOutError:
            return 0  # another login may still be good
        except (NoLoginError, ChallengeError, posting.NotPostingError) as error:
            link.paused = str(error)
            return None
        except (OutsideChangeError, RateLimitError, posting.DailyCapError) as error:
            link.paused, link.due_at = str(error), None
            return error.seconds
        except Exception as error:
            link.paused, link.due_at = link.problems.report(_TOPIC, error), None
            self._failures += 1
            delay = min(link.limits.retry_seconds * 2.0 ** min(self._failures - 1, 10), _LONGEST_RETRY)
            self._retry_at = time.monotonic() + delay
            return delay
        self._failures = 0
        link.problems.clear(_TOPIC)
        return seconds

    async def follow_settings(self) -> None:
        """Drop what was planned under other settings."""
        link, settings = self._link, self._link.settings
        if not settings.makes_decoys:
            await link.write(cancel_waiting)
        elif settings != self._settings or settings.mode == "forge":
            await link.write(partial(cancel_waiting, states=("suggested",)))
        if settings != self._settings:
            self._settings, link.due_at = settings, None

    async def _step(self) -> float | None:
        link = self._link
        await self.follow_settings()
        if link.settings.mode == "off" or not link.settings.own:
            return None
        connected = any(link.usable_logins())
        next_poll = await self._catch_up() if connected else None
        if not link.settings.makes_decoys:
            return next_poll
        waits = (next_poll, await self._decoys())
        return min((wait for wait in waits if wait is not None), default=None)

    async def _catch_up(self) -> float | None:
        link, every = self._link, self._link.site.poll_seconds
        if link.stale_since is not None:
            async with link.work_lock, link.session() as client:
                if link.stale_since is not None:
                    await history.sync(link, client)
                    await history.settle_unsure(link, client)
            self._polled_at = time.monotonic()
        if every is None:
            return None
        if time.monotonic() >= self._polled_at + every:
            async with link.work_lock, link.session() as client:
                await history.poll(link, client)
            self._polled_at = time.monotonic()
        return self._polled_at + every - time.monotonic()

    async def _decoys(self) -> float | None:
        link = self._link
        posting.check_allowed(link)
        if await link.read(partial(ledger.entries, states=["accepted"])):
            await posting.post_next(link, self._planner, attended=False)
            return link.limits.lull_seconds
        if link.settings.mode == "suggest":
            async with link.work_lock:
                self._note(await self._planner.suggest())
            return None
        await link.login()
        if not (await self._planner.backlog()).tags:
            link.due_at = None
            return None
        if link.due_at is None or link.clock() > link.due_at + _LATE_SECONDS:
            link.due_at = await self._planner.next_time()
        if (wait := link.due_at - link.clock()) > 0:
            return wait
        result = await posting.post_next(link, self._planner, attended=False)
        if result is not None:
            link.due_at = None
        if isinstance(result, Rest):
            self._note(result)
            return None
        return 0

    def _note(self, rest: Rest | None) -> None:
        self._link.paused = rest.message if rest and rest.reason != "paid" else None
