"""Karakeep, by an API key. Others see a bookmark while it is in a list that is public or shared."""

import json
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urljoin

from profiles.posts import Post
from proxy.errors import UnexpectedReplyError
from proxy.events import Bookmark
from proxy.sites import markup
from proxy.sites.base import DeclinedError, Site
from proxy.sites.client import Client, Reply
from proxy.sites.hiding import Hider
from proxy.sites.parsing import Paging, answer, as_list, digest, get_json, text

type Item = dict[str, Any]

PAGE = 100  # the most that it allows
_API, _IN_NO_LIST = "/api/v1", "-"
_PUBLIC_LIST = "/api/trpc/publicBookmarks.getPublicBookmarksInList"


def _is_seen(a_list: Item) -> bool:
    """Somebody else's list never says that it is public, but always has collaborators."""
    return bool(a_list["public"] or a_list.get("hasCollaborators"))


async def _seen_lists(client: Client, path: str = "/lists") -> dict[str, Item]:
    return {x["id"]: x for x in as_list((await get_json(client, _API + path))["lists"]) if _is_seen(x)}


async def _items(client: Client, path: str) -> AsyncIterator[list[Item]]:
    query, paging = {"limit": PAGE, "includeContent": "false"}, Paging()
    while True:
        page = await get_json(client, _API + path, **query)
        paging.check(item["id"] for item in as_list(page["bookmarks"]))
        yield page["bookmarks"]
        if not page["nextCursor"]:
            return
        query["cursor"] = page["nextCursor"]


class Karakeep(Site):
    label = "Karakeep"
    refusal = "Tagveil posts no decoys on Karakeep, which would fetch and tag each one by itself."
    unjudged = "Your lists' names, the saved copies of pages and files, and RSS links to private lists are not judged."
    takes_token = True
    token_help = "An API key with full access. In Karakeep, make one under User Settings, API Keys."
    filings = 0  # ours, for the stamp: the user may fill the very gap that a hide has left in a list

    @classmethod
    def recognise(cls, page: Reply, url: str) -> str | None:
        found = markup.html(text(page)).css_first('meta[name="application-name"][content="Karakeep"]')
        return urljoin(url, "/").rstrip("/") if found else None

    async def identify(self, client: Client, expected: str | None) -> str:
        return str((await get_json(client, f"{_API}/users/me"))["id"])

    async def stamp(self, client: Client) -> str:
        """Adding to a list changes nothing in a bookmark. Only the web app's own API gives the lists' sizes."""
        newest = (await get_json(client, f"{_API}/bookmarks", limit=20, includeContent="false"))["bookmarks"]
        sizes = await get_json(client, "/api/trpc/lists.stats")
        return digest(
            self.filings,
            [self.bookmark(item, []) for item in as_list(newest)],
            await _seen_lists(client),
            sizes,
        )

    async def history(self, client: Client) -> AsyncIterator[Sequence[Bookmark]]:
        lists_of = defaultdict(list)
        for id in await _seen_lists(client):
            async for page in _items(client, f"/lists/{id}/bookmarks"):
                for item in page:
                    lists_of[item["id"]].append(id)
        async for page in _items(client, "/bookmarks"):
            yield [self.bookmark(item, lists_of[item["id"]]) for item in page]

    def bookmark(self, item: Item, seen_in: Sequence[str]) -> Bookmark:
        content = item["content"]
        texts = (content.get("description"), content.get("text"), content.get("sourceUrl"), item.get("note"))
        post = Post(
            url=content.get("url")
            or f"{self.url}/dashboard/preview/{item['id']}",  # a note or a file has none
            title=item.get("title") or content.get("title") or content.get("fileName") or "",
            tags=tuple(tag["name"] for tag in item["tags"]),
            notes="\n".join(filter(None, texts)),
            public=bool(seen_in),
            saved_at=datetime.fromisoformat(item["createdAt"]).timestamp(),
        )
        return Bookmark(post, item["id"], place=" ".join(sorted(seen_in)) or _IN_NO_LIST, filed_later=True)


class KarakeepHider(Hider[Karakeep]):
    private_place, several_places = _IN_NO_LIST, True
    traces = (
        "On Karakeep each bookmark is taken out of your public and shared lists, and stays in the others. Undoing "
        "puts it back. A link to its picture or file that a visitor already has works for up to 75 minutes more."
    )

    def edit_url(self, bookmark: Bookmark) -> str:
        return f"{self.site.url}/dashboard/" + (f"preview/{bookmark.id}" if bookmark.id else "bookmarks")

    async def locate(self, client: Client, wanted: Sequence[Bookmark]) -> list[Bookmark]:
        [one] = wanted
        held = one.id and await self._get(client, one.id)
        if held and held.post.url == one.post.url:
            return [held]
        return [x async for page in self.site.history(client) for x in page if x.post.url == one.post.url]

    async def _get(self, client: Client, id: str) -> Bookmark | None:
        reply = await client.send("GET", f"{_API}/bookmarks/{id}", query={"includeContent": "false"})
        if reply.status_code == 404:
            return None
        item, seen_in = answer(reply), list(await _seen_lists(client, f"/bookmarks/{id}/lists"))
        # Those leave out the smart lists. A page of one that starts at this bookmark shows whether it is there.
        start = {"limit": 1, "cursor": f"{id}_{item['createdAt']}", "includeContent": "false"}
        for smart in (x["id"] for x in (await _seen_lists(client)).values() if x["type"] == "smart"):
            page = await get_json(client, f"{_API}/lists/{smart}/bookmarks", **start)
            seen_in += [smart for each in page["bookmarks"] if each["id"] == id]
        return self.site.bookmark(item, seen_in)

    async def obstacle(self, client: Client, found: Bookmark, *, public: bool) -> str | None:
        lists = await _seen_lists(client)
        for id in (found.place or _IN_NO_LIST).split():
            if id not in lists:
                return "A list that it was in is gone, or is now private. Add it to a list on the site."
            if lists[id]["type"] == "smart":
                return f"The smart list “{lists[id]['name']}” would show it. Change that list's search on the site."
            if lists[id].get("userRole") == "viewer":
                return f"It is in the shared list “{lists[id]['name']}”, which only its owner can change."
        return None

    async def change(self, client: Client, found: Sequence[Bookmark], *, public: bool) -> list[Bookmark]:
        [bookmark] = found
        await self._file(client, bookmark, "PUT" if public else "DELETE")
        now = None if public else await self._get(client, bookmark.id or "")
        if now and now.post.public:  # a smart list can gain what another list has lost
            await self._file(client, bookmark, "PUT")
            raise DeclinedError(
                await self.obstacle(client, now, public=False) or "Karakeep kept it in its list."
            )
        return [now] if now else []

    async def shown_to_visitors(self, client: Client, bookmark: Bookmark) -> bool:
        saved = datetime.fromtimestamp(bookmark.post.saved_at or 0, UTC).isoformat()
        for id in (id for id, each in (await _seen_lists(client)).items() if each["public"]):
            asked = {"listId": id, "cursor": {"id": bookmark.id or "~", "createdAt": saved}}
            query = {"input": json.dumps({"json": asked, "meta": {"values": {"cursor.createdAt": ["Date"]}}})}
            page = answer(await client.send("GET", _PUBLIC_LIST, query=query, visitor=True))["result"]["data"]
            for each in page["json"]["bookmarks"]:
                if each["id"] == bookmark.id or each["content"].get("url") == bookmark.post.url:
                    return True
        return False

    async def _file(self, client: Client, bookmark: Bookmark, method: str) -> None:
        self.site.filings += 1
        for id in (bookmark.place or "").split():
            reply = await client.send(method, f"{_API}/lists/{id}/bookmarks/{bookmark.id}", write=True)
            if reply.status_code not in (204, 400):  # the second means that it was out already
                raise UnexpectedReplyError(reply.status_code)
