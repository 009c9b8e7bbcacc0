"""What the user's requests to Pinboard mean. The API reads the query, and ignores a body."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from mitmproxy import http

from profiles.exports.dates import parse_date
from profiles.exports.entries import split_words
from profiles.posts import Post
from proxy.events import (
    Deleted,
    Event,
    Saved,
    Stale,
    TagRenamed,
    Unchanged,
)
from proxy.sites.base import Mention, Route
from proxy.sites.client import Login
from proxy.sites.pinboard import Pinboard, replies
from proxy.sites.traffic import (
    Routes,
    Save,
    Traffic,
    given,
    query_fields,
    with_field,
)

_READ = Route("read", keeps_pace=True)
_WRITE = replace(_READ, writes=True, reads_reply=True)
_CALLS = Routes([
    ("GET|POST", "/posts/add", replace(_WRITE, name="add", names_pages=True)),
    ("GET|POST", "/posts/delete", replace(_WRITE, name="delete")),
    ("GET|POST", "/tags/rename", replace(_WRITE, name="rename tag")),
    ("GET|POST", "/tags/delete", replace(_WRITE, name="delete tag")),
    ("GET|POST", "/posts/get", replace(_READ, names_pages=True)),
    ("GET|POST", ".*", _READ),
])  # fmt: skip
_FEED = re.compile("/(json|rss)/(recent|popular)")


class PinboardTraffic(Traffic[Pinboard]):
    saving = ("add",)

    def route(self, request: http.Request) -> Route | None:
        path = self.site.path_of(request)
        if call := self.site.call(request):
            return _CALLS.match(request.method, call)
        if feed := _FEED.fullmatch(path):
            return Route(f"{feed[1]} feed", lists_others=True) if set(request.query) <= {"count"} else None
        if not self.site.is_website(request):
            return None
        # The website's forms are undocumented, so all that we learn is that something may have changed.
        if path == "/auth":  # logging in
            return Route("login form")
        writes = request.method == "POST" or "noui" in request.query
        if path == "/add":
            return Route("website", writes=writes, names_pages=True, any_login=True)
        return Route("website", writes=True) if writes else None

    def login(self, request: http.Request, response: http.Response | None) -> Login | None:
        if self.site.call(request) is None:
            return None
        if token := request.query.get("auth_token"):
            return Login("token", self.site.api, token, query={"auth_token": token})
        header = request.headers.get("authorization", "")
        if header.lower().startswith("basic "):
            return Login("token", self.site.api, header, {"authorization": [header]})
        return None

    def mentions(self, route: Route, request: http.Request) -> Iterable[Mention]:
        return [Mention(query_fields(request).get("url", ""))]

    def events(self, route: Route, request: http.Request, response: http.Response) -> Iterable[Event]:
        if route.lists_others:
            read = replies.json_feed if route.name == "json feed" else replies.rss_feed
            return read(response) if response.status_code == 200 and response.raw_content else []
        if route.name == "website":
            return [Stale()] if response.status_code < 400 else []
        if (result := replies.result(response)) != "done":
            return [Unchanged()] if result in replies.REFUSALS else []
        query = query_fields(request)
        match route.name:
            case "add" if "url" in query:
                return [Saved(replies.with_signs(self._added(query), query))]
            case "delete" if "url" in query:
                return [Deleted(url=query["url"])]
            case "rename tag" if "old" in query:
                return [TagRenamed(query["old"], query["new"], match_case=False)] if query.get("new") else []
            case "delete tag" if "tag" in query:
                return [TagRenamed(query["tag"], None, match_case=False)]
        return []

    def _added(self, query: Mapping[str, str]) -> Post:
        return Post(
            url=query["url"].strip(),
            title=query.get("description", ""),
            tags=split_words(query.get("tags", "")),
            notes=query.get("extended", ""),
            public=query.get("shared", "no" if self.site.saves_privately else "yes") != "no",
            saved_at=parse_date(query.get("dt", "")),
        )

    def saves(self, route: Route, request: http.Request) -> list[Save]:
        sent = query_fields(request)
        fields = given(sent, url="url", title="description", notes="extended")
        return [Save(fields | {"tags": split_words(sent.get("tags", ""))}, sent.get("shared") != "no")]

    def make_private(self, route: Route, request: http.Request, positions: Collection[int]) -> None:
        path, _, query = request.path.partition("?")
        request.path = f"{path}?{with_field(query, 'shared', 'no')}"
