import asyncio
import stat
import time
from types import SimpleNamespace

import pytest

from forgery.supply.directory import Feed
from forgery.supply.meanings import Meanings
from forgery.supply.share import Leaning
from forgery.timing import DAY, HOUR
from profiles.categoriser.categoriser import Categoriser
from profiles.posts import Post
from proxy.config.home import Home
from proxy.config.settings import Settings
from proxy.decoys import fetching
from proxy.decoys.feeds import Feeds
from proxy.problems import Problems
from tests.support.feed_web import SUBJECTS, FeedWeb, articles, rss
from tests.support.front_server import FrontServer

MEANINGS = Meanings(Categoriser().embed)
BAD = {
    "/dead": ((404, [], b""), "HTTP 404"),
    "/huge": ((200, [], b" " * 5_000_001), "over 5 MB"),
    "/malformed": ((200, [], b"\x00\xff<html><rss <item>"), "not a readable"),
    "/loop": ((302, [("Location", "/loop")], b""), "loop"),
    "/nowhere": ((302, [("Location", "http://[")], b""), "it "),
    "/silent": (None, "did not answer"),
}


class Installation:
    """The feeds of one home, on a clock that the test moves."""

    def __init__(self, folder, feeds=None):
        self.now, home = time.time(), Home(folder)
        home.create()
        self.services = SimpleNamespace(
            home=home,
            settings=Settings.model_validate({"decoys": {"feeds": feeds}, "proxy": {"upstream": "none"}}),
            tagging=SimpleNamespace(categoriser=SimpleNamespace(embed=MEANINGS)),
            problems=Problems(),
            clock=lambda: self.now,
        )
        self.restart()

    def restart(self):
        self.feeds = Feeds(self.services)

    def refresh(self, after=0.0, wanted=0):
        """Returns the addresses of the pages in stock."""
        self.now += after
        settings = self.services.settings
        asyncio.run(self.feeds.refresh(settings, Leaning, wanted))
        return {page.post.url for page in asyncio.run(self.feeds.stock(settings))}

    def report(self):
        return {each.name: each for each in asyncio.run(self.feeds.report())}

    def problems(self):
        return " ".join(self.services.problems.messages())


@pytest.fixture
def web():
    with FeedWeb() as server:
        yield server


@pytest.mark.parametrize("path", BAD)
def test_a_feed_that_goes_bad_loses_nothing_is_named_and_is_soon_tried_again(web, tmp_path, path):
    home = Installation(tmp_path, [web.add(path, articles("music"))])
    pages, good = home.refresh(), web.answers[path]
    assert len(pages) == 6
    web.answers[path], said = BAD[path]
    assert home.refresh(after=13 * HOUR) == pages
    assert said in home.report()[f"feed 1 (127.0.0.1:{web.server_port})"].outcome
    assert "1 of 1 feeds" in home.problems()
    web.answers[path] = good
    home.refresh(after=11 * 60)
    assert home.problems() == ""


def test_items_outlast_a_restart_and_their_feed_in_a_private_file(web, tmp_path):
    home = Installation(tmp_path, [web.add("/a", articles("music"))])
    pages = home.refresh()
    home.restart()
    web.asked()
    assert home.refresh(after=HOUR) == pages
    assert web.asked() == []
    web.add("/a", articles("space"))
    assert home.refresh(after=DAY) > pages
    assert stat.S_IMODE((tmp_path / "feeds.json").stat().st_mode) == 0o600


def test_a_damaged_file_is_reported_and_made_again(web, tmp_path):
    home = Installation(tmp_path, [web.add("/a", articles("music"))])
    (tmp_path / "feeds.json").write_bytes(b'{"records": \xff')
    assert home.refresh()
    assert "damaged" in home.problems()


def test_an_added_feed_says_why_it_supplied_nothing_and_keeps_its_key_to_itself(web, tmp_path):
    grim = [Post("https://news.example.net/a", "Police arrest a suspect after the election")]
    web.answers["/moved"] = (301, [("Location", "/good")], b"")
    web.add("/good", articles("music"))
    home = Installation(tmp_path, [web.add("/grim?key=hidden", grim), web.url + "/moved"])
    assert len(home.refresh()) == 6
    assert "feed 1 (127.0.0.1" in home.problems()
    assert "0 of 1 items usable, 1 on a doubtful subject" in home.problems()
    assert "hidden" not in home.problems() + str(home.report())
    home = Installation(tmp_path, [web.url + "/moved"])
    home.refresh()
    assert "hidden" not in (tmp_path / "feeds.json").read_text()


def test_an_added_feed_is_named_before_it_is_read_even_if_it_was_in_the_share(web, tmp_path, monkeypatch):
    web.fill(1)
    web.stand_in(monkeypatch.setattr)
    assert Installation(tmp_path).refresh()
    home = Installation(tmp_path, [web.url + "/music0", web.url + "/new"])
    unread = (True, 0, "not read yet, since no decoy has needed a page")
    assert [(each.added, each.pages, each.outcome) for each in home.report().values()] == [unread] * 2
    assert len(home.refresh()) == 6


def test_the_directory_is_downloaded_once_and_each_home_takes_its_own_share(web, tmp_path, monkeypatch):
    web.fill(30)
    web.stand_in(monkeypatch.setattr)
    one, other = Installation(tmp_path / "one"), Installation(tmp_path / "other")
    pages = one.refresh()
    assert {url.split("/")[3] for url in pages} == set(SUBJECTS)
    assert len(web.asked()) == 16
    one.restart()
    one.refresh(after=DAY)
    assert "/directory" not in web.asked()
    assert other.refresh() != pages
    assert [asyncio.run(one.feeds.turn(one.services.settings)) for _ in range(2)] == [True, False]
    assert one.refresh() > pages
    assert len(one.refresh()) > 1.5 * len(pages)


def test_only_the_feeds_read_last_are_kept(web, tmp_path, monkeypatch):
    web.fill(30)
    web.stand_in(monkeypatch.setattr)
    monkeypatch.setattr(fetching, "KEPT_FEEDS", 20)
    home = Installation(tmp_path)
    for _ in range(4):
        home.refresh(after=31 * DAY)
    newest = {web.url + path for path in web.asked()[-15:]}
    monkeypatch.setattr(fetching, "share", lambda *_: [])  # or some feed's turn may come within the hour
    home.refresh(after=HOUR)
    assert len(home.report()) == 20
    assert newest <= set(home.report())


def test_dead_feeds_are_replaced_and_named(web, tmp_path, monkeypatch):
    web.fill(30)
    web.stand_in(monkeypatch.setattr)
    home = Installation(tmp_path)
    pages = home.refresh()
    dead = [path for path in web.asked() if path.startswith("/music")]
    web.answers.update({path: answer for path, (answer, _) in zip(dead, BAD.values(), strict=False)})
    after = home.refresh(after=13 * HOUR)
    assert after >= pages
    assert any("music" in url for url in after - pages)
    assert any(each.outcome.endswith("; replaced") for each in home.report().values())
    assert home.problems() == ""


def test_no_feed_is_given_up_while_none_answers(web, tmp_path, monkeypatch):
    web.fill(10)
    web.stand_in(monkeypatch.setattr)
    answers, web.answers = web.answers, {"/directory": web.answers["/directory"]}
    home = Installation(tmp_path)
    assert not home.refresh()
    assert "5 of 5 feeds" in home.problems()
    web.answers = answers
    assert home.refresh(after=11 * 60)
    assert not any("replaced" in each.outcome for each in home.report().values())


def test_our_own_feeds_serve_until_a_directory_arrives_intact(web, tmp_path, monkeypatch):
    web.fill(5)
    web.stand_in(monkeypatch.setattr, own=[Feed("https://own.invalid./feed", "art")])
    intact, web.answers["/directory"] = web.answers["/directory"], (200, [], b"{}")
    home = Installation(tmp_path)
    home.refresh()
    assert list(home.report()) == ["https://own.invalid./feed"]  # refused by its name, and never looked up
    assert "checksum" in home.problems()
    web.answers["/directory"] = intact
    assert home.refresh(after=11 * 60)
    assert home.problems() == ""


def test_a_directorys_feed_gives_only_recent_items(web, tmp_path, monkeypatch):
    web.add("/old", [], "music")
    old = rss(articles("music")).replace(b"</item>", b"<pubDate>1 Jan 2001 00:00 GMT</pubDate></item>")
    web.answers["/old"] = (200, [], old)
    web.stand_in(monkeypatch.setattr)
    home = Installation(tmp_path)
    assert not home.refresh()
    assert "6 over a year old" in home.problems()


def test_neither_a_directory_nor_a_redirect_leads_to_the_home_network(web, tmp_path, monkeypatch):
    with FrontServer(host="127.0.0.2") as router:
        web.answers["/away"] = (302, [("Location", router.url)], b"")
        web.sections = {"music": [router.url], "space": [web.url + "/away"]}
        web.stand_in(monkeypatch.setattr)
        home = Installation(tmp_path)
        home.refresh()
    assert router.arrivals == []
    assert ["not on the public web" in each.outcome for each in home.report().values()] == [True, True]


def test_a_large_debt_takes_more_shares_at_once_but_not_again_soon(web, tmp_path, monkeypatch):
    web.fill(30)
    web.stand_in(monkeypatch.setattr)
    home = Installation(tmp_path)
    usual = len(home.refresh())
    more = len(home.refresh(wanted=2 * usual))
    assert 2 * usual <= more < 4 * usual
    assert len(home.refresh(after=HOUR, wanted=10 * usual)) < 1.2 * more


def test_curated_feeds_are_fetched_only_with_consent_and_the_preview_is_then_carried_out(
    scene, web, monkeypatch
):
    web.fill(1)
    web.stand_in(monkeypatch.setattr)
    scene.proxy.configure("decoys", feeds=None)
    scene.save_many(8)
    values = {"mode": "forge", "audience": "operator", "rate": 0.45}
    assert scene.proxy.api("POST", "/sites/links/preview", values)["needs_feeds"]
    assert web.arrivals == []
    preview = scene.proxy.api("POST", "/sites/links/preview?fetch=true", values)
    scene.proxy.set_site(**values)
    scene.proxy.send()
    decoys, after = scene.proxy.decoys(), scene.proxy.status()
    assert preview["owed"]["posts"] == len(decoys) > 2
    assert preview["outlook"]["risk_bits"] == pytest.approx(after["apparent_risk_bits"])
    assert {each["url"] for each in preview["samples"]} <= {each["url"] for each in decoys}
    assert {(each["source"], each["state"]) for each in decoys} == {("feed", "posted")}
    assert after["owed"]["posts"] == 0

    def told(**changes):
        return " ".join(scene.proxy.api("POST", "/sites/links/preview", values | changes)["notices"])

    assert f"besides the {len(decoys)} already posted" in told(rate=0.6)
    assert "run out" not in told(rate=0.6)
    assert "run out at a rate of" in told(rate=0.95, strategy="uniform")
    assert "no decoys" in told(daily_cap=0)


def test_with_feeds_that_supply_nothing_decoys_pause_and_status_says_so(scene, web):
    scene.proxy.configure("decoys", feeds=[web.url + "/dead"])
    scene.save_many(8)
    scene.proxy.set_site(mode="forge", audience="operator", rate=0.3)
    assert scene.proxy.send()["done"] == 0
    assert "Decoys are paused" in scene.proxy.status()["paused"]
    assert "HTTP 404" in scene.proxy.api("GET", "/status")["problems"][0]
