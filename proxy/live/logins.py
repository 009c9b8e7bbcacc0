"""The user's logins to one site. They live here, in memory, and nowhere else."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal

from mitmproxy import http

from forgery.account import COOKIE_SECONDS, TOKEN_SECONDS

_MOST = 8
_REFUSED_SECONDS = 600


@dataclass(repr=False, eq=False)  # no repr, so that it cannot slip into a message
class Login:
    kind: Literal["cookie", "token"]
    base: str  # the one of the site's base URLs that it may be sent to
    secret: str  # tells logins apart
    headers: dict[str, list[str]] = field(default_factory=dict)  # what proves it on each request
    query: dict[str, str] = field(default_factory=dict)
    expires_at: float = float("inf")
    given: bool = False  # handed to us on purpose, so it does not lapse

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


class Logins:
    def __init__(self) -> None:
        self._held: dict[bytes, Login] = {}  # the most recently used comes last
        self._refused: dict[bytes, float] = {}

    def remember(self, login: Login, now: float) -> Login | None:
        """Return the login as it is now held, or None if it was lately logged out or turned down."""
        key = login.fingerprint
        if self._refused.get(key, 0) > now:
            return None
        if known := self._held.pop(key, None):
            known.headers, known.query = login.headers, login.query
            known.given |= login.given
            login = known
        login.seen_at = now
        self._held[key] = login
        for oldest in [key for key, held in self._held.items() if not held.given][:-_MOST]:
            del self._held[oldest]
        return login

    def refuse(self, login: Login, now: float) -> None:
        """Forget a login, and do not relearn it from requests that were already on their way."""
        self._held.pop(login.fingerprint, None)
        self._refused = {key: until for key, until in self._refused.items() if until > now}
        self._refused[login.fingerprint] = now + _REFUSED_SECONDS

    def forget(self, *, keep_given: bool = False) -> None:
        self._held = {key: login for key, login in self._held.items() if keep_given and login.given}

    def holds(self, login: Login, now: float) -> bool:
        return login in self.live(now)

    def live(self, now: float) -> list[Login]:
        """Newest first. A login from the future means that the clock was set back, so its age is unknown."""
        self._held = {
            key: login
            for key, login in self._held.items()
            if login.given or login.seen_at - 60 <= now < login.lapses_at
        }
        return list(reversed(self._held.values()))
