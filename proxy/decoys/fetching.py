"""One round of fetching: the directories if they are missing, the feeds that are due, and dead ones' successors."""

import asyncio
from collections import Counter
from collections.abc import Collection

from forgery.account import Page, host_of
from forgery.feeds import Contents, read_feed
from forgery.supply import directory
from forgery.supply.directory import Feed, Listing
from forgery.supply.screen import Screen
from forgery.supply.share import KEPT_FEEDS, KEPT_PAGES, KEPT_SECONDS, Leaning, share
from forgery.timing import DAY
from profiles.errors import TagveilError
from proxy.decoys.downloads import Downloads, NoAnswerError
from proxy.decoys.feed_file import ASIDE_SECONDS, FeedFile, Record
from proxy.live.services import Services

RECENT_SECONDS = 365 * DAY
_PATIENCE = 3  # failures in a row, before a feed that has supplied pages is replaced
_MOST_PASSES = 4  # each replaces the dead feeds of the one before


class Round:
    def __init__(self, services: Services, file: FeedFile) -> None:
        settings = services.settings
        self.downloads = Downloads(services.home, settings)
        self._file, self._now = file, services.clock()
        # A feed that the user has removed is forgotten at once, since its address may hold a key.
        stale = [
            url
            for url, each in file.records.items()
            if each.tried_at < self._now - KEPT_SECONDS
            or (each.added and url not in (settings.decoys.feeds or ()))
        ]
        stocked = [url for url, each in file.records.items() if each.pages and not each.added]
        stale += sorted(stocked, key=lambda url: file.records[url].tried_at)[:-KEPT_FEEDS]
        file.records = {url: each for url, each in file.records.items() if url not in stale}
        self.changed = bool(stale)
        self._screen = Screen(services.tagging.categoriser.embed)
        self._reading = asyncio.Lock()  # the model serves one thread at a time, the user's saves included

    async def fetch_added(self, urls: Collection[str]) -> None:
        await asyncio.gather(*(self._fetch(Feed(url), url) for url in set(urls)))

    async def fetch_share(self, leaning: Leaning) -> None:
        file, now, listings = self._file, self._now, directory.listings()
        await asyncio.gather(*(self._download(each) for each in listings if each.url not in file.listed))
        file.listed = {each.url: file.listed[each.url] for each in listings if each.url in file.listed}
        sources = {feed: url for url, feeds in file.listed.items() for feed in feeds}
        known = [*sources, *directory.own_feeds()]
        for _ in range(_MOST_PASSES):
            feeds = share(known, file.secret.encode(), leaning, now, self._is_alive, file.extra_turns)
            hopeless = await asyncio.gather(*(self._fetch(feed, sources.get(feed, "")) for feed in feeds))
            records = [file.records[feed.url] for feed in feeds]
            # With no connection, or behind a hotel's login page, every feed would look dead.
            if not any(hopeless) or not any(each.read_at == now for each in records):
                return
            for record, replace in zip(records, hopeless, strict=True):
                record.aside_until = now + ASIDE_SECONDS if replace else 0.0

    def _is_alive(self, feed: Feed) -> bool:
        record = self._file.records.get(feed.url)
        return record is None or record.aside_until <= self._now

    async def _download(self, listing: Listing) -> None:
        record = self._file.downloads.setdefault(listing.url, Record())
        if record.is_due(self._now):
            self.changed = True
            try:
                data = await self.downloads.get(listing.url, vouched=listing.url)
                self._file.listed[listing.url] = await asyncio.to_thread(listing.feeds, data)
                del self._file.downloads[listing.url]
            except TagveilError as error:
                record.fail(f"{host_of(listing.url)}: {error}", self._now)

    @property
    def directory_faults(self) -> list[str]:
        records = (self._file.downloads.get(listing.url) for listing in directory.listings())
        return [each.fault for each in records if each and each.fault]

    async def _fetch(self, feed: Feed, vouched: str) -> bool:
        """Read the feed if it is due. Return whether another should take its place."""
        record = self._file.records.get(feed.url)
        if record is None or record.added == bool(feed.subject):
            record = Record(added=not feed.subject)
        if not record.is_due(self._now):
            return False
        try:
            data = await self.downloads.get(feed.url, vouched=vouched)
            async with self._reading:  # or the feeds that wait for the parser would take every thread
                contents = await asyncio.to_thread(read_feed, data, feed.url)
        except TagveilError as error:
            record.fail(str(error).partition(". ")[0], self._now)
            hopeless = not (isinstance(error, NoAnswerError) and record.pages and record.failures < _PATIENCE)
        else:
            async with self._reading:
                pages, refused = await asyncio.to_thread(self._screened, contents, feed, record)
            record.take(pages, refused, self._now)
            hopeless = not record.pages
        self._file.records[feed.url], record.aside_until, self.changed = record, 0.0, True
        return hopeless

    def _screened(self, contents: Contents, feed: Feed, record: Record) -> tuple[list[Page], Counter[str]]:
        items = [post for post, _ in contents.entries]
        oldest = self._now - RECENT_SECONDS if feed.subject else -float("inf")
        newest = sorted(items, key=lambda item: -(item.saved_at or self._now))[:KEPT_PAGES]
        # The model takes most of a reading's time, and most items were there at the last one.
        new = [item for item in newest if item.url not in record.judged]
        recent = [item for item in new if (item.saved_at or self._now) > oldest]
        record.pages = [page for page in record.pages if (page.post.saved_at or self._now) > oldest]
        pages, refused = self._screen.feed_pages(recent, feed.subject, contents.site or feed.url)
        record.judged = [item.url for item in newest]
        return pages, refused + Counter({"over a year old": len(new) - len(recent)})
