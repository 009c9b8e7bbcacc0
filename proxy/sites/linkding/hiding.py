"""Making linkding's bookmarks private, which it calls not shared."""

import asyncio
from collections.abc import Sequence

from profiles.posts import tag_key
from proxy.errors import UnexpectedReplyError
from proxy.events import Bookmark
from proxy.sites.client import Client
from proxy.sites.hiding import USE_BROWSER, Hider
from proxy.sites.linkding import Linkding, api
from proxy.sites.parsing import ACCEPT_JSON, get_json

_BATCH = 500  # Django refuses a form with over 1,000 fields
_PATCHES, _TOGETHER = 25, 1000  # between two entries in the journal, and after one look-up
_FEW = 20  # up to this many are fetched singly
_LISTED_PER_REQUEST = 15  # listing so many costs linkding what fetching one does


class _Ruled(dict[str, list[str] | None]):
    """By URL, in the order of the work: the tags that the user's rules would add, once we have asked."""


class LinkdingHider(Hider[Linkding]):
    traces = (
        "A visitor may see gaps in the bookmarks' ids. If favicons or previews are on, their files stay open to "
        "anyone, under names made from the address. So they confirm a guess that someone here saved that site or page."
    )

    def batch(self, client: Client) -> int:
        return _BATCH if client.login.kind == "cookie" else _PATCHES

    def together(self, client: Client) -> int:
        return _TOGETHER

    def edit_url(self, bookmark: Bookmark) -> str:
        return f"{self.site.url}/bookmarks" + (f"/{bookmark.id}/edit" if bookmark.id else "")

    async def locate(self, client: Client, wanted: Sequence[Bookmark]) -> list[Bookmark]:
        urls = {each.post.url for each in wanted}
        client.memo(_Ruled).update(dict.fromkeys(each.post.url for each in wanted))
        if len(wanted) <= _FEW or await self._is_quicker_singly(client, wanted):
            found = [each for one in wanted for each in await api.find(client, one.post.url, one.id)]
            return list({each.id: each for each in found if each.post.url in urls}.values())
        return [each async for page in api.everything(client) for each in page if each.post.url in urls]

    async def _is_quicker_singly(self, client: Client, wanted: Sequence[Bookmark]) -> bool:
        total: int = (await get_json(client, api.LISTS[0], limit=1))["count"]
        return all(each.id for each in wanted) and len(wanted) * _LISTED_PER_REQUEST < total

    async def obstacle(self, client: Client, found: Bookmark, *, public: bool) -> str | None:
        if client.login.kind == "cookie":
            return None
        # The API applies the user's rules again at every change.
        ruled = client.memo(_Ruled).pop(found.post.url, None)
        if ruled is None:
            ruled = await api.auto_tags(client, found.post.url)
        if set(map(tag_key, ruled)) <= set(found.post.tag_keys):
            return None
        return f"Through its API, linkding would add tags to it by your auto-tagging rules. {USE_BROWSER}"

    async def change(
        self, client: Client, found: Sequence[Bookmark], *, public: bool
    ) -> list[Bookmark] | None:
        if client.login.kind == "token":
            asking = asyncio.create_task(self._ask_ahead(client))
            try:
                stored = [await self._patch(client, each, public) for each in found]
                await asyncio.wait([asking])
            finally:
                asking.cancel()
                await asyncio.gather(asking, return_exceptions=True)  # `obstacle` meets any failure again
            return list(filter(None, stored)) if all(stored) else None
        form = {
            "csrfmiddlewaretoken": api.csrf_token(client),
            "bulk_action": "bulk_share" if public else "bulk_unshare",
            "bulk_execute": "",
            "bookmark_id": [each.id or "" for each in found],
        }
        referer = {"referer": f"{client.login.base}/bookmarks"}
        await client.send("POST", "/bookmarks/action", form=form, headers=referer, write=True)
        return None

    async def _patch(self, client: Client, bookmark: Bookmark, public: bool) -> Bookmark | None:
        path = f"{api.LISTS[0]}{bookmark.id}/"
        reply = await client.send("PATCH", path, json={"shared": public}, headers=ACCEPT_JSON, write=True)
        if reply.status_code >= 500:
            raise UnexpectedReplyError(reply.status_code)
        return api.bookmark(reply.json()) if reply.status_code == 200 else None

    async def _ask_ahead(self, client: Client) -> None:
        """For the next batch, while this one is written."""
        ruled = client.memo(_Ruled)
        async with client.beside() as other:
            for url in [url for url, tags in ruled.items() if tags is None][:_PATCHES]:
                ruled[url] = await api.auto_tags(other, url)

    async def shown_to_visitors(self, client: Client, bookmark: Bookmark) -> bool | None:
        query = {
            "q": api.search_words(bookmark.post.url),
            "user": client.login.account or "",
            "limit": str(api.PAGE),
        }
        reply = await client.send(
            "GET", "/api/bookmarks/shared/", query=query, headers=ACCEPT_JSON, visitor=True
        )
        if reply.status_code != 200:
            return None
        page = reply.json()
        if any(item["url"] == bookmark.post.url for item in page["results"]):
            return True
        return None if page["next"] else False
