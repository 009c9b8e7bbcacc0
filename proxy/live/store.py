"""One site's part of the database, reached from the event loop."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from proxy.background import Tasks
from proxy.config.settings import Settings
from proxy.live.services import Services
from proxy.mirror import risk
from proxy.problems import Alert
from proxy.store import ledger
from proxy.store.database import Transaction


class SiteStore:
    def __init__(self, name: str, hidden_prefix: str | None, services: Services) -> None:
        self._name, self._hidden_prefix, self._services = name, hidden_prefix, services
        self.decoy_pages: set[str] = set()  # at least those on the site, so that requests need no query
        self.revision = time.time_ns() // 10**6  # so that a restart does not repeat one
        self._changed = asyncio.Event()
        self._reviewed_under: Settings | None = None
        self._unfinished = Tasks()

    def expect_decoy(self, page: str) -> None:
        self.decoy_pages.add(page)

    async def load_decoy_pages(self) -> None:
        self.decoy_pages = await self.read(ledger.pages_on_site)

    def _run[T](self, job: Callable[[Transaction], T], write: bool) -> T:
        return self._services.run(job, self._name, self._hidden_prefix, write=write)

    async def read[T](self, job: Callable[[Transaction], T]) -> T:
        return await asyncio.to_thread(self._run, job, False)

    async def write[T](self, job: Callable[[Transaction], T]) -> T:
        """Change the store, and warn the user if that takes the risk past the threshold."""
        services, settings = self._services, self._services.settings
        site = settings.sites.get(self._name)
        watched = services.serving and site is not None and site.mode != "off"

        def noting(tx: Transaction) -> tuple[T, bool, list[str | Alert], str | None]:
            before, result = tx.rows_changed, job(tx)
            changed = tx.rows_changed != before
            due = watched and (changed or settings is not self._reviewed_under)
            return result, changed, tx.alerts, risk.take_note(tx, settings) if due else None

        result, changed, alerts, warning = await services.in_order(partial(self._run, noting, True))
        self._reviewed_under = settings
        if changed:
            self._note_change()
        for alert, count in Counter(alerts).items():
            services.alert(replace(alert, count=count) if isinstance(alert, Alert) else alert)
        if warning:
            brief = f"Your tags on {self._name} stand out. `tagveil status` says how."
            services.alert(Alert(brief, site=self._name), in_full=warning)
        return result

    async def write_soon(self, job: Callable[[Transaction], object], seconds: float) -> None:
        """While a request of the user's waits. If the database is stuck, the next sync makes up for it."""
        task = self._unfinished.start(self.write(job))
        task.add_done_callback(self._finished)
        await asyncio.wait([task], timeout=seconds)

    def _finished(self, task: asyncio.Task[object]) -> None:
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            self._services.problems.report("recording a change", error, passing=True)

    async def review_risk(self) -> None:
        """After a change that did not go through `write`."""
        self._reviewed_under = None
        await self.write(lambda _: None)
        self._note_change()

    def _note_change(self) -> None:
        self.revision += 1
        self._changed.set()

    async def until_changed(self) -> None:
        """For one reader. Ends at once if there was a change since it last ended."""
        await self._changed.wait()
        self._changed.clear()
