"""linkding, through its forms (session cookie) or its REST API (token or cookie)."""

import re
from collections.abc import AsyncIterator, Iterable, Sequence, Set
from dataclasses import replace
from urllib.parse import urljoin, urlsplit

from mitmproxy import http

from forgery.feeds import read_entries
from profiles.posts import Post
from proxy.events import Bookmark, BulkEdited, Deleted, Event, Marked, Saved, Seen, Stale, Survey, Unchanged
from proxy.sites.base import BookmarkSite, Folds, Mention, Route
from proxy.sites.bodies import form_fields, uploaded_posts
from proxy.sites.client import Client, Login
from proxy.sites.linkding import api, forms, pages
from proxy.sites.linkding.assets import Assets
from proxy.sites.linkding.tags import Tags
from proxy.sites.parsing import WRITING, Routes, checked_token, cookies_after, sent_fields

_SAVE = Route("save", writes=True, reads_request=True, names_pages=True)
_API_SAVE = replace(_SAVE, name="api save", reads_reply=True)
_FORM = Route("form", writes=True, reads_request=True)
_ROUTES = Routes([
    ("POST", "/login", Route("login", logs_in=True)),
    ("GET|POST", "/logout", Route("logout", logs_out=True)),
    ("GET", "/bookmarks(/archived)?", Route("list", shows_decoys=True)),
    ("GET", "/bookmarks/shared", Route("shared", lists_others=True, shows_decoys=True)),
    ("GET", "/api/bookmarks/shared", Route("api shared", lists_others=True)),
    ("GET", "/feeds(/[^/]+)?/shared", Route("feed", lists_others=True)),
    ("GET", "/bookmarks/new", Route("new form", names_pages=True)),
    ("GET", "/api/bookmarks/check", Route("check", names_pages=True, reads_reply=True)),
    ("POST", r"/bookmarks/(new|\d+/edit)", _SAVE),
    ("POST", "/bookmarks(/archived)?/action", replace(_FORM, name="action", shows_decoys=True)),
    ("POST", "/bookmarks/shared/action", replace(_FORM, name="shared action", shows_decoys=True)),
    ("POST", r"/tags(/\d+/edit|/merge)?", replace(_FORM, name="tags")),
    ("POST", "/settings/import", replace(_SAVE, name="import")),
    ("POST", "/api/bookmarks", _API_SAVE),
    ("PUT|PATCH", r"/api/bookmarks/\d+", _API_SAVE),
    ("POST", "/api/bookmarks/singlefile", replace(_SAVE, name="snapshot")),
    ("DELETE", r"/api/bookmarks/\d+", Route("api delete", writes=True)),
    ("DELETE", r"/api/tags/\d+", Route("api delete tag", writes=True)),
    ("GET", "/api/tags", Route("autocomplete", shows_decoys=True)),
    ("GET", "/tags", Route("tag list", shows_decoys=True)),
    ("POST", r"/api/bookmarks/\d+/(un)?archive", Route("api archive", writes=True)),
    ("POST", r"/api/bookmarks/\d+/assets/upload", Route("api upload", writes=True)),
    ("POST", "/admin/bookmarks/.*", Route("admin", writes=True)),
    # These change no bookmark. The first is the search box.
    ("POST", "/bookmarks(/archived|/shared)?|/(api/tags|tags/new)", Route("page")),
    ("POST", "/settings/(update|integrations/.*)|/toasts/.*|/change-password|/admin/log(in|out)", Route("page")),
    (WRITING, "(/api)?/bundles(/.*)?", Route("page")),
    (WRITING, "/api/.*", Route("other", writes=True)),
    ("GET", "/(api|bookmarks|bundles|settings|tags)(/.*)?", Route("page")),
])  # fmt: skip
_LANDINGS = ("/bookmarks", "/tags", "/settings", "/admin/bookmarks")
_NOT_FILTERS = {"page", "limit", "offset", "sort", "format"}


class Linkding(BookmarkSite, Folds):
    label = "linkding"
    takes_token = True
    token_help = "An API token. In linkding, make one under Settings, Integrations, REST API."
    fetches_pages = True  # for previews and snapshots, where the user has those on

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self._tags = Tags()
        self._checks = forms.Checks()
        self._assets = Assets()

    @classmethod
    def recognise(cls, page: http.Response, url: str) -> str | None:
        path = pages.context_path(page.get_text(strict=False) or "")
        return None if path is None else urljoin(url, f"{path}/").rstrip("/")

    def route(self, request: http.Request) -> Route | None:
        route = _ROUTES.match(request.method, self.path_of(request))
        if route and route.lists_others and not set(request.query) <= _NOT_FILTERS:
            return replace(route, lists_others=False)
        if route and "authorization" in request.headers and route.name == "autocomplete":
            # A program with a token may be making a backup, so it gets the truth.
            return replace(route, shows_decoys=self._api_login(request) is None)
        return route

    def login(self, request: http.Request, response: http.Response | None) -> Login | None:
        if login := self._api_login(request):
            return login
        cookies, header = cookies_after(request, response)
        if not (session := cookies.get("ld_sessionid")):
            return None
        return Login("cookie", self.url, session, {"cookie": header})

    def _api_login(self, request: http.Request) -> Login | None:
        if not self.path_of(request).startswith("/api/"):
            return None  # linkding's pages ignore a token, so one that is sent to them is a gateway's
        header = request.headers.get("authorization", "")
        match = re.fullmatch(r"(?i:token|bearer) +(\S+)", header)
        return Login("token", self.url, match[1], {"authorization": [header]}) if match else None

    def token_login(self, token: str) -> Login:
        return Login(
            "token", self.url, token, {"authorization": [f"Token {checked_token(token, self.label)}"]}
        )

    def turned_down(self, request: http.Request, response: http.Response) -> bool:
        target = urlsplit(response.headers.get("location", "")).path.rstrip("/")
        return response.status_code == 401 or (response.status_code == 302 and target.endswith("/login"))

    def _number(self, request: http.Request) -> str | None:
        return next(iter(re.findall(r"\d+", self.path_of(request))), None)

    def mentions(self, route: Route, request: http.Request) -> Iterable[Mention]:
        if request.method == "GET":
            return [Mention(request.query.get("url", ""))]
        if route.name != "import":
            return [Mention(sent_fields(request).get("url") or "", editing=self._number(request))]
        # An export marks an archived bookmark with a tag of linkding's own.
        return (
            Mention(
                post.url, replace(post, tags=tuple(t for t in post.tags if not t.startswith("linkding:")))
            )
            for post in uploaded_posts(request, "import_file")
        )

    def events(self, route: Route, request: http.Request, response: http.Response) -> Iterable[Event]:
        status, number = response.status_code, self._number(request)
        # A form that worked leads to one of linkding's pages. A gateway in front sends people to its own.
        target = response.headers.get("location", "") if status == 302 else ""
        redirected = urlsplit(target).path.startswith(tuple(self.bases[0].path + each for each in _LANDINGS))
        streamed = status == 200 and "turbo-stream" in response.headers.get("content-type", "")
        listed = status == 200 and route.lists_others and response.raw_content
        match route.name:
            case "shared" if listed:
                return pages.shared_by_others(response.text or "")
            case "api shared" if listed and "json" in response.headers.get("content-type", ""):
                return [Seen(api.bookmark(item).post, None) for item in response.json()["results"]]
            case "feed" if listed:
                return [Seen(post, None) for post, _ in read_entries(response.raw_content or b"")]
            case "check" if status == 200 and "json" in response.headers.get("content-type", ""):
                self._checks.note(request.query.get("url", ""), response.json())
            case "save" if redirected:
                return [forms.saved(form_fields(request), number, self._checks)]
            case "action" | "shared action" if redirected or streamed:
                return self._tags.with_unknown(forms.acted(request))
            case "tags" if redirected:
                return self._tags.changed(number, form_fields(request))
            case "save" | "tags" if status == 200:  # the form again, with its complaints
                return [Unchanged()]
            case "import" | "admin" if redirected:
                return [Stale()]
            case "snapshot" if status == 201:
                return [Stale()]
            case "api save" if status in (200, 201):  # 201 too when it overwrote a bookmark
                return [Saved(api.bookmark(response.json()))]
            case "api archive" if status == 204 and number:
                return [BulkEdited((number,))]
            case "api upload" if status == 201 and number:
                return [Marked(number, api.FILE)]
            case "api delete" if status == 204:
                return [Deleted(number)]
            case "api delete tag" if status == 204:
                return self._tags.renamed(number, None)
        return []

    async def identify(self, client: Client, expected: str | None) -> str:
        return await api.user_name(client)

    async def history(self, client: Client) -> AsyncIterator[Sequence[Bookmark]]:
        await self._tags.refresh(client)
        async for page in api.everything(client):
            yield list(map(self._assets.as_edited, page))

    async def holds(self, client: Client, samples: Sequence[Bookmark]) -> bool:
        return await api.holds(client, samples)

    async def stamp(self, client: Client) -> str:
        return await api.stamp(client)

    async def survey(self, client: Client) -> Survey:
        return await api.survey(client)

    async def find(self, client: Client, url: str, known_id: str | None = None) -> Sequence[Bookmark]:
        return [await self._assets.inspect(client, each) for each in await api.find(client, url, known_id)]

    async def create(self, client: Client, post: Post) -> Bookmark | None:
        stored = await api.create(client, post)
        await self._tags.learn_ids(client, post)
        return stored

    async def delete(self, client: Client, bookmark: Bookmark) -> None:
        orphans = await self._tags.left_by(client, bookmark)
        await api.delete(client, f"/api/bookmarks/{bookmark.id}/")
        await self._tags.delete(client, orphans)

    def fold(
        self, route: Route, page: str, decoys: Sequence[Bookmark], decoy_only_tags: Set[str]
    ) -> str | None:
        if route.name == "autocomplete":
            return pages.fold_suggestions(page, decoy_only_tags)
        if route.name == "tag list":
            return pages.fold_counts(page, decoys)
        # Other people's bookmarks fill the shared page's cloud, and may have the same tags.
        shared = route.name.startswith("shared")
        return pages.fold(page, decoys, frozenset() if shared else decoy_only_tags)
