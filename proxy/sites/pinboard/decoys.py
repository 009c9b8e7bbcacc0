"""Decoys on Pinboard."""

from collections.abc import Sequence

from profiles.exports.entries import split_words
from profiles.posts import Post
from proxy.errors import UnexpectedReplyError
from proxy.events import Bookmark
from proxy.sites.base import DeclinedError, Poster
from proxy.sites.client import Client
from proxy.sites.pinboard import JSON, Pinboard, get, replies


class PinboardPoster(Poster[Pinboard]):
    fetches_pages = True  # for an account with archiving

    async def find(self, client: Client, url: str, known_id: str | None = None) -> Sequence[Bookmark]:
        return await get(client, url)

    async def create(self, client: Client, post: Post) -> Bookmark | None:
        if len(post.title) > 255 or split_words(" ".join(post.tags)) != post.tags:
            raise DeclinedError("Pinboard would cut its title or split one of its tags.")
        query = {
            "url": post.url,
            "description": post.title,
            "extended": post.notes,
            "tags": " ".join(post.tags),
            "shared": "yes" if post.public else "no",
            "toread": "no",
            "replace": "no",  # the default overwrites a bookmark and reports success
        }
        response = await client.send("GET", "/posts/add", query=query | JSON, write=True)
        match replies.result(response):
            case "done":
                return None
            case "item already exists":
                raise DeclinedError("You already have this page.")
        raise UnexpectedReplyError(response.status_code)

    async def delete(self, client: Client, bookmark: Bookmark) -> None:
        await client.send("GET", "/posts/delete", query={"url": bookmark.post.url} | JSON, write=True)
