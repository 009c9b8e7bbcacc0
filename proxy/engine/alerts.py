"""Carries a warning beyond the terminal: to the desktop, and through a webhook to a phone."""

import asyncio
import html
import importlib
import ssl
import sys
from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any

from proxy.config.certificates import trust_bundle
from proxy.config.home import Home
from proxy.config.settings import Settings
from proxy.problems import Problems, logger

if TYPE_CHECKING:
    from desktop_notifier import DesktopNotifier

_WAIT_SECONDS = 10
# The text is an argument, so that it cannot act as script.
_APPLESCRIPT = ("on run texts", 'display notification (item 1 of texts) with title "Tagveil"', "end run")


class Alerts:
    def __init__(self, home: Home, problems: Problems) -> None:
        self._home, self._problems = home, problems
        self._sending: set[asyncio.Task[None]] = set()
        self._notifier: DesktopNotifier | None = None

    def __call__(self, message: str, settings: Settings) -> None:
        if settings.risk.notify:
            self._start(self._show(message))
        if settings.risk.webhook:
            self._start(self._post(message, settings.risk.webhook, settings))

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._sending.add(task)
        task.add_done_callback(self._sending.discard)

    async def _show(self, message: str) -> None:
        try:
            async with asyncio.timeout(_WAIT_SECONDS):
                await (_by_applescript if sys.platform == "darwin" else self._by_library)(message)
        except Exception:  # each desktop fails in its own way, and the terminal has the message already
            logger.debug("No desktop notification could be shown.")

    async def _by_library(self, message: str) -> None:
        library = await asyncio.to_thread(importlib.import_module, "desktop_notifier")  # slow to load
        self._notifier = self._notifier or library.DesktopNotifier(app_name="Tagveil", app_icon=None)
        # Linux desktops read the text as markup.
        text = html.escape(message, quote=False) if sys.platform == "linux" else message
        await self._notifier.send(title="Tagveil", message=text)

    async def _post(self, message: str, address: str, settings: Settings) -> None:
        def post() -> int:
            import httpx  # slow to load

            trusted = ssl.create_default_context(cafile=trust_bundle(self._home, settings.ca_files()))
            options: dict[str, Any] = {"proxy": settings.proxy.chain, "verify": trusted, "trust_env": False}
            headers = {"Title": "Tagveil", "Content-Type": "text/plain; charset=utf-8"}
            with httpx.stream(
                "POST", address, content=message, headers=headers, timeout=_WAIT_SECONDS, **options
            ) as reply:
                return reply.status_code

        try:
            failure = None if (status := await asyncio.to_thread(post)) < 300 else f"answered HTTP {status}"
        except Exception:  # its text would quote the address
            failure = "could not be reached"
        if failure:
            self._problems.report(
                "webhook",
                f"The webhook {failure}, so a warning was not sent. Check `webhook` under [risk] in config.toml.",
            )
        else:
            self._problems.clear("webhook")


async def _by_applescript(message: str) -> None:
    """On macOS the library does nothing outside a signed app bundle."""
    script = [part for line in _APPLESCRIPT for part in ("-e", line)]
    process = await asyncio.create_subprocess_exec("osascript", *script, "--", message)
    await process.wait()
