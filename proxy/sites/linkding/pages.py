"""Reads linkding's lists, and keeps decoys out of the way in the owner's view of them."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from profiles.posts import Post, tag_key
from proxy.events import Bookmark, Seen
from proxy.sites import markup
from proxy.sites.base import Route
from proxy.sites.folding import Folder, fold_item
from proxy.sites.linkding import Linkding

_ITEMS = "li:is([data-bookmark-id], [ld-bookmark-item])"  # older versions have only the second
_LINK = ".title a[href]"
# An action is answered with new contents for the list and the cloud, each in a template.
_STREAMED = re.compile(
    r'(target="(?:bookmark-list|tag-cloud)-container"><template>)(.*?)(?=</template>|\Z)', re.DOTALL
)


def shared_by_others(html: str) -> list[Seen]:
    seen = []
    for item in markup.outermost(markup.html(html), _ITEMS):
        # The user's own bookmarks name no sharer.
        link, sharer = item.css_first(_LINK), item.css_first('.actions span a[href*="user="]')
        if link and sharer:
            tags = tuple(tag.text() for tag in item.css(".tags a"))
            post = Post(link.attributes["href"] or "", link.text(strip=True), tags)
            seen.append(Seen(post, sharer.text(strip=True)))
    return seen


class LinkdingFolder(Folder[Linkding]):
    def fold(
        self, route: Route, page: str, decoys: Sequence[Bookmark], decoy_only_tags: Set[str]
    ) -> str | None:
        if route.name == "autocomplete":
            return fold_suggestions(page, decoy_only_tags)
        if route.name == "search box":
            return fold_matches(page, decoys)
        if route.name == "bundle":
            return fold_preview(page, decoys)
        if route.name == "tag list":
            return fold_counts(page, decoys)
        # Other people's bookmarks fill the shared page's cloud, and may have the same tags.
        shared = route.name.startswith("shared")
        return fold_list(page, decoys, frozenset() if shared else decoy_only_tags)


def fold_list(html: str, decoys: Sequence[Bookmark], decoy_only_tags: Set[str]) -> str | None:
    def folded(text: str) -> str:
        page = markup.html(text, fragment=streamed)
        for item, title in _decoy_items(page, decoys):
            fold_item(item, title, "display:flex;gap:var(--unit-2)")
        _drop_tags(page, decoy_only_tags)
        return page.html or text

    streamed = html.startswith("<turbo-stream")
    return _STREAMED.sub(lambda part: part[1] + folded(part[2]), html) if streamed else folded(html)


def fold_preview(html: str, decoys: Sequence[Bookmark]) -> str:
    """A bundle's preview has nothing to act on, so the decoys are left out."""
    page = markup.html(html, fragment=html.lstrip().startswith("<turbo-frame"))
    shown, ours = len(page.css(_ITEMS)), list(_decoy_items(page, decoys))
    for item, _ in ours:
        item.decompose()
    if total := page.css_first("#preview > .mb-4"):  # left as it is where it counts further pages too
        total.inner_html = re.sub(rf"\b{shown}\b", str(shown - len(ours)), total.inner_html or "")
    return page.html or html


def fold_matches(text: str, decoys: Sequence[Bookmark]) -> str | None:
    if not text.startswith("{"):
        return None
    reply, ours = json.loads(text), {(decoy.id, decoy.post.url) for decoy in decoys}
    kept = [each for each in reply["results"] if (str(each["id"]), each["url"]) not in ours]
    return json.dumps(reply | {"count": reply["count"] - len(reply["results"]) + len(kept), "results": kept})


def _decoy_items(page: LexborHTMLParser, decoys: Sequence[Bookmark]) -> Iterator[tuple[LexborNode, str]]:
    titles = {(decoy.id, decoy.post.url): decoy.post.title for decoy in decoys}
    for item in markup.outermost(page, _ITEMS):
        link, box = item.css_first(_LINK), item.css_first('input[name="bookmark_id"]')
        id = item.attributes.get("data-bookmark-id") or (box.attributes.get("value") if box else None)
        if link and (key := (id, link.attributes["href"] or "")) in titles:
            yield item, titles[key]


def _drop_tags(page: LexborHTMLParser, tags: Set[str]) -> None:
    for group in markup.outermost(page, ".tag-cloud .group"):
        links = group.css("a[data-is-tag-item]")
        dropped = [link for link in links if tag_key(link.text(strip=True)) in tags]
        kept = [link for link in links if tag_key(link.text(strip=True)) not in tags]
        if kept and dropped and links[0].css_first(".highlight-char"):  # the initial that heads the group
            name = kept[0].text(strip=True)
            initial, rest = escape(name[:1]), escape(name[1:])
            kept[0].inner_html = f'<span class="highlight-char">{initial}</span><span>{rest}</span>'
        for node in dropped if kept else [group]:
            node.decompose()


def fold_counts(html: str, decoys: Sequence[Bookmark]) -> str:
    """On the page that manages tags. None is left out, since a change to one reaches its decoys too."""
    page, uses = markup.html(html), Counter(key for decoy in decoys for key in decoy.post.tag_keys)
    for row in markup.outermost(page, "tbody tr"):
        name, link = row.css_first("td"), row.css_first('td a[href*="q=%23"]')
        if (
            name
            and link
            and 0 < (ours := uses[tag_key(name.text(strip=True))]) <= (total := int(link.text()))
        ):
            link.inner_html = f"{total - ours} (and {ours} {'decoy' if ours == 1 else 'decoys'})"
    return page.html or html


def fold_suggestions(text: str, decoy_only_tags: Set[str]) -> str | None:
    if not text.startswith("{"):
        return None
    reply = json.loads(text)
    if reply["next"] or reply["previous"]:  # taking some out would put the other pages wrong
        return None
    kept = [tag for tag in reply["results"] if tag_key(tag["name"]) not in decoy_only_tags]
    return json.dumps(reply | {"count": len(kept), "results": kept})
