"""Keeps up the supply of pages from feeds. It fetches only for a site that suggests or forges, or is about to."""

import asyncio
import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import ValidationError

from forgery.account import Page, host_of
from forgery.supply.share import KEPT_SECONDS, MOST_TURNS, Leaning, may_turn
from forgery.supply.sources import is_shunned
from proxy.config.settings import Settings
from proxy.decoys.feed_file import RETRY_SECONDS, FeedFile, Record
from proxy.live.services import Services

if TYPE_CHECKING:
    from proxy.decoys.fetching import Round

_NAMED = 3  # faults in one message


@dataclass(frozen=True, slots=True)
class FeedReport:
    name: str
    added: bool  # by the user
    pages: int  # in stock, used or not
    outcome: str


class Feeds:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._path = services.home.data / "feeds.json"
        self._lock = asyncio.Lock()
        self._file: FeedFile | None = None
        self._looked: tuple[object, float] | None = None  # under which setting, and when
        self._round: Round | None = None

    async def stock(self, settings: Settings) -> list[Page]:
        """The pages that are at hand."""
        pages = []
        for _, record in await self._records(settings):
            # An earlier release may have stored pages from a source that is now refused.
            if record.pages and (record.added or not is_shunned(host_of(record.pages[0].post.url))):
                pages += record.pages
        return pages

    async def report(self) -> list[FeedReport]:
        return [
            FeedReport(name, each.added, len(each.pages), each.outcome())
            for name, each in await self._records(self._services.settings)
        ]

    def need_consent(self, settings: Settings) -> bool:
        """Whether a draft would fetch the curated feeds, which no site has yet been set to use."""
        in_force = self._services.settings
        agreed = any(site.makes_decoys for site in in_force.sites.values())
        return settings.decoys.feeds is None and not agreed and not self._is_fresh(None)

    async def refresh(self, settings: Settings, leaning: Callable[[], Leaning], wanted: int = 0) -> None:
        """Fetch what is due. All of it, whatever is needed: a few would tell an onlooker what the user lacks.

        With fewer than `wanted` pages in stock, further shares of the directories are taken.
        """
        async with self._lock:
            if not self._is_fresh(settings.decoys.feeds):
                await self._fetch(settings, leaning)
            if len(await self.stock(settings)) >= wanted or not await self.turn(settings):
                return
            for _ in range(MOST_TURNS):
                await self._fetch(settings, leaning)
                if len(await self.stock(settings)) >= wanted:
                    return
                (await self._load()).extra_turns += 1
            (await self._load()).extra_turns -= 1  # so that the share stays the one that was last read

    async def turn(self, settings: Settings) -> bool:
        """Take other feeds of the directories at the next refresh, if it is not too soon for that."""
        if settings.decoys.feeds is not None or not await self.stock(settings):
            return False
        file, now = await self._load(), self._services.clock()
        if not may_turn(now - file.turned_at):
            return False
        file.extra_turns, file.turned_at, self._looked = file.extra_turns + 1, now, None
        return True

    def _is_fresh(self, chosen: tuple[str, ...] | None) -> bool:
        looked = self._looked
        return bool(
            looked and looked[0] == chosen and 0 <= self._services.clock() - looked[1] < RETRY_SECONDS / 2
        )

    async def _fetch(self, settings: Settings, leaning: Callable[[], Leaning]) -> None:
        chosen, file, faults = settings.decoys.feeds, await self._load(), []
        if chosen != ():
            module = await asyncio.to_thread(importlib.import_module, "proxy.decoys.fetching")  # slow to load
            work: Round = await asyncio.to_thread(module.Round, self._services, file)
            self._round = work
            try:
                async with work.downloads.client:
                    if chosen:
                        await work.fetch_added(chosen)
                    else:
                        await work.fetch_share(await asyncio.to_thread(leaning))
            finally:
                self._round = None
            if work.changed:
                await asyncio.to_thread(file.save, self._path)
            faults = work.directory_faults
        self._looked = (chosen, self._services.clock())
        await self._tell(settings, faults if chosen is None else [])

    @property
    def progress(self) -> str | None:
        if self._round is None or self._file is None:
            return None
        return f"Reading feeds: {len(self._file.records):,} so far"

    async def _load(self) -> FeedFile:
        if self._file is None:
            try:
                file = await asyncio.to_thread(FeedFile.load, self._path)
            except ValidationError:
                file = FeedFile()
                message = f"{self._path} was damaged, so the feeds will be fetched afresh."
                self._services.problems.report("the feed file", message, passing=True)
            self._file = self._file or file
        return self._file

    async def _records(self, settings: Settings) -> list[tuple[str, Record]]:
        """Those that the settings call for, by name. A private feed's path may hold a key, and is left out."""
        chosen = settings.decoys.feeds
        if chosen == ():
            return []
        records, oldest = (await self._load()).records, self._services.clock() - KEPT_SECONDS
        if chosen is None:
            return [(url, each) for url, each in records.items() if not each.added and each.tried_at > oldest]
        added = {url: each for url, each in records.items() if each.added}
        return [
            (f"feed {at} ({host_of(url).rpartition('@')[2]})", added.get(url) or Record(added=True))
            for at, url in enumerate(chosen, start=1)
        ]

    async def _tell(self, settings: Settings, directory_faults: Sequence[str]) -> None:
        """A directory's dead feed is no problem of the user's, so long as others supply pages."""
        problems, records = self._services.problems, await self._records(settings)
        problems.clear("feeds", "directories")
        if directory_faults:
            problems.report(
                "directories",
                f"The directories of feeds could not be downloaded in full: {directory_faults[0]}. Tagveil will "
                "try again, and draws on fewer feeds meanwhile.",
            )
        empty = not await self.stock(settings)
        faults = [
            f"{name}: {each.outcome()}"
            for name, each in records
            if (each.added or empty) and (each.fault or not each.pages)
        ]
        if faults:
            problems.report(
                "feeds",
                f"{len(faults)} of {len(records)} feeds gave no pages: {'; '.join(faults[:_NAMED])}. Tagveil will "
                "try again. `feeds` under [decoys] in config.toml sets the list.",
            )
