"""The user's exchanges with a site that are still to be learnt from."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field

from mitmproxy import http

from proxy.sites.base import Route
from proxy.sites.client import Login

_MOST = 1000
_LULL_SECONDS = 0.02
_LONGEST_WAIT = 1.0


@dataclass(frozen=True, slots=True, repr=False)
class Exchange:
    route: Route
    request: http.Request
    response: http.Response
    login: Login | None
    at: float = field(default_factory=time.monotonic)


class Inbox(asyncio.Queue[Exchange]):
    """Holds exchanges back until a lull: learning competes with the user's next request for the interpreter."""

    def __init__(self) -> None:
        super().__init__(_MOST)
        self._newest_at = 0.0
        self._awaited = asyncio.Event()

    def put_nowait(self, item: Exchange) -> None:
        super().put_nowait(item)
        self._newest_at = item.at

    async def get(self) -> Exchange:
        exchange = await super().get()
        while not self._awaited.is_set():
            wait = min(self._newest_at + _LULL_SECONDS, exchange.at + _LONGEST_WAIT) - time.monotonic()
            if wait <= 0:
                break
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await self._awaited.wait()
        return exchange

    async def join(self) -> None:
        """Somebody needs the store up to date, so stop holding back."""
        self._awaited.set()
        try:
            await super().join()
        finally:
            self._awaited.clear()
