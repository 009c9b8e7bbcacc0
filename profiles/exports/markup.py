"""Reads the attributes of one HTML or XML tag, and remembers where each value stands.

An HTML parser will not do. Exports hold bare `<script>` and `<!--` in titles and notes, which would
swallow every later entry, and a copy with fewer tags must keep the rest of the file as it is.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from html.entities import html5
from itertools import chain, pairwise

from profiles.exports.entries import Edit, Retag

# linkding and Karakeep write a tag such as 12" as it is. So a quote closes a value only if another attribute
# or the end of the tag follows. Where none does, the first quote closes it after all.
_CLOSES = r"[\w\s:/-]*+[=>]"
_WITH_QUOTES = rf'"([^"]*+(?:"(?!{_CLOSES})[^"\n]*+(?<!=)){{0,20}}+)"(?={_CLOSES})'
_ATTRIBUTE = re.compile(
    rf"""[\s/]*+(?P<name>[^\s=<>/]++)(?:\s*+=\s*+(?:{_WITH_QUOTES}|"([^"]*+)"|'([^']*+)'|([^\s>"'][^\s>]*+)))?"""
)
_TAG_END = re.compile(r"[\s/]*+>")
_REFERENCE = re.compile(r"&(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z0-9]{2,32});")


def unescape(text: str) -> str:
    """Resolve complete references only, so that `?a=1&copy=2` in a URL stays as it is."""
    if "&" not in text:
        return text
    return _REFERENCE.sub(
        lambda match: html.unescape(match[0]) if match[1][0] == "#" else html5.get(match[0][1:], match[0]),
        text,
    )


@dataclass(frozen=True, slots=True)
class Tag:
    source: str
    spans: dict[str, tuple[int, int]]  # of each value, by lower-cased name
    end: int
    closed: bool

    def get(self, name: str) -> str:
        start, end = self.spans.get(name, (0, 0))
        return unescape(self.source[start:end])

    def split(self, name: str, separator: str) -> Iterator[str]:
        """A separator that is written as a reference, as Readeck does, belongs to its item."""
        start, end = self.spans.get(name, (0, 0))
        return map(unescape, self.source[start:end].split(separator))

    def retag(self, name: str, separator: str) -> Retag | None:
        return partial(_retag, self.source, *self.spans[name], separator) if name in self.spans else None


def _retag(source: str, start: int, end: int, separator: str, tags: Sequence[str]) -> Edit:
    # Shaarli's importer does not resolve references, so each tag keeps its own spelling.
    spelling = {unescape(piece).strip(): piece.strip() for piece in source[start:end].split(separator)}
    value = separator.join(spelling.get(tag) or html.escape(tag) for tag in tags)
    return Edit(start, end, value if source[start - 1] in "\"'" else f'"{value}"')


def read_tag(text: str, start: int, limit: int) -> Tag:
    """Read attributes from `start`, which is just after the tag's name, looking no further than `limit`."""
    spans: dict[str, tuple[int, int]] = {}
    while match := _ATTRIBUTE.match(text, start, limit):
        if match.lastindex and match.lastindex > 1:
            spans.setdefault(match["name"].lower(), match.span(match.lastindex))
        start = match.end()
    closing = _TAG_END.match(text, start, limit)
    return Tag(text, spans, closing.end() if closing else start, closed=closing is not None)


def sections(opening: re.Pattern[str], text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Each match with the place where the next begins, so that no damage reaches past one entry."""
    for match, following in pairwise(chain(opening.finditer(text), [None])):
        assert match is not None
        yield match, following.start() if following else len(text)
