"""Keeps our writes apart from the user's, and from each other. Some sites lose one of two writes that overlap."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from proxy.errors import InterruptedByUserError

_LONGEST_TURN_SECONDS = 120


class WriteGate:
    """The user goes first: they wait for one request of ours at most, and ours gives way if not yet sent."""

    def __init__(self) -> None:
        self.mark = 0  # moves with every write of the user's
        self._open_writes = 0
        self._ours = asyncio.Lock()
        self._user_idle = asyncio.Event()
        self._we_are_idle = asyncio.Event()
        self._user_may_begin = asyncio.Event()
        self._users_turn = asyncio.Lock()
        self._user_idle.set()
        self._we_are_idle.set()
        self._user_may_begin.set()

    def give_way(self) -> None:
        """The user is about to act, so no write that we have already decided on may go out."""
        self.mark += 1

    def check(self, mark: int) -> None:
        if mark != self.mark:
            raise InterruptedByUserError

    @contextmanager
    def holding_user(self, seconds: float) -> Iterator[None]:
        """For the rare work that is more urgent than their next save. They wait for `seconds` at most."""
        self._user_may_begin.clear()
        timer = asyncio.get_running_loop().call_later(seconds, self._user_may_begin.set)
        try:
            yield
        finally:
            timer.cancel()
            self._user_may_begin.set()

    async def user_begins(self) -> None:
        await self._user_may_begin.wait()
        self.give_way()
        self._open_writes += 1
        self._user_idle.clear()
        await self._we_are_idle.wait()

    async def users_turn(self) -> bool:
        """Keep two of the user's own devices apart. Return False if the one before seems to be stuck."""
        try:
            return await asyncio.wait_for(self._users_turn.acquire(), _LONGEST_TURN_SECONDS)
        except TimeoutError:
            return False

    def user_ends(self, had_turn: bool = False) -> None:
        if had_turn:
            self._users_turn.release()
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
