"""linkding, through its forms (session cookie) or its REST API (token or cookie)."""

import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from urllib.parse import urljoin, urlsplit

from profiles.errors import TagveilError
from proxy.events import Bookmark, Survey
from proxy.sites import markup
from proxy.sites.base import Site
from proxy.sites.client import Client, Reply, Request
from proxy.sites.linkding import api
from proxy.sites.linkding.assets import Assets
from proxy.sites.linkding.tags import Tags
from proxy.sites.parsing import ACCEPT_JSON, get_json, text

_OLDEST, _PRESENT = (1, 30), (1, 46)
_UNSORTED_SECONDS = 3600


def _checked_version(reply: Reply) -> tuple[int, int] | None:
    stated = re.search(r'"version": ?"(\d{1,4})\.(\d{1,4})', text(reply))
    version = (int(stated[1]), int(stated[2])) if stated else None
    if version and version < _OLDEST:
        raise TagveilError(
            f"This is linkding {version[0]}.{version[1]}. Tagveil needs 1.30 or later, so upgrade it."
        )
    return version


class Linkding(Site):
    label = "linkding"
    takes_token = True
    token_scheme = "Token"
    token_help = "An API token. In linkding, make one under Settings, Integrations, REST API."

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.tags = Tags()
        self.assets = Assets()
        self.is_old = False  # it can neither sort by the last change nor delete a tag

    @classmethod
    def recognise(cls, page: Reply, url: str) -> str | None:
        """Each page tells its scripts where linkding lives on its host."""
        root = markup.html(text(page)).css_first('html[data-api-base-url$="/api/"]')
        if root is None:
            return None
        return urljoin(url, (root.attributes["data-api-base-url"] or "").removesuffix("api/")).rstrip("/")

    @classmethod
    async def confirm(cls, url: str, visit: Callable[[str], Awaitable[Reply]]) -> str:
        _checked_version(await visit(f"{url}/health"))
        return url

    def turned_down(self, request: Request, response: Reply) -> bool:
        target = urlsplit(response.headers.get("location", "")).path.rstrip("/")
        return response.status_code == 401 or (response.status_code == 302 and target.endswith("/login"))

    async def identify(self, client: Client, expected: str | None) -> str:
        # Newer versions give their number with the profile. All give it with their health.
        version = _checked_version(await client.send("GET", api.PROFILE, headers=ACCEPT_JSON))
        version = version or _checked_version(await client.send("GET", "/health", by_script=True))
        self.is_old = version is None or version < _PRESENT
        return await api.user_name(client)

    async def shows_visitors(self, client: Client) -> bool:
        """With sharing on, the server's other users see what is shared, even if strangers do not."""
        return (await get_json(client, api.PROFILE))["enable_sharing"] is not False

    async def history(self, client: Client) -> AsyncIterator[Sequence[Bookmark]]:
        await self.tags.refresh(client)
        async for page in api.everything(client):
            yield list(map(self.assets.as_edited, page))

    async def holds(self, client: Client, samples: Sequence[Bookmark]) -> bool:
        return await api.holds(client, samples)

    async def survey(self, client: Client) -> Survey:
        active, archived = (
            await get_json(client, api.LISTS[0], limit=30),
            await get_json(client, api.LISTS[1], limit=1),
        )
        return Survey(active["count"] + archived["count"], [api.bookmark(item) for item in active["results"]])

    async def stamp(self, client: Client) -> str:
        # An edit to an earlier bookmark leaves an old version's lists as they were, so those are read hourly.
        return await api.stamp(client) + (f" {time.time() // _UNSORTED_SECONDS}" if self.is_old else "")
