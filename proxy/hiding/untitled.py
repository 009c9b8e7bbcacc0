"""A save whose title the site fetches goes in as private. It is judged from the reply, and published if harmless.

The client waits for all that, so it cannot edit the bookmark meanwhile. Until then the journal has the save as
unjudged, which is what the user is told if anything fails.
"""

import asyncio
from dataclasses import replace
from typing import Any

from mitmproxy import http

from proxy.events import Bookmark, Saved
from proxy.hiding import keeping
from proxy.live.client import SiteClient
from proxy.live.site import LiveSite
from proxy.sites.base import Route
from proxy.sites.bodies import decoded
from proxy.sites.client import Login
from proxy.sites.hiding import Hider
from proxy.store import journal
from proxy.store.database import Transaction
from proxy.sync import envelope


class _Publish(envelope.Write):
    """It finishes the user's own write, in their turn at the gate. The site's reply to that was the look-up."""

    def __init__(self, live: LiveSite, hider: Hider[Any], stored: Bookmark) -> None:
        super().__init__(live)
        self._hider, self._stored = hider, stored
        self.done = False

    async def look_up(self, client: SiteClient) -> bool:
        return True

    async def send(self, client: SiteClient) -> None:
        await self._hider.change(client, [self._stored], public=True)

    async def read_back(self, client: SiteClient) -> None:
        found = await self._hider.locate(client, [self._stored])
        self.done = any(each.id == self._stored.id and each.post.public for each in found)


async def settle(live: LiveSite, route: Route, flow: http.HTTPFlow, login: Login | None) -> None:
    """Before we learn from the exchange. The reply is changed to say what the site now holds."""
    assert flow.response is not None
    assert live.hider is not None
    reply = decoded(flow.response)
    saved = [each for each in live.traffic.events(route, flow.request, reply) if isinstance(each, Saved)]
    if not saved:
        return
    stored = saved[0].bookmark
    post = replace(stored.post, public=True)
    async with asyncio.timeout(keeping.JUDGE_SECONDS):
        grounds = await live.guard.judge(post)
    if grounds:
        await keeping.write_down(live, [keeping.caught(live, post, grounds)])
    elif login:
        write = _Publish(live, live.hider, stored)
        async with live.connection.aside(login) as client:
            await envelope.perform(write, client)
        if write.done:
            live.traffic.show_as_public(flow.response)
            await live.store.write_soon(lambda tx: _forget(tx, post.url), keeping.STORE_SECONDS)


def _forget(tx: Transaction, url: str) -> None:
    journal.discard(tx, (each for each in journal.on_pages(tx, [url]) if each.state == "catching"))
