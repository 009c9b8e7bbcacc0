"""Our own requests to linkding. Its API also takes the session cookie."""

import re
from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from profiles.posts import Post, page_key
from proxy.errors import OutsideChangeError, UnexpectedReplyError
from proxy.events import Bookmark
from proxy.sites import markup
from proxy.sites.client import Client
from proxy.sites.parsing import ACCEPT_JSON, Paging, answer, as_list, digest, get_json, text

LISTS = ("/api/bookmarks/", "/api/bookmarks/archived/")  # neither includes the other
PROFILE = "/api/user/profile/"
PAGE = 1000
UNREAD, FILE = "an unread mark", "an uploaded file"
_MOST_MATCHES = 100
_FEW = 5
_ONE_SAVE = 0.05  # the most seconds between the two dates of a bookmark that nothing has changed


def notes_of(description: str, notes: str) -> str:
    """Both texts in one, as linkding's export has them."""
    return description + (f"[linkding-notes]{notes}[/linkding-notes]" if notes else "")


def bookmark(item: dict[str, Any]) -> Bookmark:
    added, modified = (datetime.fromisoformat(item[f"date_{x}"]).timestamp() for x in ("added", "modified"))
    post = Post(
        url=item["url"],
        title=item["title"] or item.get("website_title") or "",  # up to 1.34, a fetched title is apart
        tags=tuple(item["tag_names"]),
        notes=notes_of(item["description"] or item.get("website_description") or "", item["notes"]),
        public=item["shared"],
        saved_at=added,
    )
    # Marking in bulk moves the date. The switch in one bookmark's details does not.
    marked = item["unread"] and modified - added < _ONE_SAVE
    return Bookmark(post, str(item["id"]), modified, marks=(UNREAD,) if marked else ())


async def user_name(client: Client) -> str:
    # No JSON reply names the user. The API's own pages for people do.
    response = await client.send("GET", PROFILE, headers={"accept": "text/html"})
    name = markup.html(text(response)).css_first("li.navbar-text")
    if response.status_code != 200 or name is None:
        raise UnexpectedReplyError(response.status_code)
    return name.text(strip=True)


async def everything(client: Client) -> AsyncIterator[list[Bookmark]]:
    given: set[int] = set()
    for path in LISTS:
        listed, offset, paging = set(), 0, Paging()
        while True:
            page = await get_json(client, path, limit=PAGE, offset=offset)
            paging.check(item["id"] for item in page["results"])
            listed |= {item["id"] for item in page["results"]}
            yield [bookmark(item) for item in page["results"] if item["id"] not in given]
            given |= listed
            if not page["next"] or not page["results"]:
                break
            # Pages overlap, since a deletion or bookmarks with one date can shift an item across the edge.
            offset += max(1, len(page["results"]) * 9 // 10)
        if len(listed) < page["count"]:
            raise OutsideChangeError(30)


async def stamp(client: Client) -> str:
    """Sharing one bookmark moves no date, so the second list is the public one. It includes the archive."""
    pages = [
        await get_json(client, LISTS[0], sort="modified_desc", limit=_FEW),
        await get_json(
            client, "/api/bookmarks/shared/", sort="modified_desc", limit=_FEW, user=client.login.account
        ),
    ]
    return digest(*((page["count"], list(map(bookmark, page["results"]))) for page in pages))


async def with_id(client: Client, id: str) -> Bookmark | None:
    response = await client.send("GET", f"/api/bookmarks/{id}/", headers=ACCEPT_JSON)
    return None if response.status_code == 404 else bookmark(answer(response))


async def holds(client: Client, samples: Sequence[Bookmark]) -> bool:
    """All users share one run of ids, and each can read only their own bookmarks."""
    for sample in [each for each in samples if each.id][:_FEW]:
        found = await with_id(client, sample.id or "")
        if found and found.post.url == sample.post.url:
            return True
    return False


async def find(client: Client, url: str, known_id: str | None) -> list[Bookmark]:
    known = await with_id(client, known_id) if known_id else None
    return [known] if known and _same_page(known.post.url, url) else await search(client, url)


def _same_page(one: str, other: str) -> bool:
    """As `page_key` has it, or as a save does, which also decodes the query."""

    def parts(url: str) -> object:
        return page_key(url.partition("?")[0]), sorted(parse_qsl(urlsplit(url).query, keep_blank_values=True))

    return page_key(one) == page_key(other) or parts(one) == parts(other)


def search_words(url: str) -> str:
    """Those that every spelling of the URL has, and that are too long to be operators."""
    parts = urlsplit(url)
    words = re.findall(
        r"[A-Za-z0-9][\w.-]{3,}", f"{(parts.hostname or '').removeprefix('www.')} {parts.path}", re.ASCII
    )
    return " ".join(sorted(words, key=len)[-_FEW:])


async def search(client: Client, url: str) -> list[Bookmark]:
    query, items = search_words(url), []
    for path in reversed(LISTS):  # a new save would be in the one that is read last
        page = await get_json(client, path, q=query, limit=_MOST_MATCHES)
        if page["count"] > len(as_list(page["results"])):
            return await _checked(client, url)
        items += page["results"]
    return [bookmark(item) for item in items if _same_page(item["url"], url)]


async def _checked(client: Client, url: str) -> list[Bookmark]:
    """This reads the database and then fetches the page, so only a second, cached answer is fresh."""
    replies = [await get_json(client, "/api/bookmarks/check/", url=url) for _ in range(2)]
    return [bookmark(item)] if (item := replies[-1]["bookmark"]) is not None else []


async def auto_tags(client: Client, url: str) -> list[str]:
    """What the user's rules would add. They ignore the scheme, and the server cannot fetch this one."""
    return as_list((await get_json(client, "/api/bookmarks/check/", url=f"x-{url}")).get("auto_tags", []))


def csrf_token(client: Client) -> str:
    cookies = ";".join(client.login.headers["cookie"])
    # It has the second name before 1.46.
    match = re.search(r"\bld_csrftoken=(\w+)", cookies) or re.search(r"\bcsrftoken=(\w+)", cookies)
    return match[1] if match else ""


async def delete(client: Client, path: str) -> None:
    headers = dict(ACCEPT_JSON)
    if client.login.kind == "cookie":
        headers |= {"x-csrftoken": csrf_token(client), "referer": f"{client.login.base}/bookmarks"}
    response = await client.send("DELETE", path, headers=headers, write=True)
    if response.status_code not in (204, 404):
        raise UnexpectedReplyError(response.status_code)
