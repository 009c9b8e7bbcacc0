"""Making linkding's bookmarks private, which it calls not shared."""

from collections.abc import Sequence

from profiles.posts import tag_key
from proxy.events import Bookmark
from proxy.sites.client import Client
from proxy.sites.hiding import Hider
from proxy.sites.linkding import Linkding, api
from proxy.sites.parsing import ACCEPT_JSON

_BATCH = 500  # Django refuses a form with over 1,000 fields
_FEW = 20  # up to this many are fetched singly


class LinkdingHider(Hider[Linkding]):
    traces = "A visitor may see gaps in the bookmarks' ids."

    def batch(self, client: Client) -> int:
        return _BATCH if client.login.kind == "cookie" else 1

    def edit_url(self, bookmark: Bookmark) -> str:
        return f"{self.site.url}/bookmarks" + (f"/{bookmark.id}/edit" if bookmark.id else "")

    async def locate(self, client: Client, wanted: Sequence[Bookmark]) -> list[Bookmark]:
        urls = {each.post.url for each in wanted}
        if len(wanted) <= _FEW:
            found = [each for one in wanted for each in await api.find(client, one.post.url, one.id)]
            return list({each.id: each for each in found if each.post.url in urls}.values())
        return [each async for page in api.everything(client) for each in page if each.post.url in urls]

    async def obstacle(self, client: Client, found: Bookmark, *, public: bool) -> str | None:
        if client.login.kind == "cookie":
            return None
        # The API applies the user's rules again at every change.
        ruled = await api.auto_tags(client, found.post.url)
        if set(map(tag_key, ruled)) <= set(found.post.tag_keys):
            return None
        return (
            "Through its API, linkding would add tags to it by your auto-tagging rules. "
            "Log in to linkding in a browser that uses Tagveil, and try again."
        )

    async def change(self, client: Client, found: Sequence[Bookmark], *, public: bool) -> None:
        if client.login.kind == "token":
            [bookmark] = found
            path = f"/api/bookmarks/{bookmark.id}/"
            await client.send("PATCH", path, json={"shared": public}, headers=ACCEPT_JSON, write=True)
            return
        form = {
            "csrfmiddlewaretoken": api.csrf_token(client),
            "bulk_action": "bulk_share" if public else "bulk_unshare",
            "bulk_execute": "",
            "bookmark_id": [each.id or "" for each in found],
        }
        referer = {"referer": f"{client.login.base}/bookmarks"}
        await client.send("POST", "/bookmarks/action", form=form, headers=referer, write=True)
