"""How a site module talks to its site: under the user's login, within the limits, and never over their writes."""

import asyncio
import json as json_module
import random
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urlsplit

from mitmproxy import http

from proxy.errors import ChallengeError, InterruptedByUserError, LoggedOutError, RateLimitError
from proxy.live.logins import Login
from proxy.live.sender import Sender

if TYPE_CHECKING:
    from proxy.live.site import Link

# These described the user's request and would be wrong on ours.
_NOT_COPIED = (
    *("content-encoding", "transfer-encoding", "expect", "upgrade", "proxy-authorization", "idempotency-key"),
    *("range", "if-range", "if-match", "if-none-match", "if-modified-since", "x-http-method-override"),
)
_SCARCE_SECONDS = 60
_CHALLENGE_SIGNS = (b"captcha", b"cf-turnstile", b"challenge-platform", b"cf-chl", b"anubis_challenge")


def is_challenge(response: http.Response) -> bool:
    """Whether a reply that is not the expected one is a robot check."""
    start = (response.raw_content or b"")[:50_000].lower()
    return "cf-mitigated" in response.headers or any(sign in start for sign in _CHALLENGE_SIGNS)


def retry_after(response: http.Response) -> float | None:
    value = response.headers.get("retry-after", "")
    return float(value) if value.isdecimal() else None


class Client:
    def __init__(self, link: "Link", login: Login, mark: int, *, leisurely: bool = False) -> None:
        self.login = login
        self.mark = mark
        self.scratch: dict[str, Any] = {}  # for what a site module carries between requests, such as a form
        self.last_reply: http.Response | None = None
        self.writes_sent = 0
        self.before_write: Callable[[], None] = lambda: None  # may raise, to stop a write at the last moment
        self._link, self._leisurely = link, leisurely
        self._sender: Sender | None = None

    async def send(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, str] | None = None,
        form: Mapping[str, str] | None = None,
        json: object = None,
        headers: Mapping[str, str] | None = None,
        write: bool = False,
        slow: bool = False,
    ) -> http.Response:
        """Send a request below the login's base URL. Redirects are not followed, so it goes nowhere else.

        Pass `write` for one that changes bookmarks, and `slow` for one that may take minutes.
        """
        link, site = self._link, self._link.site
        request = self._build(method, path, query or {}, form, json, headers or {})
        spacing = site.spacing(request)
        await link.pace.wait(spacing)
        if max(spacing.values(), default=0) > _SCARCE_SECONDS and self.mark != link.gate.user_writes:
            raise InterruptedByUserError  # its answer would be out of date, and we cannot soon ask again
        if not link.logins.holds(self.login, link.clock()):
            raise LoggedOutError
        self._sender = self._sender or Sender(request, self.login.alpn, self.login.alpn_offers)
        link.pace.note(spacing, ours=True)
        try:
            if write:
                self.before_write()
                async with link.gate.our_write(self.mark):
                    self.writes_sent += 1
                    response = await self._sender.send(request, link.limits.request_seconds)
            else:
                seconds = link.limits.history_seconds if slow else link.limits.request_seconds
                response = await self._sender.send(request, seconds)
        except BaseException:
            await self.close()
            raise
        link.pace.note(spacing, ours=True)  # again, since the site may count from when it answered
        self.last_reply = response
        link.pace.hold(site.exhausted_for(response, time.time()))
        if response.status_code in (403, 429, 503) and is_challenge(response):
            raise ChallengeError
        if response.status_code == 429:
            raise RateLimitError(link.pace.back_off(retry_after(response)))
        if site.turned_down(request, response):
            raise LoggedOutError
        return response

    async def think(self) -> None:
        """Take as long as a person would over a form, unless somebody is waiting."""
        if self._leisurely:
            await asyncio.sleep(random.uniform(*self._link.limits.thinking_seconds))

    async def close(self) -> None:
        sender, self._sender = self._sender, None
        if sender:
            await sender.close()

    def _build(
        self,
        method: str,
        path: str,
        query: Mapping[str, str],
        form: Mapping[str, str] | None,
        json: object,
        headers: Mapping[str, str],
    ) -> http.Request:
        login, base = self.login, urlsplit(self.login.base)
        fields = urlencode({**query, **login.query})
        request = http.Request.make(method, login.base + path + (f"?{fields}" if fields else ""))
        wanted: dict[str, str | None] = dict.fromkeys(("content-type", "content-length", "origin", "referer"))
        body = b""
        if form is not None:
            body, wanted["content-type"] = urlencode(form).encode(), "application/x-www-form-urlencoded"
        elif json is not None:
            body, wanted["content-type"] = json_module.dumps(json).encode(), "application/json"
        example = login.examples.get(bool(body)) or next(iter(login.examples.values()), None)
        if example:
            request.headers, request.http_version = example.headers.copy(), example.http_version
            # Browsers name where a request came from; other clients do not, and nor should we for them.
            wanted["referer"] = self.scratch.get("page") if "referer" in example.headers else None
            if method != "GET" and ("origin" in example.headers or "sec-fetch-mode" in example.headers):
                wanted["origin"] = example.headers.get("origin", f"{base.scheme}://{base.netloc}")
        if body:
            wanted["content-length"] = str(len(body))
        if request.is_http2:
            request.authority = base.netloc
        else:
            wanted["host"] = base.netloc
        # Assigning keeps a header's place and spelling.
        for name, value in (dict.fromkeys(_NOT_COPIED) | wanted | dict(headers)).items():
            if value is None:
                request.headers.pop(name, None)
            else:
                request.headers[name if request.is_http2 else name.title()] = value
        for name, values in login.headers.items():
            request.headers.set_all(name, values)
        request.raw_content = body
        if method == "GET":
            self.scratch["page"] = login.base + request.path.removeprefix(base.path)
        return request
