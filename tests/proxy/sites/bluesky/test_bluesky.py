"""Against Bluesky's own server."""

import errno
import json
import os
import time
from email.utils import formatdate

import httpx
import pytest

from profiles.errors import TagveilError
from profiles.exports import read_export
from proxy.store import bookmarks
from tests.support.bluesky import POSTS, Person, key_of, quoting, record
from tests.support.hiding import Hiding
from tests.support.proxy_harness import ApiError
from tests.support.shaarli_server import wait_until

CHEMO = "Third round of chemotherapy today. Tired, but home."


@pytest.fixture
def post(sky):
    """One post with a picture, in an account that Tagveil has read."""
    post = sky.me.post(CHEMO, embed=sky.me.pictures("A drip"))
    sky.add()
    return post


def stored(proxy):
    return [row.bookmark.post for row in proxy.engine.services.run(bookmarks.everything, "links")]


def test_posts_replies_and_the_profile_are_read_as_the_export_has_them(sky, tmp_path):
    me = sky.me
    me.post_all([record(f"Race {number}", ["cycling"]) for number in range(101)])
    first = me.post("A day out", embed=me.pictures("Me during chemotherapy"))
    reply = me.post("My divorce lawyer rang", reply={"root": first, "parent": first})
    me.put("self", {"description": "Living with HIV"}, "app.bsky.actor.profile")
    Person(sky.server).post("Somebody else's diabetes")
    sky.add()

    sky.proxy.api("POST", "/sites/links/findings/scan")
    findings = sky.proxy.api("GET", "/sites/links/findings")["findings"]
    found = {each["url"] for finding in findings for each in finding["bookmarks"]}
    assert found == {me.link(first), me.link(reply), f"https://bsky.app/profile/{me.did}"}
    status = sky.proxy.status()
    assert (status["bookmarks"], status["real_tags"], status["problems"]) == (104, 101, [])
    assert "likes" in " ".join(status["coverage"])

    (car := tmp_path / "repo.car").write_bytes(me.visit("sync.getRepo", did=me.did).content)
    assert set(read_export(car).posts) == set(stored(sky.proxy))
    car.write_bytes(car.read_bytes()[:-200])
    with pytest.raises(TagveilError, match="cut short"):
        read_export(car)


def test_a_thread_goes_and_comes_back_with_every_address_and_hash(sky):
    me = sky.me
    shared = me.pictures("In two posts")
    kept = me.post("Race day", embed=shared)
    root = me.post(CHEMO, embed=me.pictures("One", "Two"), langs=["en"], unknown={"$bytes": "aGk"})
    reply = me.post("And after 😀", tags=["cancer"], reply={"root": root, "parent": root}, embed=shared)
    film = {
        "$type": "app.bsky.embed.video",
        "video": me.upload(b"\0\0\0\x18ftypmp42" + bytes(9000), "video/mp4"),
    }
    quote = me.post("As I said", embed=quoting(root, film))
    sky.add()
    before = sky.seen()

    outcome = sky.hide(root, reply, quote)
    assert (len(outcome["hidden"]), outcome["visitor"]["checked"], outcome["failed"]) == (3, 3, False)
    assert (list(me.posts()), len(me.media())) == ([kept["uri"]], 1)
    assert b"chemotherapy" not in me.visit("sync.getRepo", did=me.did).content
    changes, status = sky.proxy.sync(), sky.proxy.status()
    assert (changes["unchanged"], status["hiding"]["hidden"], status["findings"]["topics"]) == (4, 3, [])

    assert len(Hiding(sky.proxy).unhide(all=True)["restored"]) == 3
    assert (sky.seen(), sky.vault.held()) == (before, [])


def test_nothing_is_ever_taken_down_unasked(sky, post):
    for rule in ({"keep_private": ["health"]}, {"only_public": ["jazz"]}):
        with pytest.raises(ApiError, match="never takes a post down by itself"):
            sky.proxy.set_site(**rule)
    hiding = Hiding(sky.proxy)
    preview = hiding.preview(topics=["health"])
    assert (preview["offer_keep_private"], "only copy" in " ".join(preview["notices"])) == ([], True)
    matter = sky.proxy.api("POST", "/matters", {"words": "my chemotherapy"})["id"]
    sky.proxy.api("POST", f"/sites/links/review/{matter}?wait=true", {"about": [sky.me.link(post)]})
    assert hiding.call("hide", urls=[sky.me.link(post)], matters=[matter])["hidden"]
    sky.proxy.alerts.clear()
    sky.me.post("Fourth round of chemotherapy")
    sky.proxy.sync()
    wait_until(lambda: any("may give you away" in each for each in sky.proxy.alerts))
    assert (len(sky.me.posts()), sky.journal()) == (1, ["hidden"])
    sky.proxy.api("DELETE", f"/matters/{matter}")


def test_a_wrong_password_reads_nothing(sky):
    sky.me.post(CHEMO)
    with pytest.raises(ApiError, match=f"does not let {sky.me.handle} in with that app password"):
        sky.add("aaaa-bbbb-cccc-dddd")
    with pytest.raises(ApiError, match="site token"):
        sky.proxy.sync()
    assert (sky.proxy.status()["bookmarks"], sky.calls("listRecords")) == (0, [])


def expire(sky, *methods):
    """Hand the server each token that it sees for these methods as a lapsed one, from now until it is replaced."""
    lapsed = {}

    def interfere(arrival, forward):
        method = arrival.path.rpartition(".")[2]
        if method in methods and lapsed.setdefault(method, arrival) is arrival:
            token = arrival.headers["authorization"].removeprefix("Bearer ")
            arrival.headers.replace_header("authorization", f"Bearer {sky.server.expired(token)}")
        return forward()

    sky.front.interfere = interfere
    sky.front.arrivals.clear()


@pytest.mark.parametrize(
    ("lapsed", "logins"), [(["deleteRecord"], 0), (["deleteRecord", "refreshSession"], 1)]
)
def test_an_expired_session_is_renewed(sky, post, lapsed, logins):
    expire(sky, *lapsed)
    assert sky.hide(post)["hidden"]
    assert (len(sky.calls("refreshSession")), len(sky.calls("createSession"))) == (1, logins)


def test_a_revoked_password_stops_the_work_and_a_new_one_carries_it_on(sky, post):
    before = sky.seen()
    sky.me.call("server.revokeAppPassword", name="tagveil")
    expire(sky, "deleteRecord")
    outcome = sky.hide(post)
    assert (outcome["failed"], "app password" in outcome["message"], sky.seen()) == (True, True, before)
    sky.log_in(sky.me.call("server.createAppPassword", name="new")["password"])
    wait_until(lambda: sky.journal() == ["hidden"])
    assert (sky.unhide(post)["failed"], sky.seen()) == (False, before)


def test_a_429_is_explained_and_loses_nothing(sky, post):
    before = sky.seen()
    sky.once("deleteRecord", lambda *_: (429, [("Retry-After", "3000")], b'{"error":"RateLimitExceeded"}'))
    outcome = sky.hide(post)
    assert ("rate limit" in outcome["message"], outcome["left"], sky.seen()) == (True, 1, before)
    assert len(sky.calls("deleteRecord")) == 1


def test_it_stops_short_of_the_allowance_and_carries_on_when_that_renews(sky, post):
    second = sky.me.post("Another")
    sky.proxy.sync()
    free_at = []

    def nearly_used_up(arrival, forward):
        status, _, body = forward()
        free_at.append(time.time() + 1)
        allowance = {"Limit": 5000, "Remaining": 300, "Reset": 10**9 + 1}
        headers = [(f"RateLimit-{name}", str(value)) for name, value in allowance.items()]
        sky.once("deleteRecord", lambda _, forward: (free_at.append(time.time()), forward())[1])
        return status, [*headers, ("Date", formatdate(10**9, usegmt=True))], body

    sky.once("deleteRecord", nearly_used_up)
    assert len(sky.hide(post, second)["hidden"]) == 2
    assert free_at[1] >= free_at[0]


def test_a_full_disk_deletes_nothing(sky, post, monkeypatch):
    def full(path, data):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr("proxy.sites.vault.write_private", full)
        outcome = sky.hide(post)
        assert ("No space left" in outcome["message"], sky.calls("deleteRecord")) == (True, [])
    wait_until(lambda: sky.journal() == ["hidden"])


@pytest.mark.parametrize("moment", ["getRecord", "deleteRecord"])
def test_a_post_that_is_edited_meanwhile_stays_up(sky, post, moment):
    sky.once(moment, lambda _, forward: (sky.me.put(key_of(post), record("Better now")), forward())[1])
    outcome = sky.hide(post)
    assert "edited since you chose it" in outcome["skipped"][0]["reason"]
    assert (outcome["failed"], list(sky.me.posts()), sky.vault.held()) == (False, [post["uri"]], [])


def test_a_post_whose_picture_comes_back_wrong_stays_up(sky, post):
    sky.once("getBlob", lambda *_: (200, [], b"another picture"))
    assert "true copy of its media" in sky.hide(post)["skipped"][0]["reason"]
    assert sky.calls("deleteRecord") == []


def test_large_media_goes_only_if_the_server_would_take_it_back(sky, post, monkeypatch):
    monkeypatch.setattr("proxy.sites.bluesky.hiding._USUAL_UPLOAD_LIMIT", 100)
    before = sky.seen()
    sky.once("uploadBlob", lambda *_: (413, [], b'{"error":"PayloadTooLarge"}'))
    assert "no longer accepts its media" in sky.hide(post)["skipped"][0]["reason"]
    assert (len(sky.hide(post)["hidden"]), len(sky.unhide(post)["restored"]), sky.seen()) == (1, 1, before)


def test_a_delete_that_lands_after_we_have_given_up_loses_nothing(sky, post):
    before = sky.seen()
    sky.front.interfere = lambda arrival, forward: None if "deleteRecord" in arrival.path else forward()
    assert sky.hide(post)["failed"]
    assert sky.unhide(post)["restored"]
    sky.front.behave()
    sky.me.call("repo.deleteRecord", repo=sky.me.did, collection=POSTS, rkey=key_of(post))
    sky.proxy.sync()
    assert (len(sky.unhide(post)["restored"]), sky.seen()) == (1, before)


def test_restoring_never_writes_over_another_post(sky, post):
    sky.hide(post)
    newer = sky.me.put(key_of(post), record("Another"))
    sky.proxy.sync()
    assert sky.journal() == ["hidden"]
    assert "Another post now has its address" in sky.unhide(post)["skipped"][0]["reason"]
    assert (sky.me.posts(), len(sky.vault.held())) == ({newer["uri"]: newer["cid"]}, 1)


def test_the_copy_is_kept_until_its_picture_is_seen_to_be_back(sky, post):
    sky.hide(post)
    sky.once("getBlob", lambda *_: (400, [], b'{"error":"BlobNotFound"}'))
    sky.unhide(post)
    assert len(sky.vault.held()) == 1
    sky.proxy.sync()
    assert sky.vault.held() == []


def test_only_a_separate_yes_erases_the_vault_and_the_ledger_file_brings_it_back(sky, post, tmp_path):
    before, ledger = sky.seen(), tmp_path / "ledger.json"
    asked = sky.run("hide", "links", "--all", input="y\n")
    assert ("only copy" in asked.stderr, "Took down 1 post" in asked.stdout) == (True, True)
    assert sky.run("decoys", "export", "links", ledger).returncode == 0
    assert len(json.loads(ledger.read_text())["vault"]) == 1

    with pytest.raises(ApiError, match="only copy"):
        sky.proxy.api("POST", "/sites/links/forget?remove=true")
    refused = sky.run("site", "remove", "links", "--yes")
    assert (refused.returncode, "--erase-vault" in refused.stderr, len(sky.vault.held())) == (1, True, 1)
    assert sky.run("forget", "links", input="y\ny\n").returncode == 0
    assert not sky.vault.folder.exists()

    assert sky.run("decoys", "import", "links", ledger).returncode == 0
    sky.log_in()
    assert (len(sky.unhide(post)["restored"]), sky.seen()) == (1, before)


def test_a_kill_just_after_a_write_loses_nothing(proxy_process, make_sky):
    sky = make_sky(proxy_process)
    posts = [sky.me.post(f"Race {number}", embed=sky.me.pictures("A bike")) for number in range(3)]
    before, environment = sky.seen(), os.environ | {"TAGVEIL_TOKEN_LINKS": sky.me.app_password}
    proxy_process.start(env=environment)
    sky.add()

    def kill_at(method, act, state):
        def kill(arrival, forward):
            forward()
            proxy_process.process.kill()

        sky.once(method, kill)
        with pytest.raises(httpx.TransportError):
            act(*posts)
        proxy_process.stop()
        proxy_process.start(env=environment)
        wait_until(lambda: sky.journal() == [state] * 3)

    kill_at("deleteRecord", sky.hide, "hidden")
    assert sky.seen() == ({}, {})
    kill_at("putRecord", sky.unhide, "restored")
    assert (sky.seen(), sky.vault.held()) == (before, [])
