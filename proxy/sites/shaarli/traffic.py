"""What the user's requests to Shaarli mean."""

import json
import time
from collections.abc import Collection, Iterable
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from mitmproxy import http

from forgery.feeds import read_entries
from profiles.posts import Post
from proxy.events import (
    Bookmark,
    BulkEdited,
    Deleted,
    Event,
    Marked,
    Saved,
    Seen,
    Stale,
    TagRenamed,
    Unchanged,
)
from proxy.sites.base import Mention, Route
from proxy.sites.bodies import form_fields, uploaded_posts
from proxy.sites.client import Client, Login
from proxy.sites.parsing import answer
from proxy.sites.shaarli import Shaarli, api, pages, tags, tokens, touches
from proxy.sites.shaarli.forms import Forms, sent_to_login
from proxy.sites.traffic import (
    WRITING,
    Routes,
    Save,
    Traffic,
    cookies_after,
    given,
    query_fields,
    sent_fields,
    set_flag,
)

_YES = ("on", "1", "true", "yes")
_SAVE = Route("save", writes=True, reads_request=True, reads_reply=True, names_pages=True)
_BATCH_FORM = Route("batch form", reads_request=True, reads_reply=True, names_pages=True, shows_decoys=True)
_OTHER_WRITE = Route("other", writes=True)
_ROUTES = Routes([
    ("POST", "/login", Route("login", logs_in=True)),
    ("GET", "/admin/logout", Route("logout", logs_out=True)),
    ("GET", "", Route("list", lists_others=True, shows_decoys=True)),
    ("GET", "/feed/(rss|atom)", Route("feed", lists_others=True)),
    ("GET", "/tags/(cloud|list)", Route("tag counts", shows_decoys=True)),
    ("GET", "/daily|/shaare/[^/]+|/admin/tags", Route("page", shows_decoys=True)),
    ("GET", "/admin/add-shaare", Route("add page", informs=True, shows_decoys=True)),
    ("GET", "/admin/shaare", Route("form", reads_reply=True, names_pages=True, shows_decoys=True)),
    ("GET", r"/admin/shaare/\d+", Route("edit form", reads_reply=True, shows_decoys=True)),
    ("POST", "/admin/shaare-batch", _BATCH_FORM),
    ("POST", "/admin/shaare", _SAVE),
    ("GET", "/admin/shaare/delete", Route("delete", writes=True, reads_reply=True)),
    ("GET", "/admin/shaare/visibility", Route("visibility", writes=True)),
    ("POST", "/admin/shaare/update-tags", Route("bulk tags", writes=True, reads_request=True)),
    ("GET", r"/admin/shaare/\d+/pin", Route("pin", writes=True)),
    ("PATCH", r"/admin/shaare/\d+/update-thumbnail", Route("thumbnail", writes=True)),
    ("GET", "/admin/shaare/private/.+", _OTHER_WRITE),
    ("GET", r"/plugin/readitlater/toggle/\d+", Route("read later", writes=True)),
    ("GET", "/plugin/readitlater/toggle-filter", Route("unread filter", informs=True)),
    ("GET", "/plugin/.+", _OTHER_WRITE),
    ("POST", "/admin/tags", Route("tags", writes=True, reads_request=True)),
    ("POST", "/admin/import", Route("import", writes=True, reads_request=True, names_pages=True)),
    ("POST", "/admin/export", Route("page")),
    ("POST", "/api/v1/links", replace(_SAVE, name="api save")),
    ("PUT", r"/api/v1/links/\d+", replace(_SAVE, name="api save")),
    ("DELETE", r"/api/v1/links/\d+", Route("api delete", writes=True)),
    ("PUT|DELETE", "/api/v1/tags/.+", Route("api tag", writes=True, reads_request=True)),
    ("GET", "/api/v1/links", Route("api search", names_pages=True)),
    ("GET", "/picture-wall", Route("pictures", shows_decoys=True)),
    ("GET", "/admin/metadata|/api/.*", Route("page")),
    ("GET", "/admin/.*", Route("tools", shows_decoys=True)),  # the search box of every page offers tags
    (WRITING, "/(admin|api|plugin)/.*", _OTHER_WRITE),
])  # fmt: skip


class ShaarliTraffic(Traffic[Shaarli]):
    routes = _ROUTES
    saving = ("save", "api save")
    opening = ("form", "edit form", "batch form", "add page")

    def route(self, request: http.Request) -> Route | None:
        route = super().route(request)
        if route and route.lists_others and not set(request.query) <= {"page", "nb", "permalinks"}:
            return replace(route, lists_others=False)
        if route and route.name == "tag counts" and request.query.get("searchtags"):
            return replace(route, name="page")
        return route

    def login(self, request: http.Request, response: http.Response | None) -> Login | None:
        path = self.site.path_of(request)
        if path.startswith("/api/"):
            return tokens.borrowed(self.site.url, request.headers.get("authorization", ""))
        cookies, header = cookies_after(request, response)
        # Visitors get a session cookie too. The second one is 40 hex digits only between login and logout.
        signed_in = len(cookies.get("shaarli_staySignedIn", "")) == 40 or path.startswith("/admin/")
        if not signed_in or "shaarli" not in cookies:
            return None
        return Login("cookie", self.site.url, cookies["shaarli"], {"cookie": header})

    def made_from(self, login: Login, token: Login) -> bool:
        fresh = login.kind == "token" and time.time() < login.expires_at
        return fresh and tokens.is_signed_with(login.secret, token.secret)

    async def whose(self, client: Client) -> str:
        if client.login.kind == "cookie":
            await self.site.forms.token(client)
        else:
            answer(await client.send("GET", "/api/v1/info"))
        return await super().whose(client)

    def events(self, route: Route, request: http.Request, response: http.Response) -> Iterable[Event]:
        if route.writes:
            return _changes(route, self.site.path_of(request), request, response, self.site.forms)
        shown = response.status_code == 200 and response.raw_content
        match route.name:
            case "list" if shown and route.lists_others:
                return [Seen(item.post, self.site.url) for item in pages.others_list(pages.parse(response))]
            case "feed" if shown and route.lists_others:
                return [Seen(post, self.site.url) for post, _ in read_entries(response.raw_content or b"")]
            case "form" | "edit form" | "batch form" if shown:
                self.site.forms.learn_separator(pages.parse(response))
            case "add page":
                self.site.forms.opens_add_page = True
            case "unread filter":
                self.site.forms.may_be_filtered = True
        return []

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
                edited = self.last_part(request) if request.method == "PUT" else None
                return [Mention(url, editing=edited)]
            case _:
                return (Mention(post.url, restoring=post) for post in uploaded_posts(request, "filetoupload"))

    def saves(self, route: Route, request: http.Request) -> list[Save]:
        sent, separator = query_fields(request) | sent_fields(request), self.site.forms.separator or " "
        if route.name == "save":
            fields = given(sent, url="lf_url", title="lf_title", notes="lf_description")
            tags, private, id = [sent.get("lf_tags", "")], sent.get("lf_private"), sent.get("lf_id")
        else:
            sent = sent_fields(request)
            fields = given(sent, url="url", title="title", notes="description")
            in_form = [tag for name, tag in request.urlencoded_form.items(multi=True) if name[:4] == "tags"]
            tags, private = in_form or sent.get("tags") or [], sent.get("private")
            id = self.last_part(request) if request.method == "PUT" else None
        text = tags if isinstance(tags, str) else separator.join(map(str, tags))
        fields = {"url": "", "title": "", "notes": "", "tags": self.site.forms.tags_in(text)} | fields
        return [Save(fields, str(private).lower() not in _YES, id)]

    def make_private(self, route: Route, request: http.Request, positions: Collection[int]) -> None:
        set_flag(request, "lf_private" if route.name == "save" else "private", True, "on")


def _changes(
    route: Route, path: str, request: http.Request, response: http.Response, forms: Forms
) -> list[Event]:
    """What a write did. Nothing, where the reply is not one that Shaarli gives."""
    status, parts = response.status_code, path.split("/")
    match route.name:
        case "api save" if status in (200, 201):
            return [Saved(api.bookmark(response.json()), new=status == 201)]
        case "api delete" if status == 204:
            return [Deleted(parts[-1])]
        case "api tag" if status in (200, 204):
            name = (form_fields(request) or json.loads(request.content or b"{}")).get("name")
            return _renamed(unquote(parts[-1]), name if request.method == "PUT" else None)
        case "thumbnail" if status == 200:
            return [BulkEdited((parts[-2],))]
    if not _went_through(request, response):
        return []
    if route.name == "import":
        return [Stale()]  # the reply does not say which entries were taken
    fields = query_fields(request) | (form_fields(request) if route.reads_request else {})
    ids = tuple(fields.get("id", "").split())
    match route.name:
        case "save":
            return _saved(fields, forms)
        case "delete":
            return [Deleted(id) for id in ids] or [Unchanged()]
        case "visibility":
            known = fields.get("newVisibility") in ("public", "private")
            return [BulkEdited(ids, public=fields["newVisibility"] == "public") if known else Unchanged()]
        case "bulk tags":
            return _bulk_tagged(ids, fields, forms)
        case "pin":
            return [Marked(parts[-2], touches.PIN)]
        case "read later":
            return [Marked(parts[-1], "a Read-it-later mark")]
        case "tags":
            old, new = fields.get("fromtag", "").strip(), fields.get("totag", "").strip()
            removes = "deletetag" in fields and "renametag" not in fields
            return _renamed(old, None if removes else new) if old and (new or removes) else [Unchanged()]
    return []


def _went_through(request: http.Request, response: http.Response) -> bool:
    """A form redirects, closes the bookmarklet's window, or answers a batch with nothing. An error can be a 200."""
    if response.status_code == 302:
        # A gateway in front of Shaarli redirects too, but to its own host.
        host = urlsplit(response.headers.get("location", "")).hostname
        return host in (None, request.host, request.pretty_host) and not sent_to_login(response)
    body = (response.raw_content or b"").strip()
    if response.status_code == 200 and response.raw_content is not None and not body:
        return form_fields(request).get("source", request.query.get("source")) == "batch"
    return response.status_code == 204 or (response.status_code, body) == (
        200,
        b"<script>self.close();</script>",
    )


def _saved(fields: dict[str, str], forms: Forms) -> list[Event]:
    url = fields.get("lf_url", "").strip()
    post = Post(
        url=url,
        title=fields.get("lf_title", "").strip() or url,
        tags=forms.tags_in(fields.get("lf_tags", "")),
        notes=fields.get("lf_description", ""),
        public=fields.get("lf_private", "").lower() not in _YES,
    )
    saved = Saved(Bookmark(post, fields.get("lf_id")), new="lf_id" not in fields)
    # Shaarli gives a note its URL, and completes one that has no scheme.
    return (
        [saved]
        if url.startswith(("http://", "https://", "/")) and forms.knows_separator
        else [saved, Stale()]
    )


def _bulk_tagged(ids: tuple[str, ...], fields: dict[str, str], forms: Forms) -> list[Event]:
    named = forms.tags_in(fields.get("tag", ""))
    if not named or fields.get("action") not in ("add", "delete"):
        return [Unchanged()]
    if fields["action"] == "add":
        return [BulkEdited(ids, add=named), *([] if forms.knows_separator else [Stale()])]
    return [BulkEdited(ids, remove=named), Stale()]  # Shaarli removes only that very spelling


def _renamed(old: str, new: str | None) -> list[Event]:
    """The new name is stored whole, separators and all. Only a sync shows which `a` was stored as `a,` and stays."""
    if "," in old or (new and tags.counted([new]) != (new.strip(),)):
        return [Stale()]
    # Before 0.14 a rename could leave a tag on a bookmark twice, and the next one changes only one of them.
    return [TagRenamed(old, new and new.strip()), BulkEdited(None, add=(old,))]
