"""What a site module is handed to talk to its site with, and the login that it talks under."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, Self

from mitmproxy import http

from forgery.account import COOKIE_SECONDS, TOKEN_SECONDS


@dataclass(repr=False, eq=False)  # no repr, so that it cannot slip into a message
class Login:
    kind: Literal["cookie", "token"]
    base: str  # the one of the site's base URLs that it may be sent to
    secret: str  # tells logins apart
    headers: dict[str, list[str]] = field(default_factory=dict)  # what proves it on each request
    query: dict[str, str] = field(default_factory=dict)
    expires_at: float = float("inf")
    given: bool = False  # handed to us on purpose, so it does not lapse

    sign: Callable[[], dict[str, list[str]]] = dict  # more headers, for a proof that is made anew each time

    # The rest is filled in by the proxy, not by site modules.
    account: str | None = None
    seen_at: float = 0.0
    alpn: bytes | None = None
    alpn_offers: tuple[bytes, ...] = ()
    examples: dict[bool, http.Request] = field(default_factory=dict)  # by whether they had a body

    @property
    def lifetime(self) -> float:
        return COOKIE_SECONDS if self.kind == "cookie" else TOKEN_SECONDS

    @property
    def lapses_at(self) -> float:
        return float("inf") if self.given else min(self.expires_at, self.seen_at + self.lifetime)

    @property
    def fingerprint(self) -> bytes:
        return hashlib.sha256(f"{self.base} {self.secret}".encode(errors="replace")).digest()

    def renew(self, newer: Self, now: float) -> None:
        self.headers, self.query, self.seen_at = newer.headers, newer.query, now
        self.given |= newer.given

    def belongs_to(self, account: str) -> None:
        self.account = account

    def imitate(self, flow: http.HTTPFlow) -> None:
        """Note how the user's client talks, so that our requests can look the same."""
        request = flow.request
        self.alpn, self.alpn_offers = flow.client_conn.alpn, tuple(flow.client_conn.alpn_offers)
        has_body = "content-type" in request.headers
        if has_body in self.examples and "text/html" not in request.headers.get("accept", ""):
            return  # a browser's page loads are a better model than its scripts' requests
        # The body and path are left behind: those of a login form hold the password.
        example = http.Request.make("GET", self.base)
        example.headers, example.http_version = request.headers.copy(), request.http_version
        self.examples[has_body] = example


class Client(Protocol):
    @property
    def login(self) -> Login: ...

    async def send(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, str] | None = None,
        form: Mapping[str, str | Sequence[str]] | None = None,
        json: object = None,
        headers: Mapping[str, str] | None = None,
        write: bool = False,
        slow: bool = False,
        by_script: bool = False,
    ) -> http.Response:
        """Send a request below the login's base URL. Redirects are not followed, so it goes nowhere else.

        Pass `write` for one that changes bookmarks, `slow` for one that may take minutes, and `by_script`
        for one that a page would make without being left.
        """

    async def think(self) -> None:
        """Take as long as a person would over a form, unless somebody is waiting."""

    def memo[T](self, kind: type[T]) -> T:
        """This conversation's one `kind()`, for what a module carries between requests, such as a form."""
