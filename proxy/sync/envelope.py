"""The steps of every write of ours, in their one order:

    look up -> record the intent -> send -> read back and record the result -> check for an overlap

`writing.take_turn` comes first, and waits for other devices. A crash at any step leaves the intent in the store,
from which the next look-up learns what happened.
"""

import time
from abc import ABC, abstractmethod
from contextlib import nullcontext
from typing import ClassVar

from profiles.errors import TagveilError
from proxy.errors import SiteError
from proxy.live.client import SiteClient
from proxy.live.overlaps import Trace
from proxy.live.site import LiveSite
from proxy.sites.base import LosesWrites

_OWN_WRITE_SECONDS = 5


class Write(ABC):
    """What is particular to one kind of write. Each object serves one turn, and keeps its own result."""

    # A withdrawal does not wait for its turn, so whatever else writes a decoy must shut it out.
    of_decoys: ClassVar[bool] = False
    goes_ahead_despite: ClassVar[tuple[type[SiteError], ...]] = ()  # in the look for other devices

    def __init__(self, live: LiveSite) -> None:
        self.live = live
        self.has_more = False  # so that it goes through the steps again, in the same turn
        self.overlapped = False  # with a write from another device, which the site may have lost

    async def prepare(self, client: SiteClient) -> bool:
        """Choose what to write, with our copy up to date. Return False if there is nothing."""
        return True

    @abstractmethod
    async def look_up(self, client: SiteClient) -> bool:
        """Whether there is anything to send. If not, record why."""

    async def record_intent(self) -> bool:
        """Return False if the user has called it off meanwhile."""
        return True

    @abstractmethod
    async def send(self, client: SiteClient) -> None: ...

    @abstractmethod
    async def read_back(self, client: SiteClient) -> None:
        """Record what the site now holds. Raise if that leaves the outcome open."""

    async def take_back_intent(self) -> None:  # noqa: B027 (some kinds record none)
        """Nothing was sent."""

    def trace(self) -> Trace | None:
        """How to tell later that a write which got no clear answer has landed."""
        return None


async def perform(write: Write, client: SiteClient) -> None:
    live, sent_before = write.live, client.writes_sent
    async with live.decoy_lock if write.of_decoys else nullcontext():
        if not (await write.look_up(client) and await write.record_intent()):
            return
        try:
            live.freshness.note_own_write()
            await write.send(client)
            await write.read_back(client)
        except TagveilError:
            if client.writes_sent == sent_before:
                await write.take_back_intent()
            elif trace := write.trace():
                live.overlaps.unanswered(trace)  # if it lands late, it can undo the user's saves
            raise
    if client.writes_sent > sent_before:
        await _note_own_stamp(live, client)
        await _check_overlap(write, client)


async def _note_own_stamp(live: LiveSite, client: SiteClient) -> None:
    """Our write has moved the site's stamp, which must not pass for another device's doing."""
    if live.freshness.stamp is not None:
        live.freshness.note_stamp(None)
        live.freshness.note_stamp((await live.site.survey(client)).stamp)


async def _check_overlap(write: Write, client: SiteClient) -> None:
    live = write.live
    if not isinstance(live.site, LosesWrites) or not await live.site.overlapped(client):
        return
    # The gate has kept apart those that came through us, though the site lists them side by side.
    if client.overtaken or time.monotonic() - live.schedule.user_active_at < _OWN_WRITE_SECONDS:
        return
    write.overlapped = True
    live.freshness.note_outside_change(0)
    warn_of_loss(live, "Another device wrote at the same moment as Tagveil, and the site may have lost that.")


def warn_of_loss(live: LiveSite, what: str) -> None:
    live.freshness.mark_stale()
    message = f"{what} Check what you changed at about {time.strftime('%H:%M on %d %B')}."
    live.services.alert(f"{live.name}: {live.health.report('overlap', message, passing=True)}")
