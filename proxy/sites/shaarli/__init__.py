"""Shaarli, through its forms (session cookie) or its REST API (short-lived token)."""

import base64
import json
from collections.abc import AsyncIterator, Iterable, Sequence, Set
from dataclasses import replace
from urllib.parse import unquote

from mitmproxy import http

from forgery.feeds import read_entries
from profiles.exports.netscape import read_netscape
from profiles.posts import Post
from proxy.events import Bookmark, BulkEdited, Deleted, Event, Saved, Seen, Stale, Survey, TagRenamed
from proxy.sites.base import BookmarkSite, Folds, Mention, Route
from proxy.sites.bodies import form_fields
from proxy.sites.client import Client, Login
from proxy.sites.parsing import Routes, cookies_after
from proxy.sites.shaarli import api, folding, pages
from proxy.sites.shaarli.forms import Forms, sent_to_login

_TOKEN_SECONDS = 530  # Shaarli allows 540 from the token's own time of issue

_SAVE = Route("save", writes=True, reads_request=True, reads_reply=True, names_pages=True)
_BATCH_FORM = Route("batch form", reads_request=True, names_pages=True, shows_decoys=True)
_OTHER_WRITE = Route("other", writes=True)
_ROUTES = Routes([
    ("POST", "/login", Route("login", logs_in=True)),
    ("GET", "/admin/logout", Route("logout", logs_out=True)),
    ("GET", "", Route("list", lists_others=True, shows_decoys=True)),
    ("GET", "/feed/(rss|atom)", Route("feed", lists_others=True)),
    ("GET", "/tags/(cloud|list)|/daily|/shaare/[^/]+|/admin/tags", Route("page", shows_decoys=True)),
    ("GET", "/admin/add-shaare", Route("habit", informs=True, shows_decoys=True)),
    ("GET", "/admin/metadata", Route("habit", informs=True)),
    ("GET", "/admin/shaare", Route("form", reads_reply=True, names_pages=True, shows_decoys=True)),
    ("GET", r"/admin/shaare/\d+", Route("edit form", reads_reply=True, shows_decoys=True)),
    ("POST", "/admin/shaare-batch", _BATCH_FORM),
    ("POST", "/admin/shaare", _SAVE),
    ("GET", "/admin/shaare/delete", Route("delete", writes=True, reads_reply=True)),
    ("GET", "/admin/shaare/visibility", Route("visibility", writes=True)),
    ("GET", r"/admin/shaare/(\d+/pin|private/.+)", _OTHER_WRITE),
    ("POST", "/admin/tags", Route("tags", writes=True, reads_request=True)),
    ("POST", "/admin/import", Route("import", writes=True, reads_request=True, names_pages=True)),
    ("POST", "/admin/export", Route("page")),
    ("POST", "/api/v1/links", replace(_SAVE, name="api save")),
    ("PUT", r"/api/v1/links/\d+", replace(_SAVE, name="api save")),
    ("DELETE", r"/api/v1/links/\d+", Route("api delete", writes=True)),
    ("PUT|DELETE", "/api/v1/tags/.+", Route("api tag", writes=True, reads_request=True)),
    ("GET", "/api/v1/links", Route("api search", names_pages=True)),
    ("GET", "/(admin|api)/.*", Route("page")),
    ("POST|PUT|PATCH|DELETE", "/(admin|api)/.*", _OTHER_WRITE),
])  # fmt: skip


class Shaarli(BookmarkSite, Folds):
    label = "Shaarli"
    single_user = True
    hidden_prefix = "."

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self._forms = Forms()

    def path_of(self, request: http.Request) -> str:
        return super().path_of(request).removeprefix("/index.php")  # as served without URL rewriting

    def route(self, request: http.Request) -> Route | None:
        route = _ROUTES.match(request.method, self.path_of(request))
        if route and route.lists_others and not set(request.query) <= {"page", "nb", "permalinks"}:
            return replace(route, lists_others=False)
        return route

    def login(self, request: http.Request, response: http.Response | None) -> Login | None:
        path = self.path_of(request)
        if path.startswith("/api/"):
            return self._api_login(request.headers.get("authorization", ""))
        cookies, header = cookies_after(request, response)
        # Visitors get a session cookie too. The second one is 40 hex digits only between login and logout.
        signed_in = len(cookies.get("shaarli_staySignedIn", "")) == 40 or path.startswith("/admin/")
        if not signed_in or "shaarli" not in cookies:
            return None
        return Login("cookie", self.url, cookies["shaarli"], {"cookie": header})

    def _api_login(self, header: str) -> Login | None:
        try:
            issued = float(json.loads(base64.urlsafe_b64decode(header.split(".")[1] + "=="))["iat"])
        except (IndexError, KeyError, TypeError, ValueError):
            return None
        return Login(
            "token", self.url, header, {"authorization": [header]}, expires_at=issued + _TOKEN_SECONDS
        )

    def turned_down(self, request: http.Request, response: http.Response) -> bool:
        return response.status_code == 401 or (sent_to_login(response) and self.path_of(request) != "/login")

    def mentions(self, route: Route, request: http.Request) -> Iterable[Mention]:
        match route.name:
            case "form":
                return [Mention(request.query.get("post", ""))]
            case "api search":
                return [Mention(request.query.get("searchterm", ""))]
            case "batch form":
                return [Mention(url) for url in form_fields(request).get("urls", "").split()]
            case "save":
                fields = form_fields(request)
                return [Mention(fields.get("lf_url", ""), editing=fields.get("lf_id"))]
            case "api save":
                url = (form_fields(request) or json.loads(request.content or b"{}")).get("url") or ""
                edited = self.path_of(request).rpartition("/")[2] if request.method == "PUT" else None
                return [Mention(url, editing=edited)]
            case _:
                upload = form_fields(request).get("filetoupload", "")
                return [Mention(post.url, restoring=post) for post in read_netscape(upload)]

    def events(self, route: Route, request: http.Request, response: http.Response) -> Iterable[Event]:
        status, last_part = response.status_code, unquote(self.path_of(request).rpartition("/")[2])
        # A form that worked redirects, or closes the bookmarklet's window. An error page can come as a 200.
        redirected = status == 302
        closed = status == 200 and (response.raw_content or b"").strip() == b"<script>self.close();</script>"
        ids = tuple(request.query.get("id", "").split())
        match route.name:
            case "list" if status == 200 and route.lists_others and response.raw_content:
                return [Seen(item.post, self.url) for item in pages.others_list(pages.parse(response))]
            case "feed" if status == 200 and route.lists_others and response.raw_content:
                return [Seen(post, self.url) for post, _ in read_entries(response.raw_content)]
            case "habit":
                self._forms.habits.add(last_part)
            case "form" | "edit form" if status == 200:
                self._forms.learn_separator(pages.parse(response))
            case "save":
                fields = form_fields(request)
                batched = status == 200 and fields.get("source") == "batch" and not response.raw_content
                if closed or batched or (redirected and "#" in response.headers.get("location", "")):
                    return self._saved(fields)
            case "delete" if redirected or closed:
                return [Deleted(id) for id in ids]
            case "visibility" if redirected and request.query.get("newVisibility") in ("public", "private"):
                return [BulkEdited(ids, public=request.query["newVisibility"] == "public")]
            case "tags" if redirected:
                fields = form_fields(request)
                old, new = fields.get("fromtag", "").strip(), fields.get("totag", "").strip()
                if "deletetag" in fields and "renametag" not in fields:
                    return [TagRenamed(old, None)]
                return [TagRenamed(old, new)] if new else []
            case "import" if redirected:
                return [Stale()]  # the reply does not say which entries were taken
            case "api save" if status in (200, 201):
                return [Saved(api.bookmark(response.json()), new=status == 201)]
            case "api delete" if status == 204:
                return [Deleted(last_part)]
            case "api tag" if status in (200, 204):
                name = (form_fields(request) or json.loads(request.content or b"{}")).get("name")
                return [TagRenamed(last_part, name if request.method == "PUT" else None)]
        return []

    def _saved(self, fields: dict[str, str]) -> list[Event]:
        post = Post(
            url=fields.get("lf_url", "").strip(),
            title=fields.get("lf_title", "").strip(),
            tags=pages.split_tags(fields.get("lf_tags", ""), self._forms.separator),
            notes=fields.get("lf_description", ""),
            public=fields.get("lf_private", "").lower() not in ("on", "1", "true", "yes"),
        )
        saved = Saved(Bookmark(post, fields.get("lf_id")), new="lf_id" not in fields)
        # Shaarli gives a note its URL, and completes one that has no scheme.
        return [saved] if post.url.startswith(("http://", "https://", "/")) else [saved, Stale()]

    async def survey(self, client: Client) -> Survey:
        return await (api.survey if client.login.kind == "token" else self._forms.survey)(client)

    async def find(self, client: Client, url: str, known_id: str | None = None) -> Sequence[Bookmark]:
        if client.login.kind == "token":
            return await api.find(client, url)
        return await self._forms.find(client, url, known_id)

    async def create(self, client: Client, post: Post) -> Bookmark | None:
        return await (api.create if client.login.kind == "token" else self._forms.create)(client, post)

    async def delete(self, client: Client, bookmark: Bookmark) -> None:
        await (api.delete if client.login.kind == "token" else self._forms.delete)(client, bookmark)

    async def history(self, client: Client) -> AsyncIterator[Sequence[Bookmark]]:
        # Shaarli loads its whole datastore for any request, so one request costs it less than many pages.
        yield await (api.everything if client.login.kind == "token" else self._forms.everything)(client)

    def fold(
        self, route: Route, page: str, decoys: Sequence[Bookmark], decoy_only_tags: Set[str]
    ) -> str | None:
        if route.name in ("list", "page"):
            return folding.fold_page(page, decoys, decoy_only_tags)
        return folding.fold_form(page, decoy_only_tags)
