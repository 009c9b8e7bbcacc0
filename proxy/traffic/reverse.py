"""The gateway's port: mitmproxy's HTTP stack in reverse, with one place that it can connect to.

mitmproxy's own reverse mode would guess at each connection's protocol, rewrite a flow's host to the inner one,
and show strangers' flows to every addon, mitmweb's list included. This drives the same layer without all that.
"""

import asyncio
import logging
from typing import Any

from mitmproxy import connection, ctx, http
from mitmproxy.proxy import commands, server
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layer import CommandGenerator
from mitmproxy.proxy.layers import http as layers
from mitmproxy.proxy.mode_specs import ProxyMode

from proxy.config.addresses import host_and_port
from proxy.gateway.web_servers import PING
from proxy.live.site import LiveSite
from proxy.traffic.addon import Addon
from proxy.traffic.interception import LOOPBACK

_PASSED_ON = ("request", "responseheaders", "response", "error", "websocket_message")
_BACKLOG = 1024
_FINISH_SECONDS = 5
_NOT_REVERSE = ProxyMode.parse("regular")  # under which the Host header is left alone


class _ToTheSite(layers.HttpLayer):
    """Flows carry the public address, which the site modules know. Whatever they name, they go to `inner`."""

    def __init__(self, context: Context, inner: tuple[str, int]) -> None:
        super().__init__(context, layers.HTTPMode.transparent)
        self._inner = inner

    def get_connection(
        self, event: layers.GetHttpConnection, *, reuse: bool = True
    ) -> CommandGenerator[None]:
        event.address, event.tls, event.via = self._inner, False, None
        return super().get_connection(event, reuse=reuse)


class _Handler(server.LiveConnectionHandler):
    """One connection from the web server."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, port: "Listener") -> None:
        super().__init__(reader, writer, ctx.options, _NOT_REVERSE)
        context, settings = self.layer.context, port.settings
        context.server = connection.Server(
            address=host_and_port(settings.url), tls=settings.url.startswith("https:")
        )
        self.layer = _ToTheSite(context, host_and_port(settings.gateway_to or ""))
        self._port = port
        self._undecided = asyncio.Lock()
        self.busy = False

    async def handle_hook(self, hook: commands.StartHook) -> None:
        try:
            await self._pass_on(hook)
        except Exception as error:  # or the request would wait for ever
            self._port.report(error)
        if isinstance(hook, layers.HttpResponseHook | layers.HttpErrorHook):
            self.busy = False

    async def _pass_on(self, hook: commands.StartHook) -> None:
        if isinstance(hook, layers.HttpRequestHeadersHook):
            self.busy = True
            async with self._undecided:
                await self._port.requestheaders(hook.flow)
        elif hook.name in _PASSED_ON:
            pending = getattr(self._port.addon, hook.name)(*hook.args())
            if pending is not None:
                await pending

    async def drain_writers(self) -> None:
        """Called before each read. While a hook waits, mitmproxy would pile the body up in memory."""
        async with self._undecided:
            await super().drain_writers()  # type: ignore[no-untyped-call]

    def log(self, message: str, level: int = logging.INFO, exc_info: Any = None) -> None:
        """Say nothing: mitmproxy's messages can quote a stranger's request."""

    def hang_up(self) -> None:
        transport = self.transports.get(self.client)
        if transport and transport.handler:
            transport.handler.cancel()


class Listener:
    def __init__(self, live: LiveSite) -> None:
        self._live, self.settings = live, live.settings
        self.addon = Addon(self._site_for, at_gateway=True)
        self._handlers: dict[_Handler, asyncio.Task[Any]] = {}
        self._server: asyncio.Server | None = None

    def _site_for(self, request: http.Request) -> LiveSite | None:
        live = self._live
        return live if live.settings.mode != "off" and live.site.base_of(request) else None

    def report(self, error: Exception) -> None:
        self._live.health.report("passing a request on", error, passing=True)

    async def open(self) -> None:
        port = self.settings.gateway_port
        self._server = await asyncio.start_server(self._serve, LOOPBACK, port, backlog=_BACKLOG)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        handler, task = _Handler(reader, writer, self), asyncio.current_task()
        assert task is not None
        self._handlers[handler] = task
        try:
            await handler.handle_client()
        finally:
            del self._handlers[handler]

    async def requestheaders(self, flow: http.HTTPFlow) -> None:
        request, state = flow.request, self._live.gateway
        if request.path == PING and "x-forwarded-for" not in request.headers:
            request.stream, flow.response = False, http.Response.make(204)
        elif state.came_back(request):
            flow.response = http.Response.make(508)
        elif state.seen_by_proxy(request.headers):
            request.stream = True
        else:
            await self.addon.requestheaders(flow)

    async def close(self) -> None:
        """New requests now go round us, and those under way get a moment to finish."""
        if self._server:
            self._server.close()
        give_up_at = asyncio.get_running_loop().time() + _FINISH_SECONDS
        await asyncio.sleep(0.05)  # for a request whose connection has only just been accepted
        while any(each.busy for each in self._handlers) and asyncio.get_running_loop().time() < give_up_at:
            await asyncio.sleep(0.05)
        for handler in self._handlers:
            handler.hang_up()
        if self._handlers:
            await asyncio.wait(list(self._handlers.values()), timeout=1)
