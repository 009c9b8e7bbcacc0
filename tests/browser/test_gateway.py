"""Chromium with no proxy set, on the real Shaarli's forms, through the real nginx."""

from playwright.sync_api import expect

from tests.support.front_server import FrontServer
from tests.support.gateway import behind_gateway
from tests.support.hiding import DIAGNOSIS
from tests.support.shaarli_server import LOGIN, PASSWORD


def test_a_sensitive_form_is_never_public_and_an_ordinary_one_is(page, proxy, shaarli, tmp_path):
    feeds = []

    def then_look_as_a_visitor(arrival, forward):
        reply = forward()
        if arrival.method == "POST":
            feeds.append(scene.visitor.get("/feed/atom").text)
        return reply

    with (
        FrontServer(shaarli.port) as front,
        behind_gateway(proxy, front.url, tmp_path, keep_private=["health"]) as scene,
    ):
        front.interfere = then_look_as_a_visitor
        page.goto(f"{scene.url}/login")
        page.locator("#login-form [name=login]").fill(LOGIN)
        page.locator("#login-form [name=password]").fill(PASSWORD)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        for number, title in enumerate([DIAGNOSIS, "Mountain stages of the Tour"]):
            page.goto(f"{scene.url}/admin/shaare?post={scene.url}/page/{number}&title=x")
            page.locator("[name=lf_title]").fill(title)
            with page.expect_navigation():
                page.locator("[name=save_edit]").click()
        expect(page.locator(".linklist-item.private")).to_contain_text(DIAGNOSIS)
    assert not any(DIAGNOSIS in feed for feed in feeds)
    assert "Mountain stages" in feeds[-1]
