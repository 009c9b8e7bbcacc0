"""Decoys on Raindrop.io."""

from collections.abc import Sequence
from contextlib import suppress

from profiles.posts import Post
from proxy.errors import InterruptedByUserError, SiteError
from proxy.events import Bookmark
from proxy.sites.base import Poster
from proxy.sites.client import Client
from proxy.sites.parsing import ACCEPT_JSON
from proxy.sites.raindrop import UNSORTED, Item, Raindrop, call, filed_in


class RaindropPoster(Poster[Raindrop]):
    fetches_pages = True  # for covers, permanent copies and its check for broken links

    async def find(self, client: Client, url: str, known_id: str | None = None) -> Sequence[Bookmark]:
        return await self.site.find(client, url, known_id)

    async def create(self, client: Client, post: Post) -> Bookmark:
        collection = await self._public_collection(client) if post.public else UNSORTED
        item: Item = {"link": post.url, "title": post.title, "note": post.notes, "tags": post.tags}
        item |= filed_in(client.login.base, collection)
        return self.site.bookmark((await call(client, "POST", "/raindrop", json=item, write=True))["item"])

    async def _public_collection(self, client: Client) -> int:
        await self.site.load_collections(client)
        sizes = {
            id: each.get("count", 0)
            for id, each in self.site.collections.items()
            if each.get("public") and not self.site.is_shared(id)
        }
        if not sizes:
            raise SiteError(
                "A public decoy needs a public collection that is yours alone, and you have none. "
                "Make one on Raindrop.io: Tagveil never posts where collaborators work."
            )
        return max(sizes, key=sizes.__getitem__)

    async def delete(self, client: Client, bookmark: Bookmark) -> None:
        # Never /raindrops/…, whose filters are optional: without them it empties a collection.
        path = f"/raindrop/{bookmark.id}"
        await call(client, "DELETE", path, write=True)
        with suppress(InterruptedByUserError):  # that put it in the Trash, and this takes it out
            await client.send("DELETE", path, headers=ACCEPT_JSON, write=True)
