"""How commands reach the control API: in the running proxy or, when there is none, in this process."""

import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from profiles.errors import TagveilError
from proxy.config.home import Home
from tagveil.terminal import warn


class StoppedError(TagveilError):
    """The running Tagveil went away in the middle of a call."""


class _Request(NamedTuple):
    method: str
    target: str
    body: bytes | None
    headers: dict[str, str]


def site_path(name: str, rest: str = "") -> str:
    if "/" in name or not name.strip("."):
        raise TagveilError(f"{name!r} cannot be a site's name. Use a short word, such as links.")
    return f"/sites/{quote(name, safe='', errors='replace')}{rest}"


def call(method: str, path: str, body: object = None, query: Mapping[str, Any] | None = None) -> Any:
    home = Home()
    target = f"/api{path}" + (f"?{urlencode(query, doseq=True, errors='replace')}" if query else "")
    headers = {"Authorization": f"Bearer {home.token()}", "Content-Type": "application/json"}
    request = _Request(method, target, None if body is None else json.dumps(body).encode(), headers)
    if ports := home.running():
        status, content = _ask(ports.dashboard, request)
    else:
        import asyncio

        status, content = asyncio.run(_answer_here(home, request))
    answer = json.loads(content)
    if status >= 400:
        raise TagveilError(answer.get("error", f"Tagveil answered HTTP {status}. Restart it."))
    return answer


def _ask(port: int, request: _Request) -> tuple[int, bytes]:
    """The standard library's client loads at once, heeds no proxy variable, and lets a long purge finish."""
    try:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            connection.request(*request)
            response = connection.getresponse()
            return response.status, response.read()
    except (OSError, HTTPException):
        raise StoppedError("Tagveil stopped before it answered. Start it again with `tagveil run`.") from None


async def _answer_here(home: Home, request: _Request) -> tuple[int, bytes]:
    import httpx

    from proxy.api import create_app
    from proxy.engine.engine import Engine
    from proxy.live.services import Services

    engine = Engine(Services(home))
    try:
        await engine.start()
        transport = httpx.ASGITransport(create_app(engine), raise_app_exceptions=False)
        url = f"http://127.0.0.1{request.target}"
        response = await transport.handle_async_request(
            httpx.Request(request.method, url, content=request.body, headers=request.headers)
        )
        return response.status_code, await response.aread()
    finally:
        await engine.stop()


def site_status(name: str) -> dict[str, Any]:
    found: dict[str, Any] = call("GET", site_path(name))
    return found


@contextmanager
def showing_activity(name: str) -> Iterator[None]:
    """While a long call waits, pass on what the proxy says it is doing."""
    finished = threading.Event()

    def follow() -> None:
        shown = None
        with suppress(TagveilError):
            while not finished.wait(2) and Home().running():
                activity = call("GET", site_path(name, "/activity"))
                if activity not in (None, shown) and not finished.is_set():
                    warn(shown := activity)

    threading.Thread(target=follow, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
