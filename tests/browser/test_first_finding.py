"""From an empty home to a hidden bookmark, in Chromium, with the real Shaarli and nothing but its secret."""

import os
import re

import httpx
from playwright.sync_api import expect

from tests.support.shaarli_server import API_SECRET, ShaarliUser, wait_until

REVEALING = {
    "Newly diagnosed with HIV": ["hiv"],
    "HIV treatment and its side effects": ["hiv", "health"],
}
EVERYDAY = {"A guide to CSS grid": ["css"], "Sourdough for beginners": ["baking"]}


def test_paste_the_address_and_the_secret_see_the_findings_and_hide_one(page, proxy_process, shaarli):
    phone = ShaarliUser(shaarli.url)
    for number, (title, tags) in enumerate((REVEALING | EVERYDAY).items()):
        link = {"url": f"https://example.org/{number}", "title": title, "tags": tags, "description": "Mine"}
        assert phone.api("POST", "/links", json=link | {"private": False}).status_code == 201
    before = shaarli.bookmarks()
    # The secret must not reach the developer's own keyring.
    proxy = proxy_process.start(env=os.environ | {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"})
    printed = wait_until(lambda: re.search(r"Dashboard: (\S+)", proxy.output.read_text()))

    page.goto(printed[1])
    page.get_by_label("Its address").fill(f"{shaarli.url}/login")
    page.keyboard.press("Enter")
    secret = page.get_by_label("API token or secret")
    secret.fill("not-the-secret")
    page.keyboard.press("Enter")
    expect(page.locator("form .notice.bad")).to_be_visible()
    secret.fill(f" {API_SECRET} ")
    page.keyboard.press("Enter")

    expect(page.get_by_role("heading", name="2 bookmarks may give you away")).to_be_visible()
    page.get_by_role("button", name="Hide… Health").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("checkbox", name="HIV treatment").uncheck()
    assert shaarli.bookmarks() == before
    dialog.get_by_role("button", name="Make 1 bookmark private").click()
    expect(dialog.get_by_role("heading", name="1 bookmark is now private")).to_be_visible()
    dialog.get_by_role("button", name="Done").click()
    expect(page.get_by_role("heading", name="1 bookmark may give you away")).to_be_visible()

    assert shaarli.bookmarks() == [before[0] | {"private": True}, *before[1:]]
    to_visitors = httpx.get(shaarli.url, trust_env=False).text
    assert [title in to_visitors for title in REVEALING] == [False, True]
    assert API_SECRET not in proxy.output.read_text() + page.content()
