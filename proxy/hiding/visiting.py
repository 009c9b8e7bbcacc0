"""Checks a hide as a logged-out visitor would, since a cache or a plugin can go on showing a private bookmark."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from profiles.errors import TagveilError
from profiles.posts import Post
from proxy.events import Bookmark
from proxy.live.site import LiveSite
from proxy.sites.hiding import Hider
from proxy.store import bookmarks

_SAMPLE = 5
_NEWEST = 200  # searched for one that is still public


@dataclass(frozen=True, slots=True)
class Visit:
    checked: int
    still_visible: list[Post]
    text: str


async def check(live: LiveSite, hider: Hider[Any], hidden: Sequence[Bookmark]) -> Visit:
    sample = random.sample(hidden, min(len(hidden), _SAMPLE))
    newest = await live.store.read(partial(bookmarks.newest, most=_NEWEST))
    public = [Bookmark(post) for post in newest if post.public][-1:]
    try:
        async with live.connection.session() as client:
            shown = [await hider.shown_to_visitors(client, each) for each in sample]
            # A look that finds nothing at all proves nothing.
            blind = bool(public) and not await hider.shown_to_visitors(client, public[0])
    except TagveilError:
        shown, blind = [None], True
    if visible := [each.post for each, seen in zip(sample, shown, strict=False) if seen]:
        text = f"A logged-out visitor can still see {len(visible)} of the {len(sample)} that Tagveil checked."
        return Visit(len(sample), visible, f"{text} A cache in front of the site may be the cause.")
    if blind or None in shown:
        return Visit(
            0, [], "Tagveil could not check this as a visitor. Look at the site in a private window."
        )
    which = "it" if len(hidden) == 1 else f"{len(sample)} of them" if len(sample) < len(hidden) else "them"
    return Visit(len(sample), [], f"Tagveil looked for {which} as a logged-out visitor, and found nothing.")
