"""linkding, through its forms (session cookie) or its REST API (token or cookie)."""

from collections.abc import AsyncIterator, Sequence
from urllib.parse import urljoin, urlsplit

from proxy.events import Bookmark, Survey
from proxy.sites import markup
from proxy.sites.base import Site
from proxy.sites.client import Client, Login, Reply, Request
from proxy.sites.linkding import api
from proxy.sites.linkding.assets import Assets
from proxy.sites.linkding.tags import Tags
from proxy.sites.parsing import checked_token, text


class Linkding(Site):
    label = "linkding"
    takes_token = True
    token_help = "An API token. In linkding, make one under Settings, Integrations, REST API."

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.tags = Tags()
        self.assets = Assets()

    @classmethod
    def recognise(cls, page: Reply, url: str) -> str | None:
        """Each page tells its scripts where linkding lives on its host."""
        root = markup.html(text(page)).css_first('html[data-api-base-url$="/api/"]')
        if root is None:
            return None
        return urljoin(url, (root.attributes["data-api-base-url"] or "").removesuffix("api/")).rstrip("/")

    def token_login(self, token: str) -> Login:
        return Login(
            "token", self.url, token, {"authorization": [f"Token {checked_token(token, self.label)}"]}
        )

    def turned_down(self, request: Request, response: Reply) -> bool:
        target = urlsplit(response.headers.get("location", "")).path.rstrip("/")
        return response.status_code == 401 or (response.status_code == 302 and target.endswith("/login"))

    async def identify(self, client: Client, expected: str | None) -> str:
        return await api.user_name(client)

    async def history(self, client: Client) -> AsyncIterator[Sequence[Bookmark]]:
        await self.tags.refresh(client)
        async for page in api.everything(client):
            yield list(map(self.assets.as_edited, page))

    async def holds(self, client: Client, samples: Sequence[Bookmark]) -> bool:
        return await api.holds(client, samples)

    async def survey(self, client: Client) -> Survey:
        active, archived = (
            await api.get(client, api.LISTS[0], limit=30),
            await api.get(client, api.LISTS[1], limit=1),
        )
        return Survey(active["count"] + archived["count"], [api.bookmark(item) for item in active["results"]])

    async def stamp(self, client: Client) -> str:
        return await api.stamp(client)
