"""Hiding on the real Shaarli: at size, with awkward bookmarks, and when things go wrong."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from tests.support.hiding import Hiding, import_history, records
from tests.support.proxy_harness import ApiError
from tests.support.scene import settled
from tests.support.shaarli_server import ShaarliUser, wait_until

URLS = [f"https://example.org/{number}" for number in range(8)]


@pytest.fixture
def hiding(proxy):
    return Hiding(proxy)


def private(scene):
    return [each["url"] for each in scene.shaarli.bookmarks() if each["private"]]


def is_change(arrival):
    return "/visibility" in arrival.path


def test_500_of_a_real_5000_vanish_for_visitors_and_come_back_whole(proxy, shaarli, hiding, monkeypatch):
    monkeypatch.setattr("proxy.store.signs.due", lambda *_, **__: [])  # the model would take most of the time
    import_history(ShaarliUser(shaarli.url).log_in())
    proxy.add_site(kind="shaarli", url=shaarli.url)
    ShaarliUser(shaarli.url, **proxy.client_options()).log_in()
    settled(proxy)
    before = records(shaarli)
    assert len(before) >= 5000
    chosen = list(before.values())[::10][:500]
    visitor = ShaarliUser(shaarli.url).http
    one = next(each for each in chosen if each["tags"] and re.fullmatch(r"[\w:/.-]+", each["url"]))
    day = one["created"]["date"][:10].replace("-", "")
    about_one = [f"/?searchterm={one['url']}", f"/?searchtags={one['tags'][0]}", f"/daily?day={day}"]
    about_one.append(f"/shaare/{one['shortUrl']}")

    def shown_at(path):
        """The permalinks of the bookmarks on a page."""
        text = visitor.get(path).text
        linked = set(re.findall(r"(?:/shaare/|/\?)([\w-]{6})[\"<]", text))
        return linked & {each["shortUrl"] for each in before.values()}

    def cloud():
        return set(re.findall(r'searchtags=([a-z]+)["+ ]', visitor.get("/tags/cloud").text))

    visitor.get("/links-per-page?nb=6000")
    assert all(one["shortUrl"] in shown_at(path) for path in about_one)
    assert one["url"] in visitor.get(about_one[-1]).text
    tags_before = cloud()
    outcome = hiding.call("hide", urls=[each["url"] for each in chosen])
    assert (len(outcome["hidden"]), outcome["skipped"], outcome["failed"]) == (500, [], False)
    ids = {each["id"] for each in chosen}
    assert records(shaarli) == {id: each | {"private": id in ids} for id, each in before.items()}
    rest = {each["shortUrl"] for id, each in before.items() if id not in ids}
    assert all(shown_at(path) == rest for path in ("/", "/feed/rss?nb=all", "/feed/atom?nb=all"))
    assert all(shown_at(path) <= rest for path in about_one[:-1])
    assert one["url"] not in visitor.get(about_one[-1]).text
    still_used = {tag.lower() for id, each in before.items() if id not in ids for tag in each["tags"]}
    assert cloud() <= still_used
    assert tags_before - still_used

    assert len(hiding.unhide(all=True)["restored"]) == 500
    assert records(shaarli) == before


@pytest.mark.parametrize("way_in", ["cookie", "token"])
def test_awkward_bookmarks_are_hidden_whole_or_skipped_with_the_reason(proxy, start_shaarli, hiding, way_in):
    shaarli = start_shaarli(general={"timezone": "Asia/Kolkata"})
    owner = ShaarliUser(shaarli.url).log_in()
    notes = 'Line one\r\n\r\n  <b>&amp;</b> "two" ]]> \x0b #hash'
    for number, url in enumerate(URLS):
        owner.save(url, "odd .dotted Mixed,comma c++", f"Title <{number}> &amp; ü", notes=notes)
    owner.save("", "odd", "A note")
    owner.save("https://example.org/?a=1&utm_source=x", "odd")
    owner.pin(0)
    owner.api("POST", "/links", json={"url": "https://example.org/spaced", "tags": ["odd", "read later"]})
    owner.api(
        "POST",
        "/links",
        json={"url": "https://example.org/dated", "tags": ["odd"], "created": "2001-02-03T04:05:06+09:00"},
    )
    proxy.add_site(kind="shaarli", url=shaarli.url)
    user = ShaarliUser(shaarli.url, **proxy.client_options())
    user.log_in() if way_in == "cookie" else user.api("GET", "/info")
    settled(proxy)
    before = records(shaarli)

    outcome = hiding.hide(tags=["odd"])
    [skipped] = outcome["skipped"]
    assert ("spaced" if way_in == "cookie" else "utm_source") in skipped["url"], outcome
    assert records(shaarli) == {id: x | {"private": x["url"] != skipped["url"]} for id, x in before.items()}
    singly = [each["url"] for each in outcome["hidden"] if re.search("utm_|/shaare/|spaced", each["url"])]
    assert len(hiding.unhide(urls=singly)["restored"]) == 2
    assert len(hiding.unhide(all=True)["restored"]) == len(before) - 3
    assert records(shaarli) == before


def test_of_two_copies_only_the_one_that_we_hid_comes_back(scene, hiding):
    scene.user.save(URLS[0], "golf")
    scene.user.save(URLS[0], "golf", private=True)
    scene.user.save(URLS[0], "golf")
    assert hiding.preview(urls=[URLS[0]])["bookmarks"][0]["copies"] == 2
    assert len(hiding.hide(urls=[URLS[0]])["hidden"]) == 2
    assert len(hiding.unhide(all=True)["restored"]) == 2
    assert [each["private"] for each in scene.shaarli.bookmarks()] == [False, True, False]


def test_a_private_bookmark_that_took_over_a_hidden_ones_id_stays_private(scene, hiding):
    scene.save_many(8)
    hiding.hide(urls=URLS)
    scene.elsewhere.delete(7)
    scene.elsewhere.save("https://example.org/secret", "diary", private=True)
    outcome = hiding.call("unhide", urls=URLS)
    assert [each["url"] for each in outcome["skipped"]] == [URLS[7]]
    assert private(scene) == ["https://example.org/secret"]


@pytest.mark.parametrize("lands", [True, False])
def test_a_write_with_no_answer_is_taken_up_after_a_restart_and_a_login(scene, hiding, lands):
    scene.save_many(3)
    states = []

    def drop(arrival, forward):
        if not is_change(arrival):
            return None if states else forward()
        states.extend(each["state"] for each in hiding.journal())
        if lands:
            forward()
        return None

    scene.front.interfere = drop
    outcome = hiding.hide(urls=URLS[:2])
    assert states == ["hiding"] * 2, "the journal is written first"
    assert (outcome["failed"], outcome["left"], outcome["hidden"]) == (True, 2, [])
    scene.proxy.restart()
    scene.front.behave()
    scene.user.http.get("/")
    wait_until(lambda: scene.proxy.status()["hiding"]["hidden"] == 2)
    assert private(scene) == URLS[:2]
    assert len(hiding.unhide(all=True)["restored"]) == 2


def test_a_site_that_pretends_to_obey_is_found_out(scene, hiding):
    scene.save_many(1)
    scene.front.interfere = lambda x, forward: (302, [("Location", "/")], b"") if is_change(x) else forward()
    outcome = hiding.hide(urls=URLS[:1])
    assert (outcome["failed"], outcome["hidden"], len(outcome["skipped"])) == (True, [], 1)


def plugin_edits(scene, ids):
    def as_a_plugin(arrival, forward):
        id = int(re.search(r"id=(\d+)", arrival.path)[1]) if is_change(arrival) else None
        if id in ids:
            scene.elsewhere.save(URLS[id], "added", f"Race {id}", id=id)
        return forward()

    scene.front.interfere = as_a_plugin


def test_a_read_back_that_differs_shows_the_old_value_and_the_rest_go_on(scene, hiding, monkeypatch):
    monkeypatch.setattr("proxy.sites.shaarli.hiding._BATCH", 1)
    scene.save_many(3)
    plugin_edits(scene, [0])
    outcome = hiding.call("hide", urls=URLS[:3])
    old = "More than its visibility changed on the site: its tags were “cycling”, “marathon”."
    assert [(each["url"], each["reason"]) for each in outcome["altered"]] == [(URLS[0], old)]
    assert (outcome["failed"], outcome["left"], private(scene)) == (True, 0, URLS[:3])
    scene.front.behave()
    undone = hiding.unhide(all=True)
    assert (undone["failed"], undone["altered"][0]["reason"]) == (True, old), "undoing does not pass over it"


@pytest.mark.parametrize(("edits", "writes", "hidden"), [(1, 2, URLS[:1]), (99, 3, [])])
def test_an_edit_that_undoes_a_hide_before_the_read_back_is_no_refusal(scene, hiding, edits, writes, hidden):
    scene.save_many(1)
    sent = []

    def phone_edits_just_after(arrival, forward):
        reply = forward()
        if is_change(arrival):
            sent.append(arrival)
            if len(sent) <= edits:
                scene.elsewhere.save(URLS[0], "golf", f"Edit {len(sent)}", id=0)
        return reply

    scene.front.interfere = phone_edits_just_after
    outcome = hiding.call("hide", urls=URLS[:1])
    assert ([each["url"] for each in outcome["hidden"]], private(scene), len(sent)) == (
        hidden,
        hidden,
        writes,
    )


def test_a_site_that_harms_every_bookmark_is_given_only_a_few(scene, hiding, monkeypatch):
    monkeypatch.setattr("proxy.sites.shaarli.hiding._BATCH", 1)
    scene.save_many(7)
    plugin_edits(scene, range(7))
    outcome = hiding.call("hide", urls=URLS[:7])
    assert (len(outcome["altered"]), outcome["unsent"], private(scene)) == (5, URLS[5:7], URLS[:5])


def test_progress_is_shown_and_stopping_drops_what_is_unsent(scene, hiding, monkeypatch):
    monkeypatch.setattr("proxy.sites.shaarli.hiding._BATCH", 1)
    scene.save_many(3)
    reached, go_on = Event(), Event()

    def hold(arrival, forward):
        if is_change(arrival):
            reached.set()
            go_on.wait(30)
        return forward()

    scene.front.interfere = hold
    with ThreadPoolExecutor() as pool:
        job = pool.submit(hiding.hide, urls=URLS[:3])
        reached.wait(30)
        progress = scene.proxy.api("GET", "/sites/links/hiding/progress")
        stopped = hiding.call("stop")
        go_on.set()
    assert (progress["action"], progress["done"], progress["total"], stopped) == (
        "hide",
        0,
        3,
        {"dropped": 2},
    )
    assert (len(job.result()["hidden"]), len(job.result()["skipped"]), private(scene)) == (1, 2, URLS[:1])


def test_a_decoy_cannot_be_hidden_until_it_is_the_users(scene, hiding):
    decoy = scene.forge(audience="public")[0]
    scene.proxy.set_site(mode="watch")
    with pytest.raises(ApiError, match="is a decoy"):
        hiding.preview(urls=[decoy["url"]])
    assert hiding.call("hide", urls=[decoy["url"]])["hidden"] == []
    scene.user.save(decoy["url"], "mine", "My own title", id=decoy["id"])
    assert len(hiding.hide(urls=[decoy["url"]])["hidden"]) == 1
    assert private(scene) == [decoy["url"]]


def test_with_no_login_nothing_is_promised(scene, hiding):
    scene.save_many(1)
    scene.user.http.get("/admin/logout")
    with pytest.raises(ApiError, match="holds no login"):
        hiding.hide(urls=URLS[:1])
    assert hiding.journal() == []
