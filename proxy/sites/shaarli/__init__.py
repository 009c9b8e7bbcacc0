"""Shaarli, through its forms (session cookie) or its REST API (short-lived token)."""

from collections.abc import AsyncIterator, Iterable, Sequence, Set
from dataclasses import replace

from mitmproxy import http

from forgery.feeds import read_entries
from profiles.posts import Post
from proxy.events import Bookmark, Event, Seen, Survey
from proxy.sites.base import BookmarkSite, Folds, LosesWrites, Mention, Route
from proxy.sites.client import Client, Login
from proxy.sites.parsing import cookies_after
from proxy.sites.shaarli import api, folding, pages, tokens, touches, traffic
from proxy.sites.shaarli.forms import Forms, sent_to_login


class Shaarli(BookmarkSite, Folds, LosesWrites):
    label = "Shaarli"
    single_user = True
    hidden_prefix = "."
    takes_token = True
    token_help = "The API secret, under Tools, Configure your Shaarli. Enable REST API must be ticked there."
    fetches_pages = True  # for a thumbnail, when its owner first sees the bookmark

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.forms = Forms()
        self._thumbnails = touches.Thumbnails()

    def path_of(self, request: http.Request) -> str:
        return super().path_of(request).removeprefix("/index.php")  # as served without URL rewriting

    @classmethod
    def recognise(cls, page: http.Response, url: str) -> str | None:
        return pages.base_url(page, url)

    def route(self, request: http.Request) -> Route | None:
        route = traffic.ROUTES.match(request.method, self.path_of(request))
        if route and route.lists_others and not set(request.query) <= {"page", "nb", "permalinks"}:
            return replace(route, lists_others=False)
        if route and route.name == "tag counts" and request.query.get("searchtags"):
            return replace(route, name="page")
        return route

    def login(self, request: http.Request, response: http.Response | None) -> Login | None:
        path = self.path_of(request)
        if path.startswith("/api/"):
            return tokens.borrowed(self.url, request.headers.get("authorization", ""))
        cookies, header = cookies_after(request, response)
        # Visitors get a session cookie too. The second one is 40 hex digits only between login and logout.
        signed_in = len(cookies.get("shaarli_staySignedIn", "")) == 40 or path.startswith("/admin/")
        if not signed_in or "shaarli" not in cookies:
            return None
        return Login("cookie", self.url, cookies["shaarli"], {"cookie": header})

    def token_login(self, token: str) -> Login:
        return tokens.from_secret(self.url, token)

    def turned_down(self, request: http.Request, response: http.Response) -> bool:
        path = self.path_of(request)
        if not path.startswith("/api/") and request.headers.get("authorization", "").startswith("Bearer "):
            return False  # the website takes a token's holder for a visitor
        return response.status_code == 401 or (sent_to_login(response) and path != "/login")

    def mentions(self, route: Route, request: http.Request) -> Iterable[Mention]:
        return traffic.mentions(route, self.path_of(request), request)

    def events(self, route: Route, request: http.Request, response: http.Response) -> Iterable[Event]:
        if route.writes:
            return traffic.changes(route, self.path_of(request), request, response, self.forms)
        shown = response.status_code == 200 and response.raw_content
        match route.name:
            case "list" if shown and route.lists_others:
                return [Seen(item.post, self.url) for item in pages.others_list(pages.parse(response))]
            case "feed" if shown and route.lists_others:
                return [Seen(post, self.url) for post, _ in read_entries(response.raw_content or b"")]
            case "form" | "edit form" | "batch form" if shown:
                self.forms.learn_separator(pages.parse(response))
            case "add page":
                self.forms.opens_add_page = True
            case "unread filter":
                self.forms.may_be_filtered = True
        return []

    async def stamp(self, client: Client) -> str | None:
        return await api.stamp(client) if _by_api(client) else None

    async def survey(self, client: Client) -> Survey:
        return await (api.survey if _by_api(client) else self.forms.survey)(client)

    async def find(self, client: Client, url: str, known_id: str | None = None) -> Sequence[Bookmark]:
        found = await (api.find(client, url) if _by_api(client) else self.forms.find(client, url, known_id))
        return await self._thumbnails.discounted(client, found)

    async def create(self, client: Client, post: Post) -> Bookmark | None:
        return await (api.save if _by_api(client) else self.forms.create)(client, post)

    async def delete(self, client: Client, bookmark: Bookmark) -> None:
        await (api.delete if _by_api(client) else self.forms.delete)(client, bookmark)

    async def history(self, client: Client) -> AsyncIterator[Sequence[Bookmark]]:
        # Shaarli loads its whole datastore for any request, so one request costs it less than many pages.
        everything = await (api.everything if _by_api(client) else self.forms.everything)(client)
        yield await self._thumbnails.discounted(client, everything)

    async def overlapped(self, client: Client) -> bool:
        return await api.overlapped(client)  # the website has no view of the history

    async def put_back(self, client: Client, post: Post, over: Bookmark | None) -> None:
        await (api.save if _by_api(client) else self.forms.save)(client, post, over)

    def fold(
        self, route: Route, page: str, decoys: Sequence[Bookmark], decoy_only_tags: Set[str]
    ) -> str | None:
        if route.name in ("list", "page", "tag counts"):
            return folding.fold_page(page, decoys, decoy_only_tags, recount=route.name == "tag counts")
        return folding.fold_form(page, decoy_only_tags)


def _by_api(client: Client) -> bool:
    return client.login.kind == "token"
