"""What a Mastodon post says, read the same way from an archive and from the live account."""

import re
from collections.abc import Iterable
from typing import Literal

from profiles import post_text
from profiles.exports.markup import unescape
from profiles.posts import Post

type Visibility = Literal["public", "unlisted", "private", "direct"]

UNJUDGED = (
    "Tagveil does not judge your profile, boosts, favourites or follows. "
    "It reads the descriptions of pictures and videos, but does not look at them."
)

_BREAK = re.compile(r"<(?:br|/p|/li|/blockquote|/pre|/h\d)\b[^<>]*+>", re.IGNORECASE)
_ELEMENT = re.compile(r"<[^<>]*+>")
# A hashtag or a mention is a link too, but only to the server's own page for it.
_LINK = re.compile(r'<a\s[^<>]*?\bhref="([^"<>]*+)"[^<>]*+>(?![#@\uff03])', re.IGNORECASE)


def status_post(
    *,
    url: str,
    warning: str,
    content: str,
    more: Iterable[str],
    tags: tuple[str, ...],
    visibility: Visibility,
    saved_at: float | None,
) -> Post:
    """`content` is HTML. `more` is the rest of its words: image descriptions and a poll's choices."""
    words = unescape(_ELEMENT.sub("", _BREAK.sub("\n", content)))
    text = post_text.compose([warning, words, *more], map(unescape, _LINK.findall(content)))
    if visibility == "direct":  # notes are checked in passing, and their words are never stored
        return Post(url, "", tags, text, public=False, saved_at=saved_at)
    return Post(url, text, tags, public=visibility in ("public", "unlisted"), saved_at=saved_at)
