"""The dashboard in Chromium, over the real proxy and the real Shaarli."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from forgery.utility import recommendation_loss
from profiles.posts import Post
from proxy.store import ledger
from proxy.store.database import Transaction
from tests.support.browsers import SPORTS, link_to
from tests.support.front_server import FrontServer
from tests.support.shaarli_server import ShaarliUser, wait_until

MARKUP = '<script>document.title="owned"</script><img/src=x/onerror=alert(1)>'


@pytest.fixture
def user(proxy, shaarli):
    proxy.add_site(kind="shaarli", url=shaarli.url)
    user = ShaarliUser(shaarli.url, **proxy.client_options()).log_in()
    for number in range(5):
        user.save(f"https://example.org/{number}", SPORTS)
    return user


def button(page, name):
    return page.get_by_role("button", name=name)


def test_a_newcomer_signs_in_and_adds_a_site_by_keyboard(page, proxy, shaarli):
    page.goto(f"http://127.0.0.1:{proxy.ports.dashboard}/")
    page.get_by_label("Or type a code").fill(proxy.api("POST", "/codes")["code"])
    page.keyboard.press("Enter")
    expect(page.get_by_label("Its address")).to_be_focused()
    page.keyboard.type(f"{shaarli.url}\n")
    expect(page.get_by_label("API token or secret")).to_be_focused()
    page.get_by_role("link", name="Go to shaarli").press("Enter")
    expect(page.get_by_role("heading", name="Not connected yet")).to_be_visible()
    expect(page.get_by_role("main")).not_to_contain_text(re.compile(r"\d bits|Nothing (found|stands)"))
    assert (proxy.status("shaarli")["url"], proxy.status("shaarli")["mode"]) == (shaarli.url, "watch")
    assert page.context.cookies() == []
    page.get_by_role("link", name="Protection").press("Enter")
    expect(page.locator(".rate")).to_contain_text(f"{recommendation_loss('optimised', 0.1):.0%} worse")
    expect(page.get_by_text("17% of reference users would be warned")).to_be_visible()

    proxy.stop()
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_text("Tagveil is not answering")).to_be_visible()
    proxy.start()
    page.get_by_role("link", name="Decoys").click()
    expect(page.get_by_role("heading", name="Open the dashboard")).to_be_visible()


def test_the_risk_is_explained_and_a_tag_can_be_corrected(page, proxy, user):
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(link_to(proxy))
    expect(page.get_by_role("heading", name="Your tags stand out")).to_be_visible()
    assert "code" not in page.url
    expect(page.locator(".figure")).to_contain_text(f"{proxy.status()['apparent_risk_bits']:.2f} bits")
    expect(page.get_by_role("img", name="Risk over time")).to_be_visible()
    page.locator("#category-Sports").press("Enter")
    button(page, "golf").press("Enter")
    page.get_by_role("dialog").get_by_label("Category").select_option("Business")
    button(page, "Save").press("Enter")
    expect(page.locator("#category-Business").get_by_role("img", name="Your real tags: 8%")).to_be_visible()
    assert proxy.status()["profile"]["Business"] == pytest.approx(1 / 12)

    page.get_by_label("Find a tag").fill("GOL")
    expect(page.locator(".category")).to_have_count(1)
    button(page, "golf").click()
    button(page, "Undo my correction").click()
    wait_until(lambda: proxy.status()["profile"]["Business"] == 0)
    user.rename_tag("golf", "golfing")
    expect(button(page, "golfing")).to_be_visible()
    landmarks = {"Protection": "table", "Hidden": ".verdict", "Decoys": ".verdict", "Settings": "#token"}
    for view, landmark in (landmarks | {"Overview": ".category"}).items():
        page.get_by_role("link", name=view, exact=True).click()
        page.locator(landmark).first.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_change_is_previewed_and_forging_needs_consent(page, proxy, user):
    page.goto(link_to(proxy, "&view=protection"))
    page.get_by_role("radio", name="Forge").check()
    page.get_by_role("slider").fill("30")
    for exclude in ([], ["Computers"]):
        for category in exclude:
            page.get_by_role("checkbox", name=category).check()
        for strategy in ("optimised", "tmn", "uniform"):
            values = {"rate": 0.3, "strategy": strategy, "exclude": exclude}
            risk = proxy.api("POST", "/sites/links/preview", values)["plan"]["risk_bits"]
            shown = page.locator(f".choice:has([value={strategy}])")
            expect(shown).to_contain_text(f"{risk:.2f} bits")
            loss = int(re.search(r"about (\d+)% worse", shown.inner_text())[1])
            assert loss == pytest.approx(100 * recommendation_loss(strategy, 0.3), abs=0.51)

    button(page, "Apply").click()
    assert page.locator("[name=audience]:invalid").count() == 2  # there is no default
    page.get_by_role("radio", name="Visitors").check()
    button(page, "Apply").click()
    for words in (r"post \d+ decoy bookmarks", "a day|days", "Decoys will be public", "terms"):
        expect(page.get_by_role("dialog")).to_contain_text(re.compile(words))
    expect(page.get_by_role("dialog").locator(".log li").first).to_be_visible()
    page.keyboard.press("Escape")
    assert (proxy.status()["mode"], proxy.status()["rate"]) == ("watch", 0.1)
    button(page, "Apply").click()
    button(page, "Agree and start posting").click()
    expect(page.get_by_text("still to post")).to_be_visible()
    site = proxy.status()
    assert [site[key] for key in ("mode", "rate", "audience", "exclude")] == ["forge", 0.3, "public", exclude]

    user.http.get("/admin/logout")
    expect(page.get_by_text("None can go out until Tagveil has a login")).to_be_visible()
    expect(page.get_by_role("main")).not_to_contain_text("is due")


def test_decoys_are_accepted_rejected_deleted_and_purged(page, proxy, user, shaarli):
    real = shaarli.bookmarks()
    proxy.set_site(mode="suggest", audience="public", rate=0.6, daily_cap=10)
    wait_until(lambda: len(proxy.decoys("suggested")) >= 3)
    refused, *wanted = proxy.decoys("suggested")[:3]
    page.goto(link_to(proxy, "&view=decoys"))
    page.locator(f"#reject-{refused['id']}").click()
    expect(page.locator(".pill.rejected")).to_be_visible()
    for decoy in wanted:
        page.locator(f"#accept-{decoy['id']}").click()
        expect(page.locator(f"#accept-{decoy['id']}")).to_have_count(0)
    wait_until(lambda: len(proxy.decoys("posted")) == 2)
    assert {each["url"] for each in shaarli.bookmarks()[5:]} == {each["url"] for each in wanted}

    page.reload()
    expect(page.locator("li:has(.pill.posted)").first).to_contain_text("From the starter list")
    page.locator(f"#delete-{wanted[0]['id']}").click()
    expect(page.get_by_role("heading", name="1 decoy on the site")).to_be_visible()
    assert [each["url"] for each in shaarli.bookmarks()[5:]] == [wanted[1]["url"]]
    button(page, "Purge all").click()
    page.get_by_role("dialog").get_by_role("button", name="Purge all").click()
    expect(page.get_by_role("heading", name="No decoys on the site")).to_be_visible()
    assert (shaarli.bookmarks(), proxy.status()["mode"]) == (real, "watch")

    proxy.configure("decoys", feeds=[f"{shaarli.url}/no-such-feed"])
    proxy.set_site(mode="suggest")
    expect(page.locator(".card", has_text="Where the pages come from")).to_contain_text("HTTP 404")


def test_a_changed_decoy_can_be_hidden_kept_or_deleted_and_a_failed_purge_stays_on_show(page, scene):
    kept, *_ = scene.forge(audience="public")
    scene.user.save(kept["url"], "mine", "My own words", id=kept["id"])
    wait_until(lambda: scene.state_of(kept) == "changed")
    page.goto(link_to(scene.proxy, "&view=decoys"))
    dialog, row = page.get_by_role("dialog"), page.locator("li:has(.pill.changed)")
    expect(row).to_contain_text(scene.proxy.decoys("changed")[0]["detail"])
    button(row, "Make private").click()
    button(dialog, "Make 1 bookmark private").click()
    button(dialog, "Done").click()
    expect(button(row, "Make private")).to_have_count(0)
    assert [each["url"] for each in scene.shaarli.bookmarks() if each["private"]] == [kept["url"]]

    scene.front.interfere = lambda arrival, forward: (500, [], b"") if "delete" in arrival.path else forward()
    button(page, "Purge all").click()
    button(dialog, "Purge all").click()
    expect(page.locator("[role=status] .notice.bad")).to_be_visible()
    page.reload()
    expect(page.get_by_text("The last purge did not finish")).to_be_visible()
    scene.front.behave()
    button(page, "Finish the purge").click()
    button(dialog, "Purge all").click()
    expect(page.locator("[role=status] li a")).to_have_attribute("href", kept["url"])
    expect(page.locator("[role=status] .notice.bad")).to_contain_text("changed")
    expect(page.get_by_role("heading", name="1 changed decoy still on the site")).to_be_visible()
    button(row, "Keep as mine").click()
    button(page.locator("li:has(.pill.adopted)"), "Delete").click()
    button(dialog, "Delete it").click()
    wait_until(lambda: scene.decoys_on_site() == [])


def test_markup_in_a_tag_or_title_stays_text(page, proxy, user):
    user.save("https://example.org/markup", f"{MARKUP} hiv", MARKUP)
    page.goto(link_to(proxy))
    page.get_by_label("Find a tag").fill("<script>")
    page.get_by_text("See the bookmark").click()
    expect(page.locator(".finding").get_by_text(MARKUP, exact=True)).to_have_count(2)
    for opener in (page.locator(".chip"), button(page, "Not sensitive…"), button(page, "Hide… Health")):
        opener.click()
        expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
        assert page.locator("body script, body img[src^=x]").count() == 0
        page.keyboard.press("Escape")

    user.http.get("/admin/logout")  # or Tagveil would look this decoy up, and reword its detail
    wait_until(lambda: not proxy.status()["connected"])
    services = proxy.engine.services
    entry = ledger.Entry(Post("javascript:alert(1)", title=MARKUP, tags=(MARKUP,)), "seen", "unconfirmed")
    with services.database.connect(write=True) as sql:
        ledger.save(Transaction(sql, "links", services.tagging, 0), replace(entry, detail=MARKUP))
    page.get_by_role("link", name="Decoys", exact=True).click()
    expect(page.get_by_text(MARKUP, exact=True)).to_have_count(3)
    expect(page.get_by_role("heading", name="No decoys known to be on the site")).to_be_visible()
    assert page.locator("body script, body img[src^=x], [href^=javascript]").count() == 0
    assert page.title() == "links · Tagveil"


def test_a_web_page_learns_and_changes_nothing_while_the_dashboard_is_signed_in(page, proxy):
    proxy.add_site(kind="shaarli", url="https://links.test", mode="suggest", audience="public")
    page.goto(link_to(proxy))
    expect(page.get_by_role("heading", name="links")).to_be_visible()
    base, pac = f"http://127.0.0.1:{proxy.ports.dashboard}", proxy.api("GET", "/routes")["pac_url"]
    script = """async ([base, pac]) => {
        const loads = (tag, src) => new Promise((resolve) => document.body.append(Object.assign(
            document.createElement(tag), {src, onload: () => resolve(true), onerror: () => resolve(false)})));
        const answers = (path, options) => fetch(base + path, options).then(() => true, () => false);
        await loads("iframe", base);
        return Promise.all([
            loads("script", pac), loads("img", base + "/static/icon.svg"), answers("/api/status"),
            answers("/", {mode: "no-cors"}),
            answers("/api/sites/links/decoys/purge", {mode: "no-cors", method: "POST"}),
        ]);
    }"""
    with FrontServer() as other:  # on loopback, where the browser's own protections are weakest
        other.interfere = lambda *_: (200, [("Content-Type", "text/html")], b"<form method=post><button>Go")
        page.goto(other.url)
        assert page.evaluate(script, [base, pac]) == [False] * 5
        assert not page.frames[1].url.startswith(base)
        page.evaluate(
            "(action) => { document.forms[0].action = action }", f"{base}/api/sites/links/decoys/purge"
        )
        with page.expect_response(lambda response: "purge" in response.url) as submitted:
            button(page, "Go").click()
    assert submitted.value.status == 403
    assert proxy.status()["mode"] == "suggest"  # a purge would have made it "watch"
