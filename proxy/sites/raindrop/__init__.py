"""Raindrop.io: /rest/v1 for other people's clients (token), and /v1 for its own apps (cookies)."""

import re
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from mitmproxy import http

from profiles.posts import Post
from proxy.events import Bookmark, BulkEdited, Deleted, Event, Saved, Stale, Survey, TagRenamed, Unchanged
from proxy.sites.base import BookmarkSite, Mention, Route
from proxy.sites.client import Client, Login
from proxy.sites.parsing import WRITING, Routes, checked_token, query_fields, sent_fields
from proxy.sites.raindrop.account import TRASH, Account, Item, call, in_trash, stamp

API = "https://api.raindrop.io"
CALL_SECONDS = 1.0  # half of the 120 a minute, which leaves the rest to the user
_RESERVE = 10

_WRITE = Route("write", writes=True, reads_request=True, reads_reply=True)
_SAVE = replace(_WRITE, names_pages=True)
_ROUTES = Routes([
    ("GET", "/auth/logout", Route("logout", logs_out=True)),
    ("GET|POST", "/import/url/exists", Route("exists", reads_request=True, names_pages=True)),
    ("POST", "/raindrop", replace(_SAVE, name="create")),
    ("POST", "/raindrops", replace(_SAVE, name="import")),
    ("PUT", "/raindrop/file", Route("create", writes=True, reads_reply=True)),
    ("PUT", r"/raindrop/\d+", replace(_SAVE, name="edit")),
    ("DELETE", r"/raindrop/\d+", replace(_WRITE, name="delete")),
    ("PUT", r"/raindrops/-?\d+", replace(_WRITE, name="bulk edit")),
    ("DELETE", r"/raindrops/-?\d+", replace(_WRITE, name="bulk delete")),
    ("PUT|DELETE", r"/tags?(/-?\d+)?", replace(_WRITE, name="tags")),
    ("POST|PUT|DELETE", r"/collection(/-?\d+)?|/collections(/merge)?", replace(_WRITE, name="collections")),
    # These change no bookmark. An uploaded export is only parsed: its entries are then sent as an import.
    (WRITING, r"/(auth|oauth|user|backups?)(/.*)?|/collection/\d+/cover", Route("read")),
    ("POST", r"/raindrop/suggest|/import/(file|url/parse)", Route("read")),
    ("GET", "/(user|raindrops?|collections?|tags|filters)(/.*)?", Route("read")),
])  # fmt: skip
_MOVED: list[Event] = [BulkEdited(None, public=True), BulkEdited(None, public=False)]


class Raindrop(BookmarkSite):
    label = "Raindrop.io"
    default_url = API
    takes_token = True
    token_help = (
        "A test token. In Raindrop.io, make an app under Settings, Integrations, and then its test token."
    )
    fetches_pages = True  # for covers, permanent copies and its check for broken links

    def __init__(self, url: str) -> None:
        hosted = urlsplit(url).netloc in ("raindrop.io", "app.raindrop.io")
        self._root = API if hosted else re.sub("(/rest)?/v1$", "", url)
        self.account = Account()
        super().__init__(url)

    def base_urls(self) -> Iterable[str]:
        return [f"{self._root}/rest/v1", f"{self._root}/v1"]

    def route(self, request: http.Request) -> Route | None:
        return _ROUTES.match(request.method, self.path_of(request))

    def login(self, request: http.Request, response: http.Response | None) -> Login | None:
        base, headers = self.base_of(request), request.headers
        if base and (header := headers.get("authorization", "")).lower().startswith("bearer "):
            return Login("token", base.url, header[7:], {"authorization": [header]})
        if base and "cookie" in headers:
            # Neither the session cookie's name nor any check of the origin is documented, so keep them all.
            kept = {
                name: headers.get_all(name) for name in ("cookie", "origin", "referer") if name in headers
            }
            return Login("cookie", base.url, headers["cookie"], kept)
        return None

    def token_login(self, token: str) -> Login:
        header = f"Bearer {checked_token(token, self.label)}"
        return Login("token", f"{self._root}/rest/v1", token, {"authorization": [header]})

    def turned_down(self, request: http.Request, response: http.Response) -> bool:
        start = (response.raw_content or b"")[:200]
        return response.status_code == 401 or re.search(rb'"auth":\s*false', start) is not None

    async def identify(self, client: Client, expected: str | None) -> str:
        return str((await call(client, "GET", "/user"))["user"]["_id"])

    def spacing(self, request: http.Request) -> Mapping[str, float]:
        return {"call": CALL_SECONDS}

    def exhausted_for(self, response: http.Response, now: float) -> float:
        left, reset = (response.headers.get(f"x-ratelimit-{name}", "") for name in ("remaining", "reset"))
        return float(reset) - now if left.isdecimal() and reset.isdecimal() and int(left) < _RESERVE else 0.0

    def mentions(self, route: Route, request: http.Request) -> Iterable[Mention]:
        fields = sent_fields(request)
        match route.name:
            case "exists":
                return [Mention(url) for url in (*fields.get("urls", ()), *request.query.get_all("url"))]
            case "import":  # which would double a decoy, so even an unchanged one makes way for its copy
                return [Mention(item["link"]) for item in fields["items"]]
        edited = self.path_of(request).rpartition("/")[2] if route.name == "edit" else None
        return [Mention(fields.get("link") or "", editing=edited)]

    def events(self, route: Route, request: http.Request, response: http.Response) -> Iterable[Event]:
        if not route.writes or response.status_code != 200:
            return []
        if (result := (reply := response.json()).get("result")) is not True:
            return [Unchanged()] if result is False else []
        last_part = self.path_of(request).rpartition("/")[2]
        match route.name:
            case "create" | "edit":
                return self._saved(reply["item"], new=route.name == "create")
            case "import":
                return [
                    each for item in reply["items"] for each in self._saved(item, new=True, imported=True)
                ]
            case "delete":
                return [Deleted(last_part)]
            case "tags":
                return _retagged(request, everywhere=last_part in ("tag", "tags", "0"))
            case "collections" | "bulk delete" if last_part == str(TRASH):
                return [Unchanged()]
            case "collections" if request.method == "DELETE":
                return [Stale()]
            case "collections":
                return _MOVED if last_part == "merge" or "public" in sent_fields(request) else [Unchanged()]
        fields = sent_fields(request)
        ids = tuple(map(str, fields.get("ids") or ()))
        exact = bool(ids) and reply.get("modified") == len(ids)  # or a search or the collection narrowed them
        if route.name == "bulk delete":
            return [Deleted(id) for id in ids] if exact else [Stale()]
        events: list[Event] = [Stale()] if fields.keys() & {"collection", "collectionId", "important"} else []
        if "tags" in fields:
            events.append(BulkEdited(ids if exact else None, tuple(fields["tags"]), clear=not fields["tags"]))
        return events

    def _saved(self, item: Item, *, new: bool, imported: bool = False) -> list[Event]:
        account = self.account
        if not account.is_own(item):
            return [Unchanged()]
        if in_trash(item):
            return [Deleted(str(item["_id"]))]
        saved = Saved(account.bookmark(item), new, imported)
        return [saved] if account.is_public(item["collection"]["$id"]) is not None else [saved, Stale()]

    def history(self, client: Client) -> AsyncIterator[Sequence[Bookmark]]:
        return self.account.history(client)

    async def stamp(self, client: Client) -> str:
        return await stamp(client)

    async def survey(self, client: Client) -> Survey:
        return await self.account.survey(client)

    async def find(self, client: Client, url: str, known_id: str | None = None) -> Sequence[Bookmark]:
        return await self.account.find(client, url, known_id)

    async def create(self, client: Client, post: Post) -> Bookmark | None:
        return await self.account.create(client, post)

    async def delete(self, client: Client, bookmark: Bookmark) -> None:
        await self.account.delete(client, bookmark)


def _retagged(request: http.Request, *, everywhere: bool) -> list[Event]:
    fields = query_fields(request) | sent_fields(request)
    old = tuple(fields["tags"]) if "tags" in fields else (fields["tag"],)
    new = fields["replace"] if request.method == "PUT" else None
    if everywhere:
        return [TagRenamed(tag, new) for tag in old]
    return [BulkEdited(None, add=(new,) if new else (), remove=old)]
