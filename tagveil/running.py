"""What `run` and `demo` share: waiting in the foreground until told to stop."""

import asyncio
import contextlib
import os
import signal
import sys

from proxy.config.pairing import dashboard_link
from proxy.engine.engine import Engine
from tagveil.terminal import warn


def announce(engine: Engine) -> None:
    assert engine.ports is not None
    services = engine.services
    warn(f"Tagveil's proxy is listening on 127.0.0.1:{engine.ports.proxy}. Press Ctrl-C to stop.")
    warn(f"Settings: {services.home.config}")
    for name, site in services.settings.sites.items():
        warn(f"  {name}: {site.mode}, {site.url}")
        if engine.sites[name].live.gateway.opened_at:
            warn(
                f"    Its gateway is listening on 127.0.0.1:{site.gateway_port}, in front of {site.gateway_to}."
            )
    if not services.settings.sites:
        warn("No sites yet. Add one in the dashboard, or with `tagveil site add`.")
    if "JOURNAL_STREAM" in os.environ and not sys.stderr.isatty():  # other people may read the journal
        warn("To open the dashboard, run `tagveil dashboard`.")
        return
    warn(f"Dashboard: {dashboard_link(services.home, engine.ports.dashboard)}")
    warn("  That link works once, within five minutes. `tagveil dashboard` makes another.")


async def until_stopped() -> None:
    stopped = asyncio.Event()
    with contextlib.suppress(NotImplementedError):  # on Windows, Ctrl-C cancels this task instead
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    await stopped.wait()
