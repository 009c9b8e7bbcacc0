"""What is hidden stays hidden, and what we say of it is true. On the real Shaarli, by a token alone."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import pytest

from tests.support.front_server import FrontServer
from tests.support.helpers import next_second, tagveil
from tests.support.hiding import DIAGNOSIS, Hiding, records
from tests.support.proxy_harness import ApiError, ProxyThread
from tests.support.shaarli_scene import Scene
from tests.support.shaarli_server import API_SECRET, LOGIN, PASSWORD, ShaarliUser, wait_until

URLS = [f"https://example.org/{number}" for number in range(12)]
CLINIC = "https://example.org/clinic"


@pytest.fixture(scope="module")
def proxy(tmp_path_factory, one_model):
    harness = ProxyThread(tmp_path_factory.mktemp("home")).start(outside_attended_seconds=0.05)
    yield harness
    harness.stop()


@pytest.fixture
def scene(proxy, start_shaarli):
    shaarli = start_shaarli(thumbnails={"mode": "common"})
    with FrontServer(shaarli.port) as front:
        phone = ShaarliUser(shaarli.url).log_in()
        scene = Scene(proxy, shaarli, front, phone, phone)
        scene.save_many(len(URLS))
        proxy.add_site(kind="shaarli", url=front.url, audience="public")
        proxy.api("PUT", "/sites/links/token", {"token": API_SECRET})
        proxy.sync()
        proxy.alerts.clear()
        yield scene
        proxy.set_site(mode="off")
        proxy.api("POST", "/sites/links/forget?strand_decoys=true")
        proxy.configure("sites", links=None)
        wait_until(lambda: not proxy.engine.sites)


@pytest.fixture
def hiding(proxy):
    return Hiding(proxy)


def private(scene):
    return [each["url"] for each in scene.shaarli.bookmarks() if each["private"]]


def edit(scene, id, **changes):
    """As an app does that sends the whole record. None leaves a field out."""
    link = scene.elsewhere.api("GET", f"/links/{id}").json() | changes
    scene.elsewhere.api("PUT", f"/links/{id}", json={key: x for key, x in link.items() if x is not None})


def in_terminal(proxy, *arguments):
    return tagveil("--home", proxy.home.data, *arguments)


class Held:
    """Holds our first write at the site's door."""

    def __init__(self, scene):
        self.reached, self.go_on, self.others = Event(), Event(), []
        scene.front.interfere = self

    def __call__(self, arrival, forward):
        if arrival.method == "PUT" and not self.reached.is_set():
            self.reached.set()
            self.go_on.wait(30)
        elif arrival.method != "GET" and self.reached.is_set() and not self.go_on.is_set():
            self.others.append(arrival.method)
        return forward()


def test_only_a_change_of_visibility_alone_publishes_a_hidden_bookmark(scene, hiding):
    hiding.call("hide", urls=URLS[:3])
    edit(scene, 0, tags=["cycling", "phone"], private=None)
    edit(scene, 1, description="Read this", private=False)
    edit(scene, 2, private=False)
    scene.proxy.sync()
    wait_until(lambda: len(hiding.caught()) == 2)
    assert private(scene) == URLS[:2]
    assert scene.shaarli.bookmarks()[0]["tags"] == ["cycling", "phone"]
    assert "public again by an edit" in " ".join(scene.proxy.alerts)
    assert [each["state"] for each in hiding.journal()] == ["restored", "hidden", "hidden"]


def test_nor_does_a_mended_typo_or_a_new_address_publish_it(scene, hiding):
    for id in (0, 1):
        edit(scene, id, description="Ask teh doctor")
    next_second()
    scene.proxy.sync()
    hiding.call("hide", urls=URLS[:4])
    edit(scene, 1, description="Ask the doctor")
    scene.proxy.sync()
    edit(scene, 0, description="Ask the doctor", private=False)
    edit(scene, 1, private=False)
    edit(scene, 2, url=CLINIC, private=False)
    edit(scene, 3, url=f"{CLINIC}/new", title="A new title too", private=False)
    scene.proxy.sync()
    wait_until(lambda: not scene.proxy.status()["hiding"]["pending"])
    assert private(scene) == [URLS[0], CLINIC, f"{CLINIC}/new"]
    assert [(each["url"], each["state"]) for each in hiding.journal()] == [
        (f"{CLINIC}/new", "hidden"),
        (CLINIC, "hidden"),
        (URLS[1], "restored"),
        (URLS[0], "hidden"),
    ]


def test_nor_does_a_slow_save_that_writes_back_the_datastore_as_it_was(scene, hiding):
    next_second()
    edit(scene, 0, title="Edited once")
    next_second()
    scene.proxy.sync()
    as_read = scene.shaarli.datastore.read_bytes()
    hiding.call("hide", urls=URLS[:1])
    scene.shaarli.datastore.write_bytes(as_read)
    scene.elsewhere.save(CLINIC, "golf")
    scene.proxy.sync()
    wait_until(lambda: not scene.proxy.status()["hiding"]["pending"])
    assert private(scene) == URLS[:1]
    assert "public again by" in " ".join(scene.proxy.alerts)


def test_the_rule_that_goes_with_a_hide_holds_from_its_first_write(scene, hiding):
    held = Held(scene)
    with ThreadPoolExecutor() as pool:
        pool.submit(hiding.call, "hide", urls=URLS[:1], keep_private=["health"])
        assert held.reached.wait(30)
        rule = scene.proxy.status()["keep_private"]
        held.go_on.set()
    assert rule == ["health"], "or a crash would leave the hide to carry on without it"


def test_each_hide_names_its_own_undo_and_all_spares_what_a_rule_caught(scene, hiding):
    proxy = scene.proxy
    said = in_terminal(proxy, "hide", "links", "--url", URLS[0], "--yes").stdout
    assert "as a logged-out visitor, and found nothing" in said
    second = hiding.call("hide", urls=URLS[1:3], keep_private=["health"])["hide"]
    scene.elsewhere.save(CLINIC, "hiv", DIAGNOSIS)
    proxy.sync()
    wait_until(hiding.caught)
    [row] = (line for line in in_terminal(proxy, "hidden", "links").stdout.splitlines() if "health" in line)
    assert re.search(r"\d{4}-\d\d-\d\d \d\d:\d\d", row), "its time"

    undo = said.split("`")[1].split()
    assert in_terminal(proxy, *undo[undo.index("unhide") :], "--yes").returncode == 0
    assert (private(scene), proxy.status()["keep_private"]) == ([*URLS[1:3], CLINIC], ["health"])
    assert len(hiding.unhide(all=True)["restored"]) == 2
    assert private(scene) == [CLINIC]
    assert hiding.call("unhide", urls=[], hide=second)["rule_removed"] == ["health"]
    assert proxy.status()["keep_private"] == []


def test_a_save_that_could_not_be_hidden_is_shown_as_still_public(scene, hiding):
    proxy, url = scene.proxy, f"{CLINIC}?a=1&utm_source=x"
    proxy.set_site(keep_private=["health"])
    scene.elsewhere.save(url, "hiv", DIAGNOSIS)
    proxy.sync()
    [entry] = wait_until(lambda: proxy.api("GET", "/sites/links/hiding/still-public"))
    assert (entry["url"], entry["link"]) == (url, f"{scene.front.url}/admin/shaare/12")
    status = proxy.status()
    assert (status["hiding"]["still_public"], hiding.caught()) == (1, [])
    assert "still public" in " ".join(status["problems"])
    scene.elsewhere.set_visibility([12], public=False)
    proxy.sync()
    assert proxy.status()["hiding"]["still_public"] == 0


def test_what_the_browsers_login_would_damage_is_hidden_by_the_token(scene, hiding):
    scene.elsewhere.api("POST", "/links", json={"url": CLINIC, "tags": ["à lire", "golf"]})
    ShaarliUser(scene.front.url, **scene.proxy.client_options()).log_in()
    scene.proxy.sync()
    assert len(hiding.call("hide", urls=[URLS[0], CLINIC])["hidden"]) == 2
    assert scene.shaarli.bookmarks()[-1]["tags"] == ["à lire", "golf"]


def test_a_password_turns_many_writes_into_one_and_is_not_kept(scene, hiding):
    assert hiding.preview(urls=URLS[:2])["offer_password"] is None
    assert "12 writes" in hiding.preview(all=True)["offer_password"]
    with pytest.raises(ApiError, match="did not accept that name and password"):
        hiding.call("hide", urls=URLS, password={"user": LOGIN, "password": "wrong"})
    assert hiding.journal() == []
    before = records(scene.shaarli)
    scene.front.arrivals.clear()
    assert len(hiding.call("hide", urls=URLS, password={"user": LOGIN, "password": PASSWORD})["hidden"]) == 12
    assert records(scene.shaarli) == {id: each | {"private": True} for id, each in before.items()}
    paths = [each.path.partition("?")[0] for each in scene.front.arrivals]
    assert (paths.count("/admin/shaare/visibility"), paths.count("/admin/logout")) == (1, 1)
    assert all(login.given for login in scene.proxy.engine.site("links").live.connection.held_logins())
    kept = b"".join(each.read_bytes() for each in scene.proxy.home.data.rglob("*") if each.is_file())
    assert PASSWORD.encode() not in kept


def test_after_an_overlap_it_stops_and_asks_and_makes_sure_of_its_own_write(scene, hiding):
    as_read = scene.shaarli.datastore.read_bytes()

    def phone_saves_too(arrival, forward):
        reply = forward()
        if arrival.path.endswith("/history?limit=21"):
            scene.front.behave()
            scene.shaarli.datastore.write_bytes(as_read)  # the phone's request read it before our write
            scene.elsewhere.save(CLINIC, "golf")
            return forward()
        return reply

    scene.front.interfere = phone_saves_too
    outcome = hiding.call("hide", urls=URLS[:3])
    assert (outcome["failed"], outcome["unsent"], private(scene)) == (True, URLS[1:3], URLS[:1])
    assert "carry on when that device has finished" in outcome["message"]
    hiding.call("hide", urls=outcome["unsent"], hide=outcome["hide"])
    assert len(hiding.unhide(hide=outcome["hide"])["restored"]) == 3


def test_an_edit_from_the_phone_just_after_the_look_up_is_not_overwritten(scene, hiding):
    def phone_edits(arrival, forward):
        reply = forward()
        if arrival.path.endswith("/links/0"):
            scene.front.behave()
            edit(scene, 0, title="From the phone")
        return reply

    scene.front.interfere = phone_edits
    hiding.call("hide", urls=URLS[:1])
    assert (scene.shaarli.bookmarks()[0]["title"], private(scene)) == ("From the phone", URLS[:1])


def test_stop_leaves_a_save_that_the_rules_keep_private_to_be_hidden(scene, hiding):
    proxy, held = scene.proxy, Held(scene)
    proxy.set_site(keep_private=["health"])
    scene.elsewhere.save(CLINIC, "hiv", DIAGNOSIS)
    scene.elsewhere.save(f"{CLINIC}/2", "hiv", DIAGNOSIS)
    proxy.sync()
    assert held.reached.wait(30)
    assert hiding.call("stop") == {"dropped": 0}
    held.go_on.set()
    wait_until(lambda: len(private(scene)) == 2)


def test_a_decoy_is_not_withdrawn_while_a_hide_is_on_its_way(scene, hiding):
    proxy = scene.proxy
    proxy.set_site(mode="forge", rate=0.2)
    proxy.send()
    proxy.set_site(mode="watch")
    url, held = scene.decoys_on_site()[0]["url"], Held(scene)
    user = ShaarliUser(scene.front.url, **proxy.client_options())
    with ThreadPoolExecutor() as pool:
        job = pool.submit(hiding.hide, urls=URLS[:1])
        assert held.reached.wait(30)
        save = pool.submit(user.api, "POST", "/links", json={"url": url, "title": "Mine"})
        gate = proxy.engine.site("links").live.connection.gate
        wait_until(lambda: held.others or gate._ours._waiters)
        held.go_on.set()
    assert (held.others, save.result().status_code, len(job.result()["hidden"])) == ([], 201, 1)


def test_a_hidden_bookmark_that_is_deleted_says_so_and_has_one_row_when_saved_again(scene, hiding):
    hiding.call("hide", urls=URLS[:2])
    scene.elsewhere.delete(0)
    scene.proxy.sync()
    assert [each["state"] for each in hiding.journal()] == ["hidden", "deleted"]
    assert scene.proxy.status()["hiding"]["hidden"] == 1
    scene.elsewhere.save(URLS[0], "golf", "Again")
    scene.proxy.sync()
    hiding.call("hide", urls=URLS[:1])
    assert [(each["url"], each["state"]) for each in hiding.journal()] == [
        (url, "hidden") for url in URLS[:2]
    ]


def test_one_that_has_changed_is_published_only_anyway_and_says_what_changed(scene, hiding):
    hiding.call("hide", urls=URLS[:1])
    edit(scene, 0, tags=["cycling", "marathon", "my-name"])
    [skipped] = hiding.unhide(all=True)["skipped"]
    assert (skipped["changed"], skipped["reason"].rpartition("private: ")[2]) == (
        True,
        "tags added: my-name.",
    )
    assert private(scene) == URLS[:1]
    assert "as it now stands" in hiding.call("unhide/preview", all=True, anyway=True)["notices"][-1]
    assert hiding.call("unhide", urls=URLS[:1], anyway=True)["restored"]
    assert private(scene) == []


def test_a_cache_that_goes_on_showing_it_is_found_out(scene, hiding):
    cached = scene.elsewhere.http.get("/feed/atom?nb=all").content
    scene.front.interfere = lambda x, forward: (200, [], cached) if "/feed/" in x.path else forward()
    outcome = hiding.call("hide", urls=URLS[:1])
    assert (outcome["failed"], [each["url"] for each in outcome["visitor"]["still_visible"]]) == (
        True,
        URLS[:1],
    )
    scene.front.interfere = lambda x, forward: (403, [], b"") if "/feed/" in x.path else forward()
    assert hiding.call("hide", urls=URLS[1:2])["visitor"]["checked"] == 0, (
        "a look that shows nothing proves nothing"
    )


def test_work_that_is_left_is_tried_again_at_once_after_a_failure(scene, hiding, monkeypatch):
    services, failures = scene.proxy.engine.services, []
    monkeypatch.setattr(services, "limits", replace(services.limits, retry_seconds=30))
    monkeypatch.setattr(
        "proxy.engine.scheduler.growing_pause", lambda _, first, __: failures.append(first) or 0
    )
    scene.front.interfere = lambda arrival, forward: (
        forward() if failures or arrival.method != "PUT" else None
    )
    assert "will carry on with the other 2" in hiding.call("hide", urls=URLS[:2])["message"]
    wait_until(lambda: private(scene) == URLS[:2])
    assert failures == [1]
