"""Keeps decoys out of the way in the owner's view of Shaarli."""

import base64
import re
import zlib
from collections.abc import Sequence, Set
from datetime import UTC, datetime
from html import unescape

from selectolax.lexbor import LexborHTMLParser

from profiles.posts import tag_key
from proxy.events import Bookmark
from proxy.sites import markup
from proxy.sites.folding import fold_item
from proxy.sites.shaarli import pages

_SUGGESTIONS = re.compile(r'(?<=\sdata-list=")[^"]*')
_ZONES = range(-12 * 3600, 14 * 3600 + 1, 900)
_SLIPS = range(-5, 6)  # a decoy's date may come from the reply to its save, a moment later


def fold_form(html: str, decoy_only_tags: Set[str]) -> str:
    """Autocomplete only. Done on the text, so that nothing the form will save can change."""

    def without_decoys(suggestions: re.Match[str]) -> str:
        # Some pages escape these twice.
        tags = suggestions[0].split(", ")
        return ", ".join(tag for tag in tags if tag_key(unescape(unescape(tag))) not in decoy_only_tags)

    return _SUGGESTIONS.sub(without_decoys, html)


def fold_page(html: str, decoys: Sequence[Bookmark], decoy_only_tags: Set[str]) -> str | None:
    page = markup.html(fold_form(html, decoy_only_tags))
    by_url = {decoy.post.url: decoy for decoy in decoys}
    for item in pages.items(page):
        link = item.css_first("h2 a[href]")
        decoy = by_url.get(link.attributes["href"] or "") if link else None
        if decoy and decoy.id == item.attributes["data-id"]:
            fold_item(item, decoy.post.title)
    for entry in markup.outermost(page, ".daily-entry"):
        links = [link.attributes["href"] or "" for link in entry.css(".daily-entry-title a[href]")]
        decoy = by_url.get(links[1]) if len(links) == 2 else None
        if decoy and _is_permalink(links[0], decoy):
            fold_item(entry, decoy.post.title)
    for option in page.css("#tagsList option, #toTagsList option"):
        if tag_key(option.text()) in decoy_only_tags:
            option.decompose()
    _drop_tags(page, decoy_only_tags)
    return page.html


def _is_permalink(link: str, decoy: Bookmark) -> bool:
    """The daily page has no ids. A permalink is a checksum of the id and the date in the server's time zone."""
    if decoy.post.saved_at is None:
        return False
    moments = (decoy.post.saved_at + zone + slip for slip in sorted(_SLIPS, key=abs) for zone in _ZONES)
    names = (f"{datetime.fromtimestamp(moment, UTC):%Y%m%d_%H%M%S}{decoy.id}" for moment in moments)
    return any(link.endswith(_short_hash(name)) for name in names)


def _short_hash(name: str) -> str:
    # PHP's "crc32" is the bzip2 variant: zlib's with the bits of every byte reversed, in and out.
    mirrored = zlib.crc32(bytes(map(_mirror, name.encode())))
    return base64.urlsafe_b64encode(bytes(map(_mirror, mirrored.to_bytes(4)))).decode().rstrip("=")


def _mirror(byte: int) -> int:
    return int(f"{byte:08b}"[::-1], 2)


def _drop_tags(page: LexborHTMLParser, tags: Set[str]) -> None:
    cloud = list(
        zip(page.css("#cloudtag > a[style]"), page.css("#cloudtag > a[style] + .count"), strict=False)
    )
    rows = [(row.attributes["data-tag"] or "", [row]) for row in page.css(".tag-list-item[data-tag]")]
    rows += [(link.text(), [link, count]) for link, count in cloud]
    dropped = [nodes for tag, nodes in rows if tag_key(tag) in tags]
    for nodes in dropped:
        for node in nodes:
            node.decompose()
    if dropped and (heading := page.css_first("h2.window-title")):
        heading.inner_html = re.sub(
            rf"\b{len(rows)}\b", str(len(rows) - len(dropped)), heading.inner_html or ""
        )
