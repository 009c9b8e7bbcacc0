"""Runs Tagveil inside somebody's own mitmdump or mitmweb, under the same rules or not at all."""

import contextlib
from collections.abc import Iterable, Sequence
from typing import Any

from mitmproxy import connection, ctx, exceptions, flow, http

from profiles.errors import TagveilError
from proxy.config.addresses import is_loopback
from proxy.config.home import Home
from proxy.engine.engine import Engine
from proxy.problems import logger
from proxy.server import control, prepare, silence_libraries
from proxy.traffic.addon import Addon
from proxy.traffic.interception import LOOPBACK, Interception

# Any other option could save logins to disk, weaken TLS or change requests.
_HARMLESS = ("listen_port", "scripts", "termlog_verbosity", "dumper_", "web_", "view_", "console_")
_REPLACED = ("confdir", "flow_detail", "onboarding", "upstream_cert", "stream_large_bodies")


class Guest:
    name = "tagveil-guest"

    def __init__(self) -> None:
        self._stack = contextlib.AsyncExitStack()
        self._engine: Engine | None = None
        self._interception = Interception(Home())
        self.addons = [
            self._interception,
            Addon(lambda request: self._engine.site_for(request) if self._engine else None),
        ]

    def load(self, _: object) -> None:
        try:
            self._engine = self._move_in()
        except (TagveilError, OSError) as error:
            self._refuse(error)

    def _refuse(self, error: Exception) -> None:
        ctx.options.update(server=False, allow_hosts=["(?!)"])
        logger.error("Tagveil will not start: %s", error)  # an error during start-up ends mitmproxy

    def _move_in(self) -> Engine:
        options = ctx.options
        given = [name for name in options.keys() if options.has_changed(name)]  # noqa: SIM118 (not a dict)
        if options.listen_host == LOOPBACK:
            given.remove("listen_host")
        if unsafe := _unsafe(name for name in given if name not in _REPLACED):
            raise TagveilError(unsafe)
        self._stack.enter_context(Home().claim())
        engine = prepare(Home())
        settings = engine.services.settings
        silence_libraries("mitmproxy.proxy")
        quiet: dict[str, Any] = {"flow_detail": 0, "onboarding": False}  # URLs can hold tokens
        if "web_port" in options and options.web_port == settings.dashboard.port:
            quiet["web_port"] = settings.dashboard.port + 1
        options.update_known(
            **quiet, listen_port=settings.proxy.port if options.listen_port is None else options.listen_port
        )
        self._interception.apply(settings)
        self._list_only_our_sites(engine)
        return engine

    def _list_only_our_sites(self, engine: Engine) -> None:
        """mitmweb keeps every flow that it sees, which includes plain HTTP to any host."""
        if view := ctx.master.addons.get("view"):
            add = view.add

            def add_ours(flows: Sequence[flow.Flow]) -> None:
                add(
                    [
                        each
                        for each in flows
                        if isinstance(each, http.HTTPFlow) and engine.site_for(each.request)
                    ]
                )

            view.add = add_ours

    def configure(self, updated: set[str]) -> None:
        """mitmweb lets options be changed while it runs."""
        if (
            self._engine
            and self._engine.ports
            and not self._interception.applying
            and (unsafe := _unsafe(updated))
        ):
            raise exceptions.OptionsError(unsafe)

    def client_connected(self, client: connection.Client) -> None:
        # mitmproxy starts listening, on every address, a moment before it loads its scripts.
        if not (self._engine and self._engine.ports and is_loopback(client.peername[0])):
            client.error = "Tagveil serves only this machine, and only once it has started."

    async def running(self) -> None:
        if self._engine is None:
            return
        servers = ctx.master.addons.get("proxyserver")
        try:
            self._stack.push_async_callback(self._engine.stop)
            await self._engine.start()
            await servers.servers.update([])
            if await servers.setup_servers():
                ctx.options.listen_port = port = servers.listen_addrs()[0][1]
                await self._stack.enter_async_context(control(self._engine, self._interception, port))
                logger.info("Tagveil is listening on %s:%d.", LOOPBACK, port)
        except TagveilError as error:
            self._refuse(error)

    async def done(self) -> None:
        await self._stack.aclose()


def _unsafe(names: Iterable[str]) -> str | None:
    found = sorted(name for name in names if not name.startswith(_HARMLESS))
    if not found:
        return None
    return (
        f"it cannot keep its promises with these mitmproxy options: {', '.join(found)}. Leave them out, in "
        "mitmproxy's config.yaml too. Another proxy goes under `upstream` in Tagveil's config.toml."
    )
