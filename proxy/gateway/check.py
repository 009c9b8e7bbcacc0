"""Proves that the public address passes through this gateway, and reaches the site as the site needs it to."""

from urllib.parse import urlsplit

import httpx
from mitmproxy import http

from profiles.errors import TagveilError
from proxy.config.outbound import http_client
from proxy.live.gateway_state import ROUND
from proxy.live.site import LiveSite

# A web server may route these apart. Neither changes anything.
_PATHS = ("/", "/api/")


async def check(live: LiveSite) -> list[str]:
    """Return what was proved, in sentences, or raise with the first fault and its remedy."""
    name, settings, services = live.name, live.settings, live.services
    if live.gateway.opened_at is None:
        raise TagveilError(f"The gateway of {name} is not listening. `tagveil status` says why.")
    async with http_client(services.home, services.settings, settings.ca_file, timeout=20) as client:
        for path in _PATHS:
            await _try(live, client, settings.url + path)
    if settings.mode == "off":
        raise TagveilError(
            f"The address passes through Tagveil, but {name} is off, so no save is checked. "
            f"Switch it on: `tagveil site set {name} --mode watch`."
        )
    token = live.connection.token
    if token is None:
        raise TagveilError(
            "The address passes through Tagveil, which has no API token for the site. Without one it cannot "
            f"write, or catch up after a stop. Give it one: `tagveil site token {name}`."
        )
    await live.connection.try_token(token)
    live.health.clear(ROUND)
    return [
        f"{settings.url} passes through Tagveil, on port {settings.gateway_port}.",
        f"The site answers at {settings.gateway_to}, and accepts Tagveil's API token.",
    ]


async def _try(live: LiveSite, client: httpx.AsyncClient, url: str) -> None:
    inner = live.settings.gateway_to
    with live.gateway.expecting() as (headers, arrivals):
        try:
            async with client.stream("GET", url, headers=headers) as reply:
                status = reply.status_code
        except httpx.HTTPError as error:
            cause = (
                "its certificate is not trusted (see ca_file)" if "CERTIFICATE" in str(error) else "no answer"
            )
            raise TagveilError(f"Tagveil could not fetch {url}: {cause}. Check your web server.") from None
    remedy = f"Give your web server what `tagveil gateway {live.name} --for nginx` or `--for caddy` prints."
    if not arrivals:
        raise TagveilError(f"{url} answered HTTP {status} without passing through Tagveil. {remedy}")
    if len(arrivals) > 1:
        raise TagveilError(
            f"{inner} leads back to the gateway. Set gateway_to to where the site itself listens."
        )
    if status >= 500:
        raise TagveilError(
            f"{url} passes through Tagveil, but gave HTTP {status}. Is the site up at {inner}?"
        )
    if fault := _fault_in(arrivals[0], url):
        raise TagveilError(f"{url} passes through Tagveil, but your web server {fault}. {remedy}")


def _fault_in(arrival: http.Request, url: str) -> str | None:
    public, headers = urlsplit(url), arrival.headers
    if arrival.path != public.path:
        return f"changes the path to {arrival.path}, so Tagveil would not recognise a save"
    if public.netloc not in (headers.get("host"), headers.get("x-forwarded-host")):
        return "does not pass the Host header on"
    if public.scheme == "https" and headers.get("x-forwarded-proto") != "https":
        return "does not set X-Forwarded-Proto"
    return None
