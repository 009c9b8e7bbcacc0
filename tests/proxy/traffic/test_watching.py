"""The counts stay true, whatever the user does on Shaarli."""

import pytest

from tests.support.shaarli_scene import narrow_tags
from tests.support.shaarli_server import ShaarliUser, wait_until


def tags_by_category(proxy):
    status = proxy.status()
    return {name: round(share * status["real_tags"]) for name, share in status["profile"].items() if share}


@pytest.mark.parametrize("path", ["", "/my/links"])
def test_forms_add_edit_rename_and_delete(make_scene, path):
    scene = make_scene(path=path)
    user, proxy = scene.user, scene.proxy
    user.save("https://example.org/a", "jazz Jazz toread")
    user.save("https://example.org/b", "tennis", source="bookmarklet")
    assert tags_by_category(proxy) == {"Arts": 1, "Sports": 1}
    assert proxy.status()["uncategorised_share"] == pytest.approx(1 / 3)
    user.save("https://example.org/moved", "linux jazz", id=0)
    assert tags_by_category(proxy) == {"Arts": 1, "Computers": 1, "Sports": 1}
    user.rename_tag("tennis", "physics")
    assert tags_by_category(proxy) == {"Arts": 1, "Computers": 1, "Science": 1}
    user.delete(0)
    wait_until(lambda: tags_by_category(proxy) == {"Science": 1})
    assert proxy.status()["problems"] == []


def test_api_add_edit_rename_and_delete(scene):
    user, proxy = scene.user, scene.proxy
    link = {"url": "https://example.org/a", "title": "A", "tags": ["jazz", "tennis"]}
    assert user.api("POST", "/links", json=link).status_code == 201
    assert user.api("POST", "/links", json=link).status_code == 409
    assert tags_by_category(proxy) == {"Arts": 1, "Sports": 1}
    user.api("PUT", "/links/0", json=link | {"tags": ["linux", "tennis"]})
    user.api("PUT", "/tags/tennis", json={"name": "physics"})
    assert tags_by_category(proxy) == {"Computers": 1, "Science": 1}
    user.api("DELETE", "/tags/linux")
    assert tags_by_category(proxy) == {"Science": 1}
    user.api("DELETE", "/links/0")
    assert tags_by_category(proxy) == {}


def test_an_import_is_counted_once(scene):
    scene.user.save("https://example.org/a", "jazz")
    entries = "".join(
        f'<DT><A HREF="https://example.org/{n}" ADD_DATE="1" TAGS="tennis">T</A>\n' for n in "abc"
    )
    scene.user.import_file(f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{entries}</DL><p>".encode())
    wait_until(lambda: tags_by_category(scene.proxy) == {"Arts": 1, "Sports": 2})


def test_writes_that_fail_teach_nothing(scene):
    form = {"lf_url": "https://example.org/a", "lf_tags": "jazz", "token": "wrong"}
    assert scene.user.http.post("/admin/shaare", data=form).status_code == 403
    visitor = ShaarliUser(scene.user.url, **scene.proxy.client_options())
    assert visitor.http.post("/admin/shaare", data=form).status_code == 302  # as a success would be
    scene.front.interfere = lambda arrival, forward: (200, [], b"<h1>Your data store is broken</h1>")
    scene.user.http.post("/admin/shaare", data=form | {"source": "bookmarklet"})
    assert scene.proxy.status()["bookmarks"] == 0


def test_history_is_read_at_login_and_caught_up_at_the_next(scene):
    scene.user.http.get("/admin/logout")
    scene.save_many(4, user=scene.elsewhere)
    scene.user.log_in()
    wait_until(lambda: scene.proxy.status()["real_tags"] == 10)
    scene.elsewhere.delete(0)
    scene.elsewhere.save("https://example.org/1", "jazz", id=1)
    changes = scene.proxy.sync()
    assert (changes["added"], changes["changed"], changes["removed"], changes["unchanged"]) == (0, 1, 1, 2)
    assert tags_by_category(scene.proxy) == {"Arts": 1, "Sports": 5}


def test_a_truncated_history_removes_nothing(scene):
    scene.save_many(4)

    def cut_short(arrival, forward):
        status, headers, body = forward()
        return status, headers, body[:-150] if arrival.path.endswith("/export") else body

    scene.front.interfere = cut_short
    with pytest.raises(Exception, match="does not understand"):
        scene.proxy.sync()
    assert scene.proxy.status()["bookmarks"] == 4


def test_visitors_see_neither_private_bookmarks_nor_hidden_tags(scene):
    scene.user.save("https://example.org/a", "jazz .tennis")
    scene.user.save("https://example.org/b", "linux", private=True)
    assert tags_by_category(scene.proxy) == {"Arts": 1}
    scene.proxy.set_site(audience="operator")
    assert scene.proxy.status()["real_tags"] == 3


def test_the_default_audience_is_visitors_where_the_user_hosts_the_site(proxy):
    for kind, audience in (("linkding", "public"), ("pinboard", "operator")):
        proxy.add_site(kind, kind=kind, url="https://links.test" if kind == "linkding" else None)
        assert proxy.status(kind)["audience"] == audience


def test_another_tag_separator(make_scene):
    scene = make_scene(general={"tags_separator": ","})
    scene.user.save("https://example.org/a", "free jazz, tennis", open_form=True)
    assert tags_by_category(scene.proxy) == {"Arts": 1, "Sports": 1}


def test_one_warning_for_each_crossing_and_none_while_collecting(scene):
    proxy = scene.proxy
    scene.save_many(19)
    assert (proxy.status()["collecting"], proxy.status()["warning"], proxy.alerts) == (True, None, [])
    scene.save_many(3, start=19)
    assert "Sports" in proxy.status()["warning"]
    assert "Decoys would have to make up at least" in proxy.status()["warning"]
    assert "stand out" in proxy.alerts[0]
    assert "Sports" not in proxy.alerts[0], "a notification names no topic"
    proxy.restart()
    scene.save_many(1, start=22)
    proxy.status()
    assert len(proxy.alerts) == 1
    for threshold in (20, 0.7):
        proxy.configure("risk", threshold_bits=threshold)
        assert (proxy.status()["warning"] is None) == (threshold == 20)
        scene.save_many(1, start=round(threshold * 100))
        proxy.status()
    assert len(proxy.alerts) == 2
    proxy.set_site(exclude=["Computers", "Arts", "Reference", "Science", "Society", "Business"])
    assert "No rate" in proxy.status()["warning"]


def test_a_correction_moves_the_counts(scene):
    scene.user.save("https://example.org/a", "python jazz")
    scene.proxy.status()
    scene.proxy.api("POST", "/corrections", {"categories": {"Python": "science", "jazz": None}})
    assert tags_by_category(scene.proxy) == {"Science": 1}
    scene.proxy.api("POST", "/corrections", {"reset": ["jazz"]})
    scene.user.save("https://example.org/b", "python")
    assert tags_by_category(scene.proxy) == {"Science": 2, "Arts": 1}


def test_population_comes_from_other_peoples_unfiltered_listings(scene, start_shaarli):
    other, proxy = start_shaarli(), scene.proxy
    neighbour = ShaarliUser(other.url).log_in()
    for number in range(25):
        neighbour.save(f"https://example.net/{number}", narrow_tags(number))
    proxy.add_site("neighbour", kind="shaarli", url=other.url, own=False)
    scene.save_many(2)
    before = proxy.status()["population"]["Sports"]

    def seen_after(*paths):
        for path in paths:
            assert scene.user.http.get(path).status_code == 200
        proxy.status("neighbour")
        return proxy.status()["population_posts_seen"]

    assert (
        seen_after("/", "/feed/rss", f"{other.url}/?searchtags=tennis", f"{other.url}/feed/rss?searchterm=a")
        == 0
    )
    assert seen_after(f"{other.url}/feed/atom?nb=3", f"{other.url}/feed/rss?nb=3") == 3
    assert seen_after(f"{other.url}/?page=2", f"{other.url}/?page=2") == 8
    assert seen_after(f"{other.url}/") == 20  # one author's cap
    assert proxy.status()["population"]["Sports"] > before
    assert proxy.status("neighbour")["real_tags"] == 0
