"""Protecting a matter, and hiding in bulk, in Chromium on the real Shaarli."""

import re

import pytest
from playwright.sync_api import expect

from profiles.meaning.files import ModelState
from proxy.store import gists
from tests.support import invented
from tests.support.browsers import link_to
from tests.support.shaarli_server import API_SECRET, LOGIN, PASSWORD, ShaarliUser, wait_until

CLUES = {title for _, title, _ in invented.CLUES}
RELATED = "Counting carbohydrates to keep blood glucose steady with diabetes"


@pytest.fixture
def before(proxy, shaarli):
    """The account's bookmarks, which Tagveil has read by its API token."""
    ShaarliUser(shaarli.url).log_in().import_file(invented.export())
    proxy.add_site(kind="shaarli", url=shaarli.url)
    proxy.api("PUT", "/sites/links/token", {"token": API_SECRET})
    proxy.sync()
    return shaarli.bookmarks()


def press(page, name):
    page.get_by_role("button", name=name).click()


def private(shaarli):
    return {each["title"] for each in shaarli.bookmarks() if each["private"]}


def on_show(page):
    expect(page.locator(".ten li")).to_have_count(10)
    return page.locator(".ten b").all_inner_texts()


def ticked(page):
    return page.locator(".ten li:has(:checked) b")


def save_in_the_form(tab, shaarli, title):
    tab.goto(f"{shaarli.url}/admin/shaare?post=https://new.example/{len(title)}&title=x")
    tab.locator("[name=lf_title]").fill(title)
    with tab.expect_navigation():
        tab.locator("[name=save_edit]").click()


def test_a_matter_is_typed_reviewed_hidden_kept_hidden_and_put_back(page, chromium, proxy, shaarli, before):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(link_to(proxy))
    page.get_by_label("What do you want to keep private?").fill(invented.MATTER)
    page.keyboard.press("Enter")
    found, left_public = set(), set()
    for looked in (10, 20):
        for place, title in enumerate(on_show(page)):
            (found if title in CLUES else left_public).add(title)
            if title in CLUES:
                page.keyboard.press(str((place + 1) % 10))
        expect(page.locator(".ten li").last).to_be_in_viewport(ratio=1)
        page.keyboard.press("Enter")
        expect(page.get_by_text(f"{len(found)} ticked, {looked} looked at")).to_be_visible()
    assert found == CLUES
    assert "diabetes" not in page.url + page.evaluate("JSON.stringify([localStorage, sessionStorage])")

    press(page, "Finish")
    expect(page.get_by_role("slider")).to_have_value("20")
    expect(page.get_by_role("main")).to_contain_text("guarantees nothing")
    page.get_by_role("slider").fill("10")
    listed = page.locator(".checklist b")
    expect(listed).to_have_count(len(CLUES) + len(invented.EVERYDAY) // 10)
    *wanted, spared = listed.all_inner_texts()
    page.get_by_role("checkbox", name=spared).uncheck()
    expect(page.get_by_text(f"will then see {len(before) - len(wanted)} of {len(before)}")).to_be_visible()
    page.reload()
    assert shaarli.bookmarks() == before
    page.get_by_role("button", name=f"Make {len(wanted)} bookmarks private").dblclick()
    expect(page.get_by_role("heading", name=f"{len(wanted)} bookmarks are now private")).to_be_visible()
    expect(page.locator(".outcome .notice.mild")).to_contain_text("visitor")
    assert private(shaarli) == set(wanted) > CLUES
    assert left_public.isdisjoint(wanted)

    with chromium.new_context() as visitor:
        tab = visitor.new_page()
        tab.goto(f"{shaarli.url}/feed/atom?nb=all")
        assert [title for title in (*wanted, spared) if title in tab.content()] == [spared]

    with chromium.new_context(proxy={"server": f"http://127.0.0.1:{proxy.ports.proxy}"}) as owner:
        tab = owner.new_page()
        tab.goto(f"{shaarli.url}/login")
        tab.locator("#login-form [name=login]").fill(LOGIN)
        tab.locator("#login-form [name=password]").fill(PASSWORD)
        with tab.expect_navigation():
            tab.keyboard.press("Enter")
        for title in (RELATED, "Regular expressions by example"):
            save_in_the_form(tab, shaarli, title)
    assert private(shaarli) == {*wanted, RELATED}

    page.get_by_role("link", name="Hidden").click()
    press(page, f"Publish {RELATED}")
    expect(page.locator("#toast")).to_contain_text("1 bookmark is now public")
    page.go_back()
    press(page, "Undo")
    press(page, f"Make {len(wanted)} bookmarks public")
    press(page, "Done")
    expect(page.get_by_text("new saves are not checked for it")).to_be_visible()
    assert (shaarli.bookmarks()[: len(before)], private(shaarli)) == (before, set())
    assert proxy.status()["guarded_matters"] == 0


def test_a_hurried_review_on_a_phone_loses_no_tick(page, proxy, shaarli, before):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(link_to(proxy, "&view=review"))
    page.get_by_role("link", name="your most personal bookmarks").click()
    first = on_show(page)
    expect(page.get_by_role("button", name="None of these")).not_to_be_in_viewport()  # nor is the tenth
    page.get_by_text(first[2]).click()
    page.reload()
    expect(ticked(page)).to_have_text([first[2]])

    page.get_by_role("button", name="Next ten").dblclick()
    expect(page.get_by_text("1 ticked, 10 looked at")).to_be_visible()
    assert set(on_show(page)).isdisjoint(first)
    expect(page.locator(".ten li").first).to_be_in_viewport()
    page.reload()
    press(page, "Back")
    expect(ticked(page)).to_have_text([first[2]])
    assert on_show(page) == first

    press(page, "Finish")
    expect(page.get_by_role("slider")).to_be_visible()
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("link", name="Finish the review").click()
    page.get_by_role("link", name="Hide…").click()
    expect(page.locator(".checklist b").first).to_have_text(first[2])
    assert proxy.api("GET", "/sites/links/review/0")["unrelated"] == []  # nobody said so
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_role("slider").fill("0")
    press(page, "Make 1 bookmark private")
    expect(page.get_by_role("heading", name="1 bookmark is now private")).to_be_visible()
    press(page, "Undo")
    expect(page.get_by_role("heading", name="1 bookmark is now public")).to_be_visible()
    assert shaarli.bookmarks() == before


def test_a_review_waits_for_the_model_in_sight_and_then_begins(page, proxy, before, monkeypatch):
    page.goto(link_to(proxy, "&view=review"))
    with monkeypatch.context() as patch:
        halfway = ModelState("downloading", 60, 120, "The language model is downloading.")
        patch.setattr(proxy.engine.services.embedder.files, "state", lambda: halfway)
        patch.setattr(gists, "count_unread", lambda *_: len(before))
        page.get_by_role("link", name="your most personal bookmarks").click()
        expect(page.get_by_role("progressbar", name="is downloading")).to_have_js_property("position", 0.5)
    assert len(on_show(page)) == 10


def test_all_but_some_tags_are_hidden_beside_the_list_of_what_visitors_see(page, proxy, shaarli, before):
    page.goto(link_to(proxy, "&view=visible"))
    expect(page.get_by_role("heading", name=f"Visitors see {len(before)} bookmarks")).to_be_visible()
    press(page, "Older")
    expect(page.get_by_role("link", name=before[0]["title"])).to_be_visible()
    page.get_by_label("Search titles").fill("GARDEN.example")
    press(page, "Hide all that match")
    press(page, "Make 3 bookmarks private")
    press(page, "Done")
    expect(page.get_by_role("heading", name="0 public bookmarks found")).to_be_visible()
    garden = private(shaarli)

    page.get_by_label("Search titles").fill("")
    page.get_by_label("Except these tags").fill("pyhton")
    page.keyboard.press("Enter")
    expect(page.locator("form .notice.bad")).to_contain_text("pyhton")
    page.get_by_label("Except these tags").fill("python, cycling")
    page.get_by_label("Saved before").fill("2022")
    page.keyboard.press("Enter")
    page.get_by_role("button", name=re.compile(r"Make \d+ bookmarks private")).click()
    press(page, "Done")
    old = before[:12]  # at one save in 43 days
    assert private(shaarli) == garden | {each["title"] for each in old if "python" not in each["tags"]}

    page.get_by_role("link", name="Hidden").click()
    press(page, "Undo the hide of 10 bookmarks")
    press(page, "Make 10 bookmarks public")
    press(page, "Done")
    assert private(shaarli) == garden

    page.get_by_role("link", name="Protection").click()
    page.get_by_label("Every topic").check()
    page.get_by_label("The certain way").check()
    page.get_by_label("Tags that may be public").press_sequentially("python, cycling")
    press(page, "Apply")
    wait_until(lambda: proxy.status()["only_public"] == ["python", "cycling"])
    assert proxy.status()["keep_private"] == ["all"]
