"""The gateway between the real nginx and the real Shaarli."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.front_server import FrontServer
from tests.support.gateway import behind_gateway, files_of
from tests.support.helpers import tagveil
from tests.support.hiding import DIAGNOSIS, Hiding
from tests.support.proxy_harness import ApiError
from tests.support.shaarli_scene import narrow_tags
from tests.support.shaarli_server import ShaarliUser, free_port, wait_until

CLINIC, RACE = "https://example.org/clinic", "https://example.org/race"
SENSITIVE = {"url": CLINIC, "title": DIAGNOSIS, "tags": ["hiv"], "private": False}


@pytest.fixture
def scene(proxy, start_shaarli, tmp_path):
    """`front` records what reaches the site."""
    shaarli = start_shaarli(workers=3)
    with (
        FrontServer(shaarli.port) as front,
        behind_gateway(proxy, front.url, tmp_path, keep_private=["health"]) as scene,
    ):
        scene.shaarli, scene.front = shaarli, front
        yield scene


def held(scene):
    return [(each["url"], bool(each["private"])) for each in scene.shaarli.bookmarks()]


def test_a_visitor_who_polls_the_feed_never_sees_a_phones_sensitive_save(scene):
    feeds, done = [], threading.Event()

    def poll():
        while not (done.is_set() and "race" in feeds[-1]):
            feeds.append(scene.visitor.get("/feed/atom").text)

    with ThreadPoolExecutor() as pool:
        polling = pool.submit(poll)
        try:
            wait_until(lambda: feeds)
            assert scene.user.api("POST", "/links", json=SENSITIVE).status_code == 201
            # Shaarlier, saving the same page again.
            known = scene.user.api("POST", "/links", json=SENSITIVE)
            assert known.status_code == 409
            assert scene.user.api("PUT", f"/links/{known.json()['id']}", json=SENSITIVE).status_code == 200
        finally:
            scene.user.api("POST", "/links", json={"url": RACE, "title": "Race", "tags": ["cycling"]})
            done.set()
        polling.result(60)
    assert not any("clinic" in feed for feed in feeds)
    assert held(scene) == [(CLINIC, True), (RACE, False)]
    [entry] = wait_until(Hiding(scene.proxy).caught)
    assert entry["cause"] == "caught"
    assert (scene.proxy.status()["all_bookmarks"], scene.proxy.status()["problems"]) == (2, [])


def test_the_owners_session_tells_whose_a_form_is_and_is_never_written_with(scene):
    scene.user.log_in().save(CLINIC, "hiv", DIAGNOSIS)
    scene.user.save(RACE, "cycling", "Race")
    wait_until(lambda: scene.proxy.status()["all_bookmarks"] == 2)
    scene.front.arrivals.clear()
    assert Hiding(scene.proxy).hide(urls=[RACE])["hidden"]
    assert held(scene) == [(CLINIC, True), (RACE, True)]
    assert not any("cookie" in each.headers for each in scene.front.arrivals)
    assert [each.given for each in scene.proxy.engine.sites["links"].live.connection.held_logins()] == [True]

    scene.user.save(url := f"{RACE}?utm_source=mail", "cycling", "Race")
    [skipped] = Hiding(scene.proxy).hide(urls=[url])["skipped"]
    assert skipped["reason"].endswith("Change it on the site yourself.")


def test_decoys_are_folded_and_withdrawn_for_the_owner_and_for_nobody_else(scene):
    def decoys():
        return [url for url, _ in held(scene) if "example.org" not in url]

    scene.user.log_in()
    for number in range(6):
        scene.user.save(f"{RACE}/{number}", narrow_tags(number), f"Race {number}")
    scene.proxy.set_site(mode="forge", audience="public", rate=0.3)
    assert scene.proxy.send()["done"]
    scene.proxy.set_site(mode="watch")
    posted, served = decoys(), []

    def record(arrival, forward):
        served.append(reply := forward())
        return reply

    scene.front.interfere = record
    posing = {"Cookie": f"shaarli=guess; shaarli_staySignedIn={'a' * 40}", "Accept-Encoding": "identity"}
    assert scene.visitor.get("/", headers=posing).content in [body for _, _, body in served]
    page = scene.user.http.get("/", headers={"Accept-Encoding": "identity"})
    assert page.content not in [body for _, _, body in served]
    scene.visitor.get("/admin/shaare", params={"post": posted[0]}, headers=posing)
    assert decoys() == posted
    scene.user.http.get("/admin/shaare", params={"post": posted[0]})
    assert decoys() == posted[1:]


def test_a_browser_that_uses_the_proxy_as_well_counts_once(scene):
    browser = ShaarliUser(scene.url, **scene.proxy.client_options()).log_in()
    browser.save(CLINIC, "hiv", DIAGNOSIS)
    browser.save(RACE, "cycling", "Race")
    assert held(scene) == [(CLINIC, True), (RACE, False)]
    assert (scene.proxy.status()["all_bookmarks"], len(Hiding(scene.proxy).caught())) == (2, 1)


def test_a_strangers_requests_pass_unread_and_leave_nothing(scene, monkeypatch):
    live, judged = scene.proxy.engine.sites["links"].live, []
    monkeypatch.setattr(live.guard, "judge", judged.append)
    scene.proxy.status()
    scene.front.arrivals.clear()
    token = scene.user.api("GET", "/info").request.headers["authorization"]
    logins = [{}, {"Authorization": token[:-4] + "AAAA"}, {"Cookie": "shaarli=planted; x=planted"}]
    body = f'{{"url":  "https://planted.test", "title": "{DIAGNOSIS}", "private": false}}'.encode()
    for login in logins:
        for path in ("/api/v1/links", "/admin/shaare"):
            scene.front.arrivals.clear()
            headers = login | {
                "Content-Type": "application/json",
                "x-ODD": "1",
                "X-Forwarded-For": "192.0.2.1",
            }
            scene.visitor.cookies.clear()
            assert scene.visitor.post(path, content=body, headers=headers).status_code in (302, 401)
            *questions, arrival = scene.front.arrivals
            assert len(questions) <= 1
            assert (arrival.body, "x-ODD" in list(arrival.headers)) == (body, True)
            assert arrival.headers["host"] == scene.url.removeprefix("http://")
            assert arrival.headers["x-forwarded-for"] == "192.0.2.1, 127.0.0.1"
    assert (judged, scene.proxy.alerts, scene.proxy.status()["problems"]) == ([], [], [])
    assert (len(live.connection.held_logins()), live.freshness.stale_since) == (1, None)
    assert b"planted" not in files_of(scene.proxy)

    with FrontServer() as elsewhere:
        there = f"127.0.0.1:{elsewhere.server_port}"
        for line in (f"GET http://{there}/", f"CONNECT {there}", "GET /"):
            with socket.create_connection(("127.0.0.1", scene.port)) as raw:
                raw.sendall(f"{line} HTTP/1.1\r\nHost: {there}\r\nConnection: close\r\n\r\n".encode())
                assert raw.makefile("rb").readline().startswith(b"HTTP/1.")
        assert elsewhere.arrivals == []


def test_the_owners_writes_reach_shaarli_one_at_a_time_and_a_slow_stranger_holds_up_none(scene):
    under_way, most = [], []

    def count(arrival, forward):
        if arrival.method != "POST":
            return forward()
        under_way.append(arrival)
        most.append(len(under_way))
        try:
            return forward()
        finally:
            under_way.remove(arrival)

    def save(number):
        return scene.user.api("POST", "/links", json={"url": f"{RACE}/{number}", "title": "Race"}).status_code

    scene.front.interfere = count
    with socket.create_connection(("127.0.0.1", scene.port)) as slow, ThreadPoolExecutor(4) as pool:
        slow.sendall(b"POST /api/v1/links HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n{")
        assert set(pool.map(save, range(24))) == {201}
    assert (len(held(scene)), max(most)) == (24, 1)


def test_the_site_works_while_tagveil_is_down_and_what_was_missed_is_caught_up(scene):
    scene.proxy.stop()
    assert scene.user.api("POST", "/links", json=SENSITIVE).status_code == 201
    assert "clinic" in scene.visitor.get("/feed/atom").text
    scene.proxy.start(outside_attended_seconds=600)  # no wait for other devices: they pass through us now
    # The owner's next save does not get in the way.
    scene.user.api("POST", "/links", json={"url": RACE, "title": "Race"})
    wait_until(lambda: held(scene) == [(CLINIC, True), (RACE, False)])
    assert scene.proxy.status()["problems"] == []


def test_the_check_and_the_status_tell_when_the_gateway_is_gone_round(scene):
    def check():
        return scene.proxy.api("POST", "/sites/links/gateway/check")

    scene.proxy.engine.sites["links"].live.gateway.opened_at -= 2  # Shaarli's dates are in whole seconds
    scene.proxy.status()
    ShaarliUser(scene.shaarli.url).api("POST", "/links", json={"url": RACE, "title": "Race"})
    scene.proxy.sync()
    assert "without passing through the gateway" in scene.proxy.status()["problems"][0]
    assert "passes through Tagveil" in tagveil("gateway", "links", "--check").stdout
    assert scene.proxy.status()["problems"] == []

    scene.proxy.set_site(gateway_to=scene.url)
    with pytest.raises(ApiError, match="leads back to the gateway"):
        check()
    scene.proxy.set_site(gateway_to=f"http://127.0.0.1:{free_port()}")
    with pytest.raises(ApiError, match="Is the site up"):
        check()
    scene.proxy.set_site(gateway_to=scene.front.url, gateway_port=free_port())
    failed = tagveil("gateway", "links", "--check")
    assert (failed.returncode, "without passing through Tagveil" in failed.stderr) == (1, True)
    scene.proxy.set_site(gateway_port=scene.shaarli.port)
    assert any("cannot listen on port" in each for each in scene.proxy.status()["problems"])


def test_with_no_gateway_a_guarded_site_of_ones_own_is_polled_every_15_seconds(proxy):
    def minutes(**settings):
        proxy.set_site(**settings)
        return proxy.status()["poll_minutes"]

    proxy.add_site(kind="shaarli", url="https://links.test")
    assert minutes(mode="watch") == 5
    assert minutes(keep_private=["health"]) == 0.25
    assert minutes(poll_minutes=5) == 5
    assert (
        minutes(poll_minutes=None, gateway_port=free_port(), gateway_to=f"http://127.0.0.1:{free_port()}")
        == 5
    )


def test_a_second_try_stays_private_when_the_first_is_learnt_only_after_it(scene, monkeypatch):
    monkeypatch.setattr("proxy.live.inbox._LULL_SECONDS", 30)
    monkeypatch.setattr("proxy.live.inbox._LONGEST_WAIT", 30)
    scene.user.api("POST", "/links", json=SENSITIVE)
    known = scene.user.api("POST", "/links", json=SENSITIVE)
    scene.user.api("PUT", f"/links/{known.json()['id']}", json=SENSITIVE)
    assert held(scene) == [(CLINIC, True)]
