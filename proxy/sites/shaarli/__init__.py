"""Shaarli, through its forms (session cookie) or its REST API (short-lived token)."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence

from profiles.posts import Post
from proxy.events import Bookmark, Survey
from proxy.sites.base import LosesWrites, Site
from proxy.sites.client import Client, Login, Reply, Request
from proxy.sites.shaarli import api, pages, tokens, touches
from proxy.sites.shaarli.forms import Forms, sent_to_login

_SCRIPT = "/index.php"  # without URL rewriting, every route is below it


class Shaarli(Site, LosesWrites):
    label = "Shaarli"
    single_user = True
    hidden_prefix = "."
    takes_token = True
    token_help = "The API secret, under Tools, Configure your Shaarli. Enable REST API must be ticked there."

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.forms = Forms()
        self.thumbnails = touches.Thumbnails()

    def base_urls(self) -> Iterable[str]:
        return dict.fromkeys([self.url, self.url.removesuffix(_SCRIPT)])

    def path_of(self, request: Request) -> str:
        return super().path_of(request).removeprefix(_SCRIPT)

    @classmethod
    def recognise(cls, page: Reply, url: str) -> str | None:
        return pages.base_url(page, url)

    @classmethod
    async def confirm(cls, url: str, visit: Callable[[str], Awaitable[Reply]]) -> str:
        for base in (url, url + _SCRIPT):
            if (await visit(f"{base}/open-search")).status_code != 404:
                return base
        return url

    def token_login(self, token: str) -> Login:
        return tokens.from_secret(self.url, token)

    def turned_down(self, request: Request, response: Reply) -> bool:
        path = self.path_of(request)
        if not path.startswith("/api/") and request.headers.get("authorization", "").startswith("Bearer "):
            return False  # the website takes a token's holder for a visitor
        return response.status_code == 401 or (sent_to_login(response) and path != "/login")

    async def stamp(self, client: Client) -> str | None:
        return await api.stamp(client) if by_api(client) else None

    async def survey(self, client: Client) -> Survey:
        return await (api.survey if by_api(client) else self.forms.survey)(client)

    async def shows_visitors(self, client: Client) -> bool:
        """The feed too, which a web server's password often leaves out."""
        feed = await client.send("GET", "/feed/atom", query={"nb": "1"}, visitor=True)
        if not pages.shows_nothing(feed, (200, 500)):  # 0.12 fails on a feed with no entries
            return True
        return not pages.shows_nothing(await client.send("GET", "/", visitor=True))

    async def history(self, client: Client) -> AsyncIterator[Sequence[Bookmark]]:
        # Shaarli loads its whole datastore for any request, so one request costs it less than many pages.
        everything = await (api.everything if by_api(client) else self.forms.everything)(client)
        yield await self.thumbnails.discounted(client, everything)

    async def overlapped(self, client: Client) -> bool:
        return await api.overlapped(client)  # the website has no view of the history

    async def put_back(self, client: Client, post: Post, over: Bookmark | None) -> None:
        await (api.save if by_api(client) else self.forms.save)(client, post, over)


def by_api(client: Client) -> bool:
    return client.login.kind == "token"
