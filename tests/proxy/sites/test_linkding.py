"""What is particular to linkding."""

from collections import Counter
from urllib.parse import urlsplit

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.scene import SPORTS
from tests.support.shaarli_server import wait_until
from tests.support.users import LinkdingApi, LinkdingForms

TURBO = {"Accept": "text/vnd.turbo-stream.html, text/html"}


@pytest.fixture
def scene(make_scene):
    return make_scene(LinkdingForms)


def bulk(user, action, query="", **fields):
    return user.post(f"/bookmarks/action{query}", TURBO, bulk_execute="", bulk_action=action, **fields)


def test_a_save_under_another_spelling_replaces_and_gains_automatic_tags(scene):
    synced_at = scene.save_many(1)["synced_at"]
    scene.server.set_auto_tag("example.org", "golf")
    scene.user.http.get("/api/bookmarks/check/", params={"url": "https://example.org/0/"})
    scene.user.save("https://example.org/0/", ["rugby,cricket"])
    assert [each.tags for each in scene.elsewhere.bookmarks()] == [["cricket", "golf", "rugby"]]
    status = scene.status()
    assert (status["bookmarks"], status["real_tags"], status["synced_at"]) == (1, 3, synced_at)


def test_each_kind_of_change_is_counted_as_the_site_stored_it(scene, counted):
    user, api = scene.user, LinkdingApi(scene.front.url, **scene.proxy.client_options())
    scene.save_many(6)
    scene.proxy.sync()  # a form's reply gives no id
    ids = sorted(each.id for each in user.bookmarks())
    tag_ids = {each["name"]: each["id"] for each in user.http.get("/api/tags/").json()["results"]}
    backup = "".join(f'<DT><A HREF="https://example.org/{n}" TAGS="x y,z{n}">A</A>' for n in (0, 9)) + "</DL>"

    def agree():
        held = scene.elsewhere.bookmarks()
        for audience, shown in (("operator", held), ("public", [each for each in held if each.public])):
            assert counted(audience) == Counter(tag.lower() for each in shown for tag in each.tags)
        return scene.status()["synced_at"]

    synced_at = agree()
    for act in [
        lambda: user.save("https://example.org/moved", ["Golf", "golf,chess"], public=False, id=ids[0]),
        lambda: user.save("https://example.org/2", ["refused"], id=ids[1]),
        lambda: api.save("https://EXAMPLE.org/1/", ["two words"]),
        lambda: api.http.put(f"/api/bookmarks/{ids[1]}/", json={"url": "https://example.org/put"}),
        lambda: user.post("/bookmarks/action", TURBO, unshare=ids[2], bulk_action="bulk_delete"),
        lambda: user.post("/bookmarks/action", files={"file": b""}, update_state=ids[2], shared="on"),
        lambda: bulk(user, "bulk_tag", bookmark_id=ids[:3], bulk_tag_string="tennis marathon"),
        lambda: bulk(user, "bulk_untag", bookmark_id=ids[2:4], bulk_tag_string="TENNIS"),
        lambda: bulk(user, "bulk_share", bookmark_id=ids[:1]),
        lambda: user.rename_tag("tennis", "Cycling"),  # refused under 200, since that one exists
        lambda: user.rename_tag("tennis", "squash"),
        lambda: user.post("/tags", delete_tag=tag_ids["football"]),
        lambda: api.http.delete(f"/api/tags/{tag_ids['marathon']}/"),
        lambda: bulk(user, "bulk_delete", bookmark_id=ids[4:]),
    ]:
        act()
        assert agree() == synced_at, "learnt in passing"
    user.post("/settings/import", files={"import_file": ("bookmarks.html", backup)})
    assert agree() > synced_at
    bulk(user, "bulk_delete", "?q=%23z9", bulk_select_across="on")
    agree()
    assert len(scene.elsewhere.bookmarks()) == 5


def test_a_gateways_token_and_its_login_page_are_not_taken_for_linkdings(scene):
    scene.user.http.get("/bookmarks")
    scene.user.http.headers["Authorization"] = "Bearer of-the-gateway"
    assert scene.save_many(1)["bookmarks"] == 1
    scene.front.interfere = lambda *_: (302, [("Location", "/oauth2/start")], b"")
    scene.user.save("https://example.org/never", ["golf"])
    assert scene.status()["bookmarks"] == 1


def test_a_lookup_an_import_and_a_changed_url_each_withdraw_a_decoy(scene):
    user, (checked, imported, moved_to, *_) = scene.user, scene.forge()
    assert user.http.get("/api/bookmarks/check/", params={"url": checked.url}).json()["bookmark"] is None
    backup = f'<DL><DT><A HREF="{imported.url}" TAGS="mine">Precious</A></DL>'
    user.post("/settings/import", files={"import_file": ("bookmarks.html", backup)})
    user.save(moved_to.url, ["mine"], "Precious", False, scene.held("https://example.org/0")[0].id)
    assert {scene.state_of(each) for each in (checked, imported, moved_to)} == {"withdrawn"}
    scene.purge()
    assert [each[2:] for each in scene.decoys()] == [("Precious", ["mine"], False)] * 2


def test_history_takes_every_page_and_the_archive(scene, monkeypatch):
    monkeypatch.setattr("proxy.sites.linkding.api.PAGE", 10)
    other_device = LinkdingApi(scene.server.url)
    for number in range(25):
        other_device.save(f"https://example.org/{number}", ["golf"])
    other_device.http.post(f"/api/bookmarks/{other_device.bookmarks()[0].id}/archive/")
    scene.proxy.sync()
    assert scene.status()["real_tags"] == 25


def test_decoys_stay_decoys_through_edits_of_every_bookmark_a_merge_archiving_and_a_restored_backup(scene):
    user, decoys = scene.user, scene.forge()
    every = [each.id for each in scene.elsewhere.bookmarks()]
    bulk(user, "bulk_tag", bulk_tag_string="found", bulk_select_across="on")
    scene.status()
    bulk(user, "bulk_unshare", bookmark_id=every)
    user.post("/bookmarks/action", TURBO, archive=decoys[2].id, bulk_action="bulk_delete")
    scene.status()
    bulk(user, "bulk_tag", bookmark_id=every, bulk_tag_string="new")
    scene.status()
    user.rename_tag("new", "newer")
    user.post("/tags/merge", target_tag="cycling", merge_tags=decoys[2].tags[0])
    scene.status()
    user.post("/settings/import", files={"import_file": ("backup.html", scene.elsewhere.export())})
    assert "found" in scene.held(decoys[0].url)[0].tags
    assert not scene.held(decoys[1].url)[0].public
    assert "cycling" in scene.held(decoys[2].url)[0].tags
    assert {scene.state_of(decoy) for decoy in decoys} == {"posted"}
    scene.purge()
    assert (scene.decoys(), len(scene.elsewhere.bookmarks())) == ([], 4)


def test_notes_a_file_or_an_unread_mark_added_elsewhere_make_a_decoy_yours(scene):
    noted, filed, marked, *_ = scene.forge()
    other_device = LinkdingApi(scene.server.url).http
    other_device.patch(f"/api/bookmarks/{noted.id}/", json={"notes": "Read this"})
    scene.elsewhere.post("/bookmarks/action", update_state=marked.id, unread="on", shared="on")
    other_device.post(
        f"/api/bookmarks/{filed.id}/assets/upload/", files={"file": ("thesis.txt", b"Only copy")}
    )
    scene.purge()
    assert scene.decoys() == [noted, filed, marked]


def test_snapshots_that_the_server_takes_leave_decoys_ours(scene):
    decoys = scene.forge()
    scene.server.add_asset(scene.server.items[-1], "snapshot")
    scene.proxy.sync()
    assert scene.purge()["done"] == len(decoys)


def test_purge_takes_the_tags_that_decoys_made_and_no_others(scene):
    shared_tag = scene.forge()[0].tags[0]
    other_device = LinkdingApi(scene.server.url)
    other_device.save("https://example.org/archived", [shared_tag])
    other_device.http.post(f"/api/bookmarks/{scene.held('https://example.org/archived')[0].id}/archive/")
    scene.purge()
    assert other_device.tags() == {*SPORTS[:5], shared_tag}


def test_a_page_that_auto_tagging_would_label_is_not_used(scene):
    scene.save_many()
    scene.start_forging(mode="suggest")
    [suggestion, *_] = wait_until(lambda: scene.proxy.decoys("suggested"))
    scene.server.set_auto_tag(urlsplit(suggestion["url"]).hostname, "secret-project")
    scene.proxy.api("POST", "/sites/links/decoys/accept", {"decoys": [suggestion["id"]]})
    assert "auto-tagging" in wait_until(lambda: scene.proxy.decoys("cancelled"))[0]["detail"]
    assert not scene.decoys()


@pytest.mark.parametrize("path", ["/bookmarks/shared", "/api/bookmarks/shared/", "/feeds/shared"])
def test_only_other_peoples_unfiltered_shares_join_the_population(scene, path):
    scene.save_many(2)
    bob = LinkdingApi(scene.server.url, "bob")
    for number in range(3):
        bob.save(f"https://example.net/{number}", ["chess", "baking"], public=number > 0)
    scene.user.http.get(path, params={"q": "#chess"})
    assert scene.status()["population_posts_seen"] == 0
    for each in (path, "/bookmarks/shared", path):
        scene.user.http.get(each)
        assert scene.status()["population_posts_seen"] == 2


def test_decoys_are_folded_for_their_owner_alone(scene):
    user, decoys = scene.user, scene.forge()
    decoy_tag, lines = decoys[0].tags[0], sorted(f"Tagveil decoy · {each.title}" for each in decoys)
    after_action = bulk(user, "bulk_read", bookmark_id=[decoys[0].id]).text
    assert after_action.startswith("<turbo-stream")
    for html in (user.http.get("/bookmarks").text, after_action.replace("template>", "div>")):
        page = LexborHTMLParser(html)
        assert sorted(each.text() for each in page.css("li[data-bookmark-id] summary")) == lines
        assert {each.text(strip=True) for each in page.css("a[data-is-tag-item]")} == set(SPORTS[:5])
    assert user.tags() == set(SPORTS[:5])

    assert decoy_tag in LinkdingApi(scene.front.url, **scene.proxy.client_options()).tags()
    bob = scene.connect("bob")
    bob.save("https://example.org/bob", [decoy_tag])
    assert bob.tags() == {decoy_tag}
    assert "Tagveil" not in bob.http.get("/bookmarks/shared").text


def test_logging_out_drops_the_login(scene):
    assert scene.save_many(1)["connected"]
    scene.user.post("/logout/")
    assert not scene.status()["connected"]
