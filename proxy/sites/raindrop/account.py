"""Our own requests to Raindrop.io, and what is needed to read its bookmarks."""

from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime
from itertools import count
from typing import Any

from profiles.posts import Post, page_key
from proxy.errors import InterruptedByUserError, OutsideChangeError, SiteError, UnexpectedReplyError
from proxy.events import Bookmark, Survey
from proxy.sites.client import Client
from proxy.sites.parsing import ACCEPT_JSON, Paging, answer, as_list

type Item = dict[str, Any]

UNSORTED, TRASH = -1, -99
PAGE = 50  # the most that it allows


async def call(client: Client, method: str, path: str, **options: Any) -> Item:
    reply: Item = answer(await client.send(method, path, headers=ACCEPT_JSON, **options))
    if reply["result"] is not True:  # errors can come under 200
        raise UnexpectedReplyError(200)
    return reply


def in_trash(item: Item) -> bool:
    return bool(item["collection"]["$id"] == TRASH)


def _words(item: Item) -> str:
    """Everything that the user can add to a bookmark, so that any of it makes a decoy theirs."""
    marks = [highlight["text"] for highlight in item.get("highlights") or ()]
    parts = [item.get("excerpt"), item.get("note"), *marks, "(favourite)" if item.get("important") else ""]
    return "\n".join(filter(None, parts))


class _Loaded(set[str]):
    """What this conversation has already read."""


class Account:
    def __init__(self) -> None:
        self._user: str | None = None
        self._collections: dict[int, Item] = {}
        self._by_others = 0  # bookmarks that collaborators have put in the user's collections

    def is_own(self, item: Item) -> bool:
        creator = item.get("creatorRef") or item["user"]["$id"]
        return self._user in (None, str(creator["_id"] if isinstance(creator, dict) else creator))

    def knows_collection_of(self, item: Item) -> bool:
        return item["collection"]["$id"] in (UNSORTED, *self._collections)

    def bookmark(self, item: Item) -> Bookmark:
        post = Post(
            url=item["link"],
            title=item["title"],
            tags=tuple(item["tags"]),
            notes=_words(item),
            public=bool(self._collections.get(item["collection"]["$id"], {}).get("public")),
            saved_at=datetime.fromisoformat(item["created"]).timestamp(),
        )
        return Bookmark(post, str(item["_id"]))

    async def _load_collections(self, client: Client) -> None:
        """A bookmark is public when its collection is."""
        if loaded := client.memo(_Loaded):
            return
        # Each prefix is asked only what its own clients ask it.
        public_api = client.login.base.endswith("/rest/v1")
        paths = ["/collections", "/collections/childrens"] if public_api else ["/collections/all"]
        replies = [await call(client, "GET", path) for path in paths]
        self._collections = {each["_id"]: each for reply in replies for each in reply["items"]}
        self._user = client.login.account
        loaded.add("collections")

    async def history(self, client: Client) -> AsyncIterator[list[Bookmark]]:
        await self._load_collections(client)
        own: dict[int, bool] = {}
        # Bookmarks with one date, or a deletion, can shift an item across a page's edge. The other order finds it.
        for order in ("-created", "created"):
            paging = Paging()
            for number in count():
                query = {"sort": order, "perpage": str(PAGE), "page": str(number)}
                page = await call(client, "GET", "/raindrops/0", query=query)
                paging.check(item["_id"] for item in page["items"])
                fresh = [item for item in page["items"] if item["_id"] not in own]
                own |= {item["_id"]: self.is_own(item) for item in fresh}
                yield [self.bookmark(item) for item in fresh if own[item["_id"]]]
                if len(page["items"]) < PAGE or (number + 1) * PAGE >= page["count"]:
                    break
            if len(own) >= page["count"]:
                self._by_others = len(own) - sum(own.values())
                return
        raise OutsideChangeError(60)

    async def survey(self, client: Client) -> Survey:
        await self._load_collections(client)
        page = await call(client, "GET", "/raindrops/0", query={"perpage": str(PAGE), "page": "0"})
        newest = [self.bookmark(item) for item in page["items"] if self.is_own(item)]
        return Survey(page["count"] - self._by_others, newest)

    async def find(self, client: Client, url: str, known_id: str | None) -> list[Bookmark]:
        known = await self._get(client, known_id) if known_id else None
        if known and page_key(known.post.url) == page_key(url):
            return [known]
        response = await client.send("POST", "/import/url/exists", json={"urls": [url]}, headers=ACCEPT_JSON)
        reply = answer(response)
        if reply.get("error") or reply.get("errorMessage"):  # "result" is false for "not found" as well
            raise UnexpectedReplyError(response.status_code)
        return [found for id in as_list(reply["ids"]) if (found := await self._get(client, id))]

    async def _get(self, client: Client, id: object) -> Bookmark | None:
        response = await client.send("GET", f"/raindrop/{id}", headers=ACCEPT_JSON)
        if response.status_code == 404 or in_trash(item := answer(response)["item"]):
            return None
        if item["collection"]["$id"] != UNSORTED:
            await self._load_collections(client)
        return self.bookmark(item)

    async def create(self, client: Client, post: Post) -> Bookmark:
        collection = await self._public_collection(client) if post.public else UNSORTED
        item: Item = {"link": post.url, "title": post.title, "note": post.notes, "tags": post.tags}
        public_api = client.login.base.endswith("/rest/v1")
        item |= {"collection": {"$id": collection}} if public_api else {"collectionId": collection}
        return self.bookmark((await call(client, "POST", "/raindrop", json=item, write=True))["item"])

    async def _public_collection(self, client: Client) -> int:
        await self._load_collections(client)
        sizes = {
            id: each.get("count", 0)
            for id, each in self._collections.items()
            if each.get("public") and not each.get("collaborators") and str(each["user"]["$id"]) == self._user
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
