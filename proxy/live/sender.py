"""Sends our requests through mitmproxy's own stack, so that on the wire they look like the user's.

mitmproxy's client replay has no time-out, and opens a connection for every request, which no browser
does. This drives the same internals with a time-out and one connection; tests/proxy/live/test_sender.py
holds them to that.
"""

import asyncio
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mitmproxy import connection, ctx, http
from mitmproxy.proxy import commands, events, server
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layer import CommandGenerator
from mitmproxy.proxy.layers import http as layers
from mitmproxy.proxy.mode_specs import ProxyMode, UpstreamMode

from proxy.errors import SiteError
from proxy.sites.bodies import UnreadBodyError, decoded

OURS = "tagveil.ours"  # marks our flows' metadata, so that the addon leaves them alone
REPLY_LIMIT = 128 * 2**20


@dataclass(repr=False)
class _Send(events.ConnectionEvent):
    flow: http.HTTPFlow
    stream_id: int


class _Feeder(layers.HttpConnection):
    """Stands where a client's connection would be."""

    def _handle_event(self, event: events.Event) -> CommandGenerator[None]:
        if isinstance(event, _Send):
            request, stream = event.flow.request, event.stream_id
            body = request.raw_content
            yield layers.ReceiveHttp(layers.RequestHeaders(stream, request, not body, event.flow))
            if body:
                yield layers.ReceiveHttp(layers.RequestData(stream, body))
            yield layers.ReceiveHttp(layers.RequestEndOfMessage(stream))


class Sender(server.ConnectionHandler):
    """One connection to one origin, for one request at a time."""

    def __init__(
        self, first: http.Request, alpn: bytes | None, alpn_offers: Sequence[bytes], *, direct: bool = False
    ) -> None:
        """A `direct` one is for a site behind our gateway, which no upstream proxy stands before."""
        mode = ProxyMode.parse("regular" if direct else ctx.options.mode[0])
        client = connection.Client(
            peername=("127.0.0.1", 0),
            sockname=("127.0.0.1", 0),
            timestamp_start=time.time(),
            state=connection.ConnectionState.OPEN,
            proxy_mode=mode,
            alpn=alpn,
            alpn_offers=alpn_offers,
        )
        context = Context(client, ctx.options)
        context.server = connection.Server(address=(first.host, first.port), tls=first.scheme == "https")
        if isinstance(mode, UpstreamMode):
            context.server.via = (mode.scheme, mode.address)
        super().__init__(context)
        # Plain HTTP goes to a chained proxy as a whole URL, and HTTPS through a tunnel.
        self._whole_urls = isinstance(mode, UpstreamMode) and not context.server.tls
        layer = layers.HttpLayer(
            context, layers.HTTPMode.upstream if self._whole_urls else layers.HTTPMode.transparent
        )
        layer.connections[client] = _Feeder(context.fork(), client)
        self.layer, self._server = layer, context.server
        self._stream_id = -1
        self._body = bytearray()
        self._finished = asyncio.Event()

    async def send(self, request: http.Request, timeout: float) -> http.Response:
        if self._stream_id < 0:
            await self.server_event(events.Start())
        self._stream_id += 2
        if self._whole_urls:
            request.authority = request.host_header or ""
        flow = http.HTTPFlow(self.client, self._server)
        flow.request, flow.metadata[OURS] = request, True
        self._body.clear()
        self._finished.clear()
        try:
            async with asyncio.timeout(timeout):
                await self.server_event(_Send(self.client, flow, self._stream_id))
                await self._finished.wait()
        except TimeoutError:
            await self.close()
            raise SiteError(
                f"{request.host} did not answer within {timeout:.0f} s. Check that it is up."
            ) from None
        if flow.error or flow.response is None:
            if flow.error and "certificate verify failed" in flow.error.msg.lower():
                raise SiteError(f"{request.host}'s certificate is not trusted. For your own CA, set ca_file.")
            raise SiteError(f"The connection to {request.host} failed. Check that the site is up.")
        flow.response.raw_content = None if len(self._body) > REPLY_LIMIT else bytes(self._body)
        try:
            return await asyncio.to_thread(decoded, flow.response, REPLY_LIMIT)
        except UnreadBodyError:
            raise SiteError(f"{request.host}'s reply was damaged or over {REPLY_LIMIT >> 20} MB.") from None

    async def close(self) -> None:
        handlers = [transport.handler for transport in self.transports.values() if transport.handler]
        for handler in handlers:
            handler.cancel()
        if handlers:
            await asyncio.wait(handlers)

    async def handle_hook(self, hook: commands.StartHook) -> None:
        await ctx.master.addons.handle_lifecycle(hook)
        if isinstance(hook, layers.HttpResponseHeadersHook) and hook.flow.response:
            hook.flow.response.stream = self._collect
        elif isinstance(hook, layers.HttpResponseHook | layers.HttpErrorHook):
            self._finished.set()

    def _collect(self, chunk: bytes) -> bytes:
        if len(self._body) <= REPLY_LIMIT:
            self._body += chunk
        return b""

    def log(self, message: str, level: int = logging.INFO, exc_info: Any = None) -> None:
        """Say nothing: mitmproxy's messages can quote a request."""
