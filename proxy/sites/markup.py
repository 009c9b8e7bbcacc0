"""Reads HTML and XML. It refuses the shapes that would cost a parser minutes or gigabytes."""

import re
from collections import Counter
from xml.etree import ElementTree

from selectolax.lexbor import LexborHTMLParser, LexborNode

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
