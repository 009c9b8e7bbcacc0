"""Keeps decoys out of the way in the owner's view of Shaarli."""

import math
import re
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from html import unescape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from profiles.posts import Post, tag_key
from proxy.events import Bookmark
from proxy.sites import markup
from proxy.sites.base import Route
from proxy.sites.folding import Folder, fold_item
from proxy.sites.shaarli import Shaarli, pages

_SUGGESTIONS = re.compile(r'(?<=\sdata-list=")[^"]*')


@dataclass(frozen=True)
class _Tag:
    """One tag in the cloud or the list of tags."""

    key: str
    nodes: list[LexborNode]
    count: LexborNode | None


class ShaarliFolder(Folder[Shaarli]):
    def fold(
        self, route: Route, page: str, decoys: Sequence[Bookmark], decoy_only_tags: Set[str]
    ) -> str | None:
        if route.name in ("list", "page", "tag counts"):
            return fold_page(page, decoys, decoy_only_tags, recount=route.name == "tag counts")
        if route.name == "pictures":
            return fold_pictures(fold_form(page, decoy_only_tags), decoys)
        return fold_form(page, decoy_only_tags)


def fold_pictures(html: str, decoys: Sequence[Bookmark]) -> str | None:
    page, ours = markup.html(html), {(decoy.post.url, decoy.post.title) for decoy in decoys}
    frames = markup.outermost(page, ".picwall-pictureframe")
    for frame in frames:
        link = frame.css_first("a[href]")
        if link and (link.attributes["href"], link.text(strip=True)) in ours:
            frame.decompose()
    _recount_heading(page, len(frames), len(page.css(".picwall-pictureframe")))
    return page.html


def fold_form(html: str, decoy_only_tags: Set[str]) -> str:
    """Autocomplete only. Done on the text, so that nothing the form will save can change."""

    def without_decoys(suggestions: re.Match[str]) -> str:
        # Some pages escape these twice.
        tags = suggestions[0].split(", ")
        return ", ".join(tag for tag in tags if tag_key(unescape(unescape(tag))) not in decoy_only_tags)

    return _SUGGESTIONS.sub(without_decoys, html)


def fold_page(
    html: str, decoys: Sequence[Bookmark], decoy_only_tags: Set[str], *, recount: bool = False
) -> str | None:
    page = markup.html(fold_form(html, decoy_only_tags))
    _fold_items(page, decoys)
    for option in page.css("datalist option"):
        if tag_key(option.text()) in decoy_only_tags:
            option.decompose()
    tags = _tags(page)
    if recount:
        _recount(tags, decoys)
    _drop_tags(page, tags, decoy_only_tags)
    return page.html


def _fold_items(page: LexborHTMLParser, decoys: Sequence[Bookmark]) -> None:
    by_url = {decoy.post.url: decoy for decoy in decoys}
    shown: dict[Bookmark, list[LexborNode]] = {}
    for item in markup.outermost(page, ":is([data-id], .daily-entry, .daily-card)"):
        link = pages.title_link(item)
        if link and (decoy := by_url.get(link.attributes["href"] or "")):
            shown.setdefault(decoy, []).append(item)
    for decoy, items in shown.items():
        # The daily page has no ids, and a restored backup has new ones. The words must tell then.
        ours = [item for item in items if decoy.id and item.attributes.get("data-id") == decoy.id]
        ours = ours or [item for item in items if _has_words(item, decoy.post)]
        if len(ours) == 1:
            fold_item(ours[0], decoy.post.title)


def _has_words(item: LexborNode, post: Post) -> bool:
    """The title alone is no proof: the user's own copy would have the page's title too."""
    text = " ".join(item.text().lower().split())
    return bool(post.tags) and all(
        " ".join(words.lower().split()) in text for words in (post.title, *post.tags)
    )


def _tags(page: LexborHTMLParser) -> list[_Tag]:
    found = []
    for link in page.css("#cloudtag > a[style]"):
        touching = (node for node in (link.next, link.prev) if node and node.is_element_node)
        beside = next((node for node in touching if node.css_first(".count")), None)
        count = beside.css_first(".count") if beside else None
        found.append(_Tag(tag_key(link.text()), [link, beside] if beside else [link], count))
    for row in markup.outermost(page, ":is(.tag-list-item, .list-item-flex)"):
        if name := row.css_first(".tag-link"):
            found.append(_Tag(tag_key(name.text()), [row], row.css_first(".list-item-start, .count")))
    return found


def _recount(tags: Sequence[_Tag], decoys: Sequence[Bookmark]) -> None:
    ours = Counter(key for decoy in decoys for key in decoy.post.tag_keys)
    numbers = [(tag, tag.count, tag.count.text(strip=True)) for tag in tags if tag.count]
    counts = [(tag, node, int(number)) for tag, node, number in numbers if number.isdecimal()]
    shown = Counter[str]()
    for tag, _, number in counts:
        shown[tag.key] += number
    if not ours <= shown:
        return  # a filter kept in the session has left decoys out already
    most = max((number - ours[tag.key] for tag, _, number in counts), default=0)
    for tag, node, number in counts:
        taken = min(number, ours[tag.key])
        ours[tag.key] -= taken  # Shaarli may list two spellings of one tag
        node.inner_html = str(number - taken)
        if "style" in tag.nodes[0].attributes:
            tag.nodes[0].attrs["style"] = f"font-size:{_size(number - taken, most):.2f}em;"


def _size(count: int, most: int) -> float:
    """The scale of Shaarli's cloud."""
    return 0.8 + 2.2 * math.log(max(count, 1), 15) / (math.log(most, 30) if most > 1 else 1)


def _drop_tags(page: LexborHTMLParser, tags: Sequence[_Tag], unwanted: Set[str]) -> None:
    dropped = [tag for tag in tags if tag.key in unwanted]
    for tag in dropped:
        for node in tag.nodes:
            node.decompose()
    _recount_heading(page, len(tags), len(tags) - len(dropped))


def _recount_heading(page: LexborHTMLParser, before: int, after: int) -> None:
    if before != after and (heading := page.css_first(".window-title")):
        heading.inner_html = re.sub(rf"\b{before}\b", str(after), heading.inner_html or "")
