"""Making Raindrop.io's bookmarks private. Only a collection can be public, so they move to Unsorted."""

import json
from collections.abc import Collection, Sequence

from mitmproxy import http

from proxy.events import Bookmark
from proxy.sites.base import Route
from proxy.sites.client import Client
from proxy.sites.hiding import Hider, Save, given
from proxy.sites.parsing import sent_fields
from proxy.sites.raindrop import Raindrop
from proxy.sites.raindrop.account import TRASH, UNSORTED, Item, call


class RaindropHider(Hider[Raindrop]):
    saving = ("create", "import", "edit")
    opening = ("exists",)
    private_place = str(UNSORTED)
    traces = (
        "On Raindrop.io only a collection can be public, so each bookmark moves to Unsorted, where "
        "collaborators cannot see it either. Undoing moves it back. A visitor may see a collection's count fall."
    )

    async def locate(self, client: Client, wanted: Sequence[Bookmark]) -> list[Bookmark]:
        [one] = wanted
        found = await self.site.account.find(client, one.post.url, one.id)
        return [each for each in found if each.post.url == one.post.url]

    async def obstacle(self, client: Client, found: Bookmark, *, public: bool) -> str | None:
        await self.site.account.load_collections(client)
        if public and not self.site.account.is_public(int(found.place or UNSORTED)):
            return "The collection that it came from is gone, or is no longer public. Move it on the site."
        return None

    async def change(self, client: Client, found: Sequence[Bookmark], *, public: bool) -> None:
        [bookmark] = found
        to = int(bookmark.place or UNSORTED) if public else UNSORTED
        move = {"collection": {"$id": to}} if client.login.base.endswith("/rest/v1") else {"collectionId": to}
        await call(client, "PUT", f"/raindrop/{bookmark.id}", json=move, write=True)

    def saves(self, route: Route, request: http.Request) -> list[Save]:
        if not route.reads_request:  # an uploaded file
            return []
        id = self.site.path_of(request).rpartition("/")[2] if route.name == "edit" else None
        return [self._save(item, id) for item in _items(route, sent_fields(request))]

    def _save(self, item: Item, id: str | None) -> Save:
        fields = given(item, url="link", title="title")
        if texts := given(item, excerpt="excerpt", note="note"):
            fields["notes"] = "\n".join(texts.values())
        if item.get("tags") is not None:
            fields["tags"] = tuple(map(str, item["tags"]))
        place = (item.get("collection") or {}).get("$id") or item.get("collectionId")
        if place is None:
            return Save(fields, None, id, self.site.account.place_of(id)) if id else Save(fields, False)
        # A collection that we have not seen yet may be public.
        public = int(place) != TRASH and self.site.account.is_public(int(place)) is not False
        return Save(fields, public, id, str(place))

    def make_private(self, route: Route, request: http.Request, positions: Collection[int]) -> None:
        sent = sent_fields(request)
        base = self.site.base_of(request)
        usual = "collection" if base and base.url.endswith("/rest/v1") else "collectionId"
        unsorted = {"collection": {"$id": UNSORTED}, "collectionId": UNSORTED}
        for position in positions:
            item = _items(route, sent)[position]
            item |= {name: value for name, value in unsorted.items() if name in item or name == usual}
        request.headers["content-type"] = "application/json"
        request.content = json.dumps(sent).encode()


def _items(route: Route, sent: Item) -> list[Item]:
    return list(sent["items"]) if route.name == "import" else [sent]


HIDER = RaindropHider
