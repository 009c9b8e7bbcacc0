"""Last.fm's API. Writes are signed with a secret that we never see, so no login is borrowed."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from itertools import count
from urllib.parse import quote_plus, urlsplit
from xml.etree import ElementTree

from mitmproxy import http

from profiles.errors import TagveilError
from profiles.exports.entries import clean_tags
from profiles.posts import Post
from proxy.errors import LoggedOutError, RateLimitError, SiteError, UnexpectedReplyError
from proxy.events import Bookmark, Event, Tagged
from proxy.sites import markup
from proxy.sites.base import Route, Site
from proxy.sites.bodies import form_fields
from proxy.sites.client import Client, Login, Request
from proxy.sites.parsing import Paging, checked_token
from proxy.sites.traffic import Traffic, query_fields

API = "https://ws.audioscrobbler.com"
CALL_SECONDS = 1.0
RETRY_SECONDS = (2.0, 10.0, 30.0)
_KINDS = ("artist", "album", "track")
_MOST_TAGS = 1000


def _address(kind: str, artist: str, name: str) -> str:
    """One address for an item, however a client spells it."""
    parts = {"artist": [artist], "album": [artist, name], "track": [artist, "_", name]}[kind]
    return "https://www.last.fm/music/" + "/".join(quote_plus(part.strip().lower()) for part in parts)


def _succeeded(response: http.Response) -> bool:
    """Errors can come under 200."""
    body = (response.raw_content or b"").strip()
    if response.status_code != 200 or not body:
        return False
    return markup.xml(body).get("status") == "ok" if body[:1] == b"<" else "error" not in json.loads(body)


class LastFm(Site):
    label = "Last.fm"
    default_url = API
    hosted = True
    refusal = (
        "Last.fm pools everyone's tags, so decoys would mislabel music for other people. "
        "It also signs each write with a secret that a proxy never sees."
    )
    single_user = True
    takes_token = True
    token_help = (
        "Your user name and an API key of your own, as NAME:KEY. Make a key at last.fm/api/account/create."
    )
    no_login = (
        "To read your tags on Last.fm, Tagveil needs your user name and an API key of your own. "
        "Give them as NAME:KEY with `tagveil site token`."
    )

    def base_urls(self) -> Iterable[str]:
        if urlsplit(self.url).netloc in ("last.fm", "www.last.fm", "ws.audioscrobbler.com"):
            return [API, API.replace("https:", "http:")]  # many scrobblers use plain HTTP
        return [self.url.removesuffix("/2.0")]

    def token_login(self, token: str) -> Login:
        user, _, key = checked_token(token, self.label).partition(":")
        if not (user and key):
            raise TagveilError(self.no_login)
        return Login("token", self.bases[0].url, token, query={"user": user, "api_key": key})

    def spacing(self, request: Request) -> Mapping[str, float]:
        return {"call": CALL_SECONDS}

    async def history(self, client: Client) -> AsyncIterator[Sequence[Bookmark]]:
        tags = (await _read(client, "user.getTopTags", limit=_MOST_TAGS)).findall("toptags/tag")
        if len(tags) >= _MOST_TAGS:
            raise SiteError(f"Tagveil can read no more than {_MOST_TAGS - 1:,} different tags from Last.fm.")
        tagged: dict[str, list[str]] = {}
        for name in (tag.findtext("name", "") for tag in tags):
            for kind in _KINDS:
                async for url in _tagged_with(client, name, kind):
                    tagged.setdefault(url, []).append(name)
        yield [Bookmark(Post(url, tags=tuple(names))) for url, names in tagged.items()]


class LastFmTraffic(Traffic[LastFm]):
    def route(self, request: http.Request) -> Route | None:
        # The method's name is in the body.
        is_call = request.method == "POST" and self.site.path_of(request) == "/2.0"
        return Route("call", reads_request=True, reads_reply=True) if is_call else None

    def events(self, route: Route, request: http.Request, response: http.Response) -> Iterable[Event]:
        fields = query_fields(request) | form_fields(request)
        kind, _, action = fields.get("method", "").lower().partition(".")
        if kind not in _KINDS or action not in ("addtags", "removetag") or not _succeeded(response):
            return []
        url = _address(kind, fields["artist"], fields[kind])
        if action == "addtags":
            return [Tagged(url, add=clean_tags(fields["tags"].split(",")))]
        return [Tagged(url, remove=(fields["tag"],))]


async def _tagged_with(client: Client, tag: str, kind: str) -> AsyncIterator[str]:
    paging = Paging()
    for page in count(1):
        [taggings] = await _read(client, "user.getPersonalTags", tag=tag, taggingtype=kind, page=page)
        named = ((item, item.findtext("name", "")) for item in taggings.findall(f"{kind}s/{kind}"))
        urls = [_address(kind, item.findtext("artist/name", name), name) for item, name in named]
        paging.check(urls)
        for url in urls:
            yield url
        if page >= int(taggings.attrib["totalPages"]):
            return


async def _read(client: Client, method: str, **fields: object) -> ElementTree.Element:
    query = {"method": method} | {name: str(value) for name, value in fields.items()}
    for pause in (0.0, *RETRY_SECONDS):
        if pause:
            await asyncio.sleep(pause)
        response = await client.send("GET", "/2.0/", query=query, headers={"accept": "text/xml"})
        reply = markup.xml(response.raw_content or b"")
        if reply.get("status") == "ok":
            return reply
        match next(reply.iter("error"), reply).get("code"):
            case "11" | "16":  # offline, or a passing fault
                continue
            case "29":
                raise RateLimitError(300)
            case "10" | "26":  # the key is wrong or suspended
                raise LoggedOutError
        raise UnexpectedReplyError(response.status_code)
    raise SiteError("Last.fm says that it is out of service just now. Try again later.")
