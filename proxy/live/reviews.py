"""Holds one site's bookmarks in memory while they are being reviewed, and lets go of them soon after."""

import asyncio
from collections.abc import Callable, Sequence

from profiles.matters.account import Account
from profiles.matters.review import Review
from proxy.live import memory
from proxy.live.findings import Findings
from proxy.live.store import SiteStore
from proxy.mirror.matters import question
from proxy.store import gists
from proxy.store.database import Transaction

IDLE_SECONDS = 120.0


class Reviews:
    def __init__(self, store: SiteStore, findings: Findings) -> None:
        self._store, self._findings = store, findings
        self._kept: tuple[object, Account] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._one_at_a_time = asyncio.Lock()  # or a double click would load a large account twice

    async def read[T](self, ids: Sequence[int], job: Callable[[Transaction, list[Review]], T]) -> T:
        """Run a job, off the event loop, on the present state of these matters' reviews."""

        def run(tx: Transaction) -> T:
            questions = [question(tx, id) for id in ids]
            account = self._account(tx)
            return job(tx, [Review(account, each) for each in questions])

        await self._findings.read_matters()
        async with self._one_at_a_time:
            if self._timer:
                self._timer.cancel()
            try:
                return await self._store.read(run)
            finally:
                self._timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._rest)

    def _rest(self) -> None:
        self._kept = None
        memory.give_back()

    def _account(self, tx: Transaction) -> Account:
        version, kept = gists.version(tx), self._kept
        if kept is None or kept[0] != version:
            kept = self._kept = None  # so that two are never held at once
            memory.prepare_to_give_back()
            kept = self._kept = (version, Account(gists.everything(tx)))
        return kept[1]
