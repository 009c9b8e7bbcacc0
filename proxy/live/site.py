"""One configured site while Tagveil runs.

Locks are taken in this order, and any may be left out: the engine's lock on the settings, `work_lock`,
`decoy_lock`, the write gate, then the database's. The user's own requests never wait for the first two.
"""

import asyncio
from typing import Any

from profiles.errors import TagveilError
from proxy.config.settings import SiteSettings
from proxy.live.client import Channel
from proxy.live.connection import Connection
from proxy.live.findings import Findings
from proxy.live.gateway_state import GatewayState
from proxy.live.guard import Guard
from proxy.live.overlaps import Overlaps
from proxy.live.reviews import Reviews
from proxy.live.services import Services
from proxy.live.state import Freshness, Health, Schedule
from proxy.live.store import SiteStore
from proxy.sites import KINDS, part
from proxy.sites.base import LosesWrites, Poster
from proxy.sites.folding import Folder
from proxy.sites.hiding import Hider
from proxy.sites.traffic import Traffic
from proxy.sites.vault import KeepsVault


class LiveSite:
    def __init__(self, name: str, settings: SiteSettings, services: Services) -> None:
        self.name, self.settings, self.services = name, settings, services
        self.site, kind = settings.module(), KINDS[settings.kind]
        if isinstance(self.site, KeepsVault):
            self.site.vaults = services.home.vaults
        self.takes_down = kind.takes_down
        self.hider: Hider[Any] | None = part(kind.hider, self.site)
        self.poster: Poster[Any] | None = part(kind.poster, self.site)
        self.folder: Folder[Any] | None = part(kind.folder, self.site)
        self.traffic: Traffic[Any] = part(kind.traffic, self.site) or Traffic(self.site)
        self.store = SiteStore(name, self.site.hidden_prefix, services)
        self.health, self.schedule = Health(name), Schedule()
        self.freshness = Freshness(self.schedule, syncs=bool(kind.hider or kind.poster) and settings.own)
        self.channel = Channel(self.site, services, direct_to=settings.gateway_to)
        self.connection = Connection(
            name, self.channel, self.store, self.health, lambda: self.settings.mode == "off"
        )
        self.findings = Findings(name, self.site.hidden_prefix, self.store, services)
        self.guard = Guard(lambda: self.settings, self.store, self.findings)
        self.reviews = Reviews(self.store, self.findings)
        self.overlaps = Overlaps(self.schedule.wake, loses_writes=isinstance(self.site, LosesWrites))
        self.gateway = GatewayState()
        self.work_lock = asyncio.Lock()  # one job at a time; a sync can hold it for minutes
        self.decoy_lock = asyncio.Lock()  # one decoy at a time; the user's requests may wait on it

    @property
    def bookmark_site(self) -> Poster[Any]:
        if self.poster is None:
            raise TagveilError(self.site.refusal)
        return self.poster

    @property
    def poll_minutes(self) -> float:
        """With no gateway, a save from another device is public until the next poll."""
        settings = self.settings
        exposed = self.guard.active and not self.site.hosted and settings.gateway_port is None
        return 0.25 if exposed and "poll_minutes" not in settings.model_fields_set else settings.poll_minutes

    async def load(self) -> None:
        await self.connection.load()
        await self.store.load_decoy_pages()
        await self.guard.load()

    def switch_off(self) -> None:
        """Unlike `adopt`, this keeps the logins, which the saves still in the inbox need."""
        self.settings = self.settings.model_copy(update={"mode": "off"})

    def adopt(self, settings: SiteSettings) -> None:
        """The kind and the address must be the same."""
        self.settings, self.channel.direct_to = settings, settings.gateway_to
        if settings.mode == "off":
            self.connection.logins.forget()
        self.schedule.wake()
