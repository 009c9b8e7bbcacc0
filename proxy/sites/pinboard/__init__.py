"""Pinboard's v1 API. The token is in the URL: never quote a request."""

import asyncio
import base64
import re
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from urllib.parse import urlsplit

from profiles.errors import TagveilError
from profiles.posts import Post
from proxy.events import Bookmark
from proxy.sites.base import Site
from proxy.sites.client import Client, Login, Request
from proxy.sites.parsing import checked_token, digest
from proxy.sites.pinboard import replies

WEBSITE, API, FEEDS = "https://pinboard.in", "https://api.pinboard.in", "https://feeds.pinboard.in"
CALL_SECONDS, HISTORY_SECONDS = 3.0, 300.0

_CALL = re.compile(r"/v1(/(?:posts|tags|user|notes)/.+)")
JSON = {"format": "json"}
_PROOFS, _MOST_TRIES = 3, 8  # the bookmarks that show an account to be ours, and how many are looked up


class Pinboard(Site):
    label = "Pinboard"
    default_url = WEBSITE
    hosted = True
    hidden_prefix = "."
    takes_token = True
    token_help = "Your API token, as NAME:TOKEN. On pinboard.in it is under settings, password."
    misses_saves = True

    def __init__(self, url: str) -> None:
        # Any other address stands for the API alone, as a relay or a test's server does.
        hosted = urlsplit(url).netloc.removeprefix("www.") in (
            urlsplit(each).netloc for each in (WEBSITE, API)
        )
        self._hosts = [API, FEEDS, WEBSITE] if hosted else [url.removesuffix("/v1")]
        self.api = f"{self._hosts[0]}/v1"
        self.saves_privately = False
        super().__init__(url)

    def base_urls(self) -> Iterable[str]:
        return self._hosts

    def is_website(self, request: Request) -> bool:
        return any(base.url == WEBSITE and base.holds(request) for base in self.bases)

    def call(self, request: Request) -> str | None:
        """An API call's method, such as /posts/add."""
        match = _CALL.fullmatch(self.path_of(request))
        return match[1] if match and self.bases[0].holds(request) else None

    def token_login(self, token: str) -> Login:
        if ":" not in token:
            raise TagveilError("A Pinboard token starts with your user name and a colon. Copy all of it.")
        return Login("token", self.api, checked_token(token, self.label), query={"auth_token": token})

    async def identify(self, client: Client, expected: str | None) -> str:
        login = client.login
        secret = login.secret if login.query else base64.b64decode(login.secret[6:]).decode(errors="replace")
        name, _, password = secret.lower().partition(":")
        if password and name == expected and not login.given:
            return name
        # The answer is stored for good. So the site must vouch for the login.
        stated = replies.user(await client.send("GET", "/posts/get", query=JSON))
        return (stated or name).lower()

    def spacing(self, request: Request) -> Mapping[str, float]:
        if (call := self.call(request)) is None:
            return {}
        return {"call": CALL_SECONDS} | ({"history": HISTORY_SECONDS} if call == "/posts/all" else {})

    async def history(self, client: Client) -> AsyncIterator[Sequence[Bookmark]]:
        # In one piece, since each page would cost another five minutes.
        response = await client.send("GET", "/posts/all", query=JSON, slow=True)
        listing = await asyncio.to_thread(replies.posts, response)
        # The API does not show the setting that makes every save private, only its effect.
        self.saves_privately = bool(listing) and not any(each.post.public for each in listing)
        yield listing

    async def stamp(self, client: Client) -> str:
        updated = replies.update_time(await client.send("GET", "/posts/update", query=JSON))
        # Renaming a tag does not move that time.
        return digest(updated, replies.tag_counts(await client.send("GET", "/tags/get", query=JSON)))

    async def holds(self, client: Client, samples: Sequence[Bookmark]) -> bool:
        """There are no ids. But no two people save the same pages, in the same words, at the same seconds."""
        proofs = 0
        for post in [each.post for each in samples if each.post.saved_at][:_MOST_TRIES]:
            proofs += _gist(post) in [_gist(each.post) for each in await get(client, post.url)]
            if proofs == _PROOFS:
                return True
        return False


async def get(client: Client, url: str) -> list[Bookmark]:
    return replies.posts(await client.send("GET", "/posts/get", query={"url": url} | JSON))


def _gist(post: Post) -> object:
    return post.url, post.saved_at, post.title, set(post.tag_keys)
