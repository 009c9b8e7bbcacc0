"""Flickr's API. Requests are signed with secrets that we never see, so no login is borrowed."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote, urlsplit

from mitmproxy import http

from profiles.exports.entries import clean_tags
from proxy.events import Deleted, Event, Tagged
from proxy.sites import markup
from proxy.sites.base import Route, Site
from proxy.sites.bodies import form_fields
from proxy.sites.traffic import Traffic, query_fields

API, WEBSITE = "https://api.flickr.com", "https://www.flickr.com"
_TAG = re.compile(r'(?:"[^"]*"|[^\s,"])+')  # quotes hold a tag of several words together
_NAMING_TAGS = ("photos.getinfo", "tags.getlistphoto", "photos.addtags", "photos.settags")
_MOST_KNOWN = 5000


def _tags_in(response: http.Response) -> list[Mapping[str, Any]] | None:
    """The tags that a reply describes, or None if it reports a failure."""
    body = (response.raw_content or b"").strip()
    if response.status_code != 200 or not body:
        return None
    if body.startswith(b"<"):
        root = markup.xml(body)
        return [tag.attrib for tag in root.iter("tag")] if root.get("stat") == "ok" else None
    reply = json.loads(body[body.find(b"{") : body.rfind(b"}") + 1])  # by default it is wrapped in a call
    return (
        list(reply.get("photo", reply).get("tags", {}).get("tag", ())) if reply.get("stat") == "ok" else None
    )


class Flickr(Site):
    label = "Flickr"
    default_url = API
    hosted = True
    refusal = (
        "A decoy tag on Flickr would mislabel a real photo. "
        "Flickr also signs each request with secrets that a proxy never sees."
    )
    single_user = True
    no_login = (
        "Tagveil cannot read a history from Flickr, which signs each request with secrets that a proxy never "
        "sees. It counts the tags that you add from now on, and `tagveil import` takes a CSV of earlier ones."
    )

    def base_urls(self) -> Iterable[str]:
        if urlsplit(self.url).netloc in ("flickr.com", "www.flickr.com", "api.flickr.com"):
            return [API, WEBSITE]  # both answer the API
        return [self.url.removesuffix("/services/rest")]


class FlickrTraffic(Traffic[Flickr]):
    def __init__(self, site: Flickr) -> None:
        super().__init__(site)
        # A removal names only the tag's id. This gives its photo and its text.
        self._known: dict[str, tuple[str, str]] = {}

    def route(self, request: http.Request) -> Route | None:
        is_call = self.site.path_of(request) == "/services/rest"
        return Route("call", reads_request=True, reads_reply=True) if is_call else None

    def events(self, route: Route, request: http.Request, response: http.Response) -> Iterable[Event]:
        fields = query_fields(request) | form_fields(request)
        method = fields.get("method", "").lower().removeprefix("flickr.")
        if method not in (*_NAMING_TAGS, "photos.removetag", "photos.delete"):
            return []
        if (described := _tags_in(response)) is None:
            return []
        url = f"https://www.flickr.com/photo.gne?id={quote(fields.get('photo_id', ''))}"
        named = {tag.get("full_tag_id", tag["id"]): (url, str(tag["raw"])) for tag in described}
        self._known = dict(list(self._known.items())[-_MOST_KNOWN:]) | named
        match method:
            case "photos.addtags" | "photos.settags":
                tags = clean_tags(tag.replace('"', "") for tag in _TAG.findall(fields["tags"]))
                return [Tagged(url, add=tags, clear=method == "photos.settags")]
            case "photos.removetag" if known := self._known.pop(fields["tag_id"], None):
                return [Tagged(known[0], remove=(known[1],))]
            case "photos.delete":
                return [Deleted(url=url)]
        return []
