"""What is particular to Pinboard: its three hosts, its rate limits, and polling with a given token."""

from types import SimpleNamespace

import httpx
import pytest

from proxy.sites import pinboard
from tests.support.front_server import FrontServer
from tests.support.scene import Scene, settled
from tests.support.shaarli_server import wait_until
from tests.support.stand_ins.pinboard import Pinboard
from tests.support.users import PinboardToken


@pytest.fixture
def hosted(proxy, running, monkeypatch):
    """Pinboard's three hosts, each at an address on loopback."""
    api = running(Pinboard())
    website, feeds = running(FrontServer()), running(FrontServer(api.port))
    for name, server in (("API", api), ("WEBSITE", website), ("FEEDS", feeds)):
        monkeypatch.setattr(pinboard, name, server.url)
    browser = running(httpx.Client(trust_env=False, **proxy.client_options()))

    def add(token=None):
        if token:
            monkeypatch.setenv("TAGVEIL_TOKEN_LINKS", token)
        proxy.add_site(kind="pinboard", url=website.url)
        user = PinboardToken(api.url, **proxy.client_options())
        return Scene(proxy, api, api, user, PinboardToken(api.url), None)

    return SimpleNamespace(api=api, website=website, feeds=feeds, browser=browser, add=add)


def test_status_says_when_saves_go_unobserved(hosted):
    assert "unobserved" in hosted.add().status()["problems"][0]


@pytest.mark.parametrize("token", ["alcie:token-alice", "token-alice", "alice:token alice"])
def test_a_wrong_token_names_no_account_and_is_never_quoted(hosted, proxy, token):
    hosted.add(token)
    status = wait_until(lambda: (now := proxy.status())["problems"] and now)
    assert not status["connected"]
    assert proxy.engine.sites["links"].live.connection.account is None
    assert token not in str(status)


def test_a_login_that_the_site_has_not_vouched_for_names_no_account(hosted, proxy):
    scene = hosted.add()
    hosted.api.interfere = lambda *_: (503, [], b"Down for a moment")
    scene.user.call("/posts/update", auth_token="alcie:token-alice")
    wait_until(lambda: proxy.status()["problems"])
    assert proxy.engine.sites["links"].live.connection.account is None


def test_a_client_that_logs_in_by_password_is_watched_too(hosted):
    scene = hosted.add()
    scene.user.http.params, scene.user.http.auth = {}, ("alice", "token-alice")
    assert scene.save_many()["bookmarks"] == 4
    assert not any("auth_token" in each.path for each in hosted.api.arrivals)


def test_marking_a_decoy_to_read_elsewhere_makes_it_yours(hosted):
    scene = hosted.add()
    decoy = scene.forge()[0]
    next(each for each in hosted.api.items if each["href"] == decoy.url)["toread"] = "yes"
    scene.purge()
    assert scene.decoys() == [decoy]


def test_a_given_token_finds_unseen_saves_by_polling_and_goes_only_to_the_api(hosted, proxy):
    scene = hosted.add("alice:token-alice")
    proxy.set_site(poll_minutes=0.002)
    wait_until(lambda: proxy.status()["synced_at"])
    scene.elsewhere.save("https://example.org/unseen", ["golf", ".private"])
    wait_until(lambda: proxy.status()["real_tags"])
    assert not proxy.status()["problems"]

    hosted.api.arrivals.clear()
    # With nothing new, the history is left alone.
    wait_until(lambda: len(last := hosted.api.arrivals[-8:]) == 8 and not any("/all" in x.path for x in last))
    assert hosted.website.arrivals == hosted.feeds.arrivals == []


def test_the_websites_form_withdraws_a_decoy_and_a_save_there_is_picked_up(hosted):
    scene = hosted.add()
    decoy = scene.forge()[0]
    hosted.browser.get(f"{hosted.website.url}/add", params={"url": decoy.url})
    assert not scene.held(decoy.url)
    scene.elsewhere.save(decoy.url, ["golf"])
    hosted.browser.post(f"{hosted.website.url}/anything", data={"unknown": "fields"})
    assert scene.status()["bookmarks"] == 5


@pytest.mark.parametrize("form", ["json", "rss"])
def test_only_other_peoples_posts_in_unfiltered_feeds_join_the_population(hosted, form):
    scene = hosted.add()
    scene.save_many(2)
    PinboardToken(hosted.api.url, "bob").save("https://example.net/", ["chess"])
    for feed, seen in (("t:chess/", 0), ("recent", 1), ("popular/?count=400", 1)):
        assert hosted.browser.get(f"{hosted.feeds.url}/{form}/{feed}").text.count("https://example") == 3
        assert scene.status()["population_posts_seen"] == seen


def test_neither_we_nor_the_user_are_refused_for_haste(hosted, proxy, monkeypatch):
    scene = hosted.add()
    first, second, *rest = scene.forge()
    scene.elsewhere.save(second.url, second.tags, "Mine now")
    monkeypatch.setattr(pinboard, "CALL_SECONDS", 0.06)
    monkeypatch.setattr(pinboard, "HISTORY_SECONDS", 300)
    proxy.sync()
    hosted.api.gap, hosted.api.history_gap = 0.05, 300
    scene.user.save(first.url, ["golf"], "Precious")  # straight after the withdrawal's own requests
    assert scene.purge()["done"] == len(rest)
    assert hosted.api.refusals == 0
    assert {each["description"] for each in hosted.api.items[4:]} == {"Mine now", "Precious"}


def test_an_error_is_not_taken_for_an_empty_lookup(hosted):
    scene = hosted.add()
    scene.save_many()
    error = (200, [], b'<result code="something went wrong" />')
    hosted.api.interfere = lambda arrival, _: (
        error if "/posts/get" in arrival.path else hosted.api.answer(arrival)
    )
    scene.start_forging()
    assert "does not understand" in scene.why_not_sent()
    assert not scene.decoys()


def test_saves_in_an_all_private_account_are_private(hosted, proxy):
    scene = hosted.add()
    scene.user.save("https://example.org/1", ["golf"], public=False)
    proxy.set_site(audience="public")
    settled(proxy)
    scene.user.call("/posts/add", url="https://example.org/2", description="Two", tags="golf")
    assert scene.status()["real_tags"] == 0
