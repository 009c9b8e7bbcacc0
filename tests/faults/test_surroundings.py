"""When the machine around the proxy goes wrong, the user's requests pass and they are told."""

import gzip
import sqlite3
from contextlib import closing

import brotli
import pytest
import sqlalchemy
from mitmproxy import http
from mitmproxy.net.encoding import zstd

from proxy.sites.bodies import PARSE_LIMIT, UnreadBodyError, decoded
from tests.support.helpers import tagveil
from tests.support.proxy_harness import ApiError
from tests.support.shaarli_server import wait_until


def problems(scene):
    return " ".join(scene.proxy.engine.site("links").live.health.messages())


def test_a_locked_database(scene):
    with closing(sqlite3.connect(scene.proxy.home.database, autocommit=True, timeout=30)) as other:
        other.execute("BEGIN IMMEDIATE")
        scene.save_many(3)
        assert len(scene.shaarli.bookmarks()) == 3
        wait_until(lambda: "locked by another program" in problems(scene))
    wait_until(lambda: scene.proxy.status()["bookmarks"] == 3)
    wait_until(lambda: not problems(scene))


def test_a_decoy_is_withdrawn_without_waiting_for_a_locked_database(scene):
    decoy = scene.forge()[0]
    scene.proxy.set_site(mode="watch")
    with closing(sqlite3.connect(scene.proxy.home.database, autocommit=True, timeout=30)) as other:
        other.execute("BEGIN IMMEDIATE")
        scene.save_many(1, start=8)  # which now waits to be learnt
        assert "lf_id" not in scene.user.http.get("/admin/shaare", params={"post": decoy["url"]}).text
        assert "withdrawn in time" not in problems(scene)
    wait_until(lambda: scene.proxy.sync() and scene.state_of(decoy) in ("withdrawn", "deleted"))


def test_a_database_that_disappears_stops_the_posting(scene):
    scene.save_many(8)
    scene.proxy.set_site(mode="forge", audience="public", rate=0.3)
    for path in scene.proxy.home.data.glob("tagveil.db*"):
        path.unlink()
    with pytest.raises(ApiError, match="deleted or replaced"):
        scene.proxy.status()
    assert "deleted or replaced" in scene.proxy.send()["message"]
    wait_until(lambda: any("deleted or replaced" in alert for alert in scene.proxy.alerts))
    assert scene.decoys_on_site() == []


def test_a_full_disk(scene):
    scene.save_many(8)
    scene.proxy.set_site(mode="forge", audience="public", rate=0.3)
    engine, most_pages = scene.proxy.engine.services.database._engine, [1]

    # SQLite's own limit on the file's growth gives the error that a full disk gives.
    @sqlalchemy.event.listens_for(engine, "checkout")
    def limit(connection, *_):
        connection.execute(f"PRAGMA max_page_count = {most_pages[0]}")

    scene.user.save("https://example.org/long", "golf", "A long title " * 2000)
    wait_until(lambda: "disk is full" in problems(scene))
    assert len(scene.shaarli.bookmarks()) == 9
    assert "disk is full" in " ".join(scene.proxy.status()["problems"])
    most_pages[0] = 10**6
    wait_until(lambda: scene.proxy.status()["bookmarks"] == 9)
    assert scene.decoys_on_site() == []


def test_a_database_that_is_damaged_while_in_use(scene):
    decoy = scene.forge()[0]
    scene.proxy.engine.services.database.scrub()
    scene.proxy.engine.services.database.close()
    scene.proxy.home.database.write_bytes(b"damaged" * 1000)
    scene.user.save(decoy["url"], "mine")  # which would have us look in the ledger
    assert scene.shaarli.bookmarks()[-1]["tags"] == ["mine"]
    with pytest.raises(ApiError, match="is damaged"):
        scene.proxy.status()


def test_a_second_proxy_on_the_same_home(scene):
    result = tagveil("run", timeout=120)
    assert (result.returncode, "already running" in result.stderr) == (1, True)
    scene.save_many(1)
    assert scene.proxy.home.running() == scene.proxy.ports
    assert scene.proxy.status()["bookmarks"] == 1


@pytest.mark.parametrize("jump", [3000, 30 * 86400, -30 * 86400])
def test_no_burst_follows_sleep_or_a_clock_jump(scene, jump):
    scene.proxy.stop()
    scene.proxy.start(outside_seconds=0)
    scene.save_many(30)
    scene.proxy.set_site(mode="forge", audience="public", rate=0.5)
    live = scene.proxy.engine.site("links").live
    wait_until(lambda: live.schedule.due_at)
    live.schedule.plan(missed := live.services.clock() + 60)
    scene.proxy.clock_offset = jump
    scene.proxy.loop.call_soon_threadsafe(live.schedule.wake)
    if abs(jump) > 3600:
        wait_until(lambda: "log in" in (live.health.paused or ""))
        scene.user.http.get("/")
    wait_until(lambda: live.schedule.due_at not in (None, missed))
    assert live.schedule.due_at > live.services.clock()
    assert scene.decoys_on_site() == []
    wait_until(lambda: scene.proxy.status()["owed"])
    assert scene.proxy.status()["owed"]["posts"] > 10


@pytest.mark.parametrize("compress", [False, True])
def test_a_body_past_the_limit_passes_untouched_and_unread(scene, compress):
    body = b"lf_url=https://example.org/&lf_tags=jazz&lf_description=" + b"x" * PARSE_LIMIT
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    if compress:
        body, headers["Content-Encoding"] = gzip.compress(body, 1), "gzip"
    scene.front.interfere = lambda arrival, forward: (
        (302, [("Location", "/#abc")], b"") if arrival.body == body else forward()
    )
    assert scene.user.http.post("/admin/shaare", content=body, headers=headers).headers["location"] == "/#abc"
    assert "was not read" in scene.proxy.status()["problems"][0]
    assert scene.proxy.status()["bookmarks"] == 0


@pytest.mark.parametrize(
    ("name", "compress"), [("gzip", gzip.compress), ("br", brotli.compress), ("zstd", zstd.compress)]
)
def test_every_encoding_is_read_up_to_the_limit(name, compress):
    response = http.Response.make(200, headers={"content-encoding": name})
    response.raw_content = packed = compress(b"x" * 100_000)
    assert decoded(response, 100_000).content == b"x" * 100_000
    assert response.raw_content == packed
    with pytest.raises(UnreadBodyError):
        decoded(response, 99_999)
