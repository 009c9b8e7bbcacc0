"""The popup, the badge and the notifications, in both browsers."""

import asyncio
import json
import threading

import pytest

from proxy.api import sites
from proxy.config import pairing
from tests.support.browsers import SPORTS
from tests.support.everyday import everyday
from tests.support.hiding import DIAGNOSIS
from tests.support.shaarli_server import ShaarliUser, free_port, wait_until

FORM = (200, [("Content-Type", "text/html")], b"<p>Add a bookmark<input id=title>")
CHOSEN = "document.forms.settings.elements.mode.value"
one_browser = pytest.mark.parametrize("shared_browser", ["chromium"], indirect=True)


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def shared_browser(request, playwright, tmp_path_factory):
    with everyday(request.param, playwright, tmp_path_factory.mktemp(request.param)) as browser:
        yield browser


@pytest.fixture
def site(proxy, serve):
    server = serve(host="links.test")
    server.interfere = lambda arrival, forward: FORM
    proxy.add_site(kind="shaarli", url=server.url)
    return server


@pytest.fixture
def browser(shared_browser, proxy, site):
    shared_browser.pair(proxy)
    yield shared_browser
    shared_browser.reset()


def test_carrying_on_reloads_error_pages_and_leaves_a_half_written_bookmark(browser, proxy, site):
    writing = browser.open(f"{site.url}/add")
    writing.type("#title", "Half a tho")
    proxy.stop()
    failed = browser.open(f"{site.url}/list")
    assert "Add a bookmark" not in failed.text()
    popup = browser.popup().shows("Tagveil is not running")
    writing.click("#title")  # the tab in front, as under a real popup
    popup.run("document.getElementById('bypass').click()")
    popup.shows("You are carrying on")
    failed.shows("Add a bookmark")
    assert writing.run("document.getElementById('title').value") == "Half a tho"
    assert [each.path for each in site.arrivals].count("/add") == 1


def test_a_switch_that_fails_shows_the_mode_in_force(browser, proxy):
    proxy.set_site(mode="forge", audience="public")
    popup, good = browser.popup(), proxy.home.config.read_text()
    proxy.home.config.write_text(f"{good}\n[risk")
    popup.click("[value=off] + span")
    popup.shows("not confirmed: links is set to Forge")
    assert popup.run(CHOSEN) == proxy.status()["mode"] == "forge"

    proxy.home.config.write_text(good)
    proxy.stop()
    popup.click("[value=off] + span")
    assert "Switched off" not in popup.shows("links was last set to Forge").text()


def test_an_arrow_key_applies_nothing_until_it_is_confirmed(browser, proxy):
    proxy.set_site(mode="forge", audience="public")
    popup = browser.popup()
    popup.press("[value=forge]", "ArrowRight")
    popup.shows("Switch to Off").shows("It is still set to Forge")
    popup.press("[value=off]", "ArrowRight")
    popup.shows("Switch to Watch")
    assert proxy.status()["mode"] == "forge"
    popup.press("[value=watch]", "Enter")
    wait_until(lambda: proxy.status()["mode"] == "watch")


@one_browser
def test_the_last_of_several_quick_clicks_on_the_modes_holds(browser, proxy, monkeypatch):
    clicked, save, asked = threading.Event(), sites._save, []

    async def slow_at_first(engine, name, values):
        asked.append(values.given["mode"])
        if len(asked) == 1:
            await asyncio.to_thread(clicked.wait)
        return await save(engine, name, values)

    monkeypatch.setattr(sites, "_save", slow_at_first)
    popup = browser.popup()
    try:
        for mode in ("off", "watch", "forge"):
            popup.click(f"[value={mode}] + span")
    finally:
        clicked.set()
    wait_until(lambda: asked == ["off", "watch"] and proxy.status()["mode"] == "watch")
    popup.shows("Recommendations")  # fetched after the last save
    assert popup.run(CHOSEN) == "forge"


@one_browser
def test_a_double_click_on_pair_pairs_once(shared_browser, proxy, site):
    popup = shared_browser.popup()
    popup.type("#code", proxy.api("POST", "/codes")["code"])
    script = """() => {
        const real = fetch;
        window.pairings = 0;
        window.fetch = (url, options) => (pairings += url.includes("/pair?"), real(url, options));
    }"""
    popup.run(script)
    popup.page.dblclick("#pairing button")
    popup.shows("Open the dashboard")
    assert popup.run("[pairings, document.getElementById('error').hidden]") == [1, True]
    shared_browser.reset()


@one_browser
def test_unchecked_saves_show_on_the_badge_of_any_page(browser, proxy, serve):
    other = serve(host="other.test")
    other.interfere = lambda arrival, forward: FORM
    browser.open(other.url)
    browser.popup()
    assert browser.badge(other.url)[0] == ""
    proxy.set_site(keep_private=["health"])
    browser.popup().shows("have been going unchecked since")
    text, title = browser.badge(other.url)
    assert (text, "unchecked since" in title) == ("!", True)


def test_it_pairs_again_after_the_ports_change(browser, proxy, site, fence):
    proxy.stop()
    popup = browser.popup().shows(f"Start it with {proxy.home.command} run")
    proxy.configure("dashboard", port=free_port())
    proxy.configure("proxy", port=free_port())
    proxy.start()
    popup.click("#repair")
    popup.type("#code", proxy.api("POST", "/codes")["code"])
    popup.click("#pairing button")
    assert "Pairing code" not in popup.shows("Open the dashboard").text()
    browser.open(f"{site.url}/moved").shows("Add a bookmark")
    assert f"{site.url}/moved" in fence.targets


def test_a_code_with_a_character_missing_is_sent_nowhere(shared_browser, proxy):
    popup = shared_browser.popup()
    # The popup can reach no port at all from here on.
    popup.run("""void (window.asked = [], window.fetch = async (url) =>
        url.endsWith("pairing.json") ? Response.json({}) : Promise.reject(asked.push(url)))""")
    code = pairing.new_code(proxy.home, 8081)

    def answer_to(text):
        popup.run(f"(code.value = '{text}', document.forms.pairing.requestSubmit())")
        return wait_until(lambda: popup.run("document.getElementById('error').textContent"))

    for index in (index for index, character in enumerate(code) if character != "-"):
        assert "mistyped or incomplete" in answer_to(code[:index] + code[index + 1 :])
    assert popup.run("asked") == []
    for whole in (f" {code.lower()} ", code.replace("-", ""), code.replace("-", " ")):
        assert "not running on port 8081" in answer_to(whole)


def test_a_hung_tagveil_is_told_from_a_stopped_one(browser, proxy, site):
    browser.open(site.url)
    woken = threading.Event()
    proxy.loop.call_soon_threadsafe(woken.wait)
    try:
        browser.popup().shows("Tagveil is not answering").shows("Carry on without")
        assert browser.badge(site.url)[0] == "!"
    finally:
        woken.set()
    wait_until(lambda: "Open the dashboard" in browser.popup().text())


@one_browser
def test_a_hang_that_begins_between_two_calls_still_offers_to_carry_on(browser, proxy, site, monkeypatch):
    woken, status = threading.Event(), sites.status
    monkeypatch.setattr(sites, "status", lambda engine: woken.wait() and status(engine))
    try:
        browser.popup().shows("Tagveil is not answering").shows("Carry on without")
    finally:
        woken.set()
    wait_until(lambda: "Open the dashboard" in browser.popup().text())


@pytest.fixture
def user(proxy, site, shaarli):
    """Makes the site a real Shaarli, with a history."""
    site.site_port = shaarli.port
    site.behave()
    proxy.set_site(audience="public")
    user = ShaarliUser(site.url, **proxy.client_options()).log_in()
    for number in range(5):
        user.save(f"https://example.org/{number}", SPORTS)
    return user


def test_findings_come_first_and_nothing_says_that_all_is_well(user, browser, proxy, site):
    proxy.configure("risk", threshold_bits=50)
    browser.open(site.url)
    browser.popup().shows("clues may remain").shows("Tagveil has read").shows("Review your bookmarks")
    assert browser.badge(site.url)[0] == f"{proxy.status()['apparent_risk_bits']:.1f}"

    user.save("https://example.org/clinic", "hiv", DIAGNOSIS)
    wait_until(lambda: proxy.status()["findings"]["count"])
    popup = browser.popup().shows("sensitive: health")
    assert popup.run("document.querySelector('h2').innerText") == "1 bookmark may give you away"
    assert "clues may remain" not in popup.text()
    assert browser.badge(site.url) == ("1!", "Tagveil: 1 bookmark may give you away.")


def test_notifications_obey_the_setting_and_name_no_topic(user, browser, proxy):
    assert "Sports" in proxy.status()["warning"]
    for notify in (False, True):
        for threshold in (50, 0.7):
            proxy.configure("risk", notify=notify, threshold_bits=threshold)
            browser.popup()
        assert len(browser.notified()) == notify
    assert "Sports" not in json.dumps(browser.notified())


@one_browser
def test_a_failed_purge_stays_on_show(user, browser, proxy, site):
    proxy.set_site(mode="forge", rate=0.3)
    proxy.send()
    wait_until(lambda: proxy.decoys("posted"))
    site.interfere = lambda arrival, forward: (500, [], b"") if "delete" in arrival.path else forward()
    assert proxy.purge()["failed"]
    browser.open(site.url)
    for mode in ("watch", "off"):
        proxy.set_site(mode=mode)
        browser.popup().shows("A purge has not finished")
        assert browser.badge(site.url)[0] == "!"


@one_browser
def test_a_save_that_was_made_private_is_published_with_one_click(user, browser, proxy, site, shaarli):
    def private():
        return {each["title"] for each in shaarli.bookmarks() if each["private"]}

    proxy.set_site(keep_private=["health"])
    marked_up = f"<b>{DIAGNOSIS}</b> `too`"
    for number, title in enumerate((DIAGNOSIS, marked_up)):
        user.save(f"https://example.org/clinic/{number}", "hiv", title)
    wait_until(lambda: proxy.status()["hiding"]["caught"] == 2)
    browser.open(site.url)
    popup = browser.popup().shows("saved this as private").shows(marked_up)
    assert browser.badge(site.url)[0] == "!"
    assert private() == {DIAGNOSIS, marked_up}

    second_click = "new MouseEvent('click', {detail: 2})"
    popup.run(f"document.querySelector('.caught button:last-child').dispatchEvent({second_click})")
    popup.click(".caught button:first-child")  # the newest stays private
    wait_until(lambda: marked_up not in popup.text() and not popup.run("caught.inert"))
    popup.click(".caught button:last-child")
    assert "saved this as private" not in popup.shows("1 bookmark may give you away").text()
    assert private() == {marked_up}
