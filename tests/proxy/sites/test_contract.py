"""The safety rules, on every site that takes decoys. Shaarli is the real server; the rest are stand-ins."""

import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlsplit

import pytest

from profiles.exports import read_export
from proxy.sites import KINDS, site_class
from proxy.sync.importing import import_posts
from tests.support import users
from tests.support.scene import WAYS_IN, creates, text_of
from tests.support.shaarli_server import wait_until


@pytest.fixture(params=WAYS_IN, ids=lambda each: each.__name__)
def scene(request, make_scene):
    return make_scene(request.param)


def test_every_site_that_takes_decoys_is_under_contract():
    forging = {name for name, kind in KINDS.items() if kind.poster}
    assert forging == {each.kind for each in WAYS_IN}
    assert all(site_class(kind).refusal for kind in KINDS.keys() - forging)


def test_decoys_come_and_go_and_nothing_is_counted_twice(scene, tmp_path, caplog):
    proxy, user = scene.proxy, scene.user
    scene.elsewhere.save("https://example.org/earlier", ["golf"])
    synced_at = scene.save_many()["synced_at"]
    user.save("https://example.org/gone", ["rugby", "cricket"])
    user.fail_to_save(["boxing"])
    status = scene.status()
    assert (status["real_tags"], status["synced_at"]) == (11, synced_at), "learnt in passing"
    user.delete(*scene.held("https://example.org/gone"))
    assert scene.status()["real_tags"] == 9
    real = scene.elsewhere.bookmarks()
    assert len(real) == 5, "watching posts nothing"

    scene.start_forging()
    assert not proxy.send()["failed"]
    decoys, status = scene.decoys(), scene.status()
    assert len(decoys) >= 2
    assert all(each.public for each in decoys)
    assert {each.url: each.tags for each in decoys} == {
        each["url"]: sorted(each["tags"]) for each in proxy.decoys("posted")
    }
    assert status["apparent_risk_bits"] < status["actual_risk_bits"]
    proxy.set_site(mode="watch", audience="operator")

    synced = proxy.sync()
    assert (synced["added"], synced["unchanged"], synced["decoys"]) == (0, 5, len(decoys))
    (tmp_path / "export").write_bytes(scene.elsewhere.export())
    for purged in (False, True):
        if purged:
            assert scene.purge()["done"] == len(decoys)
        imported = import_posts(
            proxy.home, "links", read_export(tmp_path / "export").posts, 0, lambda *_: None
        )
        assert (imported.added, imported.decoys) == (0, len(decoys))
        assert scene.status()["real_tags"] == 9
    assert scene.elsewhere.bookmarks() == real
    assert not scene.status()["problems"]
    kept = b"".join(path.read_bytes() for path in proxy.home.data.rglob("*") if path.is_file())
    assert user.secret.encode() not in kept + caplog.text.encode()

    proxy.api("POST", "/sites/links/forget")
    assert (scene.status()["bookmarks"], proxy.decoys()) == (0, [])
    user.save("https://example.org/later", ["golf"])
    assert scene.status()["real_tags"] == 10, "the history is read afresh"


def test_a_page_saved_elsewhere_at_the_last_moment_is_never_posted_over(scene):
    scene.save_many()
    scene.start_forging(mode="suggest")
    [suggestion, *_] = wait_until(lambda: scene.proxy.decoys("suggested"))
    url, host = suggestion["url"], urlsplit(suggestion["url"]).hostname.removeprefix("www.")

    def save_it_first(arrival, forward):
        if host in text_of(arrival) and not scene.held(url):
            scene.elsewhere.save(url, ["mine"], "Precious", public=False)
        return forward()

    scene.front.interfere = save_it_first
    scene.front.arrivals.clear()
    scene.proxy.api("POST", "/sites/links/decoys/accept", {"decoys": [suggestion["id"]]})
    wait_until(lambda: scene.proxy.decoys("cancelled"))
    assert not any(map(creates, scene.front.arrivals))
    scene.purge()
    assert [each[2:] for each in scene.held(url)] == [("Precious", ["mine"], False)]


@pytest.mark.parametrize(
    "way_in", [users.LinkdingForms, users.LinkdingApi, users.PinboardToken], ids=lambda each: each.__name__
)
def test_nor_is_one_saved_while_the_lookups_answer_is_on_its_way(make_scene, way_in):
    """These are the sites that overwrite."""
    scene, saved = make_scene(way_in), []
    scene.save_many()

    def save_it_next(arrival, forward):
        answer = forward()
        if not saved and (urls := parse_qs(urlsplit(arrival.path).query).get("url")):
            urls = [url.removeprefix("x-") for url in urls]  # how linkding is kept from fetching it
            saved.extend(urls)
            scene.elsewhere.save(*urls, ["mine"], "Precious", public=False)
        return answer

    scene.front.interfere = save_it_next
    scene.start_forging(daily_cap=1)
    assert [each["url"] for each in scene.proxy.send()["skipped"]] == saved
    scene.purge()
    assert [each[2:] for each in scene.decoys()] == [("Precious", ["mine"], False)]


def test_a_decoy_and_a_save_never_overlap_and_a_lost_reply_posts_nothing_twice(scene):
    scene.save_many()
    decoy_arrived, save_arrived, overlapped = threading.Event(), threading.Event(), []

    def stall_then_fail(arrival, forward):
        if creates(arrival) and "example.org" in text_of(arrival):
            save_arrived.set()
        elif creates(arrival) and not decoy_arrived.is_set():
            assert scene.proxy.decoys("sending"), "the ledger is written first"
            decoy_arrived.set()
            overlapped.append(save_arrived.wait(0.3))
            forward()
            return 502, [], b"Bad gateway"
        return forward()

    scene.front.interfere = stall_then_fail
    scene.start_forging()
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(scene.proxy.send)
        assert decoy_arrived.wait(30)
        scene.user.save("https://example.org/meanwhile", ["golf"])
        sending.result()
    assert overlapped == [False]
    assert not scene.proxy.send()["failed"]
    assert sorted(each.url for each in scene.decoys()) == sorted(
        each["url"] for each in scene.proxy.decoys("posted")
    )
    scene.purge()
    assert (len(scene.elsewhere.bookmarks()), scene.decoys()) == (5, [])


def test_purge_deletes_only_what_is_provably_ours(scene):
    scene.server.reuses_ids = True
    *_, renamed, edited, replaced = sorted(scene.forge(), key=lambda each: each.id or 0)
    scene.user.rename_tag(renamed.tags[0], "renamed")
    assert "renamed" in scene.held(renamed.url)[0].tags
    scene.status()
    scene.elsewhere.save(edited.url, scene.held(edited.url)[0].tags, "Mine now", id=edited.id)
    scene.elsewhere.delete(replaced)
    scene.elsewhere.save("https://example.org/heir", replaced.tags, replaced.title)
    assert scene.held("https://example.org/heir")[0].id == replaced.id
    theirs = [
        each for each in scene.elsewhere.bookmarks() if "example.org" in each.url or each.url == edited.url
    ]

    assert {each["url"] for each in scene.purge()["skipped"]} == {edited.url, replaced.url}
    assert scene.elsewhere.bookmarks() == theirs
    assert scene.status()["bookmarks"] == 6


def test_the_users_own_act_wins(scene):
    wanted, edited, *_ = scene.forge()
    scene.user.save(wanted.url, ["mine"], "Precious", public=False)
    scene.user.save(edited.url, ["mine", *edited.tags], edited.title, id=edited.id)
    assert scene.state_of(wanted) == "withdrawn"
    assert scene.state_of(edited) in ("changed", "withdrawn")  # where a bookmark has no id, an edit is a save
    assert scene.status()["bookmarks"] == 5, "the public ones"
    scene.purge()
    assert {each.url for each in scene.decoys()} == {wanted.url, edited.url}
    assert [each[2:] for each in scene.held(wanted.url)] == [("Precious", ["mine"], False)]


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [
        ((429, [("Retry-After", "900")], b"Slow down"), "rate limit"),
        ((403, [("cf-mitigated", "challenge")], b"<title>Just a moment</title>"), "human"),
        ((401, [], b"Unauthorized"), "log"),
    ],
    ids=["429", "challenge", "401"],
)
@pytest.mark.parametrize("way_in", WAYS_IN[::2], ids=lambda each: each.kind)
def test_a_refusal_stops_all_requests(make_scene, way_in, refusal, advice):
    scene = make_scene(way_in)
    scene.save_many()
    scene.front.interfere = lambda arrival, forward: refusal
    scene.start_forging()
    message = scene.why_not_sent()
    assert advice in message
    assert scene.user.secret not in message
    scene.front.behave()
    scene.front.arrivals.clear()
    assert advice in scene.why_not_sent()
    assert not scene.front.arrivals


@pytest.mark.parametrize(
    "way_in", [each for each in WAYS_IN if each.kind != "shaarli"], ids=lambda each: each.__name__
)
def test_another_account_is_neither_counted_nor_touched(make_scene, way_in, caplog):
    scene = make_scene(way_in)
    decoys = scene.forge()
    bob = scene.connect("bob")
    bob.save("https://example.org/bob", ["chess", "poker"])
    bob.save(decoys[0].url, decoys[0].tags, decoys[0].title)
    bobs, status = bob.bookmarks(), scene.status()
    assert (status["bookmarks"], len(scene.proxy.decoys("posted"))) == (4, len(decoys))
    assert "Another account" in caplog.text
    scene.purge()
    assert not scene.decoys()
    assert bob.bookmarks() == bobs
    assert len(bobs) == 2
