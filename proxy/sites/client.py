"""What a site module is handed to talk to its site with, and the login that it talks under."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, Self

from forgery.account import COOKIE_SECONDS, TOKEN_SECONDS


class Request(Protocol):
    """As much of mitmproxy's request as an account needs, so that it need not load mitmproxy."""

    @property
    def scheme(self) -> str: ...
    @property
    def host(self) -> str: ...
    @property
    def port(self) -> int: ...
    @property
    def path(self) -> str: ...
    @property
    def headers(self) -> Mapping[str, str]: ...


class Reply(Protocol):
    """Likewise. A reply to a request of ours is already decompressed."""

    @property
    def status_code(self) -> int: ...
    @property
    def headers(self) -> Mapping[str, str]: ...
    @property
    def raw_content(self) -> bytes | None: ...
    def json(self) -> Any: ...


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
    examples: dict[bool, Any] = field(default_factory=dict)  # the user's requests, by whether they had a body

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
        content: bytes = b"",
        headers: Mapping[str, str] | None = None,
        write: bool = False,
        slow: bool = False,
        by_script: bool = False,
        visitor: bool = False,
    ) -> Reply:
        """Send a request below the login's base URL. Redirects are not followed, so it goes nowhere else.

        The body is a `form`, `json`, or `content` whose type is in `headers`. Pass `write` for a request that
        changes bookmarks, `slow` for one that may take minutes, `by_script` for one that a page would make
        without being left, and `visitor` to ask as a stranger would, with no login of any kind.
        """

    def beside(self) -> AbstractAsyncContextManager["Client"]:
        """A second connection under the same login, for reading while this one writes."""

    async def think(self) -> None:
        """Take as long as a person would over a form, unless somebody is waiting."""

    def memo[T](self, kind: type[T]) -> T:
        """This conversation's one `kind()`, for what a module carries between requests, such as a form."""
