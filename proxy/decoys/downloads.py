"""Downloads feeds and directories. A stranger's address or redirect never leads to the user's own network."""

import asyncio
import ipaddress
import socket

import httpx

from forgery.feeds import LARGEST_FEED_BYTES
from forgery.safety import is_public_name
from profiles.errors import TagveilError
from proxy.config.home import Home
from proxy.config.outbound import http_client
from proxy.config.settings import Settings

WAIT_SECONDS = 15
_MOST_REQUESTS = 5


class NoAnswerError(TagveilError):
    """The fault may lie with the user's connection, and may pass."""


class Downloads:
    def __init__(self, home: Home, settings: Settings) -> None:
        self._upstream = settings.proxy.chain
        self._slots = asyncio.Semaphore(16)
        # A connection made to an address must not be reused for another name, whose certificate it never saw.
        limits = httpx.Limits(max_keepalive_connections=0)
        self.client = http_client(home, settings, timeout=WAIT_SECONDS, limits=limits)

    async def get(self, address: str, *, vouched: str) -> bytes:
        """`vouched` is an address that the user or we chose. Its host alone may be private, or go without TLS."""
        try:
            async with self._slots, asyncio.timeout(WAIT_SECONDS):
                return await self._follow(httpx.URL(address), httpx.URL(vouched).host)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError):
            raise TagveilError("its address is not valid") from None
        except (httpx.HTTPError, OSError):
            raise NoAnswerError("it did not answer") from None

    async def _follow(self, url: httpx.URL, vouched: str) -> bytes:
        for _ in range(_MOST_REQUESTS):
            request = (
                self.client.build_request("GET", url) if url.host == vouched else await self._public(url)
            )
            response = await self.client.send(request, stream=True)
            try:
                if not response.has_redirect_location:
                    return await _body(response)
                url = url.join(response.headers["Location"])
            finally:
                self.client.cookies.clear()
                await response.aclose()
        raise TagveilError("it redirects in a loop")

    async def _public(self, url: httpx.URL) -> httpx.Request:
        refusal = TagveilError("it leads to an address that is not on the public web")
        if not is_public_name(url.host) or url.port or url.scheme not in ("http", "https"):
            raise refusal
        # Only the upstream proxy may look a name up. A private host behind a public name then fails at TLS.
        url = url.copy_with(scheme="https", userinfo=b"")
        if self._upstream:
            return self.client.build_request("GET", url)
        addresses = await addresses_of(url.host)
        if not all(ipaddress.ip_address(each).is_global for each in addresses):
            raise refusal
        # The address that was checked is the one that is used: a second look-up could answer differently.
        return self.client.build_request(
            "GET",
            url.copy_with(host=addresses[0]),
            headers={"Host": url.host},
            extensions={"sni_hostname": url.host},
        )


async def addresses_of(host: str) -> list[str]:
    """IPv4 first, since many networks that resolve IPv6 cannot reach it."""
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return sorted((str(each[4][0]) for each in found), key=lambda address: ":" in address)


async def _body(response: httpx.Response) -> bytes:
    if response.status_code != 200:
        passing = response.status_code >= 500 or response.status_code == 429
        raise (NoAnswerError if passing else TagveilError)(f"it answered HTTP {response.status_code}")
    data = bytearray()
    async for chunk in response.aiter_raw():
        data += chunk
        if len(data) > LARGEST_FEED_BYTES:
            raise TagveilError(f"it is over {LARGEST_FEED_BYTES // 10**6} MB")
    return bytes(data)
