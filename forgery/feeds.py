"""Turns RSS and Atom feeds into pages. The caller does the fetching."""

import io
from urllib.parse import urlsplit, urlunsplit

import feedparser
from feedparser.encodings import convert_to_utf8
from selectolax.lexbor import LexborHTMLParser

from forgery.account import Page
from forgery.lists import lines
from profiles.errors import TagveilError
from profiles.posts import Post

LARGEST_FEED_BYTES = 5_000_000

_UNREADABLE = "This is not a readable RSS or Atom feed. Check its address in `decoys.feeds`."
_CAMPAIGN_FIELDS = ("utm_", "at_", "ns_", "xtor=")


def curated_feeds() -> tuple[str, ...]:
    return tuple(lines("feeds.txt"))


def read_feed(data: bytes) -> list[Page]:
    """The feed's items, unfiltered. An item's summary becomes the page's notes."""
    if len(data) > LARGEST_FEED_BYTES:
        raise TagveilError(f"The feed is over {LARGEST_FEED_BYTES // 10**6} MB. Use a shorter feed.")
    try:
        # feedparser takes minutes over a long run of blank lines.
        data = b"\n".join(line for line in convert_to_utf8({}, data, {}).splitlines() if line.strip())
        # A small feed could unfold into gigabytes through entities of its own.
        if b"<!ENTITY" in data:
            raise TagveilError("The feed defines XML entities, which is unsafe. Use another feed.")
        # Given bare bytes, feedparser would first try them as the name of a file.
        feed = feedparser.parse(io.BytesIO(data), resolve_relative_uris=False)
    except (ValueError, OverflowError) as error:  # such as a reference to a character that cannot exist
        raise TagveilError(_UNREADABLE) from error
    if not feed.entries and (feed.bozo or not feed.get("version")):
        raise TagveilError(_UNREADABLE)
    pages = []
    for entry in feed.entries:
        url, title = _without_campaign(entry.get("link", "")), _text(entry.get("title_detail"))
        if url and title:
            tags = tuple(" ".join(tag.term.split()) for tag in entry.get("tags", ()) if tag.get("term"))
            pages.append(Page(Post(url, title, tags, _text(entry.get("summary_detail"))), "feed"))
    return pages


def _text(detail: dict[str, str] | None) -> str:
    if not detail:
        return ""
    text = LexborHTMLParser(detail["value"]).text() if "html" in detail["type"] else detail["value"]
    return " ".join(text.split())


def _without_campaign(url: str) -> str:
    """Drop what only says that the reader came from the feed."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return ""
    query = "&".join(field for field in parts.query.split("&") if not field.startswith(_CAMPAIGN_FIELDS))
    return urlunsplit(parts._replace(query=query, fragment=""))
