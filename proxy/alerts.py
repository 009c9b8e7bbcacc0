"""Tells the user at once: in the terminal, and on the desktop if there is one."""

import asyncio
import html
import sys

from proxy.shared import Shared, logger


class Alerts:
    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._showing: set[asyncio.Task[None]] = set()

    def __call__(self, message: str) -> None:
        logger.warning("Warning: %s", message)
        if self._shared.settings.risk.notify:
            task = asyncio.create_task(_show(message))
            self._showing.add(task)
            task.add_done_callback(self._showing.discard)


def _notifier_class() -> type:
    from desktop_notifier import DesktopNotifier  # slow to load

    return DesktopNotifier


async def _show(message: str) -> None:
    try:
        notifier = (await asyncio.to_thread(_notifier_class))(app_name="Tagveil", app_icon=None)
        # Linux desktops read the text as markup.
        text = html.escape(message, quote=False) if sys.platform == "linux" else message
        async with asyncio.timeout(10):
            await notifier.send(title="Tagveil", message=text)
    except Exception:  # each desktop fails in its own way, and the terminal has the message already
        logger.debug("No desktop notification could be shown.")
