"""Every decoy comes back unless the user has singled it out, on every site and from any device."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import pytest

from tests.support import users
from tests.support.helpers import next_second
from tests.support.proxy_harness import ApiError
from tests.support.scene import WAYS_IN, creates, text_of
from tests.support.shaarli_server import wait_until

ONE_OF_EACH = [users.ShaarliForms, users.LinkdingApi, users.PinboardToken, users.RaindropToken]


def on(*ways_in):
    return pytest.mark.parametrize("scene", ways_in, indirect=True, ids=lambda each: each.__name__)


@pytest.fixture
def scene(request, make_scene):
    return make_scene(request.param)


def real(scene):
    return [each for each in scene.elsewhere.bookmarks() if "example.org" in each.url]


def assert_all_come_back(scene, count):
    mine = real(scene)
    outcome = scene.purge()
    assert (outcome["done"], outcome["skipped"], scene.decoys()) == (count, [], [])
    assert real(scene) == mine


@on(*WAYS_IN)
def test_a_sweep_from_another_device_leaves_decoys_ours(scene):
    decoys, phone = scene.forge(), scene.elsewhere
    next_second()
    phone.bulk_tag(phone.bookmarks(), "everything")
    scene.proxy.sync()
    phone.rename_tag("everything", "all")
    scene.proxy.sync()
    phone.delete_tag("all")
    if scene.user.kind != "raindrop":  # where this is a move
        phone.bulk_visibility(phone.bookmarks(), False)
    scene.proxy.sync()
    [(tag, _)] = Counter(tag for each in scene.decoys() for tag in each.tags).most_common(1)
    phone.bulk_tag(real(scene)[:1], tag)  # a tag that one bookmark alone has proves nothing
    scene.proxy.sync()
    phone.rename_tag(tag, "renamed")
    assert_all_come_back(scene, len(decoys))


@on(*WAYS_IN)
def test_so_does_one_through_the_proxy_even_if_a_backup_undoes_it(scene):
    decoys, user = scene.forge(), scene.user
    backup = scene.elsewhere.backup()
    user.bulk_tag(scene.elsewhere.bookmarks(), "toread") if scene.user.kind != "pinboard" else None
    user.rename_tag(decoys[0].tags[0], "read later" if scene.user.kind != "pinboard" else "later")
    assert {scene.state_of(decoy) for decoy in decoys} <= {"posted", "changed"}
    kept = {each["url"] for each in scene.proxy.decoys("changed")}
    assert not kept or isinstance(user, users.ShaarliApi | users.LinkdingApi), (
        "a loop of edits, not a bulk tool"
    )
    scene.elsewhere.restore(backup)
    outcome = scene.purge()
    assert {each.url for each in scene.decoys()} == {each["url"] for each in outcome["skipped"]} == kept


@on(users.ShaarliForms, users.ShaarliApi, users.PinboardToken, users.RaindropToken)
def test_so_does_merging_a_tag_into_one_that_only_the_decoy_lacked(scene):
    decoys, phone = scene.forge(), scene.elsewhere
    both = next(each for each in real(scene) if "cycling" in each.tags)
    tag = decoys[0].tags[0]
    phone.bulk_tag([both], tag)
    scene.proxy.sync()
    next_second()
    phone.rename_tag(tag, "cycling")
    assert_all_come_back(scene, len(decoys))


@on(users.ShaarliForms, users.ShaarliApi)
@pytest.mark.parametrize("merged", ["tennis", "nowhere-else"])
def test_so_does_renaming_a_tag_that_an_earlier_rename_doubled(scene, merged):
    decoys = scene.forge()
    first, second, *_ = max(decoys, key=lambda each: len(each.tags)).tags
    for old, new in ((first, merged), (second, merged), (merged, "renamed")):
        scene.user.rename_tag(old, new)
        scene.status()
    assert_all_come_back(scene, len(decoys))


@on(*WAYS_IN)
def test_a_decoy_that_the_user_singles_out_elsewhere_is_kept_named_and_can_still_go(scene):
    marked, again, retagged, *rest = scene.forge(saves=6)
    phone, kind = scene.elsewhere, scene.user.kind
    next_second()
    phone.mark(marked)
    next_second()
    phone.move([again]) if kind == "raindrop" else phone.save_again(again)
    phone.bulk_tag([retagged], "mine")
    outcome, kept = scene.purge(), {marked.url, again.url, retagged.url}
    assert {each.url for each in scene.decoys()} == kept
    assert {(each["url"], each["state"]) for each in outcome["skipped"]} == {(url, "changed") for url in kept}
    assert all(each["detail"] for each in outcome["skipped"])
    assert (outcome["changed"], outcome["message"]) == (3, "3 changed decoys are still on the site.")
    assert "will ask before deleting" in " ".join(scene.proxy.alerts)
    assert (outcome["done"], scene.status()["bookmarks"]) == (len(rest), 9)
    assert {each["url"] for each in scene.purge()["skipped"]} == kept, "every purge names them"

    with pytest.raises(ApiError, match="--yes"):
        scene.proxy.api("POST", "/sites/links/decoys/delete", {"decoys": [marked.url]})
    scene.proxy.api("POST", "/sites/links/decoys/keep", {"decoys": [marked.url]})
    outcome = scene.proxy.api("POST", "/sites/links/decoys/purge", {"changed": True})
    assert (outcome["done"], outcome["changed"], [each.url for each in scene.decoys()]) == (
        2,
        0,
        [marked.url],
    )
    scene.proxy.api("POST", "/sites/links/decoys/delete", {"decoys": [marked.url], "kept": True})
    assert (scene.decoys(), scene.status()["bookmarks"], scene.purge()["skipped"]) == ([], 6, [])


@on(users.ShaarliForms, users.LinkdingApi)
def test_so_is_one_that_they_tag_just_as_they_tagged_a_real_bookmark(scene):
    tagged, *rest = scene.forge()
    for bookmark in (real(scene)[0], tagged):
        scene.elsewhere.bulk_tag([bookmark], "favourite")
    outcome = scene.purge()
    assert (outcome["done"], [each.url for each in scene.decoys()]) == (len(rest), [tagged.url])
    assert [each["detail"] for each in outcome["skipped"]] == ["Since it was posted: tags added: favourite."]


@on(*ONE_OF_EACH)
def test_so_is_one_that_they_mark_through_the_proxy(scene):
    marked, *rest = scene.forge()
    scene.user.mark(marked)
    assert scene.purge()["done"] == len(rest)
    assert [each.url for each in scene.decoys()] == [marked.url]


@on(users.RaindropToken, users.RaindropApp)
def test_so_are_those_moved_in_bulk(scene):
    *moved, other = scene.forge()
    scene.user.move(moved)
    assert scene.purge()["done"] == 1
    assert other.url not in {each.url for each in scene.decoys()} == {each.url for each in moved}


@on(users.ShaarliForms)
def test_new_ids_after_a_restore_are_learnt_at_the_next_sync(scene):
    decoys, backup = scene.forge(), scene.elsewhere.backup()
    scene.elsewhere.restore(
        backup.replace(b"<DL><p>", b'<DL><p>\n<DT><A HREF="https://example.org/x">X</A>', 1)
    )
    scene.proxy.sync()
    ledger = scene.proxy.api("GET", "/sites/links/decoys/ledger")["decoys"]
    now = {each.url: str(each.id) for each in scene.decoys()}
    assert (
        {each["post"]["url"]: each["remote_id"] for each in ledger}
        == now
        != {x.url: str(x.id) for x in decoys}
    )
    scene.front.arrivals.clear()
    assert_all_come_back(scene, len(decoys))
    assert sum(each.path.endswith("/export") for each in scene.front.arrivals) <= 2 < len(decoys)


@on(users.LinkdingForms, users.LinkdingApi)
def test_a_decoy_that_was_stored_without_its_tags_is_ours(scene):
    scene.save_many()
    scene.start_forging()
    scene.server.loses_tags = True
    assert scene.proxy.send()["failed"]
    scene.server.loses_tags = False
    assert [each.tags for each in scene.decoys()] == [[]]
    assert_all_come_back(scene, 1)


@on(*ONE_OF_EACH)
def test_purge_works_when_only_the_history_fails(scene):
    edited, *rest = scene.forge()
    scene.elsewhere.save(edited.url, edited.tags, "Mine now", id=edited.id)
    scene.elsewhere.bulk_tag(rest[:1], "swept")
    whole = ("/admin/export", "limit=1000", "/posts/all", "sort=-created")
    scene.front.interfere = lambda arrival, forward: (
        (500, [], b"") if any(x in arrival.path for x in whole) else forward()
    )
    with pytest.raises(ApiError):
        scene.proxy.sync()
    outcome = scene.proxy.purge()
    assert (outcome["done"], outcome["failed"]) == (len(rest) - 1, True)
    left = {edited.url, rest[0].url}
    assert {each["url"] for each in outcome["skipped"]} == {each.url for each in scene.decoys()} == left
    assert scene.proxy.api("POST", "/sites/links/decoys/purge", {"changed": True})["done"] == 2


@on(users.LinkdingApi)
def test_a_purge_that_is_running_shows_its_progress_and_no_problem(scene):
    decoys, reached, go_on = scene.forge(), Event(), Event()

    def hold(arrival, forward):
        if arrival.method == "DELETE" and "/bookmarks/" in arrival.path and len(scene.decoys()) < len(decoys):
            reached.set()
            go_on.wait(30)
        return forward()

    scene.front.interfere = hold
    with ThreadPoolExecutor() as pool:
        job = pool.submit(scene.purge)
        reached.wait(30)
        during = scene.proxy.status()
        go_on.set()
    assert (during["purging"], during["problems"]) == ({"done": 1, "total": len(decoys)}, [])
    assert (job.result()["done"], scene.status()["purging"]) == (len(decoys), None)


@on(users.LinkdingApi)
def test_a_failed_purge_names_what_is_left_and_stays_on_show(scene):
    decoys = scene.forge()
    scene.front.interfere = lambda arrival, forward: (
        (500, [], b"") if arrival.method == "DELETE" else forward()
    )
    outcome = scene.proxy.purge()
    assert (outcome["failed"], {each["url"] for each in outcome["skipped"]}) == (
        True,
        {each.url for each in decoys},
    )
    assert "purge has not finished" in " ".join(scene.proxy.restart().status()["problems"])
    scene.front.behave()
    scene.user.bookmarks()
    scene.purge()
    assert not scene.status()["problems"]


@on(users.LinkdingForms, users.PinboardToken)
def test_purge_works_after_the_user_and_the_site_are_renamed(scene):
    decoys, proxy = scene.forge(), scene.proxy
    scene.server.rename_user("alice", "alicia")
    proxy.stop()
    proxy.home.config.write_text(proxy.home.config.read_text().replace("[sites.links]", "[sites.mine]"))
    proxy.start()
    try:
        user = scene.connect("alicia")
        user.bookmarks()
        assert proxy.purge("mine")["done"] == len(decoys)
        assert len(user.bookmarks()) == 4
    finally:
        proxy.home.config.write_text(proxy.home.config.read_text().replace("[sites.mine]", "[sites.links]"))
    assert proxy.status()["decoys"] == {"deleted": len(decoys)}


@on(users.LinkdingForms)
def test_a_private_bookmark_imported_over_a_decoy(scene):
    near, far, *_ = scene.forge()

    def export(decoy, padding=0):
        entry = f'<DT><A HREF="{decoy.url}" ADD_DATE="9" PRIVATE="1" TAGS="mine">Secret</A>\n'
        filler = f'<DT><A HREF="https://example.org/0" TAGS="golf">Race</A>{" " * 2**20}\n' * padding
        return {
            "import_file": ("all.html", f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{filler}{entry}</DL>")
        }

    scene.user.post("/settings/import", files=export(near, padding=17))
    assert [each[2:] for each in scene.held(near.url)] == [("Secret", ["mine"], False)]
    assert not scene.status()["problems"]
    scene.elsewhere.post("/settings/import", files=export(far))
    scene.proxy.sync()
    assert scene.held(far.url)[0].public
    assert f"hide links --url {far.url}" in scene.status()["problems"][0]
    assert "is public even if" in scene.proxy.alerts[-1]
    assert far.url not in scene.proxy.alerts[-1]


def fail_one_decoy(scene, status, monkeypatch):
    services, failed = scene.proxy.engine.services, []
    monkeypatch.setattr(services, "limits", replace(services.limits, unconfirmed_seconds=0.3))

    def fail_once(arrival, forward):
        if creates(arrival) and not failed:
            failed.append(text_of(arrival))
            return status, [], b""
        return forward()

    scene.front.interfere = fail_once
    return failed


@on(users.ShaarliForms, users.LinkdingApi)
def test_a_decoy_that_met_a_502_is_looked_up_and_dropped(scene, monkeypatch):
    scene.save_many()
    scene.start_forging()
    fail_one_decoy(scene, 502, monkeypatch)
    assert scene.proxy.send()["failed"]
    scene.proxy.set_site(mode="watch")
    wait_until(lambda: scene.proxy.status()["decoys"] == {"dropped": 1})


@on(*ONE_OF_EACH)
def test_an_accepted_decoy_is_sent_again_after_an_error_and_is_no_phantom_meanwhile(scene, monkeypatch):
    scene.save_many()
    scene.start_forging(mode="suggest")
    wanted = wait_until(lambda: scene.proxy.decoys("suggested"))[0]
    failed = fail_one_decoy(scene, 502 if scene.user.kind in ("shaarli", "pinboard") else 500, monkeypatch)
    scene.proxy.api("POST", "/sites/links/decoys/accept", {"decoys": [wanted["id"]]})
    wait_until(lambda: scene.proxy.decoys("posted"))
    assert (len(failed), [each.url for each in scene.decoys()]) == (1, [wanted["url"]])
    assert scene.status()["decoys"].keys() <= {"posted", "suggested"}


@on(users.ShaarliForms, users.LinkdingForms, users.RaindropToken)
def test_a_write_that_cannot_be_read_starts_a_sync(scene):
    scene.save_many(1)

    def a_plugin_saves(arrival, forward):
        if not arrival.path.endswith("/unheard-of"):
            return forward()
        scene.elsewhere.save("https://example.org/plugin", ["golf"])
        return 200, [], b"done"

    scene.front.interfere = a_plugin_saves
    scene.user.http.post("/unheard-of")
    assert scene.status()["bookmarks"] == 2
