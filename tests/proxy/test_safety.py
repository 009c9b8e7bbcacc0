"""The safety rules, against the real Shaarli."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.helpers import next_second
from tests.support.proxy_harness import ApiError
from tests.support.shaarli_server import ShaarliUser, wait_until

FORGE = {"mode": "forge", "audience": "operator", "rate": 0.3}


def is_decoy_write(arrival):
    return (
        arrival.method == "POST" and arrival.path.endswith("/shaare") and b"example.org" not in arrival.body
    )


def real_urls(scene):
    return [each["url"] for each in scene.shaarli.bookmarks() if "example.org" in each["url"]]


def suggestions(scene):
    scene.save_many(8)
    scene.proxy.set_site(**FORGE | {"mode": "suggest"})
    return wait_until(
        lambda: len(found := scene.proxy.decoys("suggested")) >= 2 and scene.proxy.status() and found
    )


@pytest.mark.parametrize("way", ["forms", "api"])
def test_thirty_saves_racing_thirty_decoys_lose_nothing(proxy, start_shaarli, way):
    shaarli = start_shaarli(workers=3)
    # Enough that rewriting the datastore takes a while, which is when writes are lost.
    entries = "".join(
        f'<DT><A HREF="https://example.org/old/{n}" ADD_DATE="9" TAGS="tennis,golf">T</A>\n'
        for n in range(1000)
    )
    ShaarliUser(shaarli.url).log_in().import_file(
        f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{entries}</DL>".encode()
    )
    proxy.add_site(kind="shaarli", url=shaarli.url, **FORGE, daily_cap=30)
    user = ShaarliUser(shaarli.url, **proxy.client_options())
    user.log_in() if way == "forms" else user.api("GET", "/info")
    gate, on_its_way = proxy.engine.site("links").live.connection.gate, threading.Semaphore(0)
    our_write = gate.our_write

    def announcing(mark):
        on_its_way.release()
        return our_write(mark)

    gate.our_write = announcing
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(proxy.send)
        for number in range(30):
            token = user.token() if way == "forms" else None
            assert on_its_way.acquire(timeout=60), sending.result(0)
            url = f"https://example.org/{number}"
            if way == "forms":
                user.http.post("/admin/shaare", data={"lf_url": url, "lf_tags": "golf", "token": token})
            else:
                user.api("POST", "/links", json={"url": url, "tags": ["golf"]})
        assert not sending.result()["failed"]
    urls = [each["url"] for each in shaarli.bookmarks()]
    assert {f"https://example.org/{number}" for number in range(30)} <= set(urls)
    assert len(urls) == len(set(urls)) == 1060
    assert len(proxy.decoys("posted")) == 30


def test_a_page_that_the_user_has_is_never_posted(scene):
    wanted = suggestions(scene)[0]
    posted = threading.Event()

    def save_it_first(arrival, forward):  # after the check for outside changes, so only the lookup can tell
        if "post=" in arrival.path and not posted.is_set():
            posted.set()
            scene.elsewhere.save(wanted["url"], "mine", "Mine", private=True)
        return forward()

    scene.front.interfere = save_it_first
    scene.proxy.api("POST", "/sites/links/decoys/accept", {"decoys": [wanted["id"]]})
    wait_until(lambda: scene.state_of(wanted) == "cancelled")
    assert [each["tags"] for each in scene.decoys_on_site()] == [["mine"]]


def test_a_reused_id_is_not_deleted(scene):
    last = scene.forge()[-1]
    scene.elsewhere.delete(last["id"])
    scene.elsewhere.save("https://example.org/new", " ".join(last["tags"]), last["title"])
    assert scene.shaarli.bookmarks()[-1]["id"] == last["id"]
    outcome = scene.proxy.purge()
    assert [each["url"] for each in outcome["skipped"]] == [last["url"]]
    assert len(real_urls(scene)) == 9
    assert scene.decoys_on_site() == []


@pytest.mark.parametrize(
    "change", [{"title": "Mine"}, {"notes": "Read this"}, {"private": True}, {"tags": "mine"}]
)
def test_a_decoy_edited_elsewhere_is_the_users(scene, change):
    decoy = scene.forge()[0]
    same = {"tags": " ".join(decoy["tags"]), "title": decoy["title"], "notes": decoy["description"]}
    scene.elsewhere.save(decoy["url"], id=decoy["id"], **same | change)
    outcome = scene.proxy.api("POST", "/sites/links/decoys/delete", {"decoys": [decoy["url"]]})
    assert [(each["url"], each["state"]) for each in outcome["skipped"]] == [(decoy["url"], "changed")]
    scene.elsewhere.save(decoy["url"], id=decoy["id"], **same)  # changing it back does not give it back
    scene.proxy.purge()
    assert scene.decoys_on_site() == [decoy]
    assert scene.proxy.status()["bookmarks"] == 9


def test_a_decoy_resaved_through_the_proxy_is_the_users(scene):
    decoy = scene.forge()[0]
    scene.user.save(
        decoy["url"], " ".join(decoy["tags"]), decoy["title"], notes=decoy["description"], id=decoy["id"]
    )
    assert scene.state_of(decoy) == "changed"
    scene.proxy.purge()
    assert scene.decoys_on_site() == [decoy]


def test_the_ledger_follows_renames_and_edits_of_every_bookmark(scene):
    decoys = scene.forge()
    scene.user.rename_tag(decoys[0]["tags"][0], "renamed")
    ids = " ".join(str(each["id"]) for each in scene.shaarli.bookmarks())
    query = {"id": ids, "newVisibility": "private", "token": scene.user.token()}
    scene.user.http.get("/admin/shaare/visibility", params=query)
    assert scene.proxy.purge()["done"] == len(decoys)
    assert scene.decoys_on_site() == []


def test_the_user_who_wants_a_decoys_page_gets_it_clean(scene):
    first, second, *_ = scene.forge(saves=12)
    scene.proxy.restart()  # so that the form's own request is the first to show a login
    form = scene.user.http.get("/admin/shaare", params={"post": first["url"] + "?utm_source=x"}).text
    assert "lf_id" not in form
    scene.user.save(first["url"], "mine", private=True)
    assert scene.user.api("POST", "/links", json={"url": second["url"], "tags": ["mine"]}).status_code == 201
    assert scene.state_of(first) == scene.state_of(second) == "withdrawn"
    scene.proxy.purge()
    assert [(each["url"], each["tags"]) for each in scene.decoys_on_site()] == [
        (first["url"], ["mine"]),
        (second["url"], ["mine"]),
    ]


def test_an_import_wins_over_a_decoy_but_a_backup_of_one_does_not(scene):
    wanted, *others = scene.forge()
    next_second()  # no import comes within the second of a decoy
    backup = scene.user.export().replace(f">{wanted['title']}</A>".encode(), b">Mine</A>")
    scene.user.import_file(backup, overwrite="on")
    assert scene.state_of(wanted) == "withdrawn"
    assert scene.proxy.purge()["done"] == len(others)
    assert [each["title"] for each in scene.decoys_on_site()] == ["Mine"]


@pytest.mark.parametrize("purged_first", [True, False])
def test_decoys_restored_from_a_backup_can_be_purged(scene, purged_first):
    decoys, backup = scene.forge(), scene.user.export()
    if purged_first:
        scene.proxy.purge()
    scene.shaarli.wipe()
    scene.elsewhere.import_file(backup)  # in another order, so with other ids
    assert scene.proxy.purge()["done"] == len(decoys)
    assert (len(real_urls(scene)), scene.decoys_on_site()) == (8, [])


def test_an_edit_after_a_restore_does_not_strand_the_decoy_that_had_its_id(scene):
    decoys, backup = scene.forge(), scene.user.export()
    scene.proxy.set_site(mode="watch")
    scene.shaarli.wipe()
    scene.elsewhere.save("https://example.org/first", "golf")  # so that every id moves
    scene.save_many(len(decoys), start=100, user=scene.elsewhere)
    scene.elsewhere.import_file(backup)
    taken = {each["id"] for each in decoys}
    mine = next(
        each
        for each in scene.shaarli.bookmarks()
        if each["id"] in taken and each["url"] in [f"https://example.org/{number}" for number in range(8)]
    )
    scene.user.save(mine["url"], "edited", id=mine["id"])
    assert scene.proxy.purge()["done"] == len(decoys)
    assert (len(real_urls(scene)), scene.decoys_on_site()) == (9 + len(decoys), [])


def test_decoys_wait_while_another_device_is_saving(scene):
    scene.save_many(8)
    scene.proxy.stop()
    scene.proxy.start(outside_attended_seconds=3600)
    scene.user.http.get("/")
    scene.proxy.set_site(**FORGE)
    scene.proxy.sync()
    scene.save_many(1, start=8, user=scene.elsewhere)
    outcome = scene.proxy.send()
    assert (outcome["done"], outcome["failed"]) == (0, True)
    assert "Another device" in outcome["message"]
    assert scene.proxy.status()["bookmarks"] == 9
    scene.proxy.engine.site("links").live.freshness.outside_change_at -= 3600
    assert scene.proxy.send()["done"] > 0


@pytest.mark.parametrize("how", ["logout", "absence", "restart", "off"])
def test_a_login_is_forgotten(scene, how):
    scene.save_many(8)
    assert scene.proxy.status()["connected"]
    if how == "logout":
        cookies = dict(scene.user.http.cookies)
        scene.user.http.get("/admin/logout")
        # Shaarli still honours these, as it would for a request that was already on its way.
        assert len(ShaarliUser(scene.user.url, cookies=cookies, **scene.proxy.client_options()).token()) == 40
    elif how == "absence":
        scene.proxy.clock_offset = 3601
    elif how == "restart":
        scene.proxy.restart()
    else:
        scene.proxy.set_site(mode="off")
    scene.proxy.set_site(**FORGE)
    with pytest.raises(ApiError, match="log in"):
        scene.proxy.send()
    assert scene.decoys_on_site() == []


def test_a_login_that_the_site_turns_down_is_not_tried_again(scene):
    scene.save_many(8)
    scene.proxy.set_site(**FORGE)
    scene.front.interfere = lambda arrival, forward: (302, [("Location", "/login?returnurl=x")], b"")
    assert "Log in again" in scene.proxy.send()["message"]
    assert not scene.proxy.status()["connected"]


def test_a_restart_keeps_the_counts_and_the_ledger(scene):
    decoys, before = scene.forge(), scene.proxy.status()
    scene.proxy.restart()
    with pytest.raises(ApiError, match="log in"):
        scene.proxy.purge()
    after = scene.proxy.status()
    assert [after[key] for key in ("real_tags", "decoy_tags", "mode")] == [20, before["decoy_tags"], "watch"]
    scene.user.http.get("/")
    assert scene.proxy.purge()["done"] == len(decoys)
    assert scene.decoys_on_site() == []


@pytest.mark.parametrize("fault", ["500 after storing", "reset after storing", "reset before storing"])
def test_an_unknown_outcome_is_looked_up_and_not_repeated(scene, fault):
    states = []

    def fail_once(arrival, forward):
        if not is_decoy_write(arrival):
            return forward()
        scene.front.behave()
        states.extend(each["state"] for each in scene.proxy.decoys())
        if "after" in fault:
            forward()
        return (500, [], b"") if "500" in fault else None

    scene.save_many(8)
    scene.proxy.set_site(**FORGE)
    scene.front.interfere = fail_once
    assert scene.proxy.send()["failed"]
    assert states == ["sending"]  # the ledger was written first
    assert not scene.proxy.send()["failed"]
    assert [each["url"] for each in scene.decoys_on_site()] == [
        each["url"] for each in scene.proxy.decoys("posted")
    ]
    scene.proxy.purge()
    assert scene.decoys_on_site() == []


def test_a_stalled_server_holds_up_neither_the_user_nor_the_purge(scene):
    scene.proxy.stop()
    scene.proxy.start(request_seconds=3)
    stalled, released, stored = threading.Event(), threading.Event(), threading.Event()

    def stall(arrival, forward):
        if not is_decoy_write(arrival):
            return forward()
        scene.front.behave()
        stalled.set()
        released.wait()
        forward()
        return stored.set()

    scene.save_many(8)
    scene.proxy.set_site(**FORGE)
    scene.front.interfere = stall
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(scene.proxy.send)
        assert stalled.wait(60)
        scene.save_many(1, start=8)
        assert "did not answer" in sending.result()["message"]
    scene.proxy.send()
    assert len(scene.proxy.decoys("unconfirmed")) == 1
    released.set()  # the server gets round to it long after we gave up
    stored.wait()
    scene.proxy.purge()
    assert (len(real_urls(scene)), scene.decoys_on_site()) == (9, [])


def test_the_daily_cap_holds_over_a_restart_and_a_purge(scene):
    assert len(scene.forge(saves=16, daily_cap=2)) == 2
    scene.proxy.purge()
    scene.proxy.restart().set_site(mode="forge")
    scene.user.http.get("/")
    assert "daily cap" in scene.proxy.send()["message"]
    assert scene.decoys_on_site() == []
    scene.proxy.clock_offset = 86_401
    scene.user.http.get("/")
    assert scene.proxy.send()["done"] == 2


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ((429, [("Retry-After", "900")], b""), "rate limit"),
        ((403, [("cf-mitigated", "challenge")], b""), "human"),
        ((200, [], b'<div class="g-recaptcha"></div>'), "human"),
    ],
)
def test_a_429_or_a_challenge_stops_us(scene, answer, told):
    scene.save_many(8)
    scene.proxy.set_site(**FORGE)
    scene.front.interfere = lambda arrival, forward: answer
    assert told in scene.proxy.send()["message"]
    scene.front.behave()
    scene.front.arrivals.clear()
    assert told in scene.proxy.send()["message"]
    assert scene.front.arrivals == []
    if told == "human":
        assert "human" in scene.proxy.alerts[-1]
        assert "human" in scene.proxy.restart().status()["problems"][0]
        scene.user.http.get("/")
        scene.proxy.sync()
        assert scene.proxy.send()["done"] > 0


def test_only_accepted_suggestions_are_posted(scene):
    scene.save_many(20, start=8)  # so that more is owed than the suggestions cover
    wanted, unwanted, *_ = suggestions(scene)
    assert scene.proxy.send()["done"] == 0
    scene.proxy.api("POST", "/sites/links/decoys/reject", {"decoys": [unwanted["id"]]})
    scene.proxy.api("POST", "/sites/links/decoys/accept", {"decoys": [wanted["url"]]})
    wait_until(lambda: scene.state_of(wanted) == "posted")
    assert [(each["url"], each["tags"]) for each in scene.decoys_on_site()] == [
        (wanted["url"], wanted["tags"])
    ]
    assert unwanted["url"] not in [each["url"] for each in scene.proxy.decoys("suggested")]
    scene.proxy.set_site(mode="watch")
    assert scene.proxy.decoys("suggested") == []
    with pytest.raises(ApiError, match="posts nothing"):
        scene.proxy.send()


def test_no_more_is_accepted_than_was_named(scene):
    first = suggestions(scene)[0]
    assert {"url", "title", "tags", "notes", "public"} <= first.keys()
    for body in (
        {"ids": [first["id"]]},
        {},
        {"decoys": []},
        {"decoys": None},
        {"decoys": [first["id"]], "all": True},
    ):
        with pytest.raises(ApiError):
            scene.proxy.api("POST", "/sites/links/decoys/accept", body)
    scene.proxy.set_site(rate=0.4)  # which replaces the suggestions
    wait_until(lambda: scene.proxy.decoys("suggested"))
    with pytest.raises(ApiError, match="not a suggested decoy"):
        scene.proxy.api("POST", "/sites/links/decoys/accept", {"decoys": [first["id"]]})
    assert scene.proxy.status()["decoys"].keys() == {"suggested"}


def test_a_private_suggestion_is_not_posted_once_the_audience_is_public(scene):
    for number in range(8):
        scene.user.save(f"https://example.org/{number}", "golf tennis", private=True)
    scene.proxy.set_site(**FORGE | {"mode": "suggest"})
    wanted = wait_until(lambda: scene.proxy.decoys("suggested"))[0]
    scene.user.http.get("/admin/logout")
    scene.proxy.api("POST", "/sites/links/decoys/accept", {"decoys": [wanted["id"]]})
    scene.proxy.set_site(audience="public")
    scene.user.log_in()
    wait_until(lambda: scene.state_of(wanted) == "cancelled")
    assert (wanted["public"], scene.decoys_on_site()) == (False, [])


def test_no_decoy_is_due_after_a_logout(scene):
    scene.save_many(8)
    scene.proxy.set_site(**FORGE)
    wait_until(lambda: scene.proxy.status()["next_decoy_at"])
    scene.user.http.get("/admin/logout")
    assert scene.proxy.status()["next_decoy_at"] is None


def test_a_new_address_drops_the_old_verdict_and_keeps_the_ledger(scene, start_shaarli):
    decoys, proxy = scene.forge(), scene.proxy
    status = proxy.set_site(mode="watch", url=start_shaarli().url)["site"]
    assert (status["bookmarks"], status["actual_risk_bits"], status["synced_at"]) == (0, None, None)
    assert (status["verdict"]["level"], "posted at the old one" in proxy.alerts[-1]) == ("unknown", True)
    proxy.configure("sites", links=None)
    assert f"{len(decoys)} on links" in wait_until(lambda: proxy.api("GET", "/status")["problems"])[0]
    proxy.add_site(kind="shaarli", url=scene.user.url)
    scene.user.http.get("/")
    assert proxy.purge()["done"] == len(decoys)


def test_removing_a_site_leaves_no_trace_of_it(scene):
    scene.save_many(1)
    scene.proxy.api("POST", "/sites/links/forget?remove=true")
    scene.proxy.stop()
    stored = b"".join(path.read_bytes() for path in scene.proxy.home.data.glob("tagveil.db*"))
    assert [each for each in (scene.user.url, "example.org", "links") if each.encode() in stored] == []


def test_a_decoy_is_checked_again_when_it_is_sent(scene, monkeypatch):
    wanted = suggestions(scene)[0]
    monkeypatch.setattr("forgery.supply.screen.objection", lambda post: "Its host is no longer allowed.")
    scene.proxy.api("POST", "/sites/links/decoys/accept", {"decoys": [wanted["id"]]})
    wait_until(lambda: scene.state_of(wanted) == "cancelled")
    assert scene.decoys_on_site() == []


def test_leaving_forge_mode_stops_a_decoy_that_is_on_its_way(scene):
    def switch(arrival, forward):
        if "post=" in arrival.path:
            scene.proxy.set_site(mode="watch")
        return forward()

    scene.save_many(8)
    scene.proxy.set_site(**FORGE)
    scene.front.interfere = switch
    assert scene.proxy.send()["done"] == 0
    assert scene.decoys_on_site() == scene.proxy.decoys() == []


def test_decoys_arrive_by_themselves_when_their_time_comes(scene):
    scene.save_many(12)
    scene.proxy.set_site(**FORGE)
    scene.proxy.stop()
    scene.proxy.start(outside_seconds=0)
    live = scene.proxy.engine.site("links").live

    def jump_to_the_next():
        scene.user.http.get("/")
        if live.schedule.due_at:
            scene.proxy.clock_offset += min(max(live.schedule.due_at - live.services.clock(), 0), 1800)
            scene.user.http.get("/")
            scene.proxy.loop.call_soon_threadsafe(live.schedule.wake)
        scene.proxy.status()
        threading.Event().wait(0.2)
        return scene.proxy.decoys("posted")

    assert scene.decoys_on_site() == []
    wait_until(jump_to_the_next, 60)
    assert scene.decoys_on_site() != []


def test_a_decoy_is_sent_as_the_users_browser_sends_a_bookmark(scene):
    user = scene.user
    user.http.headers.update({"User-Agent": "Mozilla/5.0 (test)", "Accept": "text/html"})
    scene.save_many(8)
    user.http.get("/admin/add-shaare")
    user.http.get("/admin/metadata", params={"url": "https://example.org/x"})
    user.save("https://example.org/x", "tennis", open_form=True)
    real = scene.front.arrivals[-1]
    scene.proxy.set_site(**FORGE, daily_cap=1)
    scene.front.arrivals.clear()
    scene.proxy.send()
    ours = scene.front.arrivals[:6]
    assert [(each.method, each.path.partition("?")[0]) for each in ours] == [
        ("GET", "/"),
        ("GET", "/admin/add-shaare"),
        ("GET", "/admin/shaare"),
        ("POST", "/admin/shaare"),  # with no /admin/metadata first, which makes the server fetch the page
        ("GET", "/admin/shaare"),
        ("GET", "/feed/atom"),
    ]
    assert len({each.connection for each in ours}) == 1
    assert ours[3].headers.keys() == real.headers.keys()
    assert all(ours[3].headers[name] == real.headers[name] for name in ("User-Agent", "Cookie", "Host"))


def test_our_failure_leaves_the_users_request_alone(scene, monkeypatch):
    def fail(*arguments):
        raise RuntimeError("planted-secret")

    decoy = scene.forge()[0]
    site = scene.proxy.engine.site("links").live.traffic
    for number, method in enumerate(["route", "mentions", "login", "events"]):
        with monkeypatch.context() as patch:
            patch.setattr(site, method, fail)
            scene.user.save(f"https://example.org/{method}", "jazz", decoy["title"])
            problems = scene.proxy.status()["problems"]
        assert len(real_urls(scene)) == 9 + number
        assert "RuntimeError" in problems[-1]
        assert "planted-secret" not in str(problems)
