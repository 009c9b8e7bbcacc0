"""How commands reach the control API: in the running proxy or, when there is none, in this process."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import quote

import httpx

from profiles.errors import TagveilError
from proxy.config.home import Home
from tagveil.terminal import warn


def site_path(name: str, rest: str = "") -> str:
    if "/" in name or not name.strip("."):
        raise TagveilError(f"{name!r} cannot be a site's name. Use a short word, such as links.")
    return f"/sites/{quote(name, safe='', errors='replace')}{rest}"


def call(method: str, path: str, body: object = None, query: Mapping[str, Any] | None = None) -> Any:
    home = Home()
    ports = home.running()
    request = httpx.Request(
        method,
        f"http://127.0.0.1:{ports.dashboard if ports else 80}/api{path}",
        params=query,
        json=body,
        headers={"Authorization": f"Bearer {home.token()}"},
    )
    if ports is None:
        import asyncio

        response = asyncio.run(_answer_here(home, request))
    else:
        try:
            # A bare transport heeds no proxy variable, and has no time limit for a long purge to run into.
            response = httpx.HTTPTransport(verify=False).handle_request(request)
            response.read()
        except httpx.HTTPError:
            raise TagveilError(
                "The proxy stopped before it answered. Start it again with `tagveil run`."
            ) from None
    if response.is_error:
        raise TagveilError(
            response.json().get("error", f"The proxy answered HTTP {response.status_code}. Restart it.")
        )
    return response.json()


async def _answer_here(home: Home, request: httpx.Request) -> httpx.Response:
    from proxy.api import create_app
    from proxy.engine.engine import Engine
    from proxy.live.services import Services

    engine = Engine(Services(home))
    try:
        await engine.start()
        transport = httpx.ASGITransport(create_app(engine), raise_app_exceptions=False)
        response = await transport.handle_async_request(request)
        await response.aread()
        return response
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
