"""Making Raindrop.io's bookmarks private. Only a collection can be public, so they move to Unsorted."""

from collections.abc import Sequence

from proxy.events import Bookmark
from proxy.sites.client import Client
from proxy.sites.hiding import Hider
from proxy.sites.raindrop import UNSORTED, Raindrop, call, filed_in


class RaindropHider(Hider[Raindrop]):
    private_place = str(UNSORTED)
    traces = (
        "On Raindrop.io only a collection can be public, so each bookmark moves to Unsorted, where "
        "collaborators cannot see it either. Undoing moves it back. A visitor may see a collection's count fall."
    )

    async def locate(self, client: Client, wanted: Sequence[Bookmark]) -> list[Bookmark]:
        [one] = wanted
        found = await self.site.find(client, one.post.url, one.id)
        return [each for each in found if each.post.url == one.post.url]

    async def obstacle(self, client: Client, found: Bookmark, *, public: bool) -> str | None:
        await self.site.load_collections(client)
        if public and not self.site.is_public(int(found.place or UNSORTED)):
            return "The collection that it came from is gone, or is no longer public. Move it on the site."
        return None

    async def change(self, client: Client, found: Sequence[Bookmark], *, public: bool) -> None:
        [bookmark] = found
        to = int(bookmark.place or UNSORTED) if public else UNSORTED
        await call(
            client, "PUT", f"/raindrop/{bookmark.id}", json=filed_in(client.login.base, to), write=True
        )
