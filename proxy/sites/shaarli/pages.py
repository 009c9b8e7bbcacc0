"""Reads Shaarli's pages."""

from mitmproxy import http
from selectolax.lexbor import LexborHTMLParser, LexborNode

from profiles.posts import Post
from proxy.events import Bookmark
from proxy.sites import markup


def parse(response: http.Response) -> LexborHTMLParser:
    return markup.html((response.raw_content or b"").decode(errors="replace"))


def is_whole(response: http.Response) -> bool:
    """PHP sends no length, so a reply that was cut short looks complete on the wire."""
    return b"</html>" in (response.raw_content or b"")[-2000:]


def split_tags(text: str, separator: str) -> tuple[str, ...]:
    parts = text.split() if separator.isspace() else text.split(separator)
    return tuple(dict.fromkeys(filter(None, (part.strip().removeprefix("-") for part in parts))))


def field(page: LexborHTMLParser, name: str) -> str | None:
    node = page.css_first(f'form[name="linkform"] input[name="{name}"]') or page.css_first(
        f'input[name="{name}"]'
    )
    return None if node is None else node.attributes.get("value") or ""


def edited(page: LexborHTMLParser, separator: str) -> Bookmark | None:
    """The bookmark that a form edits, or None if it is the form for a new one."""
    id = field(page, "lf_id")
    if id is None:
        return None
    notes = page.css_first('textarea[name="lf_description"]')
    post = Post(
        url=field(page, "lf_url") or "",
        title=field(page, "lf_title") or "",
        tags=split_tags(field(page, "lf_tags") or "", separator),
        notes=notes.text() if notes else "",
        public=page.css_first('input[name="lf_private"][checked]') is None,
    )
    return Bookmark(post, id)


def total(page: LexborHTMLParser) -> int | None:
    """How many bookmarks there are, whatever the filter. None if the theme does not say."""
    if page.css_first(".linkcount") is None:
        return None
    count = page.css_first(".linkcount .strong")
    return int(count.text()) if count else 0


def items(page: LexborHTMLParser) -> list[LexborNode]:
    return markup.outermost(page, ".linklist-item[data-id]")


def listed(page: LexborHTMLParser) -> list[Bookmark]:
    return [item for node in items(page) if (item := _item(node))]


def others_list(page: LexborHTMLParser) -> list[Bookmark]:
    """The list, unless a search or a filter kept in the session narrows it."""
    return [] if page.css_first("#search-result-block") else listed(page)


def anchored(page: LexborHTMLParser, anchor: str) -> Bookmark | None:
    for node in items(page):
        if any((link.attributes["href"] or "").endswith(f"/shaare/{anchor}") for link in node.css("a[href]")):
            return _item(node)
    return None


def _item(node: LexborNode) -> Bookmark | None:
    link, title = node.css_first("h2 a[href]"), node.css_first(".linklist-link")
    if link is None or title is None:
        return None
    post = Post(
        url=link.attributes["href"] or "",
        title=title.text(),
        tags=tuple(tag.text() for tag in node.css(".label-tag a")),
        public=node.css_first(".label-private") is None,
    )
    return Bookmark(post, node.attributes["data-id"])
