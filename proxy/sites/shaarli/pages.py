"""Reads Shaarli's pages, by what its themes have in common: the names of fields, and where links lead."""

import re
from html import unescape
from urllib.parse import unquote_plus, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from profiles.posts import Post
from proxy.events import Bookmark, Survey
from proxy.sites import markup
from proxy.sites.client import Reply
from proxy.sites.parsing import text
from proxy.sites.shaarli import tags

_SCRIPTED_SEPARATOR = re.compile(r"\btagsSeparator: *+'\\?(&#?\w++;|.)'")
_NEW_SESSION = re.compile(
    r"(?:^|, )shaarli=(?:[^;]*+(?:; *+expires=[^;]*+)?(?:; *+max-age=\d++)?; *+path=([^;,]*+))?",
    re.IGNORECASE,
)
_SIGN_ON = re.compile(r"login|sign.?[io]n|auth|sso", re.IGNORECASE)
_SEARCH_LINK = re.compile(r'<(?:atom:)?link\b(?=[^<>]*?title="Shaarli )[^<>]*?href="([^"<>]*)/open-search#?"')


def parse(response: Reply) -> LexborHTMLParser:
    return markup.html(text(response))


def is_whole(response: Reply) -> bool:
    """PHP sends no length, so a reply that was cut short looks complete on the wire."""
    return b"</html>" in (response.raw_content or b"")[-2000:]


def base_url(response: Reply, url: str) -> str | None:
    """Pages and feeds name the search description at the root. A new session's cookie has that path too."""
    if link := _SEARCH_LINK.search(text(response)):
        path = urlsplit(urljoin(url, f"{unescape(link[1])}/")).path
    elif cookie := _NEW_SESSION.search(response.headers.get("set-cookie", "")):
        path = cookie[1] or "/"
    else:
        return None
    return (
        urlsplit(url)
        ._replace(path=path.rstrip("/").removesuffix("/index.php"), query="", fragment="")
        .geturl()
    )


def shows_nothing(response: Reply, usual: tuple[int, ...] = (200,)) -> bool:
    """Whether a visitor was asked to log in, or given a list or feed of Shaarli's with no permalink in it."""
    if response.status_code not in usual:
        return (
            response.status_code == 401 or _SIGN_ON.search(response.headers.get("location", "")) is not None
        )
    return "/shaare/" not in text(response) and _SEARCH_LINK.search(text(response)) is not None


def field(page: LexborHTMLParser, name: str) -> str | None:
    node = page.css_first(f'form[name="linkform"] input[name="{name}"]') or page.css_first(
        f'input[name="{name}"]'
    )
    return None if node is None else node.attributes.get("value") or ""


def separator(page: LexborHTMLParser) -> str | None:
    """Most themes state it. In all of them, Shaarli puts one after the last tag of a form."""
    if len(stated := field(page, "tags_separator") or "") == 1:
        return stated
    for script in page.css("script"):
        if scripted := _SCRIPTED_SEPARATOR.search(script.text()):
            return unescape(scripted[1])
    last = (field(page, "lf_tags") or "")[-1:]
    return last if last and not last.isalnum() else None


def edited(page: LexborHTMLParser, separator: str) -> Bookmark | None:
    """The bookmark that a form edits, or None if it is the form for a new one."""
    id = field(page, "lf_id")
    if id is None:
        return None
    notes = page.css_first('textarea[name="lf_description"]')
    post = Post(
        url=field(page, "lf_url") or "",
        title=field(page, "lf_title") or "",
        tags=tags.typed(field(page, "lf_tags") or "", separator),
        notes=notes.text() if notes else "",
        public=page.css_first('input[name="lf_private"][checked]') is None,
    )
    return Bookmark(post, id)


def _has_theme(page: LexborHTMLParser, name: str) -> bool:
    return page.css_first(f'link[href*="/tpl/{name}/"]') is not None


def marks_private(page: LexborHTMLParser) -> bool:
    """Whether the theme is known to pass on the class that Shaarli gives a private bookmark."""
    return any(_has_theme(page, name) for name in ("stack", "material", "vintage"))


def survey(page: LexborHTMLParser) -> Survey | None:
    """None for any theme but the default: another may shorten a title, or leave out a tag or the total."""
    if not (_has_theme(page, "default") and page.css_first(".linkcount")):
        return None
    count = page.css_first(".linkcount .strong")  # of all bookmarks, whatever the filter
    return Survey(int(count.text()) if count else 0, listed(page))


def items(page: LexborHTMLParser) -> list[LexborNode]:
    return markup.outermost(page, "[data-id]")


def title_link(item: LexborNode) -> LexborNode | None:
    """Only pictures and icons come before it."""
    return next((link for link in item.css("a[href]") if link.text(strip=True)), None)


def others_list(page: LexborHTMLParser) -> list[Bookmark]:
    """The list, unless a search or a filter kept in the session narrows it."""
    return [] if page.css_first("#search-result-block") else listed(page)


def listed(page: LexborHTMLParser) -> list[Bookmark]:
    return [item for node in items(page) if (item := _item(node))]


def _item(node: LexborNode) -> Bookmark | None:
    if (link := title_link(node)) is None:
        return None
    # A link in the notes can lead to a tag too.
    filters = node.css('a[href*="/add-tag/"]:not([class*="description"] *)')
    post = Post(
        url=link.attributes["href"] or "",
        title=(link.css_first(".linklist-link") or link).text().strip(),
        tags=tags.counted(unquote_plus((a.attributes["href"] or "").rpartition("/")[2]) for a in filters),
        public="private" not in (node.attributes.get("class") or "").split(),
    )
    return Bookmark(post, node.attributes["data-id"])
