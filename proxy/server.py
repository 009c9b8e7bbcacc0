"""Runs the proxy and the control API together, on one event loop."""

import asyncio
import contextlib
import logging
import socket
from collections.abc import AsyncIterator, Generator
from typing import Any

import uvicorn
from mitmproxy import master, options
from mitmproxy.addons import block, core, disable_h2c, next_layer, proxyserver, tlsconfig, upstream_auth
from mitmproxy.utils import asyncio_utils

from profiles.errors import TagveilError
from proxy.api import create_app
from proxy.config import file as config_file
from proxy.config.home import Home, Ports
from proxy.engine import model
from proxy.engine.alerts import Alerts
from proxy.engine.config_watch import watch_config
from proxy.engine.engine import Engine
from proxy.live.services import Services
from proxy.problems import Problems
from proxy.traffic.addon import Addon
from proxy.traffic.hooks import FixedAddons
from proxy.traffic.interception import LOOPBACK, Interception

_TALKATIVE = (
    "hpack",
    "h2",
    "httpx",
    "httpcore",
    "uvicorn",
    "asyncio",
    "desktop_notifier",
    "alembic",
    "watchdog",
)


def silence_libraries(*more: str) -> None:
    """They log hosts, URLs and headers, of other sites too."""
    for name in (*_TALKATIVE, *more):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)


def _busy(what: str, port: int, section: str) -> TagveilError:
    return TagveilError(
        f"The {what} cannot listen on port {port}, which is in use or not allowed. Stop the program that has "
        f"it, or set another port under [{section}] in config.toml."
    )


class _ApiServer(uvicorn.Server):
    def __init__(self, engine: Engine) -> None:
        config = uvicorn.Config(
            create_app(engine),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        super().__init__(config)
        self.listening, self.closing = asyncio.Event(), asyncio.Event()

    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second."""
        self.listening.set()
        await self.closing.wait()

    @contextlib.contextmanager
    def capture_signals(self) -> Generator[None]:
        yield


def prepare(home: Home, **engine_options: Any) -> Engine:
    """Check all that can be wrong before anything listens. The caller has claimed the home."""
    config_file.create(home)
    problems = Problems()
    alerts = Alerts(home, problems)
    engine_options.setdefault("notify", alerts)
    services = Services(home, serving=True, problems=problems, **engine_options)
    services.before_closing.append(alerts.flush)
    services.embedder.files.check_setting()
    return Engine(services)


@contextlib.asynccontextmanager
async def control(engine: Engine, interception: Interception, proxy_port: int) -> AsyncIterator[None]:
    """Serve the API and follow the config, beside a mitmproxy that is already listening."""
    port = engine.services.settings.dashboard.port
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError:
        raise _busy("dashboard", port, "dashboard") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an ACK
    ports = Ports(proxy_port, listener.getsockname()[1])
    interception.shield(ports.dashboard)
    engine.listening(ports, interception.apply)
    server = _ApiServer(engine)
    serving = asyncio.create_task(server.serve([listener]))
    watching = asyncio.create_task(
        engine.services.problems.supervise("following config.toml", lambda: watch_config(engine))
    )
    fetching = asyncio.create_task(
        engine.services.problems.supervise(
            "fetching the language model", lambda: model.fetch(engine.services)
        )
    )
    try:
        await server.listening.wait()
        await engine.open_gateways()
        with engine.services.home.announce(ports):
            yield
    finally:
        watching.cancel()
        fetching.cancel()
        server.closing.set()
        await asyncio.wait([watching, fetching])
        await serving


@contextlib.asynccontextmanager
async def serve(home: Home, **engine_options: Any) -> AsyncIterator[Engine]:
    """mitmproxy keeps global state, so a process can run one of these at a time."""
    silence_libraries("mitmproxy")
    async with contextlib.AsyncExitStack() as stack:
        stack.enter_context(home.claim())
        engine = prepare(home, **engine_options)
        stack.push_async_callback(engine.stop)

        port = engine.services.settings.proxy.port
        # Only the addons that a plain proxy needs, and no options but ours.
        mitm = master.Master(options.Options(listen_host=LOOPBACK, listen_port=port, confdir=str(home.ca)))
        servers, interception = proxyserver.Proxyserver(), Interception(home)
        mitm.addons = FixedAddons(mitm)
        mitm.addons.add(  # type: ignore[no-untyped-call]
            core.Core(),
            block.Block(),
            disable_h2c.DisableH2C(),
            servers,
            next_layer.NextLayer(),
            tlsconfig.TlsConfig(),
            upstream_auth.UpstreamAuth(),
            interception,
            Addon(engine.site_for),
        )
        stack.push_async_callback(mitm.done)
        interception.apply(engine.services.settings)
        # Our requests need mitmproxy's stack, and the user's must not pass before their sites' rules are known.
        await engine.start()
        if not await servers.setup_servers():
            raise _busy("proxy", port, "proxy")
        stack.push_async_callback(_stop_listening, servers)
        port = servers.listen_addrs()[0][1]
        mitm.options.listen_port = port  # so that it stays the same when the upstream changes
        await mitm.running()
        # As mitmproxy's own main loop does; it saves a turn of the loop for every hook.
        stack.enter_context(asyncio_utils.set_eager_task_factory())
        await stack.enter_async_context(control(engine, interception, port))
        yield engine


async def _stop_listening(servers: proxyserver.Proxyserver) -> None:
    await servers.servers.update([])
    handlers = [
        io.handler for each in servers.connections.values() for io in each.transports.values() if io.handler
    ]
    for handler in handlers:
        handler.cancel()
    await asyncio.gather(*handlers, return_exceptions=True)
