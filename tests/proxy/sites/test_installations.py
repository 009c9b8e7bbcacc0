"""Sites as people really set them up, and failures that could be taken for others. Shaarli is the real one."""

import base64
import json
import re

import httpx
import pytest

from tests.support.front_server import FrontServer, make_certificate
from tests.support.hiding import DIAGNOSIS, Hiding
from tests.support.proxy_harness import ApiError
from tests.support.scene import settled
from tests.support.shaarli_server import API_SECRET, ShaarliUser, wait_until
from tests.support.stand_ins.base import as_json, as_text
from tests.support.stand_ins.linkding import Linkding

CLINIC = "https://example.org/clinic"
ASKS = 401, [("WWW-Authenticate", 'Basic realm="home"'), ("Content-Type", "text/html")], b"<h1>401</h1>"
BASIC = "Basic " + base64.b64encode(b"me:p@ss").decode()


@pytest.fixture
def serve(running, start_shaarli):
    def start(**options):
        shaarli = start_shaarli(**options)
        front = running(FrontServer(shaarli.port))
        front.shaarli, front.owner = shaarli, ShaarliUser(shaarli.url)
        link = {"url": CLINIC, "title": f"{DIAGNOSIS}, CAPTCHA", "private": False}
        # An old one, so that an edit shows in Shaarli's whole seconds.
        front.owner.api("POST", "/links", json=link | {"created": "2020-01-01T00:00:00+00:00"})
        return front

    return start


def connect(proxy, url, **settings):
    found = proxy.api("POST", "/probe", {"url": url})
    proxy.add_site(kind=found["kind"], url=found["url"], **settings)
    proxy.api("PUT", "/sites/links/token", {"token": API_SECRET})
    return settled(proxy)


def is_closed(proxy):
    return proxy.api("GET", "/sites/links/visible")["total"] == 0


def behind_basic(front, *let_through):
    def guard(arrival, forward):
        return (
            forward()
            if arrival.path.startswith(let_through) or arrival.headers["authorization"] == BASIC
            else ASKS
        )

    front.interfere = guard
    return front.url.replace("://", "://me:p%40ss@")


@pytest.mark.parametrize("force_login", [False, True])
def test_with_public_links_hidden_visitors_see_nothing_until_that_is_switched_off(proxy, serve, force_login):
    front = serve(privacy={"hide_public_links": True, "force_login": force_login})
    status = connect(proxy, front.url, poll_minutes=0.002, audience="public")
    assert (status["bookmarks"], is_closed(proxy), status["findings"]["topics"]) == (1, True, [])
    config = front.shaarli.datastore.with_name("config.json.php")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"privacy": {}}))
    wait_until(lambda: proxy.status()["findings"]["topics"])


@pytest.mark.parametrize(("let_through", "closed"), [(["/api/"], True), (["/api/", "/feed/"], False)])
def test_basic_authentication_is_named_and_its_password_is_kept_and_used(proxy, serve, let_through, closed):
    front = serve()
    url = behind_basic(front, *let_through)
    with pytest.raises(ApiError, match=r"Basic authentication.*NAME:PASSWORD@"):
        connect(proxy, front.url)
    with pytest.raises(ApiError, match="refuses that name and password"):
        connect(proxy, url.replace("me:", "you:"))
    assert (connect(proxy, url)["problems"], is_closed(proxy)) == ([], closed)
    assert "me:" not in proxy.home.config.read_text()

    proxy.restart()
    front.arrivals.clear()
    assert Hiding(proxy).call("hide", urls=[CLINIC])["hidden"]
    proxy.sync()
    assert {each.headers["authorization"] for each in front.arrivals if "picture-wall" in each.path} == {
        BASIC
    }
    proxy.api("POST", "/sites/links/forget?remove=true")
    assert not list(proxy.home.data.glob("site-tokens/*"))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (ASKS, "Basic authentication"),
        ((302, [("Location", "https://sso.test/login?rd=secret")], b""), r"to https://sso\.test/login,"),
        (as_text('<form><input type="password"></form>'), "sign-on page"),
        (as_text("<h1>Sign in</h1>", status=403), "sign-on page"),
    ],
    ids=["basic", "redirect", "form", "forbidden"],
)
def test_a_front_that_stops_the_api_is_named_and_the_token_is_not_given_up(proxy, serve, answer, cause):
    front = serve()
    connect(proxy, front.url)
    front.interfere = lambda *_: answer
    for attempt in (proxy.sync, lambda: proxy.api("PUT", "/sites/links/token", {"token": API_SECRET})):
        with pytest.raises(ApiError, match=cause):
            attempt()
    front.behave()
    assert proxy.sync()["unchanged"] == 1


@pytest.mark.parametrize("pasted", ["", "/index.php", "/index.php/login"])
def test_a_shaarli_without_url_rewriting_works(proxy, serve, pasted):
    front = serve()

    def files_only(arrival, forward):
        is_file = arrival.path.startswith("/index.php") or arrival.path.partition("?")[0] == "/"
        return forward() if is_file else as_text("Not Found", status=404)

    front.interfere = files_only
    status = connect(proxy, front.url + pasted)
    assert (status["url"], status["problems"], is_closed(proxy)) == (f"{front.url}/index.php", [], False)
    assert Hiding(proxy).hide(topics=["health"])["hidden"]
    assert [each["private"] for each in front.shaarli.bookmarks()] == [True]


def test_a_server_error_is_one_whatever_the_titles_say(proxy, serve):
    front = serve()
    connect(proxy, front.url)
    front.interfere = lambda arrival, forward: (
        as_text("Oops", status=500) if arrival.method == "PUT" else forward()
    )
    assert "The site answered 500" in Hiding(proxy).call("hide", urls=[CLINIC])["message"]
    assert not proxy.engine.site("links").live.connection.challenged


def test_a_fault_of_ours_is_not_blamed_on_the_site(proxy, serve, monkeypatch):
    connect(proxy, serve().url)
    monkeypatch.setattr("proxy.sites.shaarli.api.bookmark", lambda: None)
    with pytest.raises(ApiError, match=r"Tagveil failed .*TypeError at api\.py.*report this"):
        proxy.sync()


def test_a_ca_file_vouches_for_its_own_site_alone(proxy, shaarli, running, tmp_path):
    certificate, tls = make_certificate(tmp_path)
    first, second = (running(FrontServer(shaarli.port, tls)) for _ in range(2))
    proxy.add_site(kind="shaarli", url=first.url, ca_file=str(certificate))
    proxy.add_site("other", kind="shaarli", url=second.url)
    try:
        proxy.api("PUT", "/sites/links/token", {"token": API_SECRET})
        with pytest.raises(ApiError, match="certificate is not trusted"):
            proxy.api("PUT", "/sites/other/token", {"token": API_SECRET})
        with pytest.raises(ApiError, match="certificate is not trusted"):
            proxy.api("POST", "/probe", {"url": second.url})
        assert second.arrivals == []
    finally:
        proxy.api("POST", "/sites/other/forget?remove=true")


def test_an_authority_in_the_systems_store_needs_no_ca_file(proxy, shaarli, running, tmp_path, monkeypatch):
    certificate, tls = make_certificate(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert connect(proxy, running(FrontServer(shaarli.port, tls)).url)["problems"] == []


def old_linkding(running, version):
    """As 1.30 answers: no version in the profile, a fetched title kept apart, no sorting by the last change, and
    no deleting of tags."""
    server = running(Linkding())
    server.save("alice", {"url": CLINIC, "tag_names": [], "shared": True})
    front = running(FrontServer(server.port))

    def as_it_was(arrival, forward):
        if arrival.path == "/health":
            return as_json({"version": version, "status": "healthy"})
        if arrival.method == "DELETE" and arrival.path.startswith("/api/tags/"):
            return as_text("Method not allowed", status=405)
        arrival.path = arrival.path.replace("sort=modified_desc", "sort=added_desc")
        if "cookie" in arrival.headers:
            arrival.headers.replace_header(
                "cookie", re.sub(r"(sessionid|csrftoken)=", r"ld_\1=", arrival.headers["cookie"])
            )
        status, headers, body = forward()
        body = body.replace(b', "version": "1.46.2"', b"")
        body = body.replace(b'"website_title": null', f'"website_title": "{DIAGNOSIS}"'.encode())
        return status, [(name, value.removeprefix("ld_")) for name, value in headers], body

    front.interfere = as_it_was
    return front, server


def test_linkding_1_30_has_its_logins_seen_and_its_fetched_titles_read(proxy, running):
    front, server = old_linkding(running, "1.30.0")
    proxy.add_site(kind="linkding", url=front.url)
    browser = running(httpx.Client(base_url=front.url, trust_env=False, **proxy.client_options()))
    browser.get("/login/")
    browser.post(
        "/login/",
        data={
            "username": "alice",
            "password": "pw-alice",
            "csrfmiddlewaretoken": browser.cookies["csrftoken"],
        },
    )
    assert settled(proxy)["bookmarks"] == 1
    assert [each["title"] for each in Hiding(proxy).hide(topics=["health"])["hidden"]] == [DIAGNOSIS]
    assert not server.items[0]["shared"]


def test_on_linkding_1_30_an_edit_of_an_old_bookmark_is_noticed_and_a_purge_finishes(
    proxy, running, monkeypatch
):
    monkeypatch.setattr("proxy.sites.linkding._UNSORTED_SECONDS", 1)
    front, server = old_linkding(running, "1.30.0")
    for number in range(6):
        fields = {
            "url": f"https://example.org/{number}",
            "title": "Race",
            "tag_names": ["golf"],
            "shared": True,
        }
        server.save("alice", fields)
    proxy.add_site(kind="linkding", url=front.url, audience="public", rate=0.4, poll_minutes=0.005)
    proxy.api("PUT", "/sites/links/token", {"token": "token-alice"})
    assert settled(proxy)["all_tags"] == 6
    server.save("alice", {"tag_names": ["tennis"]}, server.items[0])
    wait_until(lambda: proxy.status()["all_tags"] == 7)

    proxy.set_site(mode="forge", poll_minutes=5)
    posted = proxy.send()["done"]
    outcome = proxy.purge()
    assert (outcome["done"], outcome["failed"], len(server.items)) == (posted, False, 7)
    assert any(each.method == "DELETE" and "/tags/" in each.path for each in front.arrivals)


def test_an_older_linkding_is_refused_by_its_version(proxy, running):
    front, _ = old_linkding(running, "1.29.0")
    proxy.add_site(kind="linkding", url=front.url)
    with pytest.raises(ApiError, match=r"linkding 1\.29.*needs 1\.30"):
        proxy.api("PUT", "/sites/links/token", {"token": "token-alice"})
