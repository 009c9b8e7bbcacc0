"""Shaarli reads its whole datastore at the start of a request, and writes all of it back at the end."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from proxy.live.overlaps import Trace
from tests.support import users
from tests.support.scene import creates, text_of
from tests.support.shaarli_server import ShaarliUser, wait_until


@pytest.mark.parametrize("way_in", [users.ShaarliForms, users.ShaarliApi], ids=lambda each: each.__name__)
def test_saves_that_a_stalled_decoy_undoes_are_put_back(scene, way_in):
    proxy, datastore = scene.proxy, scene.shaarli.datastore
    proxy.stop()
    proxy.start(request_seconds=2)
    way_in(scene.user.url, **proxy.client_options()).bookmarks()
    scene.save_many(8, user=scene.elsewhere)
    proxy.sync()
    stalled, released = threading.Event(), threading.Event()

    def stall(arrival, forward):
        if not creates(arrival) or "example.org" in text_of(arrival):
            return forward()
        scene.front.behave()
        as_read = datastore.read_bytes()
        stalled.set()
        released.wait()
        datastore.write_bytes(as_read)
        return forward()

    proxy.set_site(mode="forge", audience="operator", rate=0.3)
    scene.front.interfere = stall
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(proxy.send)
        assert stalled.wait(60)
        try:
            second = ShaarliUser(scene.user.url, **proxy.client_options()).log_in()
            second.save("https://example.org/new", "golf", "New", notes="My own words", private=True)
            second.save("https://example.org/0", "edited", "Edited", private=True, id=0)
            assert sending.result()["failed"]
            proxy.set_site(mode="watch")
            saved = [each for each in scene.shaarli.bookmarks() if each["private"]]
        finally:
            released.set()
    wait_until(lambda: sum("put back" in alert for alert in proxy.alerts) == 2)
    assert len(proxy.decoys()) == 1
    proxy.purge()
    held = scene.shaarli.bookmarks()
    assert [{**each, "id": 0} for each in held if each["private"]] == [{**each, "id": 0} for each in saved]
    assert len(held) == proxy.status()["bookmarks"] == 9


def test_a_save_that_the_phone_has_deleted_is_not_put_back_when_our_write_is_repeated(scene):
    scene.save_many(1)
    live = scene.proxy.engine.site("links").live
    live.overlaps.unanswered(Trace("https://example.org/late", bool))
    scene.user.save("https://example.org/regret", "golf")
    wait_until(lambda: live.overlaps.saves)
    scene.elsewhere.delete(1)
    scene.proxy.sync()
    scene.elsewhere.save("https://example.org/late", "golf")
    scene.proxy.sync()
    assert not live.overlaps.writes
    assert [each["url"] for each in scene.shaarli.bookmarks()] == [
        "https://example.org/0",
        "https://example.org/late",
    ]
