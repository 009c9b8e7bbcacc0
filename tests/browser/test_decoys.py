"""Forgery's screens in Chromium, over the real proxy and the real Shaarli. Each says only what is so."""

import base64
import json
import re
import threading
import zlib

import pytest
from playwright.sync_api import expect

from tests.support.browsers import SPORTS, link_to
from tests.support.feed_web import FeedWeb
from tests.support.scene import creates
from tests.support.shaarli_server import API_SECRET, LOGIN, PASSWORD, wait_until
from tests.support.stand_ins.linkding import Linkding
from tests.support.users import LinkdingForms


def button(page, name):
    return page.get_by_role("button", name=name)


def stand_out(scene):
    for number in range(20):
        scene.user.save(
            f"https://example.org/{number}", " ".join(SPORTS.split()[number % 9 :][:3]), f"Race {number}"
        )


def ask_to_forge(page, proxy):
    page.goto(link_to(proxy, "&view=protection"))
    page.get_by_role("radio", name="Forge").check()
    page.get_by_role("radio", name="Visitors").check()
    button(page, "Apply").click()
    return page.get_by_role("dialog")


def suggestions(page, scene, **settings):
    scene.save_many(8)
    scene.proxy.set_site(**{"mode": "suggest", "audience": "public", "rate": 0.5, **settings})
    page.goto(link_to(scene.proxy, "&view=decoys"))
    return page.locator("[id^=accept-]")


@pytest.fixture
def through_proxy(chromium, proxy):
    with chromium.new_context(proxy={"server": f"http://127.0.0.1:{proxy.ports.proxy}"}) as context:
        yield context.new_page()


def test_forging_to_the_end_does_what_the_dialog_said_and_then_says_done(page, scene):
    stand_out(scene)
    scene.proxy.configure("risk", threshold_bits=3.2)
    dialog = ask_to_forge(page, scene.proxy)
    expect(dialog).to_contain_text("which is over your threshold")
    button(dialog, "Use just enough instead").click()
    expect(dialog).to_contain_text("within your threshold of 3.2")
    promised = int(re.search(r"post (\d+) decoy bookmarks", dialog.inner_text())[1])
    risk = float(re.search(r"to ([\d.]+) bits", dialog.inner_text())[1])
    samples = {link.get_attribute("href") for link in dialog.locator(".log a").all()}
    button(dialog, "Agree and start posting").click()
    expect(page.get_by_text(f"{promised} decoys still to post")).to_be_visible()
    button(page, "Post them now").click()
    button(dialog, "Post now").click()
    expect(page.get_by_text("Done. Your risk comes to")).to_be_visible()
    expect(button(page, "Post them now")).to_have_count(0)
    assert len(scene.decoys_on_site()) == promised
    assert samples
    assert samples <= {each["url"] for each in scene.decoys_on_site()}
    assert scene.proxy.status()["apparent_risk_bits"] == pytest.approx(risk, abs=0.005)


def test_a_double_click_accepts_one_and_an_empty_list_says_done(page, scene):
    accept = suggestions(page, scene, rate=0.3)
    expect(accept.nth(1)).to_be_visible()
    first = scene.proxy.decoys("suggested")[0]
    box = accept.first.bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    for click in (1, 2):  # by the second, the next suggestion is under the pointer
        page.mouse.down(click_count=click)
        page.mouse.up(click_count=click)
        expect(page.locator(f"#accept-{first['id']}")).to_have_count(0)
    expect(page.get_by_role("heading", name="1 decoy on the site")).to_be_visible()
    assert [each["url"] for each in scene.proxy.decoys() if each["state"] != "suggested"] == [first["url"]]

    button(page, "Accept all").click()
    expect(page.get_by_text("Done for now")).to_be_visible()
    expect(accept).to_have_count(0)


def test_a_decoy_that_the_site_answers_with_502_does_not_stay_unconfirmed(page, scene):
    accept = suggestions(page, scene)
    scene.front.interfere = lambda arrival, forward: (502, [], b"") if creates(arrival) else forward()
    accept.first.click()
    expect(page.locator(".pill.unconfirmed")).to_be_visible()
    scene.front.behave()
    scene.proxy.clock_offset = 900  # long enough for a stalled server to have stored it
    scene.user.http.get("/")
    scene.proxy.api("POST", "/sites/links/refresh")
    expect(page.locator(".pill.posted")).to_be_visible()
    expect(page.locator(".pill.unconfirmed")).to_have_count(0)
    assert len(scene.decoys_on_site()) == 1


def test_the_comparison_opens_as_many_bookmarks_as_its_button_names(page, scene):
    stand_out(scene)
    for number, tags in enumerate(
        ["python music business recipes physics", "linux art history maps travel"] * 6
    ):
        scene.user.save(f"https://example.org/other/{number}", tags)
    scene.proxy.configure("risk", threshold_bits=1.0)
    scene.forge(saves=0, audience="public", rate=0.1)
    page.goto(link_to(scene.proxy, "&view=protection"))
    cure = button(page, re.compile(r"the \d+ bookmarks"))
    named = re.search(r"\d+", cure.inner_text())[0]
    cure.click()
    expect(button(page.get_by_role("dialog"), f"Make {named} bookmarks private")).to_be_visible()


def test_a_purge_shows_its_progress_and_then_its_success(page, scene):
    count, go_on = len(scene.forge()), threading.Event()
    scene.front.interfere = lambda arrival, forward: ("delete" in arrival.path and go_on.wait(60), forward())[
        1
    ]
    page.goto(link_to(scene.proxy, "&view=decoys"))
    button(page, "Purge all").click()
    button(page.get_by_role("dialog"), "Purge all").click()
    expect(page.get_by_text(f"Deleting decoy 1 of {count}").first).to_be_visible()
    page.reload()
    expect(page.get_by_text(f"Deleting decoy 1 of {count}").first).to_be_visible()
    expect(page.locator(".notice.bad")).to_have_count(0)
    go_on.set()
    expect(page.get_by_role("heading", name="No decoys on the site")).to_be_visible()
    expect(page.locator(".notice.bad")).to_have_count(0)


def test_with_a_token_alone_the_dialog_says_that_decoys_will_show_and_uses_plain_words(page, proxy, scene):
    stand_out(scene)
    scene.user.http.get("/admin/logout")
    proxy.api("PUT", "/sites/links/token", {"token": API_SECRET})
    proxy.set_site(strategy="tmn", rate=0.05)
    dialog = ask_to_forge(page, proxy)
    expect(dialog).to_contain_text("Decoys will show in your own lists, searches and tags")
    expect(dialog).to_contain_text("will post 1 decoy bookmark within")
    expect(page.locator("body")).not_to_contain_text(re.compile(r"tmn|\b1 (decoy )?(bookmarks|decoys|days)"))


def test_no_feed_is_read_until_the_dialog_has_asked(page, scene, monkeypatch):
    with FeedWeb() as web:
        web.fill(1)
        web.stand_in(monkeypatch.setattr)
        scene.proxy.configure("decoys", feeds=None)
        stand_out(scene)
        dialog = ask_to_forge(page, scene.proxy)
        expect(dialog).to_contain_text("must first download")
        assert web.arrivals == []
        button(dialog, "Read the feeds").dblclick()
        expect(dialog.locator(".log a").first).to_have_attribute("href", re.compile("example.net"))
        assert scene.proxy.status()["mode"] == "watch"


def give_thumbnails(shaarli):
    """As if Shaarli had fetched one for each bookmark."""
    config = shaarli.datastore.with_name("config.json.php")
    settings = json.loads(re.search(r"\{.*\}", config.read_text(), re.DOTALL)[0])
    config.write_text(json.dumps(settings | {"thumbnails": {"mode": "common"}}))
    stored = zlib.decompress(base64.b64decode(shaarli.datastore.read_text()[9:-6]), -15)
    stored = re.sub(rb'(?<=thumbnail";)(N|b:0);', b's:5:"a.jpg";', stored)
    shaarli.datastore.write_text(
        f"<?php /* {base64.b64encode(zlib.compress(stored, wbits=-15)).decode()} */ ?>"
    )


def test_shaarlis_tools_page_and_picture_wall_have_no_decoys(through_proxy, scene):
    page, decoy_tags = through_proxy, {tag for each in scene.forge(audience="public") for tag in each["tags"]}
    scene.proxy.set_site(mode="watch")
    page.goto(f"{scene.front.url}/login")
    page.locator("#login-form [name=login]").fill(LOGIN)
    page.locator("#login-form [name=password]").fill(PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    give_thumbnails(scene.shaarli)
    for path in ("/admin/tools", "/picture-wall"):
        page.goto(scene.front.url + path)
        offered = set(page.locator("[data-list]").first.get_attribute("data-list").split(", "))
        assert "cycling" in offered
        assert not offered & decoy_tags
    expect(page.locator(".picwall-pictureframe")).to_have_count(8)
    expect(page.locator("h2.window-title").last).to_contain_text("8 pics")


def test_linkdings_search_box_and_bundle_preview_have_no_decoys(through_proxy, proxy):
    with Linkding() as site:
        proxy.add_site(kind="linkding", url=site.url)
        user, page = LinkdingForms(site.url, **proxy.client_options()), through_proxy
        for number in range(3):
            user.save(f"https://example.org/{number}", ["cycling", "tennis"])
        wait_until(lambda: proxy.status()["real_tags"] == 6)
        proxy.set_site(mode="forge", audience="public", rate=0.4)
        assert proxy.send()["done"] == 2
        page.context.add_cookies([{"name": "ld_sessionid", "value": user.secret, "url": site.url}])
        page.goto(f"{site.url}/bundles/preview")
        expect(page.locator("li")).to_have_count(3)
        expect(page.get_by_text("Found 3 bookmarks")).to_be_visible()
        found = "query => fetch(`/api/bookmarks/?${query}`).then(r => r.json()).then(r => r.results.length)"
        assert page.evaluate(found, "limit=5&offset=0&q=http") == 3  # as the search box asks
        assert page.evaluate(found, "limit=100") == 5, "a backup gets the truth"
