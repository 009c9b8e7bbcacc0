"""A Mastodon account. A post there can be neither hidden nor brought back, so it is only read."""

from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from urllib.parse import urljoin

from mitmproxy import http

from profiles.exports.dates import parse_date
from profiles.exports.mastodon import UNJUDGED, status_post
from proxy.events import Bookmark, Deleted, Event, Saved, Seen
from proxy.sites import markup
from proxy.sites.base import Route, Site
from proxy.sites.client import Client, Login, Reply, Request
from proxy.sites.parsing import ACCEPT_JSON, Paging, answer, as_list, digest, text
from proxy.sites.traffic import Routes, Traffic, token_in

CALL_SECONDS = 2.0  # half of the 300 in five minutes, which leaves the rest to the user
_RESERVE = 10
_ROUTES = Routes([
    ("POST|DELETE", "/oauth/revoke|/auth/sign_out", Route("logout", logs_out=True)),
    ("POST", "/api/v1/statuses", Route("post", reads_reply=True)),
    ("PUT", r"/api/v1/statuses/\w+", Route("edit", reads_reply=True)),
    ("DELETE", r"/api/v1/statuses/\w+", Route("delete", reads_reply=True)),
    ("GET", "/api/v1/timelines/public", Route("timeline", lists_others=True)),
    ("GET", "/api/v1/timelines/home|/api/v1/accounts/verify_credentials", Route("read")),
])  # fmt: skip


def _bookmark(status: dict[str, Any]) -> Bookmark:
    choices = (status.get("poll") or {}).get("options", [])
    post = status_post(
        url=status["url"] or status["uri"],
        warning=status.get("spoiler_text") or "",
        content=status.get("content") or "",
        more=[
            *(each.get("description") or "" for each in status.get("media_attachments") or ()),
            *(each["title"] for each in choices),
        ],
        tags=tuple(tag["name"] for tag in status["tags"]),
        visibility=status["visibility"],
        saved_at=datetime.fromisoformat(status["created_at"]).timestamp(),
    )
    return Bookmark(post, str(status["id"]))


def _is_post(status: dict[str, Any]) -> bool:
    return "scheduled_at" not in status and not status.get("reblog")


async def _get(client: Client, path: str, **query: str) -> Any:
    return answer(await client.send("GET", f"/api/v1/accounts/{path}", query=query, headers=ACCEPT_JSON))


class Mastodon(Site):
    label = "Mastodon"
    hosted = True
    has_posts = True
    unjudged = UNJUDGED
    refusal = "A decoy on Mastodon would be spam to your followers and to everyone who reads its hashtags."
    takes_token = True
    token_help = (
        "An access token. In Mastodon, make an application under Preferences, Development, "
        "with the scopes read:accounts and read:statuses."
    )

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.authors: dict[bytes, str] = {}  # by a login's fingerprint

    @classmethod
    def recognise(cls, page: Reply, url: str) -> str | None:
        """By its web app, or the logo on its other pages. It always has a host to itself."""
        signs = '#mastodon[data-props], svg.logo--wordmark > title:lexbor-contains("Mastodon")'
        found = markup.html(text(page)).css_first(signs)
        return urljoin(url, "/").rstrip("/") if found else None

    async def identify(self, client: Client, expected: str | None) -> str:
        # A token that may only post cannot ask whose it is, but its posts say.
        if author := self.authors.get(client.login.fingerprint):
            return author
        return str((await _get(client, "verify_credentials"))["id"])

    async def stamp(self, client: Client) -> str:
        account = await _get(client, "verify_credentials")
        newest = as_list(await _get(client, f"{account['id']}/statuses", limit="10"))
        return digest(account["statuses_count"], [_bookmark(each) for each in newest if _is_post(each)])

    def spacing(self, request: Request) -> Mapping[str, float]:
        return {"call": CALL_SECONDS}

    def exhausted_for(self, response: Reply, now: float) -> float:
        left = response.headers.get("x-ratelimit-remaining", "")
        if not left.isdecimal() or int(left) >= _RESERVE:
            return 0.0
        return (parse_date(response.headers.get("x-ratelimit-reset", "")) or now) - now

    async def history(self, client: Client) -> AsyncIterator[Sequence[Bookmark]]:
        query = {"limit": "40"}
        paging = Paging()
        while page := as_list(await _get(client, f"{client.login.account}/statuses", **query)):
            paging.check(status["id"] for status in page)
            yield [_bookmark(status) for status in page if _is_post(status)]
            query["max_id"] = str(page[-1]["id"])


class MastodonTraffic(Traffic[Mastodon]):
    routes = _ROUTES

    def login(self, request: http.Request, response: http.Response | None) -> Login | None:
        return token_in(request, self.site.url)

    def events(self, route: Route, request: http.Request, response: http.Response) -> Iterable[Event]:
        if response.status_code != 200 or not response.raw_content:
            return []
        reply = response.json()
        if route.name == "timeline":
            # Only the reader's own posts say whether they are pinned. Of the others, no text is kept.
            others = (each for each in reply if "pinned" not in each and not each["account"].get("bot"))
            return [
                Seen(replace(_bookmark(each).post, title="", notes=""), str(each["account"]["id"]))
                for each in others
                if each.get("tags") and _is_post(each)
            ]
        if "account" in reply and (login := self.login(request, None)):
            self.site.authors[login.fingerprint] = str(reply["account"]["id"])
        if route.name != "delete" and _is_post(reply):
            return [Saved(_bookmark(reply))]
        return [] if route.name == "post" else [Deleted(self.last_part(request))]
