"""Keeps our writes apart from the user's, and from each other. Some sites lose one of two writes that overlap."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from proxy.errors import InterruptedByUserError


class WriteGate:
    """The user goes first: they wait for one request of ours at most, and ours gives way if not yet sent."""

    def __init__(self) -> None:
        self.mark = 0  # moves with every write of the user's
        self._open_writes = 0
        self._ours = asyncio.Lock()
        self._user_idle = asyncio.Event()
        self._we_are_idle = asyncio.Event()
        self._user_idle.set()
        self._we_are_idle.set()

    def give_way(self) -> None:
        """The user is about to act, so no write that we have already decided on may go out."""
        self.mark += 1

    def check(self, mark: int) -> None:
        if mark != self.mark:
            raise InterruptedByUserError

    async def user_begins(self) -> None:
        self.give_way()
        self._open_writes += 1
        self._user_idle.clear()
        await self._we_are_idle.wait()

    def user_ends(self) -> None:
        self._open_writes -= 1
        if not self._open_writes:
            self._user_idle.set()

    async def until_user_idle(self) -> int:
        """Return a mark to hand to `our_write`."""
        while self._open_writes:
            await self._user_idle.wait()
        return self.mark

    @asynccontextmanager
    async def our_write(self, mark: int) -> AsyncIterator[None]:
        async with self._ours:
            self.check(mark)
            self._we_are_idle.clear()
            try:
                yield
            finally:
                self._we_are_idle.set()
