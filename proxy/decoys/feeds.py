"""Fetches the feeds that supply decoy pages. It is asked only while a site suggests or forges."""

import asyncio
import ssl
import time
from collections.abc import Sequence

import httpx

from forgery.account import Page
from forgery.feeds import LARGEST_FEED_BYTES, curated_feeds, read_feed
from profiles.errors import TagveilError
from proxy.config.certificates import trust_bundle
from proxy.live.services import Services

_REFRESH_SECONDS = 12 * 3600
_WAIT_SECONDS = 10


class Feeds:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._lock = asyncio.Lock()
        self._pages: dict[str, Sequence[Page]] = {}
        self._fetched_at = float("-inf")

    async def pages(self) -> list[Page]:
        chosen = self._services.settings.decoys.feeds
        urls = curated_feeds() if chosen is None else chosen
        async with self._lock:
            if set(urls) != set(self._pages) or time.monotonic() - self._fetched_at > _REFRESH_SECONDS:
                await self._refresh(urls)
        return [page for pages in self._pages.values() for page in pages]

    async def _refresh(self, urls: Sequence[str]) -> None:
        """All of them, whatever is needed: fetching a few would tell an onlooker what the user lacks."""
        self._pages, self._fetched_at = {url: self._pages.get(url, ()) for url in urls}, time.monotonic()
        self._services.problems.clear("feeds")
        if not urls:
            return
        async with await asyncio.to_thread(self._client) as client:
            failures = [
                failure
                for failure in await asyncio.gather(*(self._fetch(client, url) for url in urls))
                if failure
            ]
        if failures:
            self._services.problems.report(
                "feeds",
                f"{len(failures)} of {len(urls)} feeds could not be read: {'; '.join(failures[:3])}. Decoys come "
                "from the other sources meanwhile. `feeds` under [decoys] in config.toml sets the list.",
            )

    def _client(self) -> httpx.AsyncClient:
        settings = self._services.settings
        trusted = ssl.create_default_context(cafile=trust_bundle(self._services.home, settings.ca_files()))
        return httpx.AsyncClient(
            proxy=settings.proxy.chain,
            trust_env=False,
            verify=trusted,
            timeout=_WAIT_SECONDS,
            # Uncompressed, so that the size limit holds; and no name that marks the user as one of ours.
            headers={"Accept-Encoding": "identity", "User-Agent": "Mozilla/5.0"},
        )

    async def _fetch(self, client: httpx.AsyncClient, url: str) -> str | None:
        host = httpx.URL(url).host  # a private feed's path may hold a key
        try:
            async with asyncio.timeout(_WAIT_SECONDS):
                data = await _download(client, httpx.URL(url))
            if not (pages := await asyncio.to_thread(read_feed, data)):
                return f"{host} sent no feed with pages in it"
            self._pages[url] = pages
        except (httpx.HTTPError, TimeoutError):
            return f"{host} did not answer"
        except TagveilError as error:
            return f"{host}: {str(error).rstrip('.')}"
        return None


async def _download(client: httpx.AsyncClient, url: httpx.URL) -> bytes:
    for _ in range(4):
        async with client.stream("GET", url) as response:
            target = response.next_request
            # Elsewhere could be an address on the user's own network.
            if target and target.url.host.removeprefix("www.") == url.host.removeprefix("www."):
                url = target.url
                continue
            if response.status_code != 200:
                raise TagveilError(f"it answered HTTP {response.status_code}")
            data = bytearray()
            async for chunk in response.aiter_raw():
                data += chunk
                if len(data) > LARGEST_FEED_BYTES:
                    raise TagveilError(f"it is over {LARGEST_FEED_BYTES // 10**6} MB")
            return bytes(data)
    raise TagveilError("it redirects in a loop")
