"""The XML of Pinboard and of Delicious: `<posts>` holding one `<post>` a bookmark."""

import re
from collections.abc import Iterator

from profiles.errors import TagveilError
from profiles.exports.dates import parse_date
from profiles.exports.entries import Document, Entry, split_words, visibility
from profiles.exports.markup import read_tag, sections
from profiles.posts import Post

_ROOT = re.compile(r"\s*+(?:<[?!][^>]*+>\s*+)*+<posts[\s>/]")
_POST = re.compile(r"<post(?=[\s/>])")


def open_pinboard_xml(text: str) -> Document | None:
    return Document("Pinboard XML", _entries(text), hidden_prefix=".") if _ROOT.match(text) else None


def _entries(text: str) -> Iterator[Entry]:
    for opening, limit in sections(_POST, text):
        element = read_tag(text, opening.end(), limit)
        if not element.closed or (limit == len(text) and text.find("</posts", element.end) < 0):
            line = text.count("\n", 0, opening.start()) + 1
            raise TagveilError(f"the XML is damaged or cut short at line {line}. Export it again.")
        name = "tag" if "tag" in element.spans else "tags"
        public, unclear = visibility(element.get, unstated=True)
        post = Post(
            url=element.get("href"),
            title=element.get("description"),
            tags=split_words(element.get(name)),
            notes=element.get("extended"),
            public=public,
            saved_at=parse_date(element.get("time")),
        )
        yield Entry(post, element.get("time"), element.retag(name, " "), unclear_visibility=unclear)
