"""Our own requests to linkding. Its API also takes the session cookie."""

import re
from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any

from profiles.posts import Post, page_key, tag_key
from proxy.errors import OutsideChangeError, UnexpectedReplyError
from proxy.events import Bookmark, Survey
from proxy.sites import markup
from proxy.sites.base import DeclinedError, claimed
from proxy.sites.client import Client
from proxy.sites.parsing import ACCEPT_JSON, Paging, answer

LISTS = ("/api/bookmarks/", "/api/bookmarks/archived/")  # neither includes the other
PAGE = 1000


def notes_of(description: str, notes: str) -> str:
    """Both texts in one, as linkding's export has them."""
    return description + (f"[linkding-notes]{notes}[/linkding-notes]" if notes else "")


def bookmark(item: dict[str, Any]) -> Bookmark:
    post = Post(
        url=item["url"],
        title=item["title"],
        tags=tuple(item["tag_names"]),
        notes=notes_of(item["description"], item["notes"]),
        public=item["shared"],
        saved_at=datetime.fromisoformat(item["date_added"]).timestamp(),
    )
    return Bookmark(post, str(item["id"]))


async def get(client: Client, path: str, **query: object) -> Any:
    fields = {name: str(value) for name, value in query.items()}
    return answer(await client.send("GET", path, query=fields, headers=ACCEPT_JSON))


async def user_name(client: Client) -> str:
    # No JSON reply names the user. The API's own pages for people do.
    response = await client.send("GET", "/api/user/profile/", headers={"accept": "text/html"})
    name = markup.html(response.text or "").css_first("li.navbar-text")
    if response.status_code != 200 or name is None:
        raise UnexpectedReplyError(response.status_code)
    return name.text(strip=True)


async def everything(client: Client) -> AsyncIterator[list[Bookmark]]:
    given: set[int] = set()
    for path in LISTS:
        listed, offset, paging = set(), 0, Paging()
        while True:
            page = await get(client, path, limit=PAGE, offset=offset)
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


async def survey(client: Client) -> Survey:
    active, archived = await get(client, LISTS[0], limit=30), await get(client, LISTS[1], limit=1)
    return Survey(active["count"] + archived["count"], [bookmark(item) for item in active["results"]])


async def find(client: Client, url: str, known_id: str | None) -> list[Bookmark]:
    item = None
    if known_id:  # unlike `check`, this does not make the server fetch the page
        response = await client.send("GET", f"/api/bookmarks/{known_id}/", headers=ACCEPT_JSON)
        item = None if response.status_code == 404 else answer(response)
    if item is None or page_key(item["url"]) != page_key(url):
        item = (await _check(client, url))["bookmark"]
    if item is None:
        return []
    held = bookmark(item)
    return [claimed(held) if item["unread"] or await _has_files(client, held) else held]


async def _check(client: Client, url: str) -> Any:
    """This matches exactly as a save does, archived bookmarks included. A search misses some."""
    return await get(client, "/api/bookmarks/check/", url=url)


async def _has_files(client: Client, held: Bookmark) -> bool:
    """Uploaded files are deleted with their bookmark. Older servers have none, and answer 404."""
    response = await client.send("GET", f"/api/bookmarks/{held.id}/assets/", headers=ACCEPT_JSON)
    assets = [] if response.status_code == 404 else answer(response)["results"]
    return any(asset["asset_type"] != "snapshot" for asset in assets)


def _csrf_token(client: Client) -> str:
    match = re.search(r"\bld_csrftoken=(\w+)", ";".join(client.login.headers["cookie"]))
    return match[1] if match else ""


async def create(client: Client, post: Post) -> Bookmark | None:
    # A lookup reads the database and then fetches the page, so its answer can be many seconds old. A second
    # one finds the page cached. No request adds a bookmark without overwriting one that is there.
    checked = await _check(client, post.url)
    if checked["bookmark"] is not None:
        raise DeclinedError("You already have this page.")
    if not set(map(tag_key, checked.get("auto_tags", ()))) <= set(post.tag_keys):
        raise DeclinedError("Your auto-tagging rules would put tags of your own on this page.")
    if any(re.search(r"[\s,]", tag) for tag in post.tags):
        raise DeclinedError("linkding would split one of its tags.")
    fields = {"url": post.url, "title": post.title, "description": post.notes, "notes": ""}
    if client.login.kind == "token":
        response = await client.send(
            "POST",
            LISTS[0],
            query={"disable_scraping": "", "disable_html_snapshot": ""},
            json=fields | {"tag_names": post.tags, "shared": post.public},
            headers=ACCEPT_JSON,
            write=True,
        )
        return bookmark(answer(response, 201))
    # Someone who saves with the form never posts to the API, so a decoy that did would stand out.
    form = {
        "csrfmiddlewaretoken": _csrf_token(client),
        "auto_close": "False",
        "tag_string": " ".join(post.tags),
    }
    form |= fields | ({"shared": "on"} if post.public else {})
    referer = {"referer": f"{client.login.base}/bookmarks/new"}
    response = await client.send("POST", "/bookmarks/new", form=form, headers=referer, write=True)
    if response.status_code != 302:
        raise UnexpectedReplyError(response.status_code)
    return None


async def delete(client: Client, path: str) -> None:
    headers = dict(ACCEPT_JSON)
    if client.login.kind == "cookie":
        headers |= {"x-csrftoken": _csrf_token(client), "referer": f"{client.login.base}/bookmarks"}
    response = await client.send("DELETE", path, headers=headers, write=True)
    if response.status_code not in (204, 404):
        raise UnexpectedReplyError(response.status_code)
