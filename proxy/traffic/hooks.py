"""Hands mitmproxy's hooks to a set of addons that never changes."""

from collections.abc import Callable
from typing import Any

from mitmproxy import addonmanager, hooks, master


class FixedAddons(addonmanager.AddonManager):
    """mitmproxy's own asks every addon for every hook, eight times a request. This asks once."""

    def __init__(self, mitm: master.Master) -> None:
        super().__init__(mitm)  # type: ignore[no-untyped-call]
        self._handlers: dict[str, list[Callable[..., Any]]] = {}

    async def trigger_event(self, event: hooks.Hook) -> None:
        if event.name not in self._handlers:
            found = (handler for addon in self.chain for _, handler in self._iter_hooks(addon, event))
            self._handlers[event.name] = list(found)
        for handler in self._handlers[event.name]:
            with addonmanager.safecall():
                pending = handler(*event.args())
                if pending is not None:
                    await pending
