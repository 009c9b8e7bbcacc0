"""Reads the owner's Atom feed. Without the API, nothing else gives dates and whole tags in every theme."""

import asyncio
import re
from dataclasses import dataclass
from datetime import datetime
from html import unescape

from proxy.errors import UnexpectedReplyError
from proxy.sites import parsing
from proxy.sites.client import Client
from proxy.sites.shaarli import tags

# Not read as XML, which one control character in any title would stop.
_HEAD = re.compile(
    r'<link href="(?P<link>[^"]*+)" */>\s*+<id>[^<]*?/shaare/(?P<hash>[\w-]++)</id>'
    r"\s*+<published>(?P<saved>[^<]++)</published>\s*+<updated>(?P<modified>[^<]++)</updated>"
)
_LAST_LINK = re.compile(r'<br>&#8212; <a href="([^"]*+)"')
_LABEL = re.compile(r'<category [^<>]*?label="([^"]*+)"')


@dataclass(frozen=True, slots=True)
class Entry:
    url: str
    hash: str  # names its permalink
    tags: tuple[str, ...]
    saved_at: float
    modified_at: float
    published: str  # `saved_at` as written, in the server's time zone


async def newest(
    client: Client, count: int, search: str | None = None, *, visitor: bool = False
) -> list[Entry]:
    """Nothing where the server does not allow the feed."""
    query = {"nb": str(count)} | ({"searchterm": search} if search else {})
    reply = await client.send("GET", "/feed/atom", query=query, slow=True, by_script=True, visitor=visitor)
    if reply.status_code in (403, 404):
        return []
    text = parsing.text(reply)
    if reply.status_code != 200 or not text.rstrip().endswith("</feed>"):
        raise UnexpectedReplyError(reply.status_code)
    return await asyncio.to_thread(lambda: list(filter(None, map(_entry, text.split("<entry>")[1:]))))


async def for_url(client: Client, url: str, *, visitor: bool = False) -> list[Entry]:
    term = max(re.split(r'[\s";]', url), key=len).lstrip("-")  # the search gives these a meaning
    return [entry for entry in await newest(client, 1000, term, visitor=visitor) if entry.url == url]


def _entry(text: str) -> Entry | None:
    if (head := _HEAD.search(text)) is None:
        return None
    content, _, rest = text.rpartition("</content>")
    # A setting decides which of the two links is the permalink.
    links = [head["link"], *_LAST_LINK.findall(content)[-1:]]
    permalink = f"/shaare/{head['hash']}"  # which is all the address that a note has
    url = next((link for link in links if not link.endswith(permalink)), permalink)
    saved_at, modified_at = (datetime.fromisoformat(head[name]).timestamp() for name in ("saved", "modified"))
    labels = tags.counted(map(unescape, _LABEL.findall(rest)))
    return Entry(unescape(url), head["hash"], labels, saved_at, modified_at, head["saved"])
