"""Reads Pinboard's replies. We ask for JSON. Other clients' writes may be answered in XML."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import unescape

from forgery.feeds import read_entries
from profiles.exports.dates import parse_date
from profiles.exports.entries import split_words
from profiles.posts import Post
from proxy.errors import UnexpectedReplyError
from proxy.events import Bookmark, Seen
from proxy.sites import markup
from proxy.sites.client import Reply

TO_READ = "a to-read mark"
# Any other failure, such as "something went wrong", leaves it open whether the write was made.
REFUSALS = ("missing url", "must provide title", "item already exists", "item not found")


def _parse(response: Reply) -> Any:
    text = (response.raw_content or b"").decode("utf-8-sig", errors="replace").strip()
    return markup.xml(text) if text.startswith("<") else json.loads(text)


def _answer(response: Reply) -> Any:
    if response.status_code != 200:
        raise UnexpectedReplyError(response.status_code)
    reply = _parse(response)
    if not isinstance(reply, dict | list):
        raise ValueError("not what was asked for")
    return reply


def result(response: Reply) -> str | None:
    """How a write went. Failures come under 200, and Pinboard has sent "done" under 500."""
    try:
        reply = _parse(response) if response.status_code in (200, 500) else {}
    except (ValueError, ElementTree.ParseError):
        return None
    if isinstance(reply, ElementTree.Element):
        return reply.get("code", reply.text) if reply.tag == "result" else None
    return reply.get("result_code", reply.get("result")) if isinstance(reply, dict) else None


def posts(response: Reply) -> list[Bookmark]:
    return list(map(bookmark, items(response)))


def items(response: Reply) -> list[Mapping[str, Any]]:
    """Anything but a list of posts raises: an error taken for an empty list would let a decoy overwrite."""
    reply = _answer(response)
    match reply:
        case list(found) | {"posts": list(found)}:
            return found
    raise UnexpectedReplyError(response.status_code)


def bookmark(item: Mapping[str, Any]) -> Bookmark:
    post = Post(
        url=item["href"],
        title=str(item.get("description") or ""),
        tags=split_words(unescape(str(item.get("tags") or ""), {"&quot;": '"'})),
        notes=str(item.get("extended") or ""),
        public=item.get("shared") != "no",
        saved_at=parse_date(item.get("time", "")),
    )
    return with_signs(post, item)


def with_signs(post: Post, fields: Mapping[str, Any]) -> Bookmark:
    """There is one date, which only a save can move."""
    return Bookmark(
        post, modified_at=post.saved_at, marks=(TO_READ,) if fields.get("toread") == "yes" else ()
    )


def user(response: Reply) -> str | None:
    posts(response)
    name: str | None = _parse(response).get("user")
    return name


def update_time(response: Reply) -> str:
    return str(_answer(response)["update_time"])


def tag_counts(response: Reply) -> list[tuple[str, int]]:
    return sorted((tag, int(count)) for tag, count in dict(_answer(response)).items())


def json_feed(response: Reply) -> list[Seen]:
    return [
        Seen(
            Post(item["u"], item.get("d") or "", split_words(" ".join(item.get("t") or ()))),
            _author(item.get("a")),
        )
        for item in _parse(response)
    ]


def rss_feed(response: Reply) -> list[Seen]:
    return [
        Seen(replace(post, tags=split_words(" ".join(post.tags))), _author(author))
        for post, author in read_entries(response.raw_content or b"")
    ]


def _author(name: str | None) -> str | None:
    return name.lower() if name else None
