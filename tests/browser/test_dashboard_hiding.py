"""The screens tell the truth about hiding when things go wrong, on the real Shaarli."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browsers import link_to
from tests.support.front_server import FrontServer
from tests.support.shaarli_server import API_SECRET, LOGIN, PASSWORD, ShaarliUser

PAGES = [f"https://example.org/{number}" for number in range(12)]


@pytest.fixture
def phone(shaarli):
    """The owner, on a device that does not go through Tagveil."""
    phone = ShaarliUser(shaarli.url).log_in()
    for number, url in enumerate(PAGES):
        phone.save(url, "hiv", f"Page {number:02}")
    return phone


@pytest.fixture
def front(proxy, shaarli, phone):
    with FrontServer(shaarli.port) as front:
        proxy.add_site(kind="shaarli", url=front.url)
        proxy.api("PUT", "/sites/links/token", {"token": API_SECRET})
        proxy.sync()
        yield front


def press(page, name):
    page.get_by_role("button", name=name).click()


def private(shaarli):
    return [each["title"] for each in shaarli.bookmarks() if each["private"]]


def test_a_hidden_bookmark_that_is_deleted_or_changed_is_shown_so(page, proxy, shaarli, phone, front):
    proxy.api("POST", "/sites/links/hiding/hide", {"urls": PAGES[:2]})
    deleted, edited = shaarli.bookmarks()[:2]
    phone.delete(deleted["id"])
    phone.save(edited["url"], "hiv", "In my own words", id=edited["id"], private=True)
    proxy.sync()
    page.goto(link_to(proxy, "&view=hidden"))
    row = page.get_by_role("listitem").filter(has_text="Page 00")
    expect(row).to_contain_text("Deleted on the site")
    expect(page.get_by_role("heading", name="1 bookmark hidden")).to_be_visible()

    phone.save(PAGES[0], "hiv", "Page 00")
    proxy.sync()
    proxy.api("POST", "/sites/links/hiding/hide", {"urls": PAGES[:1]})
    page.reload()
    expect(row.locator(".pill")).to_have_text(["Private"])

    page.get_by_role("listitem").filter(has_text=re.compile("Page 01|own words")).get_by_role(
        "button"
    ).click()
    press(page, "Make 1 bookmark public")
    expect(page.get_by_role("dialog")).to_contain_text("title")
    assert "In my own words" in private(shaarli)
    press(page, "Publish anyway")
    expect(page.get_by_role("heading", name="1 bookmark is now public")).to_be_visible()
    assert private(shaarli) == ["Page 00"]


def test_saves_that_stay_public_or_go_unchecked_are_on_the_overview(page, proxy, shaarli, phone, front):
    proxy.set_site(keep_private=["health"])
    phone.save(f"{PAGES[0]}?a=1&utm_source=x", "hiv", "My results")  # the API would rewrite this address
    proxy.sync()
    page.goto(link_to(proxy))
    card = page.locator(".card", has_text="Still public: 1 new bookmark")
    link = card.get_by_role("link", name="Open it on the site")
    expect(link).to_have_attribute("href", re.compile(f"^{front.url}/.*{shaarli.bookmarks()[-1]['id']}$"))
    expect(page.get_by_role("main")).not_to_contain_text("then hidden")
    expect(page.locator("dl div", has_text="Last save noticed")).to_contain_text(re.compile("just now|ago"))
    press(card, "Leave it public")
    expect(card).to_have_count(0)

    proxy.api("DELETE", "/sites/links/token")
    for tab in ("Protection", "Hidden", "Overview"):
        page.get_by_role("link", name=tab).first.click()
        expect(page.get_by_text("have been going unchecked since")).to_be_visible()
        expect(page.get_by_role("main")).not_to_contain_text("are kept private")


def test_hide_asks_for_a_login_first_and_a_failure_loses_no_choice(page, proxy, shaarli, front):
    proxy.api("DELETE", "/sites/links/token")
    proxy.set_site(audience="operator")  # which adds a notice and an offer
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(link_to(proxy))
    press(page, "Hide… Health")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("API token").fill(API_SECRET)
    expect(dialog.get_by_role("checkbox")).to_have_count(0)
    page.keyboard.press("Enter")

    expect(dialog.locator(".ticks li").nth(9)).to_be_in_viewport(ratio=1)
    assert dialog.locator(".notes li").count() >= 5
    expect(dialog).not_to_contain_text(re.compile("operator|tagveil [a-z]"))
    dialog.get_by_role("checkbox", name="Page 03").uncheck()
    proxy.api("DELETE", "/sites/links/token")
    press(dialog, "Make 11 bookmarks private")
    expect(dialog.get_by_role("alert")).to_be_visible()
    expect(dialog).not_to_contain_text(re.compile("tagveil [a-z]"))
    proxy.api("PUT", "/sites/links/token", {"token": API_SECRET})
    press(dialog, "Make 11 bookmarks private")
    expect(dialog).to_contain_text("11 bookmarks are now private")
    assert "Page 03" not in private(shaarli)


def test_a_password_serves_for_one_hide(page, proxy, shaarli, front):
    page.goto(link_to(proxy, "&view=visible"))
    press(page, "See what would be hidden")
    page.get_by_text("safer with your password").click()
    page.get_by_label("Login").fill(LOGIN)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    press(page, "Make 12 bookmarks private")
    expect(page.get_by_role("heading", name="12 bookmarks are now private")).to_be_visible()
    assert len(private(shaarli)) == 12
    assert [each for each in front.arrivals if each.method == "PUT"] == []
    assert PASSWORD not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_after_an_overlap_the_hide_stops_until_the_user_carries_on(page, proxy, shaarli, phone, front):
    def phone_saves_too(arrival, forward):
        if arrival.method == "PUT":
            front.behave()
            phone.save("https://example.org/race", "golf", "From the phone")
        return forward()

    front.interfere = phone_saves_too
    page.goto(link_to(proxy, "&view=visible"))
    press(page, "See what would be hidden")
    press(page, "Make 12 bookmarks private")
    expect(page.get_by_role("dialog")).to_contain_text("Another device saved at the same moment")
    assert len(private(shaarli)) == 1
    press(page, "Carry on with the other 11 bookmarks")
    expect(page.get_by_role("heading", name="12 bookmarks are now private")).to_be_visible()
    press(page.get_by_role("dialog"), "Undo")
    expect(page.get_by_role("heading", name="12 bookmarks are now public")).to_be_visible()
    assert private(shaarli) == []


def test_the_extension_is_offered_only_for_a_site_that_it_can_route(page, proxy, shaarli):
    proxy.add_site(kind="shaarli", url=shaarli.url)
    page.goto(link_to(proxy, "&view=setup"))
    expect(page.get_by_text(f"can route {shaarli.url}")).to_be_visible()
    expect(page.get_by_role("button", name="pairing code")).to_have_count(0)
    proxy.add_site("other", kind="shaarli", url="http://links.test")
    page.reload()
    expect(page.get_by_role("button", name="pairing code")).to_be_visible()
