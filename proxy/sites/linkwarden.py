"""Linkwarden, by an access token. Others see a link while its collection is public or has members."""

from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import urljoin

from profiles.posts import Post
from proxy.errors import OutsideChangeError, UnexpectedReplyError
from proxy.events import Bookmark
from proxy.sites import markup
from proxy.sites.base import Site
from proxy.sites.client import Client, Reply, Request
from proxy.sites.hiding import Hider
from proxy.sites.parsing import Paging, answer, as_list, digest, get_json, text

type Item = dict[str, Any]
type Collections = dict[int, Item]

SHELTER = "Private"  # the collection that hidden links move to
_API, _SHELTERED = "/api/v1", "-"
_BATCH = 25  # the server changes them one by one, and moves each one's files


class _LastRead:
    collections: Collections


async def _collections(client: Client) -> Collections:
    """Each is marked with whether it is `ours`, and whether it is `seen` by anybody else."""
    collections = {x["id"]: x for x in as_list((await get_json(client, f"{_API}/collections"))["response"])}
    for each in collections.values():
        each["ours"] = str(each["ownerId"]) == client.login.account
        each["seen"] = bool(each["isPublic"] or each["members"]) or not each["ours"]
    return collections


def _is_shelter(collection: Item) -> bool:
    """Not a nested one, which could be handed its parent's members."""
    return collection["name"] == SHELTER and not collection["seen"] and not collection.get("parentId")


class Linkwarden(Site):
    label = "Linkwarden"
    refusal = "Tagveil posts no decoys on Linkwarden, which would fetch and preserve each one by itself."
    unjudged = "Your collections' names and the preserved copies of pages are not judged."
    takes_token = True
    token_help = "An access token. In Linkwarden, make one under Settings, Access Tokens."

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.ids: dict[str, int] = {}  # by URL, as last seen

    @classmethod
    def recognise(cls, page: Reply, url: str) -> str | None:
        parsed = markup.html(text(page))
        title, is_app = parsed.css_first("title"), parsed.css_first("script#__NEXT_DATA__")
        return urljoin(url, "/").rstrip("/") if is_app and title and title.text() == "Linkwarden" else None

    def turned_down(self, request: Request, response: Reply) -> bool:
        """A link that has been deleted gets a 401 too."""
        return response.status_code == 401 and "is not accessible" not in text(response)

    async def identify(self, client: Client, expected: str | None) -> str:
        return str((await get_json(client, f"{_API}/users/me"))["response"]["id"])

    async def stamp(self, client: Client) -> str:
        newest = (await get_json(client, f"{_API}/search"))["data"]["links"]
        return digest(
            [(x["id"], x["name"], x["url"], x["description"], x["tags"], x["collectionId"]) for x in newest],
            [(id, x["seen"], x["_count"]) for id, x in sorted((await _collections(client)).items())],
        )

    async def history(self, client: Client) -> AsyncIterator[Sequence[Bookmark]]:
        collections, paging, query, listed = await _collections(client), Paging(), dict[str, int](), 0
        while True:
            page = (await get_json(client, f"{_API}/search", **query))["data"]
            paging.check(link["id"] for link in as_list(page["links"]))
            listed += len(page["links"])
            yield self.bookmarks(client, page["links"], collections)
            if not page["nextCursor"]:
                break
            query["cursor"] = page["nextCursor"]
        # The list just ends if the link that a cursor names is deleted.
        if listed < sum(each["_count"]["links"] for each in collections.values()):
            raise OutsideChangeError(30)

    def bookmarks(self, client: Client, links: Sequence[Item], collections: Collections) -> list[Bookmark]:
        """The user's own, without those that other members have added."""
        found = []
        for link in links:
            collection = collections.get(link["collectionId"])
            if collection is None:  # it has only just been made
                raise OutsideChangeError(5)
            if str(link.get("createdById") or collection["ownerId"]) != client.login.account:
                continue
            post = Post(
                url=link["url"] or f"{self.url}/links/{link['id']}",  # an uploaded file has none
                title=link["name"] or "",
                tags=tuple(tag["name"] for tag in link["tags"]),
                notes=link["description"] or "",
                public=collection["seen"],
                saved_at=datetime.fromisoformat(link["createdAt"]).timestamp(),
            )
            place = _SHELTERED if _is_shelter(collection) else str(collection["id"])
            self.ids[post.url] = link["id"]
            found.append(Bookmark(post, str(link["id"]), place=place, filed_later=True))
        return found


class LinkwardenHider(Hider[Linkwarden]):
    private_place = _SHELTERED
    traces = (
        f"On Linkwarden only a collection can be public or shared, so each bookmark moves to one called {SHELTER}. "
        "Undoing moves it back. A visitor may see a collection's count fall, and gaps in the links' ids."
    )

    def batch(self, client: Client) -> int:
        return _BATCH

    def edit_url(self, bookmark: Bookmark) -> str:
        return f"{self.site.url}/links/{bookmark.id or ''}"

    async def locate(self, client: Client, wanted: Sequence[Bookmark]) -> list[Bookmark]:
        replies = [await client.send("GET", f"{_API}/links/{id}") for id in {x.id for x in wanted if x.id}]
        links = [answer(reply)["response"] for reply in replies if reply.status_code != 401]
        collections = await _collections(client)
        client.memo(_LastRead).collections = collections
        urls, found = {each.post.url for each in wanted}, self.site.bookmarks(client, links, collections)
        if not urls <= {each.post.url for each in found}:
            found = [each async for page in self.site.history(client) for each in page]
        return [each for each in found if each.post.url in urls]

    async def obstacle(self, client: Client, found: Bookmark, *, public: bool) -> str | None:
        collection = next(
            (x for id, x in client.memo(_LastRead).collections.items() if str(id) == found.place), None
        )
        if collection is None or not collection["seen"]:
            return "The collection that it came from is gone, or is now private. Move it on the site."
        if not collection["ours"]:
            return (
                f"It is in the shared collection “{collection['name']}”, and only its owner can move it out."
            )
        return None

    async def change(self, client: Client, found: Sequence[Bookmark], *, public: bool) -> None:
        shelter, moves = None if public else await self._shelter(client), defaultdict(list)
        for each in found:
            moves[shelter or int(each.place or "")].append({"id": int(each.id or "")})
        for collection, links in moves.items():
            # A PUT of one link blanks whatever it leaves out. This one reads the rest from the database.
            body = {"links": links, "removePreviousTags": False, "newData": {"collectionId": collection}}
            reply = await client.send("PUT", f"{_API}/links", json=body, write=True)
            if reply.status_code >= 500:
                raise UnexpectedReplyError(reply.status_code)

    async def shown_to_visitors(self, client: Client, bookmark: Bookmark) -> bool | None:
        id = bookmark.id or self.site.ids.get(bookmark.post.url)
        if id is None:
            return None
        return (
            answer(await client.send("GET", f"{_API}/public/links/{id}", visitor=True))["response"]
            is not None
        )

    async def _shelter(self, client: Client) -> int:
        shelter = next(filter(_is_shelter, client.memo(_LastRead).collections.values()), None)
        if shelter is None:
            reply = await client.send("POST", f"{_API}/collections", json={"name": SHELTER}, write=True)
            shelter = answer(reply)["response"]
        return int(shelter["id"])
