"""Tells a person's touch on a bookmark from Shaarli's own. Neither its API nor its export says which it was."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from proxy.errors import UnexpectedReplyError
from proxy.events import Bookmark
from proxy.sites.client import Client
from proxy.sites.shaarli import pages

PIN = "a pin"
_WALL_SECONDS = 600  # the picture wall is large where there is one


def is_touched(bookmark: Bookmark) -> bool:
    return bookmark.modified_at not in (None, bookmark.post.saved_at)


def pinned(bookmark: Bookmark) -> Bookmark:
    return replace(bookmark, marks=(PIN,))


def with_pins(listing: Sequence[Bookmark]) -> list[Bookmark]:
    """Pinned bookmarks are listed first, and then the rest, each newest first. So they end where the date rises.

    Pins on the very newest bookmarks change no order, and do not show.
    """
    dates = pairwise(each.post.saved_at for each in listing)
    rises = [
        place for place, (date, following) in enumerate(dates, 1) if date and following and date < following
    ]
    count = rises[0] if len(rises) == 1 else 0
    return [*map(pinned, listing[:count]), *listing[count:]]


async def permalink(client: Client, hash: str) -> tuple[str | None, bool]:
    """The bookmark's id, and whether the theme shows a pin. A visitor may be shown neither."""
    reply = await client.send("GET", f"/shaare/{hash}", by_script=True)
    if reply.status_code >= 500:
        raise UnexpectedReplyError(reply.status_code)
    for item in pages.items(pages.parse(reply)):
        signs = ".pinned-link, .is-pinned, .pin-icon, span > .mdi-pin"
        return item.attributes["data-id"], item.css_first(signs) is not None
    return None, False


class Thumbnails:
    """Shaarli makes a thumbnail when its owner first sees a bookmark, and dates that as it would an edit.

    Unless thumbnails are off, then, a later time says nothing about what the user did.
    """

    def __init__(self) -> None:
        self._on_until = 0.0

    async def discounted(self, client: Client, bookmarks: Sequence[Bookmark]) -> Sequence[Bookmark]:
        if not any(map(is_touched, bookmarks)) or await self._are_off(client):
            return bookmarks
        return [
            replace(each, modified_at=None, written_at=each.modified_at) if is_touched(each) else each
            for each in bookmarks
        ]

    async def _are_off(self, client: Client) -> bool:
        if time.monotonic() < self._on_until:
            return False
        status = (await client.send("GET", "/picture-wall", slow=True, by_script=True)).status_code
        if status > 500:  # a large wall can run PHP out of memory, which gives 500
            raise UnexpectedReplyError(status)
        if status in (200, 500):
            self._on_until = time.monotonic() + _WALL_SECONDS
        return status == 400
