"""Carries a warning beyond the terminal: to the desktop, and through a webhook to a phone."""

import asyncio
import html
import importlib
import math
import sys
import time
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from proxy.background import Tasks
from proxy.config.home import Home
from proxy.config.outbound import http_client
from proxy.config.settings import Settings
from proxy.problems import Alert, Problems, logger

if TYPE_CHECKING:
    from desktop_notifier import DesktopNotifier

_WAIT_SECONDS = 10
QUIET_SECONDS = 5.0  # a warning with a count waits for this long a gap in what it counts,
_LONGEST_SECONDS = 30  # but no longer than this,
APART_SECONDS = 300.0  # unless one like it went out less than this long ago
# The text is an argument, so that it cannot act as script.
_APPLESCRIPT = ("on run texts", 'display notification (item 1 of texts) with title "Tagveil"', "end run")


@dataclass
class _Gathering:
    count: int
    began_at: float
    settings: Settings
    timer: asyncio.TimerHandle


def _link(alert: Alert, settings: Settings) -> str | None:
    """It holds no key, since whoever knows the webhook's address can read it."""
    if settings.dashboard.url is None:
        return None
    place = urlencode({"site": alert.site, "view": alert.view}) if alert.site else ""
    return f"{settings.dashboard.url}/#{place}"


class Alerts:
    def __init__(self, home: Home, problems: Problems) -> None:
        self._home, self._problems = home, problems
        self._sending = Tasks()
        self._notifier: DesktopNotifier | None = None
        self._gathering: dict[Alert, _Gathering] = {}
        self._sent_at: dict[Alert, float] = {}

    def __call__(self, alert: Alert, settings: Settings) -> None:
        if alert.several is None:
            self._send(alert, settings)
            return
        kind, now = replace(alert, count=1), time.monotonic()
        count, began_at = alert.count, now
        if earlier := self._gathering.get(kind):
            earlier.timer.cancel()
            count, began_at = count + earlier.count, earlier.began_at
        due = min(now + QUIET_SECONDS, began_at + _LONGEST_SECONDS)
        due = max(due, self._sent_at.get(kind, -math.inf) + APART_SECONDS)
        timer = asyncio.get_running_loop().call_later(due - now, self._send_gathered, kind)
        self._gathering[kind] = _Gathering(count, began_at, settings, timer)

    async def flush(self) -> None:
        """Before stopping, so that no warning is lost."""
        for kind in list(self._gathering):
            self._send_gathered(kind)
        if self._sending:
            await asyncio.wait(self._sending, timeout=_WAIT_SECONDS)

    def _send_gathered(self, kind: Alert) -> None:
        gathered = self._gathering.pop(kind)
        gathered.timer.cancel()
        self._sent_at[kind] = time.monotonic()
        self._send(replace(kind, count=gathered.count), gathered.settings)

    def _send(self, alert: Alert, settings: Settings) -> None:
        message = self._home.as_typed(str(alert))
        if settings.risk.notify:
            self._sending.start(self._show(message))
        if settings.risk.webhook:
            self._sending.start(self._post(message, _link(alert, settings), settings.risk.webhook, settings))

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

    async def _post(self, message: str, link: str | None, address: str, settings: Settings) -> None:
        headers = {"Title": "Tagveil", "Content-Type": "text/plain; charset=utf-8"}
        if link:
            headers["Click"] = link  # what ntfy opens when the warning is tapped
            message = f"{message}\n{link}"

        try:
            client = await asyncio.to_thread(http_client, self._home, settings, timeout=_WAIT_SECONDS)
            async with client, client.stream("POST", address, content=message, headers=headers) as reply:
                failure = None if reply.is_success else f"answered HTTP {reply.status_code}"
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
