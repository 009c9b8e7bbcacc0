"""The order in which Tagveil starts."""

import asyncio

from mitmproxy import ctx

from proxy.engine.engine import Engine
from tests.support.shaarli_server import API_SECRET


def test_a_site_can_be_reached_as_soon_as_its_work_begins(proxy, shaarli, monkeypatch):
    proxy.add_site(kind="shaarli", url=shaarli.url)
    proxy.api("PUT", "/sites/links/token", {"token": API_SECRET})
    proxy.stop()
    del ctx.options, ctx.master  # as in a new process
    start, problems = Engine.start, []

    async def until_the_first_sync_is_over(engine):
        await start(engine)
        live = engine.site("links").live
        while live.freshness.stale_since is not None and not live.health.messages():
            await asyncio.sleep(0.01)
        problems.extend(live.health.messages())

    monkeypatch.setattr(Engine, "start", until_the_first_sync_is_over)
    proxy.start()
    assert problems == []
