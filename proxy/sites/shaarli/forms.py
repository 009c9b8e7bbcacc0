"""Our own requests to Shaarli's forms, in the order that a browser makes them."""

import asyncio
import re
from dataclasses import replace
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

from mitmproxy import http
from selectolax.lexbor import LexborHTMLParser

from profiles.exports.netscape import read_netscape
from profiles.posts import Post
from proxy.errors import LoggedOutError, UnexpectedReplyError
from proxy.events import Bookmark, Survey
from proxy.sites.client import Client
from proxy.sites.shaarli import pages

_FORM = "/admin/shaare"


def sent_to_login(response: http.Response) -> bool:
    return response.status_code == 302 and urlsplit(response.headers.get("location", "")).path.endswith(
        "/login"
    )


class _OpenForm(dict[str, str | None]):
    """The hidden fields of the form that was opened last."""


class Forms:
    def __init__(self) -> None:
        self.separator = " "
        self.habits: set[str] = set()  # optional steps that the user's browser has been seen to take

    def learn_separator(self, page: LexborHTMLParser) -> None:
        self.separator = pages.field(page, "tags_separator") or self.separator

    async def _page(self, client: Client, path: str, query: dict[str, str] | None = None) -> LexborHTMLParser:
        response = await client.send("GET", path, query=query)
        page = await asyncio.to_thread(pages.parse, response)
        if response.status_code != 200 or not pages.is_whole(response):
            raise UnexpectedReplyError(response.status_code)
        if not page.css_first('a[href$="/admin/logout"]') and page.css_first(
            '[name="password"], a[href*="/login"]'
        ):
            raise LoggedOutError
        self.learn_separator(page)
        return page

    async def _form(self, client: Client, path: str, query: dict[str, str] | None = None) -> Bookmark | None:
        page = await self._page(client, path, query)
        if pages.field(page, "lf_url") is None:
            raise UnexpectedReplyError(200)
        hidden = ("save_edit", "token", "returnurl")
        client.memo(_OpenForm).update({name: pages.field(page, name) for name in hidden})
        return pages.edited(page, self.separator)

    async def survey(self, client: Client) -> Survey:
        page = await self._page(client, "/")
        return Survey(pages.total(page), pages.listed(page))

    async def find(self, client: Client, url: str, known_id: str | None) -> list[Bookmark]:
        if known_id is None and "add-shaare" in self.habits:
            await client.send("GET", "/admin/add-shaare")
        # The form for a known URL is its edit form. Unlike the list, no filter of the user's applies to it.
        found = await self._form(client, _FORM, {"post": url})
        if found is None or known_id in (None, found.id):
            return [found] if found else []
        # Either the URL is held twice or a backup was restored. Only the export has the dates that tell.
        copies = [each for each in await self.everything(client) if each.post.url == found.post.url]
        if len(copies) == 1:
            return [Bookmark(replace(found.post, saved_at=copies[0].post.saved_at), found.id)]
        other = await self._form(client, f"{_FORM}/{known_id}") if await self._has(client, known_id) else None
        return [found, other] if other and other.post.url == found.post.url else [found]

    async def _has(self, client: Client, id: str | None) -> bool:
        return (await client.send("GET", f"{_FORM}/{id}")).status_code != 302

    async def create(self, client: Client, post: Post) -> Bookmark | None:
        form = client.memo(_OpenForm)
        if "metadata" in self.habits:
            await client.send("GET", "/admin/metadata", query={"url": post.url}, slow=True, by_script=True)
        await client.think()
        fields = {
            "lf_url": post.url,
            "lf_title": post.title,
            "lf_description": post.notes,
            "lf_tags": self.separator.join(post.tags),
            "lf_private": None if post.public else "on",
            "save_edit": form["save_edit"],
            "token": form["token"],
            "source": "",
            "returnurl": form["returnurl"],
        }
        filled = {name: value for name, value in fields.items() if value is not None}
        response = await client.send("POST", _FORM, form=filled, write=True)
        _, _, anchor = response.headers.get("location", "").partition("#")
        if response.status_code != 302 or not anchor:
            raise UnexpectedReplyError(response.status_code)
        # The list that a browser lands on shows the id. It shows notes only as formatted text.
        shown = pages.anchored(await self._page(client, "/"), anchor)
        if shown is None or shown.post.url != post.url or post.notes != post.notes.strip():
            shown = await self._form(client, _FORM, {"post": post.url})
        else:
            shown = Bookmark(replace(shown.post, notes=post.notes), shown.id)
        if shown is None or "date" not in response.headers:
            return shown
        saved_at = parsedate_to_datetime(response.headers["date"]).timestamp()
        return Bookmark(replace(shown.post, saved_at=saved_at), shown.id)

    async def delete(self, client: Client, stored: Bookmark) -> None:
        query = {"id": stored.id or "", "token": client.memo(_OpenForm)["token"] or ""}
        await client.send("GET", f"{_FORM}/delete", query=query, write=True)

    async def everything(self, client: Client) -> list[Bookmark]:
        reply = await client.send("GET", "/admin/token")
        token = (reply.raw_content or b"").decode(errors="replace")
        if not re.fullmatch(r"\w{40}", token):
            raise LoggedOutError if 'name="password"' in token else UnexpectedReplyError(reply.status_code)
        reply = await client.send(
            "POST", "/admin/export", form={"selection": "all", "token": token}, slow=True
        )
        text = (reply.raw_content or b"").decode(errors="replace")
        if reply.status_code != 200 or not text.rstrip().endswith("</DL><p>"):
            raise UnexpectedReplyError(reply.status_code)
        return await asyncio.to_thread(lambda: [Bookmark(post) for post in read_netscape(text)])
