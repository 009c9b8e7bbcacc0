"""Reads RSS and Atom feeds, in time that is linear in their size. The caller does the fetching."""

import html
import re
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from profiles.errors import TagveilError
from profiles.posts import Post

LARGEST_FEED_BYTES = 5_000_000

_LONGEST_TEXT = 4000
_ENTRIES = {"rss": "channel/item", "rdf_RDF": "item", "feed": "entry"}
_LOOSE_AMPERSAND = re.compile(rb"(?s)(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\w+);)")
_MARKUP = re.compile(
    r"(?is)<(script|style|figure)\b.*?(?:</\1>|\Z)|</?(p|br|div|li|h\d)\b[^>]*>?|<[a-z/!][^>]*>?"
)


def read_entries(data: bytes) -> list[tuple[Post, str | None]]:
    """Each entry that has a link, with its author where it names one. Its summary is the post's notes.

    A feed that breaks off gives the entries before the break.
    """
    if len(data) > LARGEST_FEED_BYTES:
        raise TagveilError(f"The feed is over {LARGEST_FEED_BYTES // 10**6} MB. Use a shorter feed.")
    root, unclosed = _parse(data)
    if unclosed:  # most often over an ampersand that was written as in HTML
        root, unclosed = _parse(_LOOSE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", data))
    if root is not None and root.tag in _ENTRIES:
        entries = [entry for entry in root.iterfind(_ENTRIES[root.tag]) if entry not in unclosed]
        if entries or not unclosed:
            posts = (
                (_post(entry), entry.findtext("dc_creator") or entry.findtext("author/name"))
                for entry in entries
            )
            return [(post, author) for post, author in posts if post.url]
    raise TagveilError("This is not a readable RSS or Atom feed. Check its address.")


def _parse(data: bytes) -> tuple[Element | None, set[Element]]:
    """The tree as far as it is well formed, and the elements that were open where it stopped being so."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    opened: list[Element] = []

    def start(name: str, attributes: dict[str, str]) -> None:
        # Prefixes are taken as written, since feeds often fail to declare them. A path can hold no colon.
        opened.append(builder.start(name.replace(":", "_"), attributes))

    def doctype(name: str, system: str | None, public: str | None, defines: bool) -> None:
        if defines:  # a small feed could unfold into gigabytes
            raise TagveilError("The feed defines XML entities, which is unsafe. Use another feed.")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda name: builder.end(opened.pop().tag)
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = doctype
    with suppress(expat.ExpatError, ValueError, LookupError):  # the last two are for unknown encodings
        parser.Parse(data.lstrip(), True)
    return (opened[0] if opened else builder.close()), set(opened)


def _post(entry: Element) -> Post:
    links = (link for link in entry.iterfind("link") if link.get("rel", "alternate") == "alternate")
    labels = (*entry.iterfind("category"), *entry.iterfind("dc_subject"))
    return Post(
        url=next((link.get("href", link.text or "").strip() for link in links), ""),
        title=_text(entry.find("title")).replace("\n", " "),
        tags=tuple(filter(None, (" ".join(tag.get("term", tag.text or "").split()) for tag in labels))),
        notes=_text(entry.find("description")) or _text(entry.find("summary")),
        saved_at=_time(entry),
    )


def _text(element: Element | None) -> str:
    """A line for each paragraph. Run together, a heading and what follows would pass for one sentence."""
    if element is None:
        return ""
    text = " ".join("".join(element.itertext()).strip()[:_LONGEST_TEXT].split())
    if element.tag == "description" or element.get("type") == "html":
        text = _MARKUP.sub(lambda match: "\n" if match[2] else "", text)
    return "\n".join(filter(None, (" ".join(html.unescape(line).split()) for line in text.split("\n"))))


def _time(entry: Element) -> float | None:
    for name in ("pubDate", "published", "updated", "dc_date"):
        read = parsedate_to_datetime if name == "pubDate" else datetime.fromisoformat
        with suppress(ValueError, OverflowError):
            return read(entry.findtext(name, "").strip()[:100]).timestamp()
    return None
