"""Decoys on Shaarli."""

from collections.abc import Sequence

from profiles.posts import Post
from proxy.events import Bookmark
from proxy.sites.base import Poster
from proxy.sites.client import Client
from proxy.sites.shaarli import Shaarli, api, by_api


class ShaarliPoster(Poster[Shaarli]):
    fetches_pages = True  # for a thumbnail, when its owner first sees the bookmark

    async def find(self, client: Client, url: str, known_id: str | None = None) -> Sequence[Bookmark]:
        found = await (
            api.find(client, url) if by_api(client) else self.site.forms.find(client, url, known_id)
        )
        return await self.site.thumbnails.discounted(client, found)

    async def create(self, client: Client, post: Post) -> Bookmark | None:
        return await (api.save if by_api(client) else self.site.forms.create)(client, post)

    async def delete(self, client: Client, bookmark: Bookmark) -> None:
        await (api.delete if by_api(client) else self.site.forms.delete)(client, bookmark)
