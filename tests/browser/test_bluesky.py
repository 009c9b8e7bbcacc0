"""Bluesky in the dashboard, in Chromium on its makers' server."""

from playwright.sync_api import expect

from proxy.sites.vault import Vault
from tests.support.bluesky import Person
from tests.support.browsers import link_to
from tests.support.hiding import Hiding
from tests.support.shaarli_server import wait_until


def press(within, name):
    within.get_by_role("button", name=name).first.click()


def test_an_account_is_added_and_a_post_taken_down_and_put_back(page, proxy, bluesky_server):
    me = Person(bluesky_server)
    me.post("Third round of <b>chemotherapy</b> today", embed=me.pictures("A drip"))
    before, vault, dialog = (
        (me.posts(), me.media()),
        Vault(proxy.home.vaults, me.did),
        page.get_by_role("dialog"),
    )
    page.goto(link_to(proxy))
    page.get_by_label("Its address").fill(bluesky_server.url)
    page.keyboard.press("Enter")
    page.get_by_label("Your handle").fill(f"@{me.handle}")
    page.keyboard.press("Enter")
    password = page.get_by_label(f"App password for {me.handle}")
    password.fill("aaaa-bbbb-cccc-dddd")
    page.keyboard.press("Enter")
    expect(page.locator("form .notice.bad")).to_contain_text("Check the handle")
    password.fill(me.app_password)
    page.keyboard.press("Enter")

    press(page.locator(".card", has_text="An onlooker might infer"), "Hide")
    for text in ("Take these down?", "<b>chemotherapy</b>", "only copy", "may not come back"):
        expect(dialog).to_contain_text(text)
    assert me.posts() == before[0]
    dialog.get_by_role("button", name="Take down 1 post").dblclick()
    expect(dialog).to_contain_text("1 post taken down")
    assert (me.posts(), len(vault.held())) == ({}, 1)
    press(dialog, "Done")

    page.get_by_role("link", name="Settings").click()
    press(page, "Remove…")
    press(dialog, "Remove")
    expect(dialog).to_contain_text("Erase the only copy of 1 post?")
    press(dialog, "Erase for good")  # which does nothing until the box is ticked
    press(dialog, "Cancel")

    page.get_by_role("link", name="Hidden").click()
    press(page, "Put back…")
    press(dialog, "Put back 1 post")
    expect(dialog).to_contain_text("1 post put back")
    assert (me.posts(), me.media()) == before

    press(dialog, "Done")
    Hiding(proxy, "bluesky").hide(all=True)
    page.get_by_role("link", name="Settings").click()
    press(page, "Remove…")
    press(dialog, "Remove")
    dialog.get_by_label("I understand").check()
    press(dialog, "Erase for good")
    wait_until(lambda: not vault.folder.exists())
