"""Every decoy comes back unless the user has singled it out, on every site and from any device."""

import time

import pytest

from tests.support import users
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


def next_second():
    """Some sites give times in whole seconds."""
    time.sleep(1.05)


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
    phone.rename_tag(
        max(decoys, key=lambda each: len(each.tags)).tags[0], "renamed"
    )  # perhaps on that one alone
    assert_all_come_back(scene, len(decoys))


@on(*WAYS_IN)
def test_so_does_one_through_the_proxy_even_if_a_backup_undoes_it(scene):
    decoys, user = scene.forge(), scene.user
    backup = scene.elsewhere.backup()
    user.bulk_tag(scene.elsewhere.bookmarks(), "toread") if scene.user.kind != "pinboard" else None
    user.rename_tag(decoys[0].tags[0], "read later" if scene.user.kind != "pinboard" else "later")
    assert {scene.state_of(decoy) for decoy in decoys} <= {"posted", "adopted"}
    kept = {each["url"] for each in scene.proxy.decoys("adopted")}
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
    phone.bulk_tag([both, decoys[0]], "bikes")
    scene.proxy.sync()
    next_second()
    phone.rename_tag("bikes", "cycling")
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
    assert {(each["url"], each["state"]) for each in outcome["skipped"]} == {(url, "adopted") for url in kept}
    assert all(each["detail"] for each in outcome["skipped"])
    assert "kept as yours" in " ".join(scene.proxy.alerts)
    assert (outcome["done"], scene.status()["bookmarks"]) == (len(rest), 9)
    assert {each["url"] for each in scene.purge()["skipped"]} == kept, "every purge names them"

    with pytest.raises(ApiError, match="--yes"):
        scene.proxy.api("POST", "/sites/links/decoys/delete", {"decoys": [marked.url]})
    assert (
        scene.proxy.api("POST", "/sites/links/decoys/delete", {"decoys": list(kept), "kept": True})["done"]
        == 3
    )
    assert (scene.decoys(), scene.status()["bookmarks"], scene.purge()["skipped"]) == ([], 6, [])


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
    scene.elsewhere.bulk_tag(rest, "swept")
    whole = ("/admin/export", "limit=1000", "/posts/all", "sort=-created")
    scene.front.interfere = lambda arrival, forward: (
        (500, [], b"") if any(x in arrival.path for x in whole) else forward()
    )
    with pytest.raises(ApiError):
        scene.proxy.sync()
    outcome = scene.purge()
    assert (outcome["done"], [each["url"] for each in outcome["skipped"]]) == (len(rest), [edited.url])
    assert [each.title for each in scene.decoys()] == ["Mine now"]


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


@on(*ONE_OF_EACH)
def test_an_accepted_decoy_is_sent_again_after_a_500_and_is_no_phantom_meanwhile(scene):
    scene.save_many()
    scene.start_forging(mode="suggest")
    wanted, failed = wait_until(lambda: scene.proxy.decoys("suggested"))[0], []

    def fail_once(arrival, forward):
        if creates(arrival) and not failed:
            failed.append(text_of(arrival))
            return 500, [], b""
        return forward()

    scene.front.interfere = fail_once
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
