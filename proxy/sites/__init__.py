"""The kinds of site. A module is loaded only when a configured site needs it."""

import importlib
from typing import TYPE_CHECKING

from profiles.errors import TagveilError

if TYPE_CHECKING:
    from proxy.sites.base import Site

KINDS = {
    "shaarli": "proxy.sites.shaarli:Shaarli",
    "linkding": "proxy.sites.linkding:Linkding",
    "pinboard": "proxy.sites.pinboard:Pinboard",
    "raindrop": "proxy.sites.raindrop:Raindrop",
    "mastodon": "proxy.sites.mastodon:Mastodon",
    "lastfm": "proxy.sites.lastfm:LastFm",
    "flickr": "proxy.sites.flickr:Flickr",
}


def site_class(kind: str) -> "type[Site]":
    if kind not in KINDS:
        raise TagveilError(
            f"{kind!r} is not a kind of site that Tagveil knows. Choose from: {', '.join(KINDS)}."
        )
    module, name = KINDS[kind].split(":")
    found: type[Site] = getattr(importlib.import_module(module), name)
    return found
