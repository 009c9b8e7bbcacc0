"""What the user's requests to Raindrop.io mean."""

import json
from collections.abc import Collection, Iterable
from dataclasses import replace

from mitmproxy import http

from proxy.events import (
    BulkEdited,
    Deleted,
    Event,
    Saved,
    Stale,
    TagRenamed,
    Unchanged,
)
from proxy.sites.base import Mention, Route
from proxy.sites.client import Login
from proxy.sites.raindrop import TRASH, UNSORTED, Item, Raindrop, filed_in, in_trash
from proxy.sites.traffic import (
    WRITING,
    Routes,
    Save,
    Traffic,
    given,
    query_fields,
    sent_fields,
    token_in,
)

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


class RaindropTraffic(Traffic[Raindrop]):
    routes = _ROUTES
    saving = ("create", "import", "edit")
    opening = ("exists",)

    def login(self, request: http.Request, response: http.Response | None) -> Login | None:
        base, headers = self.site.base_of(request), request.headers
        if base and (login := token_in(request, base.url)):
            return login
        if base and "cookie" in headers:
            # Neither the session cookie's name nor any check of the origin is documented, so keep them all.
            kept = {
                name: headers.get_all(name) for name in ("cookie", "origin", "referer") if name in headers
            }
            return Login("cookie", base.url, headers["cookie"], kept)
        return None

    def mentions(self, route: Route, request: http.Request) -> Iterable[Mention]:
        fields = sent_fields(request)
        match route.name:
            case "exists":
                return [Mention(url) for url in (*fields.get("urls", ()), *request.query.get_all("url"))]
            case "import":  # which would double a decoy, so even an unchanged one makes way for its copy
                return [Mention(item["link"]) for item in fields["items"]]
        edited = self.last_part(request) if route.name == "edit" else None
        return [Mention(fields.get("link") or "", editing=edited)]

    def events(self, route: Route, request: http.Request, response: http.Response) -> Iterable[Event]:
        if not route.writes or response.status_code != 200:
            return []
        if (result := (reply := response.json()).get("result")) is not True:
            return [Unchanged()] if result is False else []
        last_part = self.last_part(request)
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
                shows = sent_fields(request).keys() & {"public", "parent", "parentId"}
                return _MOVED if last_part == "merge" or shows else [Unchanged()]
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
        account = self.site
        if not account.is_own(item):
            return [Unchanged()]
        if in_trash(item):
            return [Deleted(str(item["_id"]))]
        saved = Saved(account.bookmark(item), new, imported)
        return [saved] if account.is_public(item["collection"]["$id"]) is not None else [saved, Stale()]

    def saves(self, route: Route, request: http.Request) -> list[Save]:
        if not route.reads_request:  # an uploaded file
            return []
        id = self.last_part(request) if route.name == "edit" else None
        return [self._save(item, id) for item in _items(route, sent_fields(request))]

    def _save(self, item: Item, id: str | None) -> Save:
        fields = given(item, url="link", title="title")
        if texts := given(item, excerpt="excerpt", note="note"):
            fields["notes"] = "\n".join(texts.values())
        if item.get("tags") is not None:
            fields["tags"] = tuple(map(str, item["tags"]))
        place = (item.get("collection") or {}).get("$id") or item.get("collectionId")
        if place is None:
            return Save(fields, None, id, self.site.place_of(id)) if id else Save(fields, False)
        # A collection that we have not seen yet may be public.
        public = int(place) != TRASH and self.site.is_public(int(place)) is not False
        return Save(fields, public, id, str(place))

    def make_private(self, route: Route, request: http.Request, positions: Collection[int]) -> None:
        sent = sent_fields(request)
        base = self.site.base_of(request)
        usual = filed_in(base.url if base else "", UNSORTED)
        unsorted = {"collection": {"$id": UNSORTED}, "collectionId": UNSORTED}
        for position in positions:
            item = _items(route, sent)[position]
            item |= {name: value for name, value in unsorted.items() if name in item} | usual
        request.headers["content-type"] = "application/json"
        request.content = json.dumps(sent).encode()


def _items(route: Route, sent: Item) -> list[Item]:
    return list(sent["items"]) if route.name == "import" else [sent]


def _retagged(request: http.Request, *, everywhere: bool) -> list[Event]:
    fields = query_fields(request) | sent_fields(request)
    old = tuple(fields["tags"]) if "tags" in fields else (fields["tag"],)
    new = fields["replace"] if request.method == "PUT" else None
    if everywhere:
        return [TagRenamed(tag, new) for tag in old]
    return [BulkEdited(None, add=(new,) if new else (), remove=old)]
