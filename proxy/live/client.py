"""Sends a site module's requests: under the user's login, within the limits, and never over their writes."""

import asyncio
import base64
import json as json_module
import random
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode, urlsplit

from mitmproxy import http

from profiles.exports.dates import parse_date
from proxy.errors import ChallengeError, LoggedOutError, RateLimitError
from proxy.live.fronts import check_for_front, is_challenge
from proxy.live.logins import Logins
from proxy.live.rate_limit import RateLimit
from proxy.live.sender import Sender
from proxy.live.services import Services
from proxy.live.write_gate import WriteGate
from proxy.sites.base import Base, Site
from proxy.sites.client import Login

# These described the user's request and would be wrong on ours.
_NOT_COPIED = (
    *("content-encoding", "transfer-encoding", "expect", "upgrade", "proxy-authorization", "idempotency-key"),
    *("range", "if-range", "if-match", "if-none-match", "if-modified-since", "x-http-method-override"),
)
_FORM, _JSON = {"content-type": "application/x-www-form-urlencoded"}, {"content-type": "application/json"}
_SCARCE_SECONDS = 60
_LONGEST_PAUSE = 310  # Mastodon's allowance is for five minutes


def retry_after(response: http.Response) -> float | None:
    value = response.headers.get("retry-after", "")
    if value.isdecimal():
        return float(value)
    # A date is by the site's clock, which need not agree with ours.
    until, now = parse_date(value), parse_date(response.headers.get("date", "")) or time.time()
    return None if until is None else until - now


def imitate(login: Login, flow: http.HTTPFlow) -> None:
    """Note how the user's client talks, so that our requests can look the same."""
    request = flow.request
    login.alpn, login.alpn_offers = flow.client_conn.alpn, tuple(flow.client_conn.alpn_offers)
    has_body = "content-type" in request.headers
    if has_body in login.examples and "text/html" not in request.headers.get("accept", ""):
        return  # a browser's page loads are a better model than its scripts' requests
    # The body and path are left behind: those of a login form hold the password.
    example = login.examples.get(has_body) or http.Request.make("GET", login.base)  # slow to make
    example.headers, example.http_version = request.headers.copy(), request.http_version
    login.examples[has_body] = example


def _sent_straight_to(address: str, request: http.Request) -> http.Request:
    """The request as the user's web server would pass it on."""
    to, sent = Base.parse(address), request.copy()
    sent.data.scheme, sent.data.host, sent.data.port = to.scheme.encode(), to.host, to.port  # `Host` stays
    sent.headers["X-Forwarded-Proto"], sent.headers["X-Forwarded-Host"] = (
        request.scheme,
        request.host_header or "",
    )
    return sent


@dataclass
class Channel:
    """What every conversation with one site goes by."""

    site: Site
    services: Services
    logins: Logins = field(default_factory=Logins)
    gate: WriteGate = field(default_factory=WriteGate)
    rate_limit: RateLimit = field(default_factory=RateLimit)
    direct_to: str | None = None  # where the site itself listens, behind a gateway
    front: str | None = field(default=None, repr=False)  # NAME:PASSWORD, if its web server asks for them


class SiteClient:
    """One conversation. Its writes go out only if the user has made none since it began."""

    def __init__(self, channel: Channel, login: Login, *, leisurely: bool = False) -> None:
        self.login = login
        self.last_reply: http.Response | None = None
        self.writes_sent = 0
        self._channel, self._leisurely, self._mark = channel, leisurely, channel.gate.mark
        self._memos: dict[type, Any] = {}
        self._last_checks: list[Callable[[], None]] = []
        self._page: str | None = None
        self._pauses_left = 0
        self._senders: dict[bool, Sender] = {}  # by whether it asks as a visitor

    @property
    def overtaken(self) -> bool:
        """Whether the user has written since, so that what we have read may no longer hold."""
        return self._mark != self._channel.gate.mark

    def give_way(self) -> None:
        self._channel.gate.check(self._mark)

    async def begin_again(self) -> None:
        self._mark = await self._channel.gate.until_user_idle()

    def before_each_write(self, check: Callable[[], None]) -> None:
        """`check` may raise, to stop a write at the last moment."""
        self._last_checks.append(check)

    def wait_out_pauses(self, most: int) -> None:
        """In the middle of a long read, which would otherwise start again and meet the same limit."""
        self._pauses_left = most

    def memo[T](self, kind: type[T]) -> T:
        if kind not in self._memos:
            self._memos[kind] = kind()
        kept: T = self._memos[kind]
        return kept

    async def send(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, str] | None = None,
        form: Mapping[str, str | Sequence[str]] | None = None,
        json: object = None,
        content: bytes = b"",
        headers: Mapping[str, str] | None = None,
        write: bool = False,
        slow: bool = False,
        by_script: bool = False,
        visitor: bool = False,
    ) -> http.Response:
        if form is not None:
            content, headers = urlencode(form, doseq=True).encode(), _FORM | dict(headers or {})
        elif json is not None:
            content, headers = json_module.dumps(json).encode(), _JSON | dict(headers or {})
        login = Login("cookie", self.login.base, "") if visitor else self.login
        while True:
            request = self._build(login, method, path, query or {}, content, headers or {})
            try:
                response = await self._exchange(request, write=write, slow=slow, visitor=visitor)
                break
            except RateLimitError as error:
                if write or self._pauses_left <= 0 or error.seconds > _LONGEST_PAUSE:
                    raise
                self._pauses_left -= 1
                await self.close()
                await asyncio.sleep(error.seconds)
        if method == "GET" and not (by_script or visitor):
            self._page = self.login.base + request.path.removeprefix(urlsplit(self.login.base).path)
        return response

    async def _exchange(
        self, request: http.Request, *, write: bool, slow: bool, visitor: bool
    ) -> http.Response:
        channel = self._channel
        site, rate_limit, limits = channel.site, channel.rate_limit, channel.services.limits
        spacing = site.spacing(request)
        await rate_limit.wait(spacing)
        if max(spacing.values(), default=0) > _SCARCE_SECONDS:
            self.give_way()  # its answer would be out of date, and we cannot soon ask again
        if not channel.logins.holds(self.login, channel.services.clock()):
            raise LoggedOutError
        direct_to = None if visitor else channel.direct_to
        sent = _sent_straight_to(direct_to, request) if direct_to else request
        if visitor not in self._senders:
            self._senders[visitor] = Sender(
                sent, self.login.alpn, self.login.alpn_offers, direct=bool(direct_to)
            )
        sender, seconds = self._senders[visitor], limits.history_seconds if slow else limits.request_seconds
        rate_limit.note(spacing, ours=True)
        try:
            if write:
                for check in self._last_checks:
                    check()
                async with channel.gate.our_write(self._mark):
                    self.writes_sent += 1
                    response = await sender.send(sent, seconds)
            else:
                response = await sender.send(sent, seconds)
        except BaseException:
            await self.close()
            raise
        rate_limit.note(spacing, ours=True)  # again, since the site may count from when it answered
        self.last_reply = response
        rate_limit.hold(site.exhausted_for(response, time.time()))
        if visitor:  # whatever turns a stranger away says nothing about our login
            return response
        if response.status_code in (403, 429, 503) and is_challenge(response):
            raise ChallengeError
        if response.status_code == 429:
            raise RateLimitError(rate_limit.back_off(retry_after(response), write=write))
        if self.login.given and not site.hosted:
            check_for_front(request, response)
        if site.turned_down(request, response):
            raise LoggedOutError
        return response

    @asynccontextmanager
    async def beside(self) -> AsyncIterator["SiteClient"]:
        other = SiteClient(self._channel, self.login)
        try:
            yield other
        finally:
            await other.close()

    async def think(self) -> None:
        if self._leisurely:
            await asyncio.sleep(random.uniform(*self._channel.services.limits.thinking_seconds))

    async def close(self) -> None:
        while self._senders:
            await self._senders.popitem()[1].close()

    def _build(
        self,
        login: Login,
        method: str,
        path: str,
        query: Mapping[str, str],
        body: bytes,
        headers: Mapping[str, str],
    ) -> http.Request:
        base = urlsplit(login.base)
        fields = urlencode({**query, **login.query})
        request = http.Request.make(method, login.base + path + (f"?{fields}" if fields else ""))
        wanted: dict[str, str | None] = dict.fromkeys(("content-type", "content-length", "origin", "referer"))
        example = login.examples.get(bool(body)) or next(iter(login.examples.values()), None)
        if example:
            request.headers, request.http_version = example.headers.copy(), example.http_version
            # Browsers name where a request came from; other clients do not, and nor should we for them.
            wanted["referer"] = self._page if "referer" in example.headers else None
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
        for name, values in (login.headers | login.sign()).items():
            request.headers.set_all(name, values)
        front = self._channel.front
        token_needs_header = login.kind == "token" and path.startswith("/api/")
        if front and login is self.login and not token_needs_header:
            request.headers["Authorization"] = f"Basic {base64.b64encode(front.encode()).decode()}"
        request.raw_content = body
        return request
