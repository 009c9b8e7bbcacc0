"""Making Shaarli's bookmarks private."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode, urlsplit

from profiles.exports.netscape import read_netscape
from proxy.errors import OutsideChangeError, UnexpectedReplyError
from proxy.events import Bookmark
from proxy.sites.base import DeclinedError
from proxy.sites.client import Client, Login
from proxy.sites.hiding import USE_BROWSER, Hider, TakesPassword
from proxy.sites.parsing import answer
from proxy.sites.shaarli import Shaarli, api, feed, login_form, permalinks

_FEW = 5  # up to this many are looked up singly
_BATCH = 250  # Shaarli rewrites its log for each one, and the user's own saves wait meanwhile
# What the API takes out of any address that it is sent.
_TRACKING = re.compile(
    r"[?&](action_(object|ref|type)_map=|fb[_=]|PHPSESSID=|__scoop|utm_|xtor=|campaign_)|#(xtor=RSS-|tk\.rss_all)"
)
# What it takes apart and puts together again unchanged: no other scheme, empty part or control character.
_PLAIN_URL = re.compile(
    r"(?!.*[\x00-\x1f\x7f])https?://([^/?#@:]+(:[^/?#@]+)?@)?([^/?#@:\[\]]+|\[[\da-fA-F:]+\])(:[1-9]\d{0,4})?"
    r"(/[^?#]*)?(\?[^#]+)?(#.+)?(?<! )",
    re.DOTALL,
)
_NOTE_LINK = re.compile(r"/shaare/|/\?")


class _Links(dict[str | None, dict[str, Any]]):
    """The API's records, by id, as `locate` last read them."""


def _is_plain(url: str) -> bool:
    try:
        return _PLAIN_URL.fullmatch(url) is not None and urlsplit(url).port != 0
    except ValueError:  # such as a port above 65535, at which PHP gives up too
        return False


def _joined(export: str, entries: Sequence[feed.Entry], urls: set[str]) -> tuple[list[Bookmark], set[str]]:
    ids, in_feed = permalinks.ids(entries), defaultdict(list)
    for entry in entries:
        note = f"/shaare/{entry.hash}"
        in_feed[note if entry.url.endswith(note) else entry.url, entry.saved_at].append(entry)
    found, in_doubt = [], set()
    for post in (each for each in read_netscape(export) if each.url in urls):
        alike = in_feed[post.url, post.saved_at or 0]
        if len(alike) == 1 and (entry := alike[0]).hash in ids:
            found.append(Bookmark(replace(post, tags=entry.tags), ids[entry.hash], entry.modified_at))
        else:
            in_doubt.add(post.url)
    return [each for each in found if each.post.url not in in_doubt], in_doubt


class ShaarliHider(Hider[Shaarli], TakesPassword):
    traces = (
        "A visitor may see gaps in the bookmarks' ids, the number of your private links, and an “Edited” time "
        "on one that you make public again. Anyone whom you gave a private link to a bookmark can still read it. "
        "A thumbnail stays on the server, where someone who suspects the page can work out its name and fetch it."
    )

    def batch(self, client: Client) -> int:
        return _BATCH if client.login.kind == "cookie" else 1

    def edit_url(self, bookmark: Bookmark) -> str:
        form = f"{self.site.url}/admin/shaare"
        return f"{form}/{bookmark.id}" if bookmark.id else f"{form}?{urlencode({'post': bookmark.post.url})}"

    async def locate(self, client: Client, wanted: Sequence[Bookmark]) -> list[Bookmark]:
        if client.login.kind == "cookie":
            return await self._locate_by_forms(client, {each.post.url for each in wanted})
        return [found for each in wanted for found in await self._locate_by_api(client, each)]

    async def _locate_by_forms(self, client: Client, urls: set[str]) -> list[Bookmark]:
        # No form finds a note, or an address that Shaarli would tidy before it looked.
        singly = {url for url in urls if url.startswith("http") and not _TRACKING.search(url)}
        found = await self._locate_singly(client, singly) if len(urls) <= _FEW else []
        if rest := urls - {each.post.url for each in found}:
            in_bulk, in_doubt = await self._locate_in_bulk(client, rest)
            found += in_bulk + await self._locate_singly(client, in_doubt)
        return found

    async def _locate_singly(self, client: Client, urls: set[str]) -> list[Bookmark]:
        forms = self.site.forms
        return [each for url in urls for each in await forms.find(client, url, "") if each.post.url == url]

    async def _locate_in_bulk(self, client: Client, urls: set[str]) -> tuple[list[Bookmark], set[str]]:
        """The export has each bookmark's visibility, and the feed its id. Also return the URLs still in doubt."""
        export = await self.site.forms.export(client)
        try:
            entries = await feed.newest(client, export.count("<DT>") + _FEW)
        except UnexpectedReplyError:  # a large feed can be too much for the server
            return [], urls
        return await asyncio.to_thread(_joined, export, entries, urls)

    async def _locate_by_api(self, client: Client, wanted: Bookmark) -> list[Bookmark]:
        url, links = wanted.post.url, []
        if wanted.id:
            response = await api.send(client, "GET", f"{api.LINKS}/{wanted.id}")
            links = [] if response.status_code == 404 else [answer(response)]
        if not any(api.bookmark(link).post.url == url for link in links):
            parts = urlsplit(url)
            term = parts.path[-6:] if "/shaare/" in parts.path else parts.netloc or parts.path
            links = await api.search(client, term)
        client.memo(_Links).update({str(link["id"]): link for link in links})
        return [found for found in map(api.bookmark, links) if found.post.url == url]

    async def obstacle(self, client: Client, found: Bookmark, *, public: bool) -> str | None:
        if client.login.kind == "token":
            harm = self._harm_of_put(client.memo(_Links)[found.id])
            return harm and f"Shaarli's API would {harm}. {USE_BROWSER}"
        separator = self.site.forms.separator or " "
        if any(separator in tag for tag in found.post.tags):  # it joins the tags, and splits them again
            return (
                f"Shaarli's website would split one of its tags at the “{separator}”. "
                "Give Tagveil the API secret, or rename that tag."
            )
        return None

    def _harm_of_put(self, link: dict[str, Any]) -> str | None:
        """A PUT tidies what it is sent, so only what provably comes back unchanged may go."""
        url = api.bookmark(link).post.url
        # The API puts the site's own address before a relative link to a note, and would store it so.
        here = urlsplit(self.site.url).hostname
        if url != f"/shaare/{link['shorturl']}":
            if _TRACKING.search(url):
                return "shorten its address"
            if not _is_plain(url) or (urlsplit(url).hostname == here and _NOTE_LINK.search(url)):
                return "rewrite its address"
        # To PHP, "0" is nothing.
        if "0" in (link["title"], link["description"], *link["tags"]):
            return "drop a text that is just “0”"
        if any(tag.startswith("-") or tag != tag.strip() for tag in link["tags"]):
            return "trim one of its tags"
        return None

    async def change(self, client: Client, found: Sequence[Bookmark], *, public: bool) -> None:
        if client.login.kind == "cookie":
            query = {
                "id": " ".join(each.id or "" for each in found),
                "newVisibility": "public" if public else "private",
                "token": await self.site.forms.token(client),
            }
            await client.send("GET", "/admin/shaare/visibility", query=query, write=True)
            return
        [bookmark] = found
        link = client.memo(_Links)[bookmark.id]
        await api.watch_history(client)
        # The PUT would undo an edit that another device has made since the look-up.
        now = await api.send(client, "GET", f"{api.LINKS}/{bookmark.id}")
        if now.status_code == 404 or answer(now) != link:
            raise OutsideChangeError(1)
        # A PUT wipes whatever it leaves out. A note would turn into a link if it were sent its own address.
        whole = {name: link[name] for name in ("url", "title", "description")} | {
            "tags": api.unsplit(link["tags"])
        }
        if link["url"].endswith(f"/shaare/{link['shorturl']}"):
            whole["url"] = ""
        reply = await api.write(client, "PUT", f"{api.LINKS}/{bookmark.id}", whole | {"private": not public})
        if reply.status_code == 409:
            raise DeclinedError(
                f"You have this address twice, and Shaarli's API changes only one copy. {USE_BROWSER}"
            )

    async def shown_to_visitors(self, client: Client, bookmark: Bookmark) -> bool:
        """In the feed, which is the same in every theme."""
        return bool(await feed.for_url(client, bookmark.post.url, visitor=True))

    async def log_in(self, client: Client, user: str, password: str) -> Login:
        return await login_form.log_in(client, user, password)

    async def log_out(self, client: Client) -> None:
        await client.send("GET", "/admin/logout")
