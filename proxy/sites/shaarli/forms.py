"""Our own requests to Shaarli's website, under a browser's session."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from profiles.errors import TagveilError
from profiles.exports.netscape import read_netscape
from profiles.posts import Post, page_key
from proxy.errors import LoggedOutError, UnexpectedReplyError
from proxy.events import Bookmark, Survey
from proxy.sites import parsing
from proxy.sites.base import DeclinedError
from proxy.sites.client import Client, Reply
from proxy.sites.parsing import digest
from proxy.sites.shaarli import feed, pages, tags, touches

_FORM = "/admin/shaare"
_UNREAD_FILTER = 'a[href$="/readitlater/toggle-filter"]'
_EXPORTED_TIMES = re.compile(r'^<DT><A HREF="(.*?)" ADD_DATE="(\d++)" LAST_MODIFIED="(\d++)"', re.MULTILINE)
_MOST_FROM_FEED = 5000  # Shaarli builds the whole feed in memory


def sent_to_login(response: Reply) -> bool:
    return response.status_code == 302 and urlsplit(response.headers.get("location", "")).path.endswith(
        "/login"
    )


class _OpenForm(dict[str, str | None]):
    """The fields of the form that was opened last."""


class Forms:
    def __init__(self) -> None:
        self.separator, self.knows_separator = " ", False
        self.opens_add_page = False  # an optional step that the user's browser has been seen to take
        self.may_be_filtered = True  # by the Read-it-later plugin, until a list shows that it is not in use
        self._form_fetches = True  # the page's title, unless a list shows that a script does that

    def learn_separator(self, page: LexborHTMLParser) -> None:
        if shown := pages.separator(page):
            self.separator, self.knows_separator = shown, True

    def tags_in(self, text: str) -> tuple[str, ...]:
        return tags.typed(text, self.separator)

    async def _page(self, client: Client, path: str, query: dict[str, str] | None = None) -> LexborHTMLParser:
        return await self._read(await client.send("GET", path, query=query))

    async def _read(self, response: Reply) -> LexborHTMLParser:
        page = await asyncio.to_thread(pages.parse, response)
        if response.status_code != 200 or not pages.is_whole(response):
            raise UnexpectedReplyError(response.status_code)
        if not page.css_first('a[href$="/admin/logout"], [name="lf_url"]') and page.css_first(
            '[name="password"], a[href*="/login"]'
        ):
            raise LoggedOutError
        self.learn_separator(page)
        return page

    def _form(self, client: Client, page: LexborHTMLParser) -> Bookmark | None:
        if pages.field(page, "lf_url") is None:
            raise UnexpectedReplyError(200)
        kept = ("lf_url", "save_edit", "token", "returnurl")
        client.memo(_OpenForm).update({name: pages.field(page, name) for name in kept})
        return pages.edited(page, self.separator)

    async def _list(self, client: Client) -> LexborHTMLParser:
        page = await self._page(client, "/")
        self._form_fetches = page.css_first('script[src*="/metadata"]') is None
        self.may_be_filtered = page.css_first(_UNREAD_FILTER) is not None
        if page.css_first(f"{_UNREAD_FILTER}.filter-on"):
            raise TagveilError(
                "Shaarli's Read-it-later filter hides your other bookmarks from Tagveil too. Switch it off "
                "above the list, and Tagveil will carry on."
            )
        return page

    async def survey(self, client: Client) -> Survey:
        page = await self._list(client)
        if survey := pages.survey(page):
            return survey
        # The feed does not say what is private, and a theme may leave out a tag. Give what they agree on.
        entries = await feed.newest(client, 20)
        in_feed = {(entry.url, entry.tags) for entry in entries}
        listed = pages.listed(page) if pages.marks_private(page) else []
        agreed = [each for each in listed if (each.post.url, each.post.tags) in in_feed]
        return Survey(newest=agreed, stamp=digest(entries))

    async def find(self, client: Client, url: str, known_id: str | None) -> list[Bookmark]:
        if known_id is None and self.opens_add_page:
            await client.send("GET", "/admin/add-shaare")
        return await self._copies(client, url)

    async def _copies(self, client: Client, url: str) -> list[Bookmark]:
        # The form for a known URL is its edit form. Unlike the list, no filter of the user's applies to it.
        query = {"post": url} | ({"title": urlsplit(url).netloc or "-"} if self._form_fetches else {})
        page = await self._page(client, _FORM, query)
        found, tidied = self._form(client, page), pages.field(page, "lf_url")
        copies = await self._in_feed(client, found.post.url, found) if found else []
        # The form tidies the address first, so it misses a note, and a page saved with a tracking code.
        return copies if url == tidied else copies + await self._in_feed(client, url, None)

    async def _in_feed(self, client: Client, url: str, found: Bookmark | None) -> list[Bookmark]:
        entries, copies = await feed.for_url(client, url), {found.id: found} if found else {}
        for entry in entries:
            copy, is_pinned = found if len(entries) == 1 else None, False
            if copy is None or entry.modified_at != entry.saved_at:
                id, is_pinned = await touches.permalink(client, entry.hash)
                copy = copy or copies.get(id) or await self.by_id(client, id)
            if copy and copy.post.url == url:
                copies[copy.id] = self._dated(touches.pinned(copy) if is_pinned else copy, entry)
        return list(copies.values())

    async def by_id(self, client: Client, id: str | None) -> Bookmark | None:
        if not (id and id.isdecimal()):
            return None
        reply = await client.send("GET", f"{_FORM}/{id}")
        return None if reply.status_code == 302 else self._form(client, await self._read(reply))

    def _dated(self, found: Bookmark, entry: feed.Entry) -> Bookmark:
        post = replace(found.post, saved_at=entry.saved_at)
        # The form shows a stored `read later` as it does two tags.
        if self.tags_in(self.separator.join(entry.tags)) == post.tags:
            post = replace(post, tags=entry.tags)
        return replace(found, post=post, modified_at=entry.modified_at)

    async def create(self, client: Client, post: Post) -> Bookmark | None:
        url = client.memo(_OpenForm)["lf_url"] or ""  # as Shaarli has tidied it, and will look it up
        if page_key(url) != page_key(post.url):
            raise DeclinedError("Shaarli would change this page's address.")
        await client.think()
        await self.save(client, replace(post, url=url))
        stored = await self._copies(client, url)
        return stored[0] if [each.post.title for each in stored] == [post.title.strip()] else None

    async def save(self, client: Client, post: Post, over: Bookmark | None = None) -> None:
        if not self.knows_separator:  # a form with a tag in it shows the separator in any theme
            await self._page(client, _FORM, {"post": post.url, "title": post.title or "-", "tags": "a"})
        form = client.memo(_OpenForm)
        fields = {
            "lf_id": over.id if over else None,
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
        if response.status_code != 302:
            raise UnexpectedReplyError(response.status_code)

    async def delete(self, client: Client, stored: Bookmark) -> None:
        query = {"id": stored.id or "", "token": client.memo(_OpenForm)["token"] or ""}
        await client.send("GET", f"{_FORM}/delete", query=query, write=True)

    async def everything(self, client: Client) -> list[Bookmark]:
        if self.may_be_filtered:
            await self._list(client)
        text = await self.export(client)
        posts = await asyncio.to_thread(lambda: list(read_netscape(text)))
        times = {(url, float(saved)): float(then) for url, saved, then in _EXPORTED_TIMES.findall(text)}
        says_all = bool(times)  # since 0.12.2, in most themes: an entry with no such time was never edited
        if posts and not says_all:
            with suppress(UnexpectedReplyError):
                entries = await feed.newest(client, _MOST_FROM_FEED)
                times = {(entry.url, entry.saved_at): entry.modified_at for entry in entries}

        def dated(post: Post) -> Bookmark:
            modified_at = times.get((post.url, post.saved_at or 0), post.saved_at if says_all else None)
            return Bookmark(replace(post, tags=tags.counted(post.tags)), modified_at=modified_at)

        return await asyncio.to_thread(lambda: touches.with_pins(list(map(dated, posts))))

    async def token(self, client: Client) -> str:
        """For one write. Unlike a page, it takes no message that was meant for the user."""
        reply = await client.send("GET", "/admin/token")
        token = parsing.text(reply)
        if not re.fullmatch(r"\w{40}", token):
            raise LoggedOutError if 'name="password"' in token else UnexpectedReplyError(reply.status_code)
        return token

    async def export(self, client: Client) -> str:
        form = {"selection": "all", "token": await self.token(client)}
        reply = await client.send("POST", "/admin/export", form=form, slow=True)
        text = parsing.text(reply)
        if reply.status_code != 200 or not text.rstrip().endswith("</DL><p>"):
            raise UnexpectedReplyError(reply.status_code)
        return text
