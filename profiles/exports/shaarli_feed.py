"""Shaarli's Atom and RSS feeds. They are not read as XML, which one control character in a title would stop."""

import re
from collections.abc import Iterator

from profiles.errors import TagveilError
from profiles.exports.dates import parse_date
from profiles.exports.entries import Document, Entry, clean_tags
from profiles.exports.markup import read_tag, sections, unescape
from profiles.posts import Post

_ROOT = re.compile(r"\s*+(?:<[?!][^>]*+>\s*+)*+<(feed|rss)[\s>]")
_GENERATOR = re.compile(r"<generator[^<>]*+>\s*+Shaarli")
_ENTRY = re.compile(r"<(?:entry|item)>")
_ELEMENT = re.compile(r"<(title|link|id|guid|published|pubDate|category|content|description)(?=[\s/>])")
_OTHER_LINK = re.compile(r'<br>&#8212; <a href="([^"]*+)"')
_MARKUP = re.compile(r"<[^<>]*+>")
_REMARK = (
    "A feed does not say which bookmarks are private, so all count as public. "
    "It holds only the newest 50, unless its address ended in ?nb=all."
)


def open_shaarli_feed(text: str) -> Document | None:
    root = _ROOT.match(text)
    if root is None or not _GENERATOR.search(text):
        return None
    if f"</{root[1]}>" not in text[-1000:]:
        raise TagveilError("the feed is cut short. Save it again.")
    return Document("Shaarli feed", _entries(text), _REMARK, hidden_prefix=".")


def _entries(text: str) -> Iterator[Entry]:
    for opening, limit in sections(_ENTRY, text):
        fields, tags = _fields(text[opening.end() : limit])
        # The notes end in a link. A setting decides which of the entry's two links is the permalink.
        notes, *others = _OTHER_LINK.split(fields.get("content") or fields.get("description", ""))
        permalink = fields.get("id") or fields.get("guid", "")
        links = [fields.get("link", ""), *map(unescape, others[-2:-1])]
        date = fields.get("published") or fields.get("pubDate", "")
        post = Post(
            url=next((link for link in links if link != permalink), permalink),
            title=fields.get("title", ""),
            tags=clean_tags(tags),
            notes=unescape(_MARKUP.sub("", notes)).strip(),
            saved_at=parse_date(date),
        )
        yield Entry(post, date, None)


def _fields(entry: str) -> tuple[dict[str, str], list[str]]:
    fields: dict[str, str] = {}
    tags = []
    for opening, limit in sections(_ELEMENT, entry):
        name, element = opening[1], read_tag(entry, opening.end(), limit)
        inner = entry[element.end : limit].partition(f"</{name}>")[0].strip()
        if inner.startswith("<![CDATA["):
            inner = inner.removeprefix("<![CDATA[").removesuffix("]]>")
        else:
            inner = unescape(inner)
        if name == "category":
            tags.append(element.get("label") or element.get("term") or inner)
        else:
            fields.setdefault(name, element.get("href") or inner)
    return fields, tags
