"""Findings and hiding in the dashboard, over the real proxy and the real Shaarli."""

import pytest
from playwright.sync_api import expect

from tests.support.browsers import SPORTS, link_to
from tests.support.shaarli_server import ShaarliUser, wait_until


@pytest.fixture
def user(proxy, shaarli):
    proxy.add_site(kind="shaarli", url=shaarli.url, audience="public")
    user = ShaarliUser(shaarli.url, **proxy.client_options()).log_in()
    for number, tag in enumerate(["hiv", "hiv", "chemotherapy", "bankruptcy"]):
        user.save(f"https://example.org/{number}", tag, f"Page {number}")
    return user


def press(scope, name):
    scope.get_by_role("button", name=name).click()


def private(shaarli):
    return [each["title"] for each in shaarli.bookmarks() if each["private"]]


def test_a_bookmark_word_or_topic_is_dismissed_and_restored(page, proxy, user):
    page.goto(link_to(proxy))
    verdict, dialog = page.locator(".verdict:visible"), page.get_by_role("dialog")
    expect(verdict).to_have_text("4 bookmarks may give you away")
    page.get_by_text("See the 3 bookmarks").click()
    for scope, left in (("This bookmark", 3), ("The word “hiv”", 2), ("The whole topic", 1)):
        press(page, "Not sensitive… Page 0")
        dialog.get_by_role("radio", name=scope).check()
        press(dialog, "Not sensitive")
        expect(verdict).to_contain_text(f"{left} bookmark")
        if left > 1:
            press(page.locator("#toast"), "Undo")
            expect(verdict).to_contain_text("4 bookmarks")
    page.reload()
    page.get_by_text("Marked as not sensitive (1)").click()
    press(page, "Undo: The topic Health")
    expect(verdict).to_contain_text("4 bookmarks")


def test_hiding_is_undone_and_a_caught_save_is_published(page, proxy, user, shaarli):
    page.goto(link_to(proxy))
    dialog = page.get_by_role("dialog")
    press(page, "Hide… Health")
    expect(dialog).to_contain_text("archive")
    dialog.get_by_role("checkbox", name="From now on").check()
    press(dialog, "Make 3 bookmarks private")
    expect(dialog).to_contain_text("3 bookmarks are now private")
    assert private(shaarli) == ["Page 0", "Page 1", "Page 2"]
    assert proxy.status()["keep_private"] == ["health"]
    press(dialog, "Undo")
    expect(dialog).to_contain_text("3 bookmarks are now public")
    press(dialog, "Done")
    assert (private(shaarli), proxy.status()["keep_private"]) == ([], [])

    proxy.set_site(keep_private=["health"])
    user.save("https://example.org/new", "diabetes", "A new one")
    expect(page.get_by_role("heading", name="1 new bookmark kept private")).to_be_visible()
    assert private(shaarli) == ["A new one"]
    press(page, "Publish A new one")
    expect(page.locator("#toast")).to_contain_text("1 bookmark is now public")
    assert private(shaarli) == []

    page.get_by_role("link", name="Public", exact=True).click()
    page.get_by_label("Which bookmarks").select_option("tags")
    page.get_by_label("Tags, with commas between").fill("bankruptcy")
    page.keyboard.press("Enter")
    press(dialog, "Make 1 bookmark private")
    press(dialog, "Done")
    assert private(shaarli) == ["Page 3"]
    page.get_by_role("link", name="Hidden").click()
    press(page, "Make public… Page 3")
    press(dialog, "Make 1 bookmark public")
    wait_until(lambda: private(shaarli) == [])


def test_hiding_is_compared_with_decoys_and_brings_the_risk_within_the_threshold(page, proxy, user):
    everyday = "linux python css software design music recipes news science business"
    for number, tags in enumerate([SPORTS] * 5 + [everyday] * 6):
        user.save(f"https://example.org/more/{number}", tags)
    before = proxy.status()["apparent_risk_bits"]
    page.goto(link_to(proxy, "&view=protection"))
    hiding, decoys = (page.get_by_role("row", name=name) for name in ("Hide", "Decoys at"))
    expect(hiding).to_contain_text("Recommended")
    expect(decoys.get_by_role("cell").last).to_have_text(f"{before:.2f} bits")
    promised = hiding.get_by_role("cell").first.inner_text()
    press(page, "See the")
    press(page.get_by_role("dialog"), "private")
    press(page.get_by_role("dialog"), "Done")
    after = proxy.status()["apparent_risk_bits"]
    assert after <= 0.7 < before
    assert promised == f"{after:.2f} bits"
