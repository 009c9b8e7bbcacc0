"""A tagged bookmark, whichever site or file it came from."""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Literal

type Audience = Literal["public", "operator"]
"""Whom the user hides from: a site's visitors, or whoever runs it."""

_URL = re.compile(r"https?://(?:www\.)?([^/?#]*)([^?#]*)\??([^#]*)", re.IGNORECASE)
_TRACKING = ("utm_", "fbclid=", "gclid=", "xtor=")


@dataclass(frozen=True, slots=True)
class Post:
    url: str
    title: str = ""
    tags: tuple[str, ...] = ()
    notes: str = ""
    public: bool = True
    saved_at: float | None = None  # Unix seconds; None where the source gives no date

    @property
    def tag_keys(self) -> tuple[str, ...]:
        """The tags as they are counted: lower-cased, and once each."""
        return tuple(dict.fromkeys(filter(None, map(tag_key, self.tags))))

    def visible_to(self, audience: Audience) -> bool:
        return self.public or audience == "operator"

    def tags_seen_by(self, audience: Audience, hidden_prefix: str | None = None) -> tuple[str, ...]:
        """The tag keys that the audience can see. Some sites hide from visitors a tag that starts with a dot."""
        if audience == "operator":
            return self.tag_keys
        shown = (key for key in self.tag_keys if not (hidden_prefix and key.startswith(hidden_prefix)))
        return tuple(shown) if self.public else ()

    def as_published(self, hidden_prefix: str | None) -> "Post":
        """With only the tags that visitors would see if it were public, as its owner spelt them."""
        shown = replace(self, public=True).tags_seen_by("public", hidden_prefix)
        return replace(self, tags=tuple(tag for tag in self.tags if tag_key(tag) in shown))


def tag_key(tag: str) -> str:
    return unicodedata.normalize("NFC", tag.strip().lower())


def page_key(url: str) -> str:
    """Name a page so that every spelling which some site takes for the same URL gets the same key.

    It errs towards "the same", which is the safe side for keeping decoys off the user's pages.
    It is too loose to tell two real bookmarks apart.
    """
    match = _URL.match(url.strip())
    if match is None:
        return url.strip()
    host, path, query = match.groups()
    fields = sorted(field for field in query.split("&") if field and not field.startswith(_TRACKING))
    return host.lower() + path.rstrip("/") + ("?" + "&".join(fields) if fields else "")
