"""What a running site knows of its gateway. It holds nothing of a stranger's but a hash."""

import secrets
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from mitmproxy import http

ROUND = "saves round the gateway"  # the topic of that problem
_CHECK, _FLOW = "Tagveil-Check", "Tagveil-Flow"
_TRUSTED_SECONDS = 300
_MOST = 1000
_DATE_SLACK_SECONDS = 2  # a site's dates are in whole seconds


class Recent:
    """A bounded set that forgets."""

    def __init__(self) -> None:
        self._until: dict[bytes, float] = {}

    def __contains__(self, key: bytes) -> bool:
        return key in self._until and time.monotonic() < self._until[key]

    def add(self, key: bytes) -> None:
        self.discard(key)
        self._until[key] = time.monotonic() + _TRUSTED_SECONDS
        if len(self._until) > _MOST:
            del self._until[next(iter(self._until))]

    def discard(self, key: bytes) -> None:
        self._until.pop(key, None)


class GatewayState:
    """Times are by the wall clock, since they are compared with the site's dates."""

    def __init__(self) -> None:
        self.opened_at: float | None = None
        # Hashes of logins, apart so that strangers cannot crowd the owner's out.
        self.owners, self.other_accounts, self.refused = Recent(), Recent(), Recent()
        self.doubts = Recent()
        self._writes: deque[tuple[float, float]] = deque(maxlen=_MOST)
        self._checks: dict[str, list[http.Request]] = {}
        self._in_proxy: set[str] = set()

    def note_open(self, is_open: bool) -> None:
        self.opened_at = time.time() if is_open else None

    def note_write(self, began_at: float) -> None:
        self._writes.append((began_at, time.time()))

    def came_round(self, saved_at: float, *, all_read: bool) -> bool:
        """Of a bookmark that only a sync showed us. Without `all_read`, it may be from a write that we saw."""
        if self.opened_at is None or saved_at <= self.opened_at:
            return False
        slack = _DATE_SLACK_SECONDS
        return all_read or not any(
            began - slack <= saved_at <= ended + slack for began, ended in self._writes
        )

    @contextmanager
    def expecting(self) -> Iterator[tuple[dict[str, str], list[http.Request]]]:
        """For a check: a header to send, and each request that then arrives with it."""
        nonce = secrets.token_urlsafe()
        try:
            yield {_CHECK: nonce}, self._checks.setdefault(nonce, [])
        finally:
            del self._checks[nonce]

    def came_back(self, request: http.Request) -> bool:
        """Note a check's request. A second arrival means that we are forwarding to the web server."""
        arrivals = self._checks.get(request.headers.get(_CHECK, "")) if self._checks else None
        if arrivals is None:
            return False
        arrivals.append(request)
        return len(arrivals) > 1

    def enter_proxy(self, flow: http.HTTPFlow) -> None:
        """A browser's request can pass the proxy and then the gateway. It must count once."""
        self._in_proxy.add(flow.id)
        flow.request.headers[_FLOW] = flow.id

    def leave_proxy(self, flow: http.HTTPFlow) -> None:
        self._in_proxy.discard(flow.id)

    def seen_by_proxy(self, headers: http.Headers) -> bool:
        return bool(self._in_proxy) and headers.get(_FLOW) in self._in_proxy
