"""Reads HTML, XML and feeds. It refuses the shapes that would cost a parser minutes or gigabytes."""

import re
from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree

from selectolax.lexbor import LexborHTMLParser, LexborNode

from profiles.exports.entries import clean_tags
from profiles.posts import Post

_TAG = re.compile(r"<(/?)([a-z][^\s/<>]*+)([^<>]*+)", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*+"')
# Pages need not close these, and they do not nest in themselves.
_UNCLOSED = {
    "br",
    "hr",
    "img",
    "input",
    "link",
    "meta",
    "wbr",
    "dd",
    "dt",
    "li",
    "option",
    "p",
    "td",
    "th",
    "tr",
}
_DEEPEST = 1000
_MOST_ATTRIBUTES = 2000  # characters, not counting their values


def html(text: str, *, fragment: bool = False) -> LexborHTMLParser:
    """The parser's time is quadratic in the depth of nesting and in a tag's attributes, so estimate both."""
    depth, opened = 0, Counter[str]()
    for closes, name, attributes in _TAG.findall(text):
        if (name := name.lower()) not in _UNCLOSED and not attributes.endswith("/"):
            step = -min(opened[name], 1) if closes else 1
            opened[name] += step
            depth += step
        if depth > _DEEPEST or len(attributes) > _MOST_ATTRIBUTES < len(_QUOTED.sub("", attributes)):
            raise ValueError("the page is too intricate")
    return LexborHTMLParser(text, is_fragment=fragment)


def outermost(page: LexborHTMLParser, selector: str) -> list[LexborNode]:
    """The items of a list. One within another would be searched twice, or used after folding has replaced it."""
    return page.css(f"{selector}:not({selector} *)")


def xml(data: str | bytes) -> ElementTree.Element:
    parser = ElementTree.XMLParser(target=_Builder())
    return ElementTree.fromstring(data.strip(), parser)


class _Builder(ElementTree.TreeBuilder):
    def doctype(self, name: str, public: str | None, system: str | None) -> None:
        raise ValueError("a document type could define entities, which expand")


def feed(data: bytes) -> Iterator[tuple[Post, str | None]]:
    """The entries of an RSS or Atom feed, each with its author where it names one."""
    root = xml(data)
    for path in ("channel/item", "{*}item", "{*}entry"):
        for entry in root.iterfind(path):
            link = entry.find("{*}link")
            if link is None:
                continue
            labels = (*entry.iterfind("{*}category"), *entry.iterfind("{*}subject"))
            post = Post(
                url=link.get("href", link.text or "").strip(),
                title=entry.findtext("{*}title", "").strip(),
                tags=clean_tags(label.get("term", label.text or "") for label in labels),
            )
            yield post, entry.findtext("{*}creator")
