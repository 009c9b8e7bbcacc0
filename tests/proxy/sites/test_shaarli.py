"""What Shaarli's module reads from the real Shaarli, and writes to it."""

import re
import time
from dataclasses import replace

import pytest
from mitmproxy import http

from profiles.errors import TagveilError
from profiles.posts import Post
from proxy.errors import LoggedOutError, SiteError
from proxy.events import Bookmark, BulkEdited, Deleted, Marked, Saved, Stale, TagRenamed, Unchanged
from proxy.sites.base import DeclinedError
from proxy.sites.shaarli import Shaarli
from tests.support.front_server import FrontServer
from tests.support.shaarli_direct import Direct, as_seen
from tests.support.shaarli_server import ShaarliUser
from tests.support.shaarli_users import ShaarliForms
from tests.support.traffic import Whole

either_login = pytest.mark.parametrize("kind", ["cookie", "token"])
DECOY = Post("https://example.net/maps?a=1&b=2", 'Maps & "charts"', ("maps", "R&D"), "A <b>note</b>.")
LONG_AGO = "2020-01-01T00:00:00+00:00"


def add_old(user, url, tags=("jazz",), created=LONG_AGO):
    link = {"url": url, "title": "Old", "tags": tags, "created": created}
    return user.api("POST", "/links", json=link).json()["id"]


def facts(bookmarks):
    return sorted((each.post.url, each.post.tags, each.modified_at, each.marks) for each in bookmarks)


def rewriting(front, *changes):
    def rewrite(arrival, forward):
        status, headers, body = forward()
        for old, new in changes:
            body = re.sub(old, new, body)
        return status, headers, body

    front.interfere = rewrite


@pytest.mark.parametrize("permalinks", [True, False])
def test_every_source_gives_the_same_times_and_pins(start_shaarli, permalinks):
    shaarli = start_shaarli(general={"timezone": "Asia/Kathmandu"}, feed={"rss_permalinks": permalinks})
    owner, ways = ShaarliForms(shaarli.url), [Direct(shaarli.url, kind) for kind in ("cookie", "token")]
    for number in range(3):
        add_old(owner.user, f"https://example.org/{number}", created=f"202{number}-01-01T00:00:00+02:00")
    made = [way.post(replace(DECOY, url=f"{DECOY.url}&by={way.login.kind}")) for way in ways]
    assert [replace(each.post, url=DECOY.url, saved_at=None) for each in made] == [DECOY, DECOY]
    held, began = {each.id: each for each in owner.bookmarks()}, time.time()
    owner.mark(held[1])
    owner.save_again(held[2])

    expected = facts(ways[1].history())
    assert expected[:2] == facts(made)
    assert [(at > began, marks) for _, _, at, marks in expected[2:]] == [
        (False, ()),
        (True, ("a pin",)),
        (True, ()),
    ]
    assert expected[2][2] == 1577829600
    assert facts(ways[0].history()) == expected
    for way in ways:
        assert facts(each for url, *_ in expected for each in way.find(url)) == expected


@either_login
def test_a_pin_on_the_newest_bookmark_is_found(shaarli, kind):
    owner = ShaarliUser(shaarli.url).log_in()
    owner.pin(add_old(owner, DECOY.url))
    assert Direct(shaarli.url, kind).find(DECOY.url)[0].marks == ("a pin",)


@either_login
def test_the_time_of_a_thumbnail_is_not_passed_off_as_an_edit(start_shaarli, kind):
    shaarli = start_shaarli(thumbnails={"mode": "common"})  # only for a few well-known hosts
    owner, direct = ShaarliUser(shaarli.url).log_in(), Direct(shaarli.url, kind)
    url = f"{shaarli.url}/a-page"
    id = add_old(owner, url)
    assert direct.find(url)[0].modified_at == 1577836800
    assert direct.events(owner.http.patch(f"/admin/shaare/{id}/update-thumbnail")) == [BulkEdited((str(id),))]
    assert owner.api("GET", f"/links/{id}").json()["updated"]
    assert [each.modified_at for each in (*direct.find(url), *direct.history())] == [None, None]


@either_login
def test_every_copy_of_a_page_is_found_without_an_export(shaarli, kind):
    owner, direct = ShaarliUser(shaarli.url).log_in(), Direct(shaarli.url, kind)
    for url, title in ((DECOY.url, "First"), (f"{DECOY.url}3", "Longer"), (DECOY.url, "Second")):
        owner.save(url, "jazz", title)
    found = direct.find(DECOY.url, "99")
    assert sorted((each.id, each.post.title) for each in found) == [("0", "First"), ("2", "Second")]
    assert all(each.modified_at for each in found)
    assert "/admin/export" not in [each.path for each in direct.sent]
    direct.delete(min(found, key=lambda each: each.id))
    assert [each["title"] for each in shaarli.bookmarks()] == ["Longer", "Second"]


@either_login
def test_tags_count_alike_from_every_source(shaarli, kind):
    direct, owner = Direct(shaarli.url, kind), ShaarliUser(shaarli.url).log_in()
    saved = direct.events(owner.save(DECOY.url, "a,b health, -c toread"))[0]
    assert saved.bookmark.post.tags == ("a", "b", "health", "c", "toread")
    assert direct.events(owner.rename_tag("toread", "read later"))[0] == TagRenamed("toread", "read later")
    assert shaarli.bookmarks()[0]["tags"] == ["a,b", "health,", "c", "read later"]
    for [read] in (direct.history(), direct.find(DECOY.url), direct.survey().newest or direct.history()):
        assert read.post.tags == ("a", "b", "health", "c", "read later")
    assert direct.events(owner.rename_tag("c", "d,e")) == [Stale()]


@either_login
@pytest.mark.parametrize("typed", ["", "https://example.org/?campaign_id=1"], ids=["note", "tracked"])
def test_an_address_that_shaarli_would_tidy_is_found(shaarli, kind, typed):
    ShaarliUser(shaarli.url).log_in().save(typed, "jazz")
    direct, url = Direct(shaarli.url, kind), shaarli.bookmarks()[0]["url"]
    assert [each.post.url for each in (*direct.history(), *direct.find(url))] == [url, url]


def test_a_redirect_without_an_anchor_is_a_save(shaarli, running):
    front = running(FrontServer(shaarli.port))
    direct = Direct(front.url, "cookie")
    direct.user.http.headers["Referer"] = "https://links.example.org/"  # not the host that Shaarli knows
    assert direct.post(DECOY).id == "0"
    reply = direct.user.save("https://example.org/a", "jazz")
    assert reply.headers["location"] == "/"
    assert direct.events(reply) == [
        Saved(Bookmark(Post("https://example.org/a", "A page", ("jazz",))), new=True)
    ]
    front.interfere = lambda *_: (302, [("Location", "https://sign-in.example.org/")], b"")
    assert direct.events(direct.user.http.post("/admin/shaare", data={"lf_url": DECOY.url})) == []


@pytest.mark.parametrize(
    ("method", "path", "form", "status", "events"),
    [
        ("GET", "/admin/shaare/delete?id=1+2&source=batch", {}, 204, [Deleted("1"), Deleted("2")]),
        ("GET", "/admin/shaare/3/pin?token=t", {}, 302, [Marked("3", "a pin")]),
        ("GET", "/admin/shaare/3/pin?token=t", {}, 200, []),
        ("GET", "/admin/shaare/visibility?id=1&newVisibility=x", {}, 302, [Unchanged()]),
        ("GET", "/plugin/readitlater/toggle/3", {}, 302, [Marked("3", "a Read-it-later mark")]),
        ("GET", "/plugin/another/act", {}, 302, []),
        ("POST", "/plugin/another/act", {}, 200, []),
        ("POST", "/admin/tags", {"fromtag": "a", "renametag": "1"}, 302, [Unchanged()]),
        ("POST", "/admin/shaare/update-tags", {"action": "add", "tag": " "}, 302, [Unchanged()]),
        (
            "POST",
            "/admin/shaare/update-tags",
            {"id": "1 2", "action": "add", "tag": "a b"},
            302,
            [BulkEdited(("1", "2"), add=("a", "b"))],
        ),
        (
            "POST",
            "/admin/shaare/update-tags",
            {"id": "1", "action": "delete", "tag": "a"},
            302,
            [BulkEdited(("1",), remove=("a",)), Stale()],
        ),
    ],
)
def test_writes_of_newer_versions_and_plugins(method, path, form, status, events):
    site = Whole("shaarli", "https://links.example.org")
    site.forms.knows_separator = True
    request = http.Request.make(method, site.url + path)
    request.urlencoded_form = list(form.items())
    route = site.route(request)
    assert route.writes
    assert site.events(route, request, http.Response.make(status, b"", {"location": "/"})) == events


@pytest.mark.parametrize("in_its_place", [b"<script>var theme = {tagsSeparator: ','};</script>", b""])
def test_a_theme_with_its_own_list_and_no_field_for_the_separator(start_shaarli, running, in_its_place):
    shaarli = start_shaarli(general={"tags_separator": ","})
    front = running(FrontServer(shaarli.port))
    rewriting(
        front,
        (rb'<input type="hidden" name="tags_separator"[^>]*>|tagsSeparator: \S+', in_its_place),
        (rb"/tpl/\w+/", b"/tpl/other/"),
    )
    direct, post = Direct(front.url, "cookie"), replace(DECOY, tags=("old maps", "charts"))
    before = direct.survey()
    assert direct.post(post).post.tags == tuple(shaarli.bookmarks()[0]["tags"]) == post.tags
    after = direct.survey()
    assert (after.total, after.newest) == (None, [])
    assert before.stamp != after.stamp == direct.survey().stamp


def test_a_known_themes_list_is_believed_only_where_the_feed_agrees(shaarli, running):
    front, owner = running(FrontServer(shaarli.port)), ShaarliUser(shaarli.url).log_in()
    owner.save("https://example.org/a", "jazz r&d", notes="#hashtag", private=True)
    owner.save("https://example.org/b", "jazz golf")
    rewriting(
        front, (rb"/tpl/default/", b"/tpl/stack/"), (b"label-tag|label-private|/add-tag/golf", b"other")
    )
    [shown] = Direct(front.url, "cookie").survey().newest
    assert (shown.post.tags, shown.post.public) == (("jazz", "r&d"), False)


@pytest.mark.parametrize("by_script", [True, False])
def test_the_server_is_never_asked_for_a_decoys_title(start_shaarli, by_script):
    direct = Direct(start_shaarli(general={"enable_async_metadata": by_script}).url, "cookie")
    direct.survey()
    assert direct.post(replace(DECOY, url=f"{direct.site.url}/a-page"))
    assert "/admin/metadata" not in [each.path for each in direct.sent]
    assert by_script or all(each.query.get("title") for each in direct.sent if "post" in each.query)


def test_a_page_that_could_not_be_found_again_is_declined(shaarli):
    with pytest.raises(DeclinedError):
        Direct(shaarli.url, "cookie").post(replace(DECOY, url="https://example.net/?campaign_id=1"))
    assert shaarli.bookmarks() == []


def test_a_history_narrowed_by_a_plugin_is_refused(shaarli, running):
    front = running(FrontServer(shaarli.port))
    rewriting(
        front, (b"</body>", b'<a href="/plugin/readitlater/toggle-filter" class="filter-on"></a></body>')
    )
    with pytest.raises(TagveilError, match="Read-it-later filter"):
        Direct(front.url, "cookie").history()


def test_the_stamp_moves_with_each_change_within_a_second(shaarli):
    direct, owner = Direct(shaarli.url, "token"), ShaarliUser(shaarli.url).log_in()
    backup = b'<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DT><A HREF="https://example.org/a" TAGS="z">New</A>'
    changes = [
        lambda: owner.save("https://example.org/a", "a"),
        lambda: owner.save("https://example.org/a", "b", id=0),
        lambda: owner.save("https://example.org/a", "c", id=0),
        lambda: owner.rename_tag("c", "d"),
        lambda: owner.set_visibility([0], public=False),
        lambda: owner.import_file(backup, overwrite="on"),
        lambda: owner.pin(0),
        lambda: owner.delete(0),
    ]
    for change in changes:
        before = direct.stamp()
        assert direct.stamp() == before
        change()
        direct.sent.clear()
        assert direct.stamp() != before
        assert [each.size < 3000 for each in direct.sent] == [True, True]


def test_only_another_write_beside_ours_is_an_overlap(shaarli):
    direct, phone = Direct(shaarli.url, "token"), ShaarliUser(shaarli.url)
    add_old(phone, "https://example.org/just-before")
    direct.delete(direct.post(DECOY))
    assert not direct.overlapped()
    direct.before_writing = lambda: add_old(phone, "https://example.org/meanwhile")
    stored = direct.post(DECOY)
    assert direct.overlapped()
    direct.before_writing = lambda: None
    direct.delete(stored)
    assert not direct.overlapped()


@either_login
def test_a_lost_save_or_edit_is_put_back(shaarli, kind):
    direct, mine = Direct(shaarli.url, kind), replace(DECOY, public=False)
    for post in (mine, replace(mine, title="Edited", tags=("jazz",))):
        direct.put_back(post, next(iter(direct.find(post.url)), None))
        [held] = shaarli.bookmarks()
        assert list(held.values()) == [0, post.url, post.title, post.notes, list(post.tags), True]


@pytest.mark.parametrize(("secret", "enabled"), [("wrong", True), ("right", False)])
def test_a_refused_secret_says_what_to_check(start_shaarli, secret, enabled):
    shaarli = start_shaarli(api={"enabled": enabled, "secret": "right"})
    with pytest.raises(LoggedOutError, match="Enable REST API"):
        Direct(shaarli.url, "token", secret).stamp()


@pytest.mark.parametrize(
    ("ours_ahead", "message"),
    [(200, None), (-200, None), (600, "10 minutes behind"), (-3600, "60 minutes ahead")],
)
def test_clocks_may_differ_a_little(shaarli, monkeypatch, ours_ahead, message):
    clock = type("Clock", (), {"time": lambda: time.time() + ours_ahead})
    monkeypatch.setattr("proxy.sites.shaarli.tokens.time", clock)
    direct = Direct(shaarli.url, "token")
    if message is None:
        assert direct.history() == []
        return
    with pytest.raises(SiteError, match=message) as refusal:
        direct.history()
    assert not isinstance(refusal.value, LoggedOutError), "the secret is still good"


@pytest.mark.parametrize(("path", "closed"), [("", False), ("/my/links", False), ("/my/links", True)])
def test_any_page_gives_the_base_url(start_shaarli, path, closed):
    shaarli = start_shaarli(path=path, privacy={"force_login": closed, "hide_public_links": closed})
    visitor = ShaarliUser(shaarli.url, follow_redirects=True)
    pasted = [
        "/",
        "/?",
        "/login",
        "/shaare/abcdef",
        "/tags/cloud",
        "/admin/tools",
        "/feed/rss",
        "/index.php/daily",
    ]
    for page in (*pasted, "/no/such/page"):
        reply = visitor.http.get(page)
        assert Shaarli.recognise(as_seen(reply)[1], str(reply.url)) == shaarli.url, page


def test_a_page_about_shaarli_is_not_one():
    page = '<link rel="search" href="/open-search" title="Blog"><a href="https://example.org/open-search">Shaarli</a>'
    assert Shaarli.recognise(http.Response.make(200, page), "https://example.org/") is None
