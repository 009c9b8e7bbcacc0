"""What a running site remembers between requests. Others read these fields, and only their owner sets them."""

import asyncio
import math
import time
from contextlib import suppress
from dataclasses import dataclass

from proxy.errors import OutsideChangeError
from proxy.problems import Problems


class Schedule:
    """When the site's background work next has something to do."""

    def __init__(self) -> None:
        self.due_at: float | None = None  # of the next decoy
        self.user_active_at = -math.inf  # on the monotonic clock
        self._woken = asyncio.Event()

    def plan(self, due_at: float | None) -> None:
        self.due_at = due_at

    def note_user(self) -> None:
        self.user_active_at = time.monotonic()

    def wake(self) -> None:
        self._woken.set()

    async def sleep(self, seconds: float | None) -> None:
        """Ends at once if there was a wake since the last sleep."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._woken.wait()
        self._woken.clear()


class Freshness:
    """How far our copy of the account can be trusted. Times are on the monotonic clock."""

    def __init__(self, schedule: Schedule, *, syncs: bool) -> None:
        self._schedule, self._syncs = schedule, syncs
        self.stale_since: float | None = None
        self.outside_change_at = -math.inf
        self.stamp: str | None = None  # the site's, when we last could account for it
        self.polled_stamp: str | None = None  # `Site.stamp`, just before the history was last read

    def mark_stale(self) -> None:
        """Ask for the history to be read again."""
        if self._syncs:
            self.stale_since = time.monotonic()
            self._schedule.wake()

    def mark_fresh(self, stale_since: float | None, polled_stamp: str | None) -> None:
        """The history has been read, which answers no request that was made after it began."""
        self.polled_stamp = polled_stamp
        if self.stale_since == stale_since:
            self.stale_since = None

    def note_own_write(self) -> None:
        """If the user undoes it before the next poll, some sites' stamps are back to what they were."""
        self.polled_stamp = "" if self.polled_stamp else self.polled_stamp

    def note_stamp(self, stamp: str | None) -> None:
        self.stamp = stamp

    def note_outside_change(self, seconds_ago: float) -> None:
        self.outside_change_at = max(self.outside_change_at, time.monotonic() - seconds_ago)

    def check_quiet_for(self, seconds: float) -> None:
        if (remaining := self.outside_change_at + seconds - time.monotonic()) > 0:
            raise OutsideChangeError(remaining)


@dataclass(frozen=True, slots=True)
class Purging:
    done: int
    total: int


class Health(Problems):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name}: ")
        self.activity: str | None = None
        self.paused: str | None = None
        self.purging: Purging | None = None

    def show_purge(self, progress: Purging | None) -> None:
        self.purging = progress

    def show_activity(self, text: str | None) -> None:
        self.activity = text

    def show_pause(self, reason: str | None) -> None:
        self.paused = reason
