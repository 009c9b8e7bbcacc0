"""Tells the user at once: on the desktop, if there is one."""

import asyncio
import html
import importlib
import sys
from typing import TYPE_CHECKING

from proxy.config.settings import Settings
from proxy.problems import logger

if TYPE_CHECKING:
    from desktop_notifier import DesktopNotifier


class Alerts:
    def __init__(self) -> None:
        self._showing: set[asyncio.Task[None]] = set()
        self._notifier: DesktopNotifier | None = None

    def __call__(self, message: str, settings: Settings) -> None:
        if settings.risk.notify:
            task = asyncio.create_task(self._show(message))
            self._showing.add(task)
            task.add_done_callback(self._showing.discard)

    async def _show(self, message: str) -> None:
        try:
            library = await asyncio.to_thread(importlib.import_module, "desktop_notifier")  # slow to load
            self._notifier = self._notifier or library.DesktopNotifier(app_name="Tagveil", app_icon=None)
            # Linux desktops read the text as markup.
            text = html.escape(message, quote=False) if sys.platform == "linux" else message
            async with asyncio.timeout(10):
                await self._notifier.send(title="Tagveil", message=text)
        except Exception:  # each desktop fails in its own way, and the terminal has the message already
            logger.debug("No desktop notification could be shown.")
