"""Opens and closes a site's gateway as the settings change, and catches up on what came while it was shut."""

import asyncio
import sys
from contextlib import suppress

from profiles.errors import TagveilError
from profiles.meaning.process import ModelProcess
from proxy.engine import scanning
from proxy.hiding import keeping
from proxy.hiding.work import Hiding
from proxy.live.site import LiveSite
from proxy.sync import history
from proxy.traffic.reverse import Listener

_TOPIC = "gateway"
_SETTLE_SECONDS = 0.5  # for the requests that went round us just before we opened
_HOLD_SECONDS = 8
_RETRY_SECONDS = 10
_MOST_FILES = 10_240


class Gateway:
    def __init__(self, live: LiveSite, hiding: Hiding) -> None:
        self._live, self._hiding = live, hiding
        self._wiring: tuple[int | None, str | None] = (None, None)
        self._listener: Listener | None = None
        self._task: asyncio.Task[None] | None = None
        model = live.services.embedder
        self._keeping_model = model.kept_by if isinstance(model, ModelProcess) else []

    async def follow_settings(self) -> None:
        live = self._live
        wiring = (live.settings.gateway_port, live.settings.gateway_to)
        if self._needs_model():
            keeping.warm(live)
        if wiring == self._wiring:
            return
        await self.close()
        self._wiring = wiring
        if live.settings.gateway_port:
            live.connection.logins.forget(keep_given=True)  # a borrowed one is tied to the way that it came
            await self._open()
            self._task = asyncio.create_task(live.health.supervise("opening the gateway", self._tend))

    def _needs_model(self) -> bool:
        """A phone opens no form before it saves, so each save would wait for the model to load."""
        settings = self._live.settings
        return settings.gateway_port is not None and settings.mode != "off" and self._live.guard.needs_model

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        if self._listener:
            await self._listener.close()
            self._keeping_model.remove(self._needs_model)
        self._task = self._listener = None
        self._live.gateway.note_open(False)
        self._live.health.clear(_TOPIC)

    async def _open(self) -> None:
        live, listener = self._live, Listener(self._live)
        try:
            await listener.open()
        except OSError:
            message = (
                f"The gateway cannot listen on port {live.settings.gateway_port}, which is in use or not "
                "allowed, so saves are not passing through Tagveil. Stop the program that has it, or set "
                "another gateway_port."
            )
            if _TOPIC not in live.health:
                live.services.alert(f"{live.name}: {live.health.report(_TOPIC, message)}")
            return
        _allow_many_connections()
        self._listener = listener
        self._keeping_model.append(self._needs_model)
        live.gateway.note_open(True)
        live.health.clear(_TOPIC)

    async def _tend(self) -> None:
        live = self._live
        while self._listener is None:
            await asyncio.sleep(_RETRY_SECONDS)
            await self._open()
        if live.guard.active and live.connection.has_token and live.settings.mode != "off":
            # Our work gives way to the user's writes, so a steady stream of them would put this off for ever.
            with live.connection.gate.holding_user(_HOLD_SECONDS):
                try:
                    await self._catch_up()
                except TagveilError:
                    live.freshness.mark_stale()  # the scheduler tries again, and says what is wrong

    async def _catch_up(self) -> None:
        live = self._live
        await asyncio.sleep(_SETTLE_SECONDS)
        async with live.work_lock, live.connection.session() as client:
            await (history.poll if live.freshness.stale_since is None else history.sync)(live, client)
        await scanning.catch_up(live, only_arrivals=True)
        while await self._hiding.tend():
            pass


def _allow_many_connections() -> None:
    """Each request takes two files, so under the usual limit 500 slow strangers would shut the owner out."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            if 0 < soft < _MOST_FILES:
                resource.setrlimit(resource.RLIMIT_NOFILE, (min(_MOST_FILES, hard % 2**63), hard))
