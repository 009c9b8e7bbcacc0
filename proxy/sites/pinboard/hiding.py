"""Making Pinboard's bookmarks private. The only way is to save one again, with every field."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from proxy.events import Bookmark
from proxy.sites.client import Client
from proxy.sites.hiding import Hider
from proxy.sites.pinboard import Pinboard, replies

_LONGEST_QUERY = 3900  # Pinboard refuses an address of over 4,100 bytes, and ignores a body


class _Items(dict[str, Mapping[str, Any]]):
    """The site's records, by URL, as `locate` last read them."""


class PinboardHider(Hider[Pinboard]):
    traces = "Pinboard's rate limit allows one bookmark about every 15 seconds."

    async def locate(self, client: Client, wanted: Sequence[Bookmark]) -> list[Bookmark]:
        [url] = (each.post.url for each in wanted)
        items = replies.items(await client.send("GET", "/posts/get", query={"url": url, "format": "json"}))
        client.memo(_Items).update({item["href"]: item for item in items})
        return [replies.bookmark(item) for item in items if item["href"] == url]

    async def obstacle(self, client: Client, found: Bookmark, *, public: bool) -> str | None:
        if len(urlencode(_query(client, found, public))) > _LONGEST_QUERY:
            return "Its notes are too long for Pinboard's API to take back. Change it on the site."
        return None

    async def change(self, client: Client, found: Sequence[Bookmark], *, public: bool) -> None:
        [bookmark] = found
        await client.send("GET", "/posts/add", query=_query(client, bookmark, public), write=True)


def _query(client: Client, found: Bookmark, public: bool) -> dict[str, str]:
    post = found.post
    item = client.memo(_Items)[post.url]
    return {
        "url": post.url,
        "description": post.title,
        "extended": post.notes,
        "tags": " ".join(post.tags),
        "dt": item["time"],
        "toread": item.get("toread", "no"),
        "shared": "yes" if public else "no",
        "replace": "yes",
        "format": "json",
    }
