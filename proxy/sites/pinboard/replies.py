"""Reads Pinboard's replies. They are JSON or XML, as the client asked and whatever their content type says."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import unescape

from mitmproxy import http

from forgery.feeds import read_entries
from profiles.exports.dates import parse_date
from profiles.exports.entries import split_words
from profiles.posts import Post
from proxy.errors import UnexpectedReplyError
from proxy.events import Bookmark, Seen
from proxy.sites import markup
from proxy.sites.base import claimed


def _parse(response: http.Response) -> Any:
    text = (response.raw_content or b"").decode("utf-8-sig", errors="replace").strip()
    return markup.xml(text) if text.startswith("<") else json.loads(text)


def _answer(response: http.Response) -> Any:
    if response.status_code != 200:
        raise UnexpectedReplyError(response.status_code)
    return _parse(response)


def result(response: http.Response) -> str | None:
    """How a write went. Failures come under 200, and Pinboard has sent "done" under 500."""
    try:
        reply = _parse(response) if response.status_code in (200, 500) else {}
    except (ValueError, ElementTree.ParseError):
        return None
    if isinstance(reply, ElementTree.Element):
        return reply.get("code", reply.text) if reply.tag == "result" else None
    return reply.get("result_code", reply.get("result")) if isinstance(reply, dict) else None


def posts(response: http.Response) -> list[Bookmark]:
    return list(map(_bookmark, _items(response)))


def found(response: http.Response) -> list[Bookmark]:
    return [claimed(_bookmark(x)) if x.get("toread") == "yes" else _bookmark(x) for x in _items(response)]


def _items(response: http.Response) -> list[Mapping[str, Any]]:
    """Anything but a list of posts raises: an error taken for an empty list would let a decoy overwrite."""
    reply = _answer(response)
    match reply:
        case list(items) | {"posts": list(items)}:
            return items
        case ElementTree.Element(tag="posts"):
            return [element.attrib for element in reply.iter("post")]
    raise UnexpectedReplyError(response.status_code)


def _bookmark(item: Mapping[str, Any]) -> Bookmark:
    return Bookmark(
        Post(
            url=item["href"],
            title=str(item.get("description") or ""),
            tags=split_words(unescape(str(item.get("tags") or item.get("tag") or ""), {"&quot;": '"'})),
            notes=str(item.get("extended") or ""),
            public=item.get("shared") != "no",
            saved_at=parse_date(item.get("time", "")),
        )
    )


def user(response: http.Response) -> str | None:
    posts(response)
    name: str | None = _parse(response).get("user")
    return name


def update_time(response: http.Response) -> str:
    reply = _answer(response)
    return str(reply.attrib["time"] if isinstance(reply, ElementTree.Element) else reply["update_time"])


def json_feed(response: http.Response) -> list[Seen]:
    return [
        Seen(
            Post(item["u"], item.get("d") or "", split_words(" ".join(item.get("t") or ()))),
            _author(item.get("a")),
        )
        for item in _parse(response)
    ]


def rss_feed(response: http.Response) -> list[Seen]:
    return [
        Seen(replace(post, tags=split_words(" ".join(post.tags))), _author(author))
        for post, author in read_entries(response.raw_content or b"")
    ]


def _author(name: str | None) -> str | None:
    return name.lower() if name else None
