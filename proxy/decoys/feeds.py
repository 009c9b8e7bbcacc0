"""Keeps up the supply of pages from feeds. It fetches only when asked, while a site suggests or forges."""

import asyncio
import importlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import ValidationError

from forgery.account import Decoy, Page, Rest, host_of
from forgery.supply.share import KEPT_SECONDS, Leaning, calls_for_turn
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

    async def stock(self) -> list[Page]:
        """The pages that are at hand."""
        return [page for _, record in await self._records() for page in record.pages]

    async def report(self) -> list[FeedReport]:
        return [
            FeedReport(name, each.added, len(each.pages), each.outcome())
            for name, each in await self._records()
        ]

    async def refresh(self, leaning: Callable[[], Awaitable[Leaning]]) -> None:
        """Fetch what is due. All of it, whatever is needed: a few would tell an onlooker what the user lacks."""
        services = self._services
        async with self._lock:
            chosen, now = services.settings.decoys.feeds, services.clock()
            if self._looked and self._looked[0] == chosen and 0 <= now - self._looked[1] < RETRY_SECONDS / 2:
                return
            file = await self._load()
            faults = []
            if chosen != ():
                module = await asyncio.to_thread(
                    importlib.import_module, "proxy.decoys.fetching"
                )  # slow to load
                work: Round = await asyncio.to_thread(module.Round, services, file)
                async with work.downloads.client:
                    await (work.fetch_added(chosen) if chosen else work.fetch_share(await leaning()))
                if work.changed:
                    await asyncio.to_thread(file.save, self._path)
                faults = work.directory_faults
            self._looked = (chosen, now)
            await self._tell(faults if chosen is None else [])

    async def turn(self, answer: Decoy | Rest) -> bool:
        """Take other feeds of the directories at the next refresh, if that could better this answer."""
        if self._services.settings.decoys.feeds is not None or not await self.stock():
            return False
        file, now = await self._load(), self._services.clock()
        if not calls_for_turn(answer, now - file.turned_at):
            return False
        file.extra_turns, file.turned_at, self._looked = file.extra_turns + 1, now, None
        return True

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

    async def _records(self) -> list[tuple[str, Record]]:
        """Those that the settings call for, by name. A private feed's path may hold a key, and is left out."""
        chosen = self._services.settings.decoys.feeds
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

    async def _tell(self, directory_faults: Sequence[str]) -> None:
        """A directory's dead feed is no problem of the user's, so long as others supply pages."""
        problems, records = self._services.problems, await self._records()
        problems.clear("feeds", "directories")
        if directory_faults:
            problems.report(
                "directories",
                f"The directories of feeds could not be downloaded in full: {directory_faults[0]}. Tagveil will "
                "try again, and draws on fewer feeds meanwhile.",
            )
        empty = not await self.stock()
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
