"""One configured site while Tagveil runs.

Locks are taken in this order, and any may be left out: the engine's lock on the settings, `work_lock`,
`decoy_lock`, the write gate, then the database's. The user's own requests never wait for the first two.
"""

import asyncio

from profiles.errors import TagveilError
from proxy.config.settings import SiteSettings
from proxy.live.client import Channel
from proxy.live.connection import Connection
from proxy.live.findings import Findings
from proxy.live.guard import Guard
from proxy.live.overlaps import Overlaps
from proxy.live.services import Services
from proxy.live.state import Freshness, Health, Schedule
from proxy.live.store import SiteStore
from proxy.sites.base import BookmarkSite, LosesWrites


class LiveSite:
    def __init__(self, name: str, settings: SiteSettings, services: Services) -> None:
        self.name, self.settings, self.services = name, settings, services
        self.site = settings.module()
        self.store = SiteStore(name, self.site.hidden_prefix, services)
        self.health, self.schedule = Health(name), Schedule()
        self.freshness = Freshness(self.schedule, syncs=settings.takes_decoys and settings.own)
        self.connection = Connection(
            name, Channel(self.site, services), self.store, self.health, lambda: self.settings.mode == "off"
        )
        self.findings = Findings(name, self.site.hidden_prefix, self.store, services)
        self.guard = Guard(lambda: self.settings, self.store, self.findings)
        self.overlaps = Overlaps(self.schedule.wake, loses_writes=isinstance(self.site, LosesWrites))
        self.work_lock = asyncio.Lock()  # one job at a time; a sync can hold it for minutes
        self.decoy_lock = asyncio.Lock()  # one decoy at a time; the user's requests may wait on it

    @property
    def bookmark_site(self) -> BookmarkSite:
        if not isinstance(self.site, BookmarkSite):
            raise TagveilError(self.site.refusal)
        return self.site

    async def load(self) -> None:
        await self.connection.load()
        await self.store.load_decoy_pages()
        await self.guard.load()

    def switch_off(self) -> None:
        """Unlike `adopt`, this keeps the logins, which the saves still in the inbox need."""
        self.settings = self.settings.model_copy(update={"mode": "off"})

    def adopt(self, settings: SiteSettings) -> None:
        """The kind and the address must be the same."""
        self.settings = settings
        if settings.mode == "off":
            self.connection.logins.forget()
        self.schedule.wake()
