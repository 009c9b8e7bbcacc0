"""keep_private, with Chromium on the real Shaarli's own forms."""

from playwright.sync_api import expect

from tests.support.hiding import DIAGNOSIS
from tests.support.shaarli_server import LOGIN, PASSWORD, ShaarliUser, wait_until


def test_a_sensitive_save_is_never_public_and_an_ordinary_one_is(chromium, proxy, shaarli, serve):
    front, visitor, on_show = serve(shaarli.port, None, "links.test"), ShaarliUser(shaarli.url).http, []

    def then_look_as_a_visitor(arrival, forward):
        arrival.headers["X-Forwarded-Host"] = arrival.headers["Host"]
        reply = forward()
        if not arrival.path.startswith("/tpl/"):
            on_show.append(visitor.get("/").text)
        return reply

    front.interfere = then_look_as_a_visitor
    proxy.add_site(kind="shaarli", url=front.url, keep_private=["health"])
    with chromium.new_context(proxy={"server": f"http://127.0.0.1:{proxy.ports.proxy}"}) as context:
        page = context.new_page()
        page.goto(f"{front.url}/login")
        page.locator("#login-form [name=login]").fill(LOGIN)
        page.locator("#login-form [name=password]").fill(PASSWORD)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        for number, title in enumerate([DIAGNOSIS, "Mountain stages of the Tour"]):
            page.goto(f"{front.url}/admin/shaare?post={front.url}/page/{number}&title=x")
            page.locator("[name=lf_title]").fill(title)
            expect(page.locator("[name=lf_private]")).not_to_be_checked()
            with page.expect_navigation():
                page.locator("[name=save_edit]").click()
        expect(page.locator(".linklist-item.private")).to_contain_text(DIAGNOSIS)

    assert [bool(each["private"]) for each in shaarli.bookmarks()] == [True, False]
    assert not any(DIAGNOSIS in each for each in on_show)
    assert "Mountain stages" in on_show[-1]
    wait_until(lambda: any("saved as private" in each for each in proxy.alerts))
