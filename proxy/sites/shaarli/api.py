"""Our own requests to Shaarli's REST API."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

from profiles.posts import Post, page_key
from proxy.errors import LoggedOutError
from proxy.events import Bookmark, Survey
from proxy.sites.client import Client, Reply
from proxy.sites.parsing import answer, as_list, digest
from proxy.sites.shaarli import tags, tokens, touches

LINKS = "/api/v1/links"
_HISTORY = "/api/v1/history"
_WINDOW = 20  # entries of the history: its times are whole seconds, so one alone can repeat
_LOGGED_AS = {"POST": "CREATED", "PUT": "UPDATED", "DELETE": "DELETED"}


@dataclass
class _Writes:
    """Those of this conversation that have not been checked for an overlap, as the history logs them."""

    before: list[Any] | None = None
    ours: list[tuple[str, str]] = field(default_factory=list)


def _url(link: dict[str, Any]) -> str:
    """A note's address is its permalink, to which only the API adds the server's idea of its own name."""
    url: str = link["url"]
    permalink = f"/shaare/{link.get('shorturl')}"
    return permalink if url.endswith(permalink) else url


def bookmark(link: dict[str, Any]) -> Bookmark:
    post = Post(
        url=_url(link),
        title=link["title"] or "",
        tags=tags.counted(map(str, link["tags"])),
        notes=link["description"] or "",
        public=not link["private"],
        saved_at=datetime.fromisoformat(link["created"]).timestamp(),
    )
    modified_at = datetime.fromisoformat(link.get("updated") or link["created"]).timestamp()
    return Bookmark(post, str(link["id"]), modified_at)


async def send(client: Client, method: str, path: str, **options: Any) -> Reply:
    try:
        return await client.send(method, path, **options)
    except LoggedOutError:
        if not client.login.given:
            raise
    raise await tokens.why_refused(client)


async def watch_history(client: Client) -> _Writes:
    """From now on, `overlapped` notices any write but ours."""
    writes = client.memo(_Writes)
    if writes.before is None:
        writes.before = await _history(client, _WINDOW)
    return writes


async def write(client: Client, method: str, path: str, json: object = None) -> Reply:
    """Change one bookmark, and note it for `overlapped`."""
    writes = await watch_history(client)
    reply = await send(client, method, path, json=json, write=True)
    if reply.status_code in (200, 201, 204):
        id = str(reply.json()["id"]) if method == "POST" else path.rpartition("/")[2]
        writes.ours.insert(0, (_LOGGED_AS[method], id))
    return reply


async def _history(client: Client, limit: int) -> list[Any]:
    reply = await send(client, "GET", _HISTORY, query={"limit": str(limit)})
    # A server that cannot keep a history still keeps bookmarks.
    return [] if reply.status_code in (403, 404, 500) else as_list(answer(reply))


async def overlapped(client: Client) -> bool:
    """Whether the history has gained anything but our own writes since just before the first of them."""
    writes = client.memo(_Writes)
    before, ours = writes.before, writes.ours
    writes.before, writes.ours = None, []
    if before is None or not ours:
        return False
    after = await _history(client, len(ours) + _WINDOW)
    latest, earlier = after[: len(ours)], after[len(ours) :]
    logged = [(entry["event"], str(entry["id"])) for entry in latest]
    # Each write also drops the entries that are over a month old.
    return bool(after) and (logged != ours or earlier != before[: len(earlier)])


async def stamp(client: Client) -> str:
    """The history leaves out the website's deletions and changes of visibility, which the counts show."""
    reply = await send(client, "GET", _HISTORY, query={"limit": str(_WINDOW)})
    history = as_list(answer(reply))
    info = answer(await send(client, "GET", "/api/v1/info"))
    # If this very second fills the window, more could follow in it and look the same.
    crowded = (
        len(history) == _WINDOW
        and "date" in reply.headers
        and datetime.fromisoformat(history[-1]["datetime"]) >= parsedate_to_datetime(reply.headers["date"])
    )
    return digest(history, crowded, info["global_counter"], info["private_counter"])


async def _listing(client: Client, **query: str) -> list[Bookmark]:
    reply = await send(client, "GET", LINKS, query=query, slow="limit" in query)
    return await asyncio.to_thread(lambda: touches.with_pins(list(map(bookmark, as_list(answer(reply))))))


async def survey(client: Client) -> Survey:
    info = answer(await send(client, "GET", "/api/v1/info"))
    return Survey(int(info["global_counter"]), await _listing(client))


async def everything(client: Client) -> list[Bookmark]:
    return await _listing(client, limit="all")


async def search(client: Client, term: str) -> list[Any]:
    """The API has no lookup, only a search of the text. A dash before a word would leave its matches out."""
    query = {"searchterm": term.lstrip("-"), "limit": "all"}
    return as_list(answer(await send(client, "GET", LINKS, query=query)))


async def find(client: Client, url: str) -> list[Bookmark]:
    # The host is a term that no spelling of the URL lacks.
    links = await search(client, page_key(url).partition("/")[0].partition("?")[0] or url)
    return [await _with_pin(client, link) for link in links if page_key(_url(link)) == page_key(url)]


async def _with_pin(client: Client, link: dict[str, Any]) -> Bookmark:
    found = bookmark(link)
    if not link.get("updated"):  # pinning sets it
        return found
    first = await _listing(client, limit="200")
    same = next((each for each in first if each.id == found.id), None)
    is_pinned = same is not None and bool(same.marks)
    if same and not any(each.marks for each in first):
        _, is_pinned = await touches.permalink(client, link["shorturl"])
    return touches.pinned(found) if is_pinned else found


def unsplit(tags: Sequence[str]) -> list[str]:
    """Newer versions split a lone tag, such as `à lire`. Every version drops an empty one."""
    return [*tags, ""] if len(tags) == 1 else list(tags)


async def save(client: Client, post: Post, over: Bookmark | None = None) -> Bookmark:
    link = {
        "url": "" if post.url.startswith("/shaare/") else post.url,  # as a note is sent
        "title": post.title,
        "description": post.notes,
        "tags": unsplit(post.tags),
        "private": not post.public,
    }
    if over:
        return bookmark(answer(await write(client, "PUT", f"{LINKS}/{over.id}", link)))
    return bookmark(answer(await write(client, "POST", LINKS, link), 201))


async def delete(client: Client, stored: Bookmark) -> None:
    await write(client, "DELETE", f"{LINKS}/{stored.id}")
