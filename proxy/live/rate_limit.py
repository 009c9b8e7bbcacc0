"""Keeps our requests within a site's rate limits, which the user's own requests use up too."""

import asyncio
import time
from collections.abc import Mapping

from proxy.errors import RateLimitError
from proxy.pause import growing_pause

_LONGEST_WAIT = 10.0
_FIRST_BACKOFF = 60.0
_LONGEST_BACKOFF = 6 * 3600.0


class RateLimit:
    def __init__(self) -> None:
        self._free_at: dict[str, float] = {}
        self._held_until = self._ours_until = 0.0
        self._refusals = 0
        self._write_refused = False

    def note(self, spacing: Mapping[str, float], *, ours: bool = False) -> None:
        """Record a request. `spacing` gives the seconds that it takes from each named allowance."""
        now = time.monotonic()
        self._free_at.update({name: now + seconds for name, seconds in spacing.items()})
        if ours:
            self._ours_until = now + min(spacing.values(), default=0)

    async def outlast_ours(self) -> None:
        """Hold a request of the user's that the site would refuse for coming too soon after one of ours."""
        if (seconds := self._ours_until - time.monotonic()) > 0:
            await asyncio.sleep(min(seconds, _LONGEST_WAIT))

    def hold(self, seconds: float) -> None:
        self._held_until = max(self._held_until, time.monotonic() + min(seconds, _LONGEST_BACKOFF))

    def back_off(self, asked: float | None, *, write: bool = False) -> float:
        """After a 429: wait as long as the site asked, and twice as long as last time."""
        if not self.held_for:  # a page's requests are refused together, and count once
            self._refusals += 1
        self._write_refused |= write
        self.hold(max(asked or 0, growing_pause(self._refusals, _FIRST_BACKOFF, _LONGEST_BACKOFF)))
        return self.held_for

    def succeeded(self, *, wrote: bool) -> None:
        """A whole conversation went well. Reading shows nothing about a limit on writing."""
        if wrote or not self._write_refused:
            self._refusals, self._write_refused = 0, False

    @property
    def held_for(self) -> float:
        return max(0.0, self._held_until - time.monotonic())

    async def wait(self, spacing: Mapping[str, float]) -> None:
        while True:
            free_at = max([self._held_until, *(self._free_at.get(name, 0) for name in spacing)])
            seconds = free_at - time.monotonic()
            if seconds <= 0:
                return
            if seconds > _LONGEST_WAIT:
                raise RateLimitError(seconds)
            await asyncio.sleep(seconds)
