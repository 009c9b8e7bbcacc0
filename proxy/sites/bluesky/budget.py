"""Keeps within the server's allowances, and leaves some of each for the user's own posts and likes."""

import time
from collections.abc import Iterable

from profiles.exports.dates import parse_date
from proxy.sites.client import Reply
from proxy.sites.hiding import AllowanceError

_MOST_KEPT_BACK = 300  # points, or a tenth of a smaller allowance

# Bluesky's own limits, for estimates alone. The replies' headers decide when to wait.
_POINTS = ((5000, 3600), (35_000, 86_400))  # how many, in how many seconds
_CALLS = (3000, 300)
_SECONDS_A_CALL = 0.1


class Budget:
    """It keeps nothing on the disk: after a restart, the first reply says what is left."""

    def __init__(self) -> None:
        self._free_at: dict[str, float] = {}  # by method, since a reply tells only of its scarcest allowance

    def note(self, method: str, reply: Reply) -> None:
        fields = [reply.headers.get(f"ratelimit-{name}", "") for name in ("limit", "remaining", "reset")]
        if not all(field.isdecimal() for field in fields):
            return
        limit, remaining, reset = map(int, fields)
        if remaining <= _kept_back(limit):
            server_time = parse_date(reply.headers.get("date", "")) or time.time()
            self._free_at[method] = time.monotonic() + min(reset - server_time + 1, 86_400)

    def pause(self, methods: Iterable[str] | None = None) -> float:
        """The seconds until these, or all, may be called again."""
        times = self._free_at.values() if methods is None else (self._free_at.get(m, 0.0) for m in methods)
        return max(0.0, max(times, default=0.0) - time.monotonic())

    def check(self, *methods: str) -> None:
        if seconds := self.pause(methods):
            raise AllowanceError(seconds)

    def seconds_for(self, calls: int, points: int) -> float:
        uses = [(calls, *_CALLS), *((points, *each) for each in _POINTS)]
        waits = (used // (limit - _kept_back(limit)) * window for used, limit, window in uses)
        return self.pause() + max(calls * _SECONDS_A_CALL, *waits)


def _kept_back(limit: int) -> int:
    return min(limit // 10, _MOST_KEPT_BACK)
