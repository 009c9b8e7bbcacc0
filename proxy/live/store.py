"""One site's part of the database, reached from the event loop."""

import asyncio
from collections.abc import Callable
from functools import partial

from proxy.live.services import Services
from proxy.mirror import risk
from proxy.store import ledger
from proxy.store.database import Transaction


class SiteStore:
    def __init__(self, name: str, hidden_prefix: str | None, services: Services) -> None:
        self._name, self._hidden_prefix, self._services = name, hidden_prefix, services
        self.decoy_pages: set[str] = set()  # at least those on the site, so that requests need no query

    def expect_decoy(self, page: str) -> None:
        self.decoy_pages.add(page)

    async def load_decoy_pages(self) -> None:
        self.decoy_pages = await self.read(ledger.pages_on_site)

    def _run[T](self, job: Callable[[Transaction], T], write: bool) -> T:
        services = self._services
        with services.database.connect(write=write) as sql:
            return job(Transaction(sql, self._name, services.tagging, services.clock(), self._hidden_prefix))

    async def read[T](self, job: Callable[[Transaction], T]) -> T:
        return await asyncio.to_thread(self._run, job, False)

    async def write[T](self, job: Callable[[Transaction], T]) -> T:
        """Change the store, and warn the user if that takes the risk past the threshold."""
        services, settings = self._services, self._services.settings
        site = settings.sites.get(self._name)
        watched = services.serving and site is not None and site.mode != "off"

        def noting(tx: Transaction) -> tuple[T, str | None]:
            return job(tx), risk.take_note(tx, settings) if watched else None

        result, warning = await services.in_order(partial(self._run, noting, True))
        if warning:
            services.alert(warning)
        return result

    async def review_risk(self) -> None:
        """After a change that did not go through `write`."""
        await self.write(lambda _: None)
