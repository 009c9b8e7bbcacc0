"""The one table of the kinds of site, and the parts that each has. A module is loaded only when it is needed."""

import importlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from profiles.errors import TagveilError

if TYPE_CHECKING:
    from proxy.sites.base import Site


@dataclass(frozen=True)
class Kind:
    """Each part is a class, named as `module:Class` below this package."""

    account: str  # a `Site`: recognises, logs in by token, lists and stamps
    hider: str | None = None  # a `Hider`: makes bookmarks private, and public again
    poster: str | None = None  # a `Poster`: adds and deletes decoys
    traffic: str | None = None  # a `Traffic`: reads the user's own requests
    folder: str | None = None  # a `Folder`: keeps decoys out of their owner's way
    takes_down: bool = False  # its hider deletes posts, keeping copies in a vault. That is never automatic


KINDS = {
    "shaarli": Kind(
        "shaarli:Shaarli",
        hider="shaarli.hiding:ShaarliHider",
        poster="shaarli.decoys:ShaarliPoster",
        traffic="shaarli.traffic:ShaarliTraffic",
        folder="shaarli.folding:ShaarliFolder",
    ),
    "linkding": Kind(
        "linkding:Linkding",
        hider="linkding.hiding:LinkdingHider",
        poster="linkding.decoys:LinkdingPoster",
        traffic="linkding.traffic:LinkdingTraffic",
        folder="linkding.pages:LinkdingFolder",
    ),
    "pinboard": Kind(
        "pinboard:Pinboard",
        hider="pinboard.hiding:PinboardHider",
        poster="pinboard.decoys:PinboardPoster",
        traffic="pinboard.traffic:PinboardTraffic",
    ),
    "raindrop": Kind(
        "raindrop:Raindrop",
        hider="raindrop.hiding:RaindropHider",
        poster="raindrop.decoys:RaindropPoster",
        traffic="raindrop.traffic:RaindropTraffic",
    ),
    "karakeep": Kind("karakeep:Karakeep", hider="karakeep:KarakeepHider"),
    "linkwarden": Kind("linkwarden:Linkwarden", hider="linkwarden:LinkwardenHider"),
    "mastodon": Kind("mastodon:Mastodon", traffic="mastodon:MastodonTraffic"),
    "bluesky": Kind("bluesky:Bluesky", hider="bluesky.hiding:BlueskyHider", takes_down=True),
    "lastfm": Kind("lastfm:LastFm", traffic="lastfm:LastFmTraffic"),
    "flickr": Kind("flickr:Flickr", traffic="flickr:FlickrTraffic"),
}


def _load(name: str) -> Any:
    module, _, member = name.partition(":")
    return getattr(importlib.import_module(f"{__name__}.{module}"), member)


def site_class(kind: str) -> "type[Site]":
    if kind not in KINDS:
        raise TagveilError(
            f"{kind!r} is not a kind of site that Tagveil knows. Choose from: {', '.join(KINDS)}."
        )
    found: type[Site] = _load(KINDS[kind].account)
    return found


def part(name: str | None, site: "Site") -> Any:
    """The part that the table names, working for this account. None where the kind lacks it."""
    return _load(name)(site) if name else None
