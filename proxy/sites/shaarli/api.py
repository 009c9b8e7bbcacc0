"""Our own requests to Shaarli's REST API."""

import asyncio
from datetime import datetime
from typing import Any

from profiles.posts import Post, page_key
from proxy.events import Bookmark, Survey
from proxy.sites.client import Client
from proxy.sites.parsing import answer, as_list

_LINKS = "/api/v1/links"


def bookmark(link: dict[str, Any]) -> Bookmark:
    post = Post(
        url=link["url"],
        title=link["title"] or "",
        tags=tuple(map(str, link["tags"])),
        notes=link["description"] or "",
        public=not link["private"],
        saved_at=datetime.fromisoformat(link["created"]).timestamp(),
    )
    return Bookmark(post, str(link["id"]))


async def survey(client: Client) -> Survey:
    info = answer(await client.send("GET", "/api/v1/info"))
    newest = answer(await client.send("GET", _LINKS))
    return Survey(int(info["global_counter"]), [bookmark(link) for link in newest])


async def find(client: Client, url: str) -> list[Bookmark]:
    # The API has no lookup, only a search of the text. The host is a term that no spelling of the URL lacks.
    query = {"searchterm": page_key(url).partition("/")[0].partition("?")[0], "limit": "all"}
    links = as_list(answer(await client.send("GET", _LINKS, query=query)))
    return [bookmark(link) for link in links if page_key(link["url"]) == page_key(url)]


async def create(client: Client, post: Post) -> Bookmark:
    link = {
        "url": post.url,
        "title": post.title,
        "description": post.notes,
        "tags": post.tags,
        "private": not post.public,
    }
    return bookmark(answer(await client.send("POST", _LINKS, json=link, write=True), 201))


async def delete(client: Client, stored: Bookmark) -> None:
    await client.send("DELETE", f"{_LINKS}/{stored.id}", write=True)


async def everything(client: Client) -> list[Bookmark]:
    response = await client.send("GET", _LINKS, query={"limit": "all"}, slow=True)
    return await asyncio.to_thread(lambda: [bookmark(link) for link in as_list(answer(response))])
