"""Adding, changing and removing a site in the dashboard."""

import base64
import subprocess

from playwright.sync_api import expect

from tests.support.browsers import link_to
from tests.support.front_server import FrontServer
from tests.support.shaarli_server import ShaarliUser, wait_until


def sites(proxy):
    return {name: (site["kind"], site["url"]) for name, site in proxy.api("GET", "/status")["sites"].items()}


def paste(page, address):
    page.get_by_label("Its address").fill(address)
    page.keyboard.press("Enter")


def test_a_pasted_address_is_checked(page, proxy, fence, start_shaarli):
    port = start_shaarli(path="/links").port
    fence.ports.add(port)
    page.goto(link_to(proxy))
    failure = page.locator("form .notice.bad")
    for address, cause in (("my links", "not a web address"), (f"http://a.test:{port}/other", "no page at")):
        paste(page, address)
        expect(failure).to_contain_text(cause)
    page.get_by_label("Kind of site").select_option("linkding")
    paste(page, f"http://a.test:{port}/links")
    expect(failure).to_contain_text("a Shaarli site, not linkding")
    assert sites(proxy) == {}

    page.get_by_label("Kind of site").select_option("")
    pasted = {
        f"http://a.test:{port}/links/login": "a.test",
        f"http://b.test:{port}/links/?": "b.test",
        f"http:/c.test:{port}/links": "c.test",
        f"bücher.test:{port}/links": "xn--bcher-kva.test",
    }
    for address, host in pasted.items():
        paste(page, address)
        expect(page.get_by_text(f"a Shaarli site, at http://{host}:{port}/links.")).to_be_visible()
        page.get_by_role("link", name="Add a site").click()
    paste(page, f"a.test:{port}/links/tags/cloud")
    expect(failure).to_contain_text("You already have this site, as “shaarli”")
    assert list(sites(proxy).values()) == [("shaarli", f"http://{h}:{port}/links") for h in pasted.values()]

    paste(page, "https://down.test/login")
    expect(failure).to_contain_text("cannot reach down.test")
    page.get_by_label("Kind of site").select_option("linkding")
    paste(page, "https://down.test/login")
    page.get_by_role("button", name="Go ahead").click()
    expect(page.get_by_role("heading", name="Added “linkding”")).to_be_visible()
    assert sites(proxy)["linkding"] == ("linkding", "https://down.test")


def test_a_site_behind_basic_authentication_is_added_with_its_password(page, proxy, shaarli):
    password = "a#b/c@d"
    wanted = "Basic " + base64.b64encode(f"me:{password}".encode()).decode()
    asks = 401, [("WWW-Authenticate", 'Basic realm="home"')], b""
    with FrontServer(shaarli.port) as front:
        front.interfere = lambda arrival, forward: (
            forward() if arrival.headers["authorization"] == wanted else asks
        )
        page.goto(link_to(proxy))
        paste(page, front.url)
        expect(page.locator("form .notice.bad")).to_contain_text("Basic authentication")
        page.get_by_label("Web server's login").fill("me")
        page.get_by_label("Its password").fill(password)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Added “shaarli”")).to_be_visible()
        expect(page.locator("#toast")).to_contain_text("The web server's password is")
        assert sites(proxy) == {"shaarli": ("shaarli", front.url)}


def test_a_site_is_changed_and_removed(page, proxy, start_shaarli):
    old, new = start_shaarli(), start_shaarli()
    proxy.add_site(kind="shaarli", url=old.url)
    ShaarliUser(old.url, **proxy.client_options()).log_in().save("https://example.org/", "hiv")
    page.goto(link_to(proxy))
    expect(page.get_by_role("heading", name="1 bookmark may give you away")).to_be_visible()

    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Minutes between checks").fill("0")
    page.keyboard.press("Enter")
    expect(page.locator("form .notice.bad")).to_contain_text(
        "Nothing was changed. The minutes between checks:"
    )
    page.get_by_label("Your words").fill("lupus, Little Snoring,")
    page.keyboard.press("Enter")
    wait_until(lambda: proxy.api("GET", "/findings")["words"] == ["lupus", "Little Snoring"])
    paste(page, f"{new.url}/login")
    page.get_by_role("button", name="Change it").click()
    wait_until(lambda: sites(proxy) == {"links": ("shaarli", new.url)})
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("heading", name="Not connected yet")).to_be_visible()

    page.get_by_role("link", name="Settings").click()
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_role("heading", name="See what your bookmarks give away")).to_be_visible()
    assert sites(proxy) == {}


def test_a_command_on_screen_works_as_shown(page, proxy, tmp_path, monkeypatch):
    page.goto(link_to(proxy, "&view=setup"))
    shown = page.locator("code", has_text=" pac").inner_text()
    monkeypatch.delenv("TAGVEIL_HOME")  # as in another terminal
    monkeypatch.setenv("HOME", str(tmp_path))
    printed = subprocess.run(shown, shell=True, check=True, capture_output=True, text=True).stdout
    assert proxy.api("GET", "/routes")["pac_url"] in printed
