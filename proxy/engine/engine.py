"""Holds the configured sites together, and keeps them in step with config.toml."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import Any

from mitmproxy import http

from profiles.errors import TagveilError
from proxy.config import file as config_file
from proxy.config.home import Ports
from proxy.config.settings import Settings
from proxy.decoys.feeds import Feeds
from proxy.decoys.planner import Planner
from proxy.engine import scanning
from proxy.engine.gateways import Gateway
from proxy.engine.scheduler import Scheduler
from proxy.engine.tokens import Tokens
from proxy.hiding.work import Hiding
from proxy.live.services import Services
from proxy.live.site import LiveSite
from proxy.mirror import naming
from proxy.problems import logger
from proxy.sites.base import ascii_host
from proxy.traffic import observer


@dataclass
class Running:
    live: LiveSite
    planner: Planner
    scheduler: Scheduler
    hiding: Hiding
    gateway: Gateway
    tasks: list[asyncio.Task[None]] = field(default_factory=list)


_account_of = attrgetter("kind", "url", "own", "handle")


class Engine:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.sites: dict[str, Running] = {}
        self.ports: Ports | None = None
        self.tokens = Tokens()
        self._vet: Callable[[Settings], None] = lambda _: None
        self._model = services.settings.categoriser
        self.feeds = Feeds(services)
        self._config_text: bytes | None = None
        self._following = asyncio.Lock()

    async def start(self) -> None:
        await asyncio.to_thread(self.services.tagging.follow_upgrade)
        await self._apply(self.services.settings)

    def listening(self, ports: Ports, vet: Callable[[Settings], None]) -> None:
        """`vet` sees each new set of settings first, and may raise to refuse it."""
        self.ports, self._vet = ports, vet

    async def open_gateways(self) -> None:
        """As the settings now have them. They need mitmproxy, so none opens before that listens."""
        for running in list(self.sites.values()) if self.ports else ():
            await running.gateway.follow_settings()

    async def stop(self) -> None:
        for name in list(self.sites):
            await self._drop(name)
        await self.services.close()

    def site(self, name: str) -> Running:
        self.services.settings.site(name)
        return self.sites[name]

    def sketch(self, name: str, settings: Settings) -> Running:
        """A site that has not been started."""
        live = LiveSite(name, settings.site(name), self.services)
        planner, hiding = Planner(live, self.feeds), Hiding(live)
        return Running(live, planner, Scheduler(live, planner, hiding), hiding, Gateway(live, hiding))

    def site_for(self, request: http.Request) -> LiveSite | None:
        """Plain HTTP reaches the addon whatever its host, and two sites may share a host."""
        best, longest = None, -1
        for running in self.sites.values():
            base = running.live.site.base_of(request)
            if base and len(base.path) > longest and ascii_host(request.pretty_host) == base.host:
                best, longest = running.live, len(base.path)
        return best if best and best.settings.mode != "off" else None

    async def follow_config(self) -> None:
        """Apply config.toml if it has changed. A bad one leaves the last good settings in force."""
        services = self.services
        async with self._following:
            try:
                text = services.home.config.read_bytes()
                if text == self._config_text and "config" not in services.problems:
                    return
                if not text.strip() and services.settings.sites:
                    raise TagveilError(f"{services.home.config} is empty. Restore it.")
                await self._apply(await asyncio.to_thread(config_file.load, services.home))
            except FileNotFoundError:
                if services.serving:
                    services.problems.report("config", f"{services.home.config} is missing. Restore it.")
            except (TagveilError, OSError) as error:
                services.problems.report(
                    "config", f"{error} The last good settings stay in force, with decoys paused."
                )
            else:
                self._config_text = text
                services.problems.clear("config")

    async def edit(self, table: tuple[str, ...], values: Mapping[str, Any]) -> None:
        await asyncio.to_thread(config_file.edit, self.services.home, table, values)
        await self.follow_config()

    async def preview(self, name: str, values: Mapping[str, Any]) -> Settings:
        """The settings as they would be with these changes to a site."""
        return await asyncio.to_thread(config_file.preview, self.services.home, ("sites", name), values)

    async def restart_site(self, name: str, meanwhile: Callable[[LiveSite], Any]) -> None:
        """Stop a site, run a coroutine function on it, and start it with nothing remembered."""
        async with self._following:
            live = self.site(name).live
            async with live.work_lock:
                await self._drop(name)
                try:
                    await meanwhile(live)
                finally:
                    await self._add(name)
                    await self.open_gateways()

    async def _apply(self, settings: Settings) -> None:
        services = self.services
        self._vet(settings)
        detector = services.detector
        services.adopt(settings)
        for name, running in list(self.sites.items()):
            old, new = running.live.settings, settings.sites.get(name)
            if new is None or _account_of(new) != _account_of(old):
                await self._drop(name)
                continue
            running.live.adopt(new)
            if services.detector is not detector:
                await running.live.findings.follow_detector()
                running.live.freshness.mark_stale()  # only the site has the notes
            if old.mode == "off" or new.token_file != old.token_file:
                await self.tokens.offer(running.live)
        for name in settings.sites:
            if name not in self.sites:
                await self._add(name)
        await self.open_gateways()
        await self._report_stranded()
        moved = self.ports is not None and (
            settings.proxy.port not in (0, self.ports.proxy)
            or settings.dashboard.port not in (0, self.ports.dashboard)
        )
        if moved or settings.categoriser != self._model:
            services.problems.report(
                "restart", "A new port or model folder takes effect when you restart Tagveil."
            )
        else:
            services.problems.clear("restart")

    async def _report_stranded(self) -> None:
        services = self.services

        services.problems.clear("stranded")
        if found := await asyncio.to_thread(
            services.run, partial(naming.stranded, settings=services.settings)
        ):
            counts = ", ".join(f"{count} on {name}" for name, count in found.items())
            services.problems.report(
                "stranded",
                f"Decoys are left on a site that config.toml no longer names: {counts}. "
                "Add it again under that name, and purge them.",
            )

    async def _add(self, name: str) -> None:
        running = self.sketch(name, self.services.settings)
        live = running.live
        if old_name := await live.store.write(partial(naming.follow, settings=self.services.settings)):
            await self.tokens.follow_rename(live, old_name)
        await live.findings.follow_detector()
        await live.load()
        self.sites[name] = running
        if self.services.serving:
            await self.tokens.offer(live)
            work: dict[str, Callable[[], Awaitable[None]]] = {
                "learning": partial(observer.read_inbox, live),
                "scheduling": running.scheduler.run,
                "drafting": running.planner.keep_drafting,
                "scanning": partial(scanning.keep_scanning, live),
            }
            running.tasks.extend(asyncio.create_task(live.health.supervise(*each)) for each in work.items())

    async def _drop(self, name: str) -> None:
        await self.sites[name].gateway.close()
        running = self.sites.pop(name)
        live = running.live
        self.tokens.stop_waiting(live)
        live.switch_off()  # stops a job that is under way
        try:
            async with asyncio.timeout(2):
                await live.connection.inbox.join()
        except TimeoutError:
            logger.warning("%s: some saves were not recorded. The next sync will pick them up.", name)
        live.connection.logins.forget()
        for task in running.tasks:
            task.cancel()
        await asyncio.gather(*running.tasks, return_exceptions=True)
        await running.scheduler.lookout.note_stop()
