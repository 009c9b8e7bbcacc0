"""What the user's requests to linkding mean."""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from urllib.parse import urlsplit

from mitmproxy import http

from forgery.feeds import read_entries
from profiles.exports.entries import split_words
from proxy.events import BulkEdited, Deleted, Event, Marked, Saved, Seen, Stale, Unchanged
from proxy.sites.base import Mention, Route
from proxy.sites.bodies import form_fields, form_values, uploaded_posts
from proxy.sites.client import Login
from proxy.sites.linkding import Linkding, api, forms, pages
from proxy.sites.traffic import (
    WRITING,
    Routes,
    Save,
    Traffic,
    cookies_after,
    given,
    sent_fields,
    set_flag,
    token_in,
)

_NO = ("", "false", "0", "no", "off", "n", "f")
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
    ("GET", r"/bundles/(new|preview|\d+/edit)", Route("bundle", shows_decoys=True)),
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


class LinkdingTraffic(Traffic[Linkding]):
    routes = _ROUTES
    saving = ("save", "api save")
    opening = ("new form", "check")

    def __init__(self, site: Linkding) -> None:
        super().__init__(site)
        self._checks = forms.Checks()

    def route(self, request: http.Request) -> Route | None:
        route = super().route(request)
        if self._is_search_box(request):
            return Route("search box", shows_decoys=True)
        if route and route.lists_others and not set(request.query) <= _NOT_FILTERS:
            return replace(route, lists_others=False)
        if route and "authorization" in request.headers and route.name == "autocomplete":
            # A program with a token may be making a backup, so it gets the truth.
            return replace(route, shows_decoys=self._api_login(request) is None)
        return route

    def _is_search_box(self, request: http.Request) -> bool:
        """It asks the API for five matches, under the page's own cookie."""
        listing = re.fullmatch("/api/bookmarks(/archived|/shared)?", self.site.path_of(request))
        if request.method != "GET" or not listing or self._api_login(request):
            return False
        return bool(request.query.get("q")) and request.query.get("limit") == "5"

    def login(self, request: http.Request, response: http.Response | None) -> Login | None:
        if login := self._api_login(request):
            return login
        cookies, header = cookies_after(request, response)
        session = cookies.get("ld_sessionid") or cookies.get("sessionid")  # the second before 1.46
        if not session:
            return None
        return Login("cookie", self.site.url, session, {"cookie": header})

    def _api_login(self, request: http.Request) -> Login | None:
        if not self.site.path_of(request).startswith("/api/"):
            return None  # linkding's pages ignore a token, so one that is sent to them is a gateway's
        return token_in(request, self.site.url, "token|bearer")

    def _number(self, request: http.Request) -> str | None:
        return next(iter(re.findall(r"\d+", self.site.path_of(request))), None)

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
        redirected = urlsplit(target).path.startswith(
            tuple(self.site.bases[0].path + each for each in _LANDINGS)
        )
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
                return self.site.tags.with_unknown(forms.acted(request))
            case "tags" if redirected:
                return self.site.tags.changed(number, form_fields(request))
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
                return self.site.tags.renamed(number, None)
        return []

    def saves(self, route: Route, request: http.Request) -> list[Save]:
        sent = sent_fields(request)
        id = self._number(request)
        fields = given(sent, url="url", title="title")
        if texts := given(sent, description="description", notes="notes"):
            fields["notes"] = "\n".join(texts.values())
        if route.name == "save":
            fields["tags"] = split_words(sent.get("tag_string", ""))
            return [Save(fields, str(sent.get("shared", "")).lower() not in ("", "false"), id)]
        if "tag_names" in sent:
            names = form_values(request, "tag_names") or sent["tag_names"]
            fields["tags"] = split_words(names if isinstance(names, str) else " ".join(map(str, names)))
        if "shared" not in sent:  # the user's default applies only to the form
            return [Save(fields, None if id else False, id)]
        untitled = id is None and not fields.get("title") and "disable_scraping" not in request.query
        return [Save(fields, str(sent["shared"]).lower() not in _NO, id, untitled=untitled)]

    def make_private(self, route: Route, request: http.Request, positions: Collection[int]) -> None:
        set_flag(request, "shared", False, None if route.name == "save" else "false")

    def show_as_public(self, response: http.Response) -> None:
        response.content = json.dumps(response.json() | {"shared": True}).encode()
