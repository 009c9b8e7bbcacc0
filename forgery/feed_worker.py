"""The child process of `feeds.py`. It answers each feed on its input with one line of JSON."""

import calendar
import io
import json
import re
import sys
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

import feedparser
from selectolax.lexbor import LexborHTMLParser

_MOST_MEMORY_BYTES = 500_000_000
_LONGEST_TEXT = 4000
_UNREADABLE = "This is not a readable RSS or Atom feed. Check its address."


def read(data: bytes, address: str) -> dict[str, Any] | str:
    """What the feed holds, or why it is refused."""
    if b"<!ENTITY" in data.replace(b"\0", b""):  # a small feed could unfold into gigabytes
        return "The feed defines XML entities, which is unsafe. Use another feed."
    try:
        # Given anything but a stream, feedparser would try it as the name of a file.
        feed = feedparser.parse(io.BytesIO(data.lstrip()), sanitize_html=False, resolve_relative_uris=False)
    except MemoryError:
        raise
    except Exception:  # its fallback for malformed XML fails in many ways
        return _UNREADABLE
    site = _joined(address, feed.feed.get("link", ""))
    rows = (_row(entry, site or address) for entry in feed.entries)
    entries = [row for row in rows if row[0]]
    if not entries and (feed.bozo or not feed.get("version")):  # an empty feed is well formed
        return _UNREADABLE
    return {"site": site, "entries": entries}


def _row(entry: Any, base: str) -> list[Any]:
    link = entry.get("feedburner_origlink") or entry.get("link", "")
    # With no link, feedparser offers the entry's id, which need not be an address.
    if entry.get("guidislink") and link == entry.get("id") and not link.startswith(("http", "/")):
        link = ""
    time = entry.get("published_parsed") or dict.get(entry, "updated_parsed")
    tags = (" ".join((tag.get("term") or "").split()) for tag in entry.get("tags", ()))
    return [
        _joined(base, link),
        _text(entry.get("title_detail")).replace("\n", " "),
        list(filter(None, tags)),
        _text(entry.get("summary_detail") or next(iter(entry.get("content", ())), None)),
        calendar.timegm(time) if time and time.tm_year else None,
        entry.get("author"),
    ]


def _joined(base: str, link: str) -> str:
    with suppress(ValueError):
        return urljoin(base, link.strip()) if link.strip() else ""
    return ""


def _text(detail: Any) -> str:
    """A line for each paragraph. Run together, a heading and what follows would pass for one sentence."""
    if not detail:
        return ""
    text = " ".join(detail.value.strip()[:_LONGEST_TEXT].split())
    if "html" in detail.type:
        page = LexborHTMLParser(text)
        page.strip_tags(["script", "style", "figure"])
        for block in page.css("p, br, div, li, h1, h2, h3, h4, h5, h6"):
            block.insert_before("\n")
            block.insert_after("\n")
        text = page.text()
    text = re.sub(r"(?<=\w&)(\w+);", r"\1", text)  # feedparser takes the `&A` of a bare `Q&A` for an entity
    printable = ("".join(filter(str.isprintable, " ".join(line.split()))) for line in text.split("\n"))
    return "\n".join(filter(None, printable))


def _serve() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY_BYTES, _MOST_MEMORY_BYTES))
    while header := sys.stdin.buffer.readline():
        size, address = json.loads(header)
        print(json.dumps(read(sys.stdin.buffer.read(size), address)), flush=True)


if __name__ == "__main__":
    _serve()
