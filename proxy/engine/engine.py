"""Holds the configured sites together, and keeps them in step with config.toml."""

import asyncio
import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mitmproxy import http

from forgery.account import Page
from profiles.errors import TagveilError
from proxy.config import file as config_file
from proxy.config.home import Home, Ports
from proxy.config.settings import Settings
from proxy.config.site_tokens import given_token
from proxy.decoys.planner import Planner
from proxy.engine.scheduler import Scheduler
from proxy.live.services import Shared, logger
from proxy.live.site import Link
from proxy.store.database import Database
from proxy.store.tagging import Tagging, user_categoriser
from proxy.traffic import observer

if TYPE_CHECKING:
    from proxy.decoys.feeds import Feeds


def open_home(home: Home, **options: Any) -> Shared:
    settings = config_file.load(home)
    home.create()
    database = Database(home.database)
    categoriser = user_categoriser(home, settings, serving=options.get("serving", False))
    return Shared(home, settings, database, Tagging(database, categoriser), **options)


@dataclass
class Running:
    link: Link
    planner: Planner
    scheduler: Scheduler
    tasks: list[asyncio.Task[None]] = field(default_factory=list)


class Engine:
    def __init__(self, shared: Shared) -> None:
        self.shared = shared
        self.sites: dict[str, Running] = {}
        self.ports: Ports | None = None
        self.on_settings: Callable[[Settings], None] = lambda _: None  # may raise, to refuse them
        self._model = shared.settings.categoriser
        self._feeds: Feeds | None = None
        self._config_text: bytes | None = None
        self._following = asyncio.Lock()

    async def start(self) -> None:
        await asyncio.to_thread(self.shared.tagging.follow_upgrade)
        await self._apply(self.shared.settings)

    async def stop(self) -> None:
        for name in list(self.sites):
            await self._drop(name)
        await asyncio.to_thread(self.shared.writer.shutdown)
        self.shared.database.close()

    def site(self, name: str) -> Running:
        self.shared.settings.site(name)
        return self.sites[name]

    def sketch(self, name: str, settings: Settings) -> Running:
        """A site that has not been started."""
        link = Link(name, settings.site(name), self.shared)
        planner = Planner(link, self._feed_pages)
        return Running(link, planner, Scheduler(link, planner))

    async def _feed_pages(self) -> list[Page]:
        module = await asyncio.to_thread(importlib.import_module, "proxy.decoys.feeds")  # slow to load
        self._feeds = self._feeds or module.Feeds(self.shared)
        return await self._feeds.pages()

    def link_for(self, request: http.Request) -> Link | None:
        """Plain HTTP reaches the addon whatever its host, and two sites may share a host."""
        best, longest = None, -1
        for running in self.sites.values():
            base = running.link.site.base_of(request)
            if base and len(base.path) > longest and request.pretty_host.lower() == base.host:
                best, longest = running.link, len(base.path)
        return best if best and best.settings.mode != "off" else None

    async def follow_config(self) -> None:
        """Apply config.toml if it has changed. A bad one leaves the last good settings in force."""
        shared = self.shared
        async with self._following:
            try:
                text = shared.home.config.read_bytes()
                if text == self._config_text and "config" not in shared.problems:
                    return
                if not text.strip() and shared.settings.sites:
                    raise TagveilError(f"{shared.home.config} is empty. Restore it.")
                await self._apply(await asyncio.to_thread(config_file.load, shared.home))
            except FileNotFoundError:
                if shared.serving:
                    shared.problems.report("config", f"{shared.home.config} is missing. Restore it.")
            except (TagveilError, OSError) as error:
                shared.problems.report(
                    "config", f"{error} The last good settings stay in force, with decoys paused."
                )
            else:
                self._config_text = text
                shared.problems.clear("config")

    async def edit(self, table: tuple[str, ...], values: Mapping[str, Any]) -> None:
        await asyncio.to_thread(config_file.edit, self.shared.home, table, values)
        await self.follow_config()

    async def restart_site(self, name: str, meanwhile: Callable[[Link], Any]) -> None:
        """Stop a site, run a coroutine function on its link, and start it with nothing remembered."""
        async with self._following:
            link = self.site(name).link
            async with link.work_lock:
                await self._drop(name)
                try:
                    await meanwhile(link)
                finally:
                    await self._add(name)

    async def _apply(self, settings: Settings) -> None:
        shared = self.shared
        self.on_settings(settings)
        shared.settings = settings
        for name, running in list(self.sites.items()):
            old, new = running.link.settings, settings.sites.get(name)
            if new is None or (new.kind, new.url, new.own) != (old.kind, old.url, old.own):
                await self._drop(name)
                continue
            running.link.settings = new
            if new.mode == "off":
                running.link.logins.forget()
            elif old.mode == "off":
                await self.offer_token(running.link)
            running.link.wake.set()
        for name in settings.sites:
            if name not in self.sites:
                await self._add(name)
        moved = self.ports is not None and (
            settings.proxy.port not in (0, self.ports.proxy)
            or settings.dashboard.port not in (0, self.ports.dashboard)
        )
        if moved or settings.categoriser != self._model:
            shared.problems.report(
                "restart", "A new port or model folder takes effect when you restart Tagveil."
            )
        else:
            shared.problems.clear("restart")

    async def offer_token(self, link: Link) -> None:
        """Use the API token that the user has put in the environment or the keyring, if there is one."""
        if not self.shared.serving or link.settings.mode == "off" or not link.site.takes_token:
            return
        try:
            if token := await asyncio.to_thread(given_token, link.name, link.site.url):
                login = link.site.token_login(token)
                login.given = True
                link.logins.remember(login, link.clock())
                link.mark_stale()
        except TagveilError as error:
            link.problems.report("token", error)

    async def _add(self, name: str) -> None:
        running = self.sketch(name, self.shared.settings)
        link = running.link
        await link.load()
        self.sites[name] = running
        if self.shared.serving:
            await self.offer_token(link)
            running.tasks += map(asyncio.create_task, (observer.read_inbox(link), running.scheduler.run()))

    async def _drop(self, name: str) -> None:
        running = self.sites.pop(name)
        link = running.link
        link.settings = link.settings.model_copy(update={"mode": "off"})  # stops a job that is under way
        try:
            async with asyncio.timeout(2):
                await link.inbox.join()
        except TimeoutError:
            logger.warning("%s: some saves were not recorded. The next sync will pick them up.", name)
        link.logins.forget()
        for task in running.tasks:
            task.cancel()
        await asyncio.gather(*running.tasks, return_exceptions=True)
