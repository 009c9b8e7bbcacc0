"""The parts of the sites' contract that hold where a post has no visibility and no address of the user's choice."""

from types import SimpleNamespace

import pytest

from tests.proxy.sites import test_contract_tokens
from tests.support.bluesky import POSTS, key_of
from tests.support.proxy_harness import ApiError
from tests.support.scene import settled
from tests.support.shaarli_server import wait_until


def test_a_revoked_token_is_reported_once_and_not_tried_again(sky, proxy):
    proxy.add_site(kind="bluesky", url=sky.front.url, handle=sky.me.handle)
    phone = SimpleNamespace(token=sky.me.app_password)
    scene = SimpleNamespace(proxy=proxy, front=sky.front, elsewhere=phone, status=lambda: settled(proxy))
    test_contract_tokens.test_a_revoked_token_is_reported_once_and_not_tried_again(scene)


def test_it_takes_no_decoys_and_nothing_of_it_is_decrypted(proxy):
    proxy.add_site(kind="bluesky", url="https://pds.test", handle="alice.test")
    assert proxy.engine.services.settings.hosts() == set()
    with pytest.raises(ApiError, match="spam"):
        proxy.set_site(mode="forge", audience="public")


def test_a_poll_is_two_small_requests_and_notices_an_old_post_going(sky, proxy):
    old = sky.me.post("First")
    sky.me.post("Second")
    sky.add()
    settled(proxy)
    sky.front.arrivals.clear()
    proxy.set_site(poll_minutes=0.002)
    wait_until(lambda: len(sky.calls("getLatestCommit")) >= 3)
    assert {each.path.partition("?")[0].rpartition(".")[2] for each in sky.front.arrivals} == {
        "getSession",
        "getLatestCommit",
    }
    sky.me.call("repo.deleteRecord", repo=sky.me.did, collection=POSTS, rkey=key_of(old))
    wait_until(lambda: proxy.status()["bookmarks"] == 1)


def test_a_write_that_fails_after_it_landed_can_still_be_undone_whole(sky, proxy):
    post = sky.me.post("First", embed=sky.me.pictures("A bike"))
    sky.add()
    before = sky.seen()
    for method, act, seen in (("deleteRecord", sky.hide, ({}, {})), ("putRecord", sky.unhide, before)):
        sky.once(method, lambda _, forward: (forward(), (502, [], b""))[1])
        act(post)
        wait_until(lambda: not proxy.status()["hiding"]["pending"])
        assert sky.seen() == seen


@pytest.mark.parametrize("reply", [(200, b"<html>Log in</html>"), (200, b"{}"), (404, b""), (400, b"[]")])
def test_a_reply_that_is_not_understood_never_passes_for_no_posts(sky, proxy, reply):
    post = sky.me.post("First")
    sky.add()
    sky.front.interfere = lambda each, forward: (
        (reply[0], [], reply[1]) if ".repo." in each.path else forward()
    )
    with pytest.raises(ApiError, match="does not understand"):
        proxy.sync()
    assert (sky.hide(post)["left"], sky.calls("deleteRecord"), proxy.status()["bookmarks"]) == (1, [], 1)


def test_the_password_and_the_session_reach_no_other_file_or_log(sky, proxy, caplog):
    post = sky.me.post("First")
    sky.add()
    sky.hide(post)
    secrets = [sky.me.app_password, sky.calls("deleteRecord")[0].headers["authorization"].rpartition(".")[2]]
    files = [
        path for path in proxy.home.data.rglob("*") if path.is_file() and "site-tokens" not in path.parts
    ]
    written = caplog.text.encode() + b"".join(path.read_bytes() for path in files)
    assert [each for each in secrets if each.encode() in written] == []
