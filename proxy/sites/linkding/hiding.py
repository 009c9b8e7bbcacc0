"""Making linkding's bookmarks private, which it calls not shared."""

from collections.abc import Collection, Sequence

from mitmproxy import http

from profiles.exports.entries import split_words
from profiles.posts import tag_key
from proxy.events import Bookmark
from proxy.sites.base import Route
from proxy.sites.client import Client
from proxy.sites.hiding import Hider, Save, given, set_flag
from proxy.sites.linkding import Linkding, api
from proxy.sites.parsing import ACCEPT_JSON, sent_fields

_BATCH = 500  # Django refuses a form with over 1,000 fields
_FEW = 20  # up to this many are fetched singly
_NO = ("", "false", "0", "no", "off", "n", "f")


class LinkdingHider(Hider[Linkding]):
    saving = ("save", "api save")
    opening = ("new form", "check")
    traces = "A visitor may see gaps in the bookmarks' ids."

    def batch(self, client: Client) -> int:
        return _BATCH if client.login.kind == "cookie" else 1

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

    def saves(self, route: Route, request: http.Request) -> list[Save]:
        sent = sent_fields(request)
        id = next((part for part in self.site.path_of(request).split("/") if part.isdecimal()), None)
        fields = given(sent, url="url", title="title")
        if texts := given(sent, description="description", notes="notes"):
            fields["notes"] = "\n".join(texts.values())
        if route.name == "save":
            fields["tags"] = split_words(sent.get("tag_string", ""))
            return [Save(fields, str(sent.get("shared", "")).lower() not in ("", "false"), id)]
        if "tag_names" in sent:
            names = request.urlencoded_form.get_all("tag_names") or sent["tag_names"]
            fields["tags"] = split_words(names if isinstance(names, str) else " ".join(map(str, names)))
        if "shared" not in sent:  # the user's default applies only to the form
            return [Save(fields, None if id else False, id)]
        return [Save(fields, str(sent["shared"]).lower() not in _NO, id)]

    def make_private(self, route: Route, request: http.Request, positions: Collection[int]) -> None:
        set_flag(request, "shared", False, None if route.name == "save" else "false")


HIDER = LinkdingHider
