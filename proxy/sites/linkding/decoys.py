"""Decoys on linkding."""

import re
from collections.abc import Sequence

from profiles.posts import Post, tag_key
from proxy.errors import UnexpectedReplyError
from proxy.events import Bookmark
from proxy.sites.base import DeclinedError, Poster
from proxy.sites.client import Client
from proxy.sites.linkding import Linkding, api
from proxy.sites.parsing import ACCEPT_JSON, answer


class LinkdingPoster(Poster[Linkding]):
    fetches_pages = True  # for previews and snapshots, where the user has those on

    async def find(self, client: Client, url: str, known_id: str | None = None) -> Sequence[Bookmark]:
        return [
            await self.site.assets.inspect(client, each) for each in await api.find(client, url, known_id)
        ]

    async def create(self, client: Client, post: Post) -> Bookmark | None:
        stored = await _create(client, post)
        await self.site.tags.learn_ids(client, post)
        return stored

    async def delete(self, client: Client, bookmark: Bookmark) -> None:
        orphans = await self.site.tags.left_by(client, bookmark)
        await api.delete(client, f"/api/bookmarks/{bookmark.id}/")
        await self.site.tags.delete(client, orphans)


async def _create(client: Client, post: Post) -> Bookmark | None:
    if any(re.search(r"[\s,]", tag) for tag in post.tags):
        raise DeclinedError("linkding would split one of its tags.")
    if not set(map(tag_key, await api.auto_tags(client, post.url))) <= set(post.tag_keys):
        raise DeclinedError("Your auto-tagging rules would put tags of your own on this page.")
    if await api.search(client, post.url):  # no request adds a bookmark without overwriting one that is there
        raise DeclinedError("You already have this page.")
    fields = {"url": post.url, "title": post.title, "description": post.notes, "notes": ""}
    if client.login.kind == "token":
        response = await client.send(
            "POST",
            api.LISTS[0],
            query={"disable_scraping": "", "disable_html_snapshot": ""},
            json=fields | {"tag_names": post.tags, "shared": post.public},
            headers=ACCEPT_JSON,
            write=True,
        )
        return api.bookmark(answer(response, 201))
    # Someone who saves with the form never posts to the API, so a decoy that did would stand out.
    form = {
        "csrfmiddlewaretoken": api.csrf_token(client),
        "auto_close": "False",
        "tag_string": " ".join(post.tags),
    }
    form |= fields | ({"shared": "on"} if post.public else {})
    referer = {"referer": f"{client.login.base}/bookmarks/new"}
    response = await client.send("POST", "/bookmarks/new", form=form, headers=referer, write=True)
    if response.status_code != 302:
        raise UnexpectedReplyError(response.status_code)
    return None
