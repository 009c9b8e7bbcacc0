"""Raindrop.io: /rest/v1 for other people's clients (token), and /v1 for its own apps (cookies)."""

import re
from collections.abc import AsyncIterator, Iterable, Mapping
from datetime import datetime
from itertools import count
from typing import Any
from urllib.parse import urlsplit

from profiles.posts import Post, page_key
from proxy.errors import OutsideChangeError, UnexpectedReplyError
from proxy.events import Bookmark, Survey
from proxy.sites.base import Site
from proxy.sites.client import Client, Reply, Request
from proxy.sites.parsing import ACCEPT_JSON, Paging, answer, as_list, digest

type Item = dict[str, Any]

UNSORTED, TRASH = -1, -99
PAGE = 50  # the most that it allows
API = "https://api.raindrop.io"
CALL_SECONDS = 1.0  # half of the 120 a minute, which leaves the rest to the user
_RESERVE = 10


async def call(client: Client, method: str, path: str, **options: Any) -> Item:
    reply: Item = answer(await client.send(method, path, headers=ACCEPT_JSON, **options))
    if reply["result"] is not True:  # errors can come under 200
        raise UnexpectedReplyError(200)
    return reply


def _is_for_others(base: str) -> bool:
    """Each prefix is spoken to only as its own clients speak to it."""
    return base.endswith("/rest/v1")


def filed_in(base: str, collection: int) -> Item:
    return {"collection": {"$id": collection}} if _is_for_others(base) else {"collectionId": collection}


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


class Raindrop(Site):
    label = "Raindrop.io"
    default_url = API
    hosted = True
    takes_token = True
    token_help = (
        "A test token. In Raindrop.io, make an app under Settings, Integrations, and then its test token."
    )

    def __init__(self, url: str) -> None:
        hosted = urlsplit(url).netloc in ("raindrop.io", "app.raindrop.io")
        self._root = API if hosted else re.sub("(/rest)?/v1$", "", url)
        self._user: str | None = None
        self.collections: dict[int, Item] = {}
        self._places: dict[str, str] = {}  # by a bookmark's id
        self._by_others = 0  # bookmarks that collaborators have put in the user's collections
        super().__init__(url)

    def base_urls(self) -> Iterable[str]:
        return [f"{self._root}/rest/v1", f"{self._root}/v1"]

    def turned_down(self, request: Request, response: Reply) -> bool:
        start = (response.raw_content or b"")[:200]
        return response.status_code == 401 or re.search(rb'"auth":\s*false', start) is not None

    async def identify(self, client: Client, expected: str | None) -> str:
        return str((await call(client, "GET", "/user"))["user"]["_id"])

    def spacing(self, request: Request) -> Mapping[str, float]:
        return {"call": CALL_SECONDS}

    def exhausted_for(self, response: Reply, now: float) -> float:
        left, reset = (response.headers.get(f"x-ratelimit-{name}", "") for name in ("remaining", "reset"))
        return float(reset) - now if left.isdecimal() and reset.isdecimal() and int(left) < _RESERVE else 0.0

    async def stamp(self, client: Client) -> str:
        page = await call(client, "GET", "/raindrops/0", query={"sort": "-lastUpdate", "perpage": "5"})
        await self._read_collections(client)
        return digest(
            page["count"],
            [(item["_id"], item["lastUpdate"], item["tags"]) for item in page["items"]],
            sorted((id, each.get("count", 0)) for id, each in self.collections.items() if self.is_public(id)),
        )

    def is_own(self, item: Item) -> bool:
        creator = item.get("creatorRef") or item["user"]["$id"]
        return self._user in (None, str(creator["_id"] if isinstance(creator, dict) else creator))

    def _lineage(self, collection: int | None) -> list[Item]:
        """It and those above it, whose public link and collaborators it inherits."""
        line: list[Item] = []
        while collection in self.collections and self.collections[collection] not in line:
            line.append(self.collections[collection])
            collection = (line[-1].get("parent") or {}).get("$id")
        return line

    def is_shared(self, collection: int) -> bool:
        line = self._lineage(collection)
        return any(
            each.get("collaborators") or self._user not in (None, str(each["user"]["$id"])) for each in line
        )

    def is_public(self, collection: int) -> bool | None:
        """Whether anybody else can see what is in it. None for a collection that we have not seen."""
        if collection not in self.collections:
            return False if collection == UNSORTED else None
        return self.is_shared(collection) or any(each.get("public") for each in self._lineage(collection))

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
        if not client.memo(_Loaded):
            await self._read_collections(client)

    async def _read_collections(self, client: Client) -> None:
        paths = ["", "/childrens"] if _is_for_others(client.login.base) else ["/all"]
        replies = [await call(client, "GET", f"/collections{path}") for path in paths]
        self.collections = {each["_id"]: each for reply in replies for each in reply["items"]}
        self._user = client.login.account or self._user
        client.memo(_Loaded).add("collections")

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

    async def find(self, client: Client, url: str, known_id: str | None = None) -> list[Bookmark]:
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
