"""Pinboard's v1 API. The token is in the URL: never quote a request."""

import asyncio
import base64
import re
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from mitmproxy import http

from profiles.errors import TagveilError
from profiles.exports.dates import parse_date
from profiles.exports.entries import split_words
from profiles.posts import Post, page_key
from proxy.errors import SiteError, UnexpectedReplyError
from proxy.events import Bookmark, Deleted, Event, Saved, Stale, Survey, TagRenamed, Unchanged
from proxy.sites.base import BookmarkSite, DeclinedError, Mention, Route
from proxy.sites.bodies import form_fields
from proxy.sites.client import Client, Login
from proxy.sites.parsing import Routes, checked_token, digest, query_fields
from proxy.sites.pinboard import replies

WEBSITE, API, FEEDS = "https://pinboard.in", "https://api.pinboard.in", "https://feeds.pinboard.in"
CALL_SECONDS, HISTORY_SECONDS = 3.0, 300.0

_CALL = re.compile(r"((?:/v1)?)(/(?:posts|tags|user|notes)/.+)")
_READ = Route("read", keeps_pace=True)
_WRITE = replace(_READ, writes=True, reads_reply=True)
_CALLS = Routes([
    ("GET|POST", "/posts/add", replace(_WRITE, name="add", names_pages=True)),
    ("GET|POST", "/posts/delete", replace(_WRITE, name="delete")),
    ("GET|POST", "/tags/rename", replace(_WRITE, name="rename tag")),
    ("GET|POST", "/tags/delete", replace(_WRITE, name="delete tag")),
    ("GET|POST", "/posts/get", replace(_READ, names_pages=True)),
    ("GET|POST", ".*", _READ),
])  # fmt: skip
_FEED = re.compile("/(json|rss)/(recent|popular)")
_JSON = {"format": "json"}  # a server that does not know this answers in XML
_PROOFS, _MOST_TRIES = 3, 8  # the bookmarks that show an account to be ours, and how many are looked up


class Pinboard(BookmarkSite):
    label = "Pinboard"
    default_url = WEBSITE
    hidden_prefix = "."
    takes_token = True
    token_help = "Your API token, as NAME:TOKEN. On pinboard.in it is under settings, password."
    misses_saves = True
    fetches_pages = True  # for an account with archiving

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self._hosted = parts.netloc.removeprefix("www.") in (urlsplit(each).netloc for each in (WEBSITE, API))
        # An address with a path is taken to be that of the API itself.
        self._api = f"{API}/v1" if self._hosted else url if parts.path else f"{url}/v1"
        self._saves_privately = False
        self._looks_up = self._hosted  # whether posts/get is known to heed its `url`
        super().__init__(url)

    def base_urls(self) -> Iterable[str]:
        return [API, FEEDS, WEBSITE] if self._hosted else [self.url.removesuffix("/v1")]

    def _on(self, url: str, request: http.Request) -> bool:
        return self._hosted and (base := self.base_of(request)) is not None and base.url == url

    def _call(self, request: http.Request) -> re.Match[str] | None:
        """An API call's prefix and method."""
        elsewhere = self._on(WEBSITE, request) or self._on(FEEDS, request)
        return None if elsewhere else _CALL.fullmatch(self.path_of(request))

    def route(self, request: http.Request) -> Route | None:
        path = self.path_of(request)
        if call := self._call(request):
            route = _CALLS.match(request.method, call[2])
            return route and replace(route, reads_request=route.names_pages and request.method == "POST")
        if feed := _FEED.fullmatch(path):
            return Route(f"{feed[1]} feed", lists_others=True) if set(request.query) <= {"count"} else None
        if not self._on(WEBSITE, request):
            return None
        # The website's forms are undocumented, so all that we learn is that something may have changed.
        if path == "/auth":  # logging in
            return Route("login form")
        writes = request.method == "POST" or "noui" in request.query
        if path == "/add":
            return Route("website", writes=writes, names_pages=True, any_login=True)
        return Route("website", writes=True) if writes else None

    def login(self, request: http.Request, response: http.Response | None) -> Login | None:
        call, base = self._call(request), self.base_of(request)
        if call is None or base is None:
            return None
        if token := request.query.get("auth_token"):
            return Login("token", base.url + call[1], token, query={"auth_token": token})
        header = request.headers.get("authorization", "")
        if header.lower().startswith("basic "):
            return Login("token", base.url + call[1], header, {"authorization": [header]})
        return None

    def token_login(self, token: str) -> Login:
        if self._hosted and ":" not in token:
            raise TagveilError("A Pinboard token starts with your user name and a colon. Copy all of it.")
        return Login("token", self._api, checked_token(token, self.label), query={"auth_token": token})

    async def identify(self, client: Client, expected: str | None) -> str:
        login = client.login
        secret = login.secret if login.query else base64.b64decode(login.secret[6:]).decode(errors="replace")
        name, _, password = secret.lower().partition(":")
        if password and name == expected and not login.given:
            return name
        # The answer is stored for good. So the site must vouch for the login, and a bare key is no name.
        stated = replies.user(await client.send("GET", "/posts/get", query=_JSON))
        return (stated or (name if password else "owner")).lower()

    def spacing(self, request: http.Request) -> Mapping[str, float]:
        if (call := self._call(request)) is None:
            return {}
        return {"call": CALL_SECONDS} | ({"history": HISTORY_SECONDS} if call[2] == "/posts/all" else {})

    def mentions(self, route: Route, request: http.Request) -> Iterable[Mention]:
        # Pinboard ignores a body, but another server may not.
        fields = query_fields(request) | (form_fields(request) if route.reads_request else {})
        return [Mention(fields.get("url", ""))]

    def events(self, route: Route, request: http.Request, response: http.Response) -> Iterable[Event]:
        if route.lists_others:
            read = replies.json_feed if route.name == "json feed" else replies.rss_feed
            return read(response) if response.status_code == 200 and response.raw_content else []
        if route.name == "website":
            return [Stale()] if response.status_code < 400 else []
        if (result := replies.result(response)) != "done":
            return [Unchanged()] if result in replies.REFUSALS else []
        query = query_fields(request)
        match route.name:
            case "add" if "url" in query:
                return [Saved(replies.with_signs(self._added(query), query))]
            case "delete" if "url" in query:
                return [Deleted(url=query["url"])]
            case "rename tag" if "old" in query:
                return [TagRenamed(query["old"], query["new"], match_case=False)] if query.get("new") else []
            case "delete tag" if "tag" in query:
                return [TagRenamed(query["tag"], None, match_case=False)]
        return [Stale()]  # another server has taken the fields from the body

    def _added(self, query: Mapping[str, str]) -> Post:
        return Post(
            url=query["url"].strip(),
            title=query.get("description", ""),
            tags=split_words(query.get("tags", "")),
            notes=query.get("extended", ""),
            public=query.get("shared", "no" if self._saves_privately else "yes") != "no",
            saved_at=parse_date(query.get("dt", "")),
        )

    async def history(self, client: Client) -> AsyncIterator[Sequence[Bookmark]]:
        # In one piece, since each page would cost another five minutes.
        response = await client.send("GET", "/posts/all", query=_JSON, slow=True)
        listing = await asyncio.to_thread(replies.posts, response)
        # The API does not show the setting that makes every save private, only its effect.
        self._saves_privately = bool(listing) and not any(each.post.public for each in listing)
        yield listing

    async def stamp(self, client: Client) -> str:
        updated = replies.update_time(await client.send("GET", "/posts/update", query=_JSON))
        # Renaming a tag does not move that time.
        return digest(updated, replies.tag_counts(await client.send("GET", "/tags/get", query=_JSON)))

    async def survey(self, client: Client) -> Survey:
        return Survey(stamp=await self.stamp(client))

    async def holds(self, client: Client, samples: Sequence[Bookmark]) -> bool:
        """There are no ids. But no two people save the same pages, in the same words, at the same seconds."""
        proofs = 0
        for post in [each.post for each in samples if each.post.saved_at][:_MOST_TRIES]:
            proofs += _gist(post) in [_gist(each.post) for each in await self.find(client, post.url)]
            if proofs == _PROOFS:
                return True
        return False

    async def find(self, client: Client, url: str, known_id: str | None = None) -> Sequence[Bookmark]:
        found = await _get(client, url)
        if self._hosted:
            return found
        # Some servers answer with all their bookmarks, or one day's, whatever the URL.
        if same := [each for each in found if page_key(each.post.url) == page_key(url)]:
            return same
        if found or not (self._looks_up or await self._proves_lookups(client)):
            raise SiteError(
                "This server does not look a bookmark up by its address, as Pinboard does, so a decoy could "
                "overwrite one of yours. Tagveil can only watch it."
            )
        return []

    async def _proves_lookups(self, client: Client) -> bool:
        newest = replies.posts(await client.send("GET", "/posts/recent", query={"count": "1"} | _JSON))
        self._looks_up = bool(newest) and bool(await _get(client, newest[0].post.url))
        return self._looks_up or not newest  # an empty account has nothing to lose

    async def create(self, client: Client, post: Post) -> Bookmark | None:
        if len(post.title) > 255 or split_words(" ".join(post.tags)) != post.tags:
            raise DeclinedError("Pinboard would cut its title or split one of its tags.")
        query = {
            "url": post.url,
            "description": post.title,
            "extended": post.notes,
            "tags": " ".join(post.tags),
            "shared": "yes" if post.public else "no",
            "toread": "no",
            "replace": "no",  # the default overwrites a bookmark and reports success
        }
        response = await client.send("GET", "/posts/add", query=query | _JSON, write=True)
        match replies.result(response):
            case "done":
                return None
            case "item already exists":
                raise DeclinedError("You already have this page.")
        raise UnexpectedReplyError(response.status_code)

    async def delete(self, client: Client, bookmark: Bookmark) -> None:
        await client.send("GET", "/posts/delete", query={"url": bookmark.post.url} | _JSON, write=True)


async def _get(client: Client, url: str) -> list[Bookmark]:
    return replies.posts(await client.send("GET", "/posts/get", query={"url": url} | _JSON))


def _gist(post: Post) -> object:
    return post.url, post.saved_at, post.title, set(post.tag_keys)
