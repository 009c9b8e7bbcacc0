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
from proxy.sites.parsing import ACCEPT_JSON, Paging, answer, as_list, digest

type Item = dict[str, Any]

UNSORTED, TRASH = -1, -99
PAGE = 50  # the most that it allows


async def call(client: Client, method: str, path: str, **options: Any) -> Item:
    reply: Item = answer(await client.send(method, path, headers=ACCEPT_JSON, **options))
    if reply["result"] is not True:  # errors can come under 200
        raise UnexpectedReplyError(200)
    return reply


def _collection_lists(client: Client) -> list[str]:
    """Each prefix is asked only what its own clients ask it."""
    public_api = client.login.base.endswith("/rest/v1")
    return ["/collections", "/collections/childrens"] if public_api else ["/collections/all"]


async def stamp(client: Client) -> str:
    page = await call(client, "GET", "/raindrops/0", query={"sort": "-lastUpdate", "perpage": "5"})
    collections = (await call(client, "GET", _collection_lists(client)[0]))["items"]
    return digest(
        page["count"],
        [(item["_id"], item["lastUpdate"], item["tags"]) for item in page["items"]],
        sorted((each["_id"], each.get("count", 0)) for each in collections if each.get("public")),
    )


def in_trash(item: Item) -> bool:
    return bool(item["collection"]["$id"] == TRASH)


def _marks(item: Item) -> tuple[str, ...]:
    signs = {
        "a highlight": item.get("highlights"),
        "a reminder": any((item.get("reminder") or {}).values()),  # one that was cleared keeps an empty date
        "a favourite mark": item.get("important"),
    }
    return tuple(mark for mark, given in signs.items() if given)


class _Loaded(set[str]):
    """What this conversation has already read."""


class Account:
    def __init__(self) -> None:
        self._user: str | None = None
        self._collections: dict[int, Item] = {}
        self._places: dict[str, str] = {}  # by a bookmark's id
        self._by_others = 0  # bookmarks that collaborators have put in the user's collections

    def is_own(self, item: Item) -> bool:
        creator = item.get("creatorRef") or item["user"]["$id"]
        return self._user in (None, str(creator["_id"] if isinstance(creator, dict) else creator))

    def is_public(self, collection: int) -> bool | None:
        """None for a collection that we have not seen."""
        known = {} if collection == UNSORTED else self._collections.get(collection)
        return None if known is None else bool(known.get("public"))

    def bookmark(self, item: Item) -> Bookmark:
        post = Post(
            url=item["link"],
            title=item["title"],
            tags=tuple(item["tags"]),
            notes="\n".join(filter(None, (item.get("excerpt"), item.get("note")))),
            public=bool(self.is_public(item["collection"]["$id"])),
            saved_at=datetime.fromisoformat(item["created"]).timestamp(),
        )
        id, place = str(item["_id"]), str(item["collection"]["$id"])
        self._places[id] = place
        # No `modified_at`: the server works on a bookmark by itself, and may move `lastUpdate` when it does.
        return Bookmark(post, id, place=place, marks=_marks(item))

    def place_of(self, id: str) -> str | None:
        """The collection that a bookmark was last seen in."""
        return self._places.get(id)

    async def load_collections(self, client: Client) -> None:
        """A bookmark is public when its collection is."""
        if loaded := client.memo(_Loaded):
            return
        replies = [await call(client, "GET", path) for path in _collection_lists(client)]
        self._collections = {each["_id"]: each for reply in replies for each in reply["items"]}
        self._user = client.login.account
        loaded.add("collections")

    async def history(self, client: Client) -> AsyncIterator[list[Bookmark]]:
        await self.load_collections(client)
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
        await self.load_collections(client)
        page = await call(client, "GET", "/raindrops/0", query={"perpage": str(PAGE), "page": "0"})
        newest = [self.bookmark(item) for item in page["items"] if self.is_own(item)]
        return Survey(page["count"] - self._by_others, newest)

    async def find(self, client: Client, url: str, known_id: str | None) -> list[Bookmark]:
        known = await self.get(client, known_id) if known_id else None
        if known and page_key(known.post.url) == page_key(url):
            return [known]
        response = await client.send("POST", "/import/url/exists", json={"urls": [url]}, headers=ACCEPT_JSON)
        reply = answer(response)
        if reply.get("error") or reply.get("errorMessage"):  # "result" is false for "not found" as well
            raise UnexpectedReplyError(response.status_code)
        return [found for id in as_list(reply["ids"]) if (found := await self.get(client, id))]

    async def get(self, client: Client, id: object) -> Bookmark | None:
        response = await client.send("GET", f"/raindrop/{id}", headers=ACCEPT_JSON)
        if response.status_code == 404 or in_trash(item := answer(response)["item"]):
            return None
        if item["collection"]["$id"] != UNSORTED:
            await self.load_collections(client)
        return self.bookmark(item)

    async def create(self, client: Client, post: Post) -> Bookmark:
        collection = await self._public_collection(client) if post.public else UNSORTED
        item: Item = {"link": post.url, "title": post.title, "note": post.notes, "tags": post.tags}
        public_api = client.login.base.endswith("/rest/v1")
        item |= {"collection": {"$id": collection}} if public_api else {"collectionId": collection}
        return self.bookmark((await call(client, "POST", "/raindrop", json=item, write=True))["item"])

    async def _public_collection(self, client: Client) -> int:
        await self.load_collections(client)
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
