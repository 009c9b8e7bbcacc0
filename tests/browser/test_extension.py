"""The real extension in an everyday Chromium, which has no proxy flag of ours."""

import itertools
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import Error, expect

from proxy.config import pairing
from proxy.config.certificates import authorities
from tagveil.browser.chromium import trust
from tests.support.browsers import CHROMIUM_FLAGS, SPORTS, program
from tests.support.everyday import everyday_chromium
from tests.support.fence import Fence
from tests.support.front_server import make_certificate
from tests.support.shaarli_server import LOGIN, PASSWORD, wait_until


@pytest.fixture
def launch(playwright, proxy, tmp_path):
    with ExitStack() as stack:

        def start(*flags, paired=True, **variables):
            code = pairing.new_code(proxy.home, proxy.ports.dashboard) if paired else None
            trusted = [each.certificate for each in authorities(proxy.home)]
            return stack.enter_context(
                everyday_chromium(playwright, tmp_path, trusted, *flags, code=code, **variables)
            )

        yield start


def name_the_host(arrival, forward):
    """As a reverse proxy does, so that Shaarli knows its own name."""
    arrival.headers["X-Forwarded-Host"] = arrival.headers["Host"]
    return forward()


def test_save_be_warned_forge_from_the_popup_and_see_the_decoys(launch, proxy, shaarli, serve, tmp_path):
    certificate, tls = make_certificate(tmp_path, ["links.test"])
    front = serve(shaarli.port, tls, "links.test")
    front.interfere, url = name_the_host, front.url
    proxy.add_site(kind="shaarli", url=url, ca_file=str(certificate))
    proxy.configure("risk", notify=True)
    extension = launch(paired=False)

    popup = extension.popup()
    popup.get_by_label("Pairing code").fill(f"{proxy.ports.dashboard}-AAAA-AAAA")
    popup.keyboard.press("Enter")
    expect(popup.get_by_role("alert")).to_contain_text("mistyped")
    popup.get_by_label("Pairing code").fill(proxy.api("POST", "/codes")["code"].lower())
    popup.keyboard.press("Enter")
    expect(popup.get_by_role("heading", name="No bookmarks read yet")).to_be_visible()

    page = extension.context.new_page()
    assert page.goto(f"{url}/login").security_details()["issuer"].startswith("Tagveil CA")
    page.locator("#login-form [name=login]").fill(LOGIN)
    page.locator("#login-form [name=password]").fill(PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    wait_until(lambda: extension.badge(page) == "…")
    assert extension.notifications() == []
    for number in range(5):
        page.goto(f"{url}/admin/shaare?post=https://example.org/{number}&title=Race")
        page.locator("[name=lf_tags]").fill(SPORTS)
        page.locator("[name=lf_title]").focus()
        with page.expect_navigation():
            page.locator("[name=save_edit]").click()
    assert len(shaarli.bookmarks()) == 5
    before = proxy.status()["apparent_risk_bits"]
    wait_until(lambda: extension.badge(page) == f"{before:.1f}")
    wait_until(lambda: extension.notifications() == ["risk:links"])

    popup = extension.popup()
    expect(popup.locator("#standing")).to_contain_text(
        re.compile("Your profile stands out.*because of Sports", re.S)
    )
    popup.get_by_text("Forge", exact=True).click()
    popup.get_by_label("Hide from").select_option("public")
    popup.get_by_role("slider").fill("30")
    expect(popup.locator("#effect")).to_contain_text("Recommendations")
    popup.get_by_role("button", name="Continue").click()
    expect(popup.locator("#notices")).to_contain_text("Decoys will be public")
    assert proxy.status()["mode"] == "watch"
    popup.get_by_role("button", name="Agree").click()
    expect(popup.locator("#consent")).to_be_hidden()
    assert (proxy.status()["mode"], proxy.status()["rate"]) == ("forge", 0.3)

    with extension.context.expect_page() as opened:
        popup.get_by_role("button", name="Open the dashboard").click()
    dashboard = opened.value
    dashboard.get_by_role("link", name="Decoys", exact=True).click()
    dashboard.get_by_role("button", name="Post them now").click()
    dashboard.get_by_role("button", name="Post now").click()
    expect(dashboard.get_by_text(re.compile(r"^Posted \d+ decoys?\."))).to_be_visible()
    decoys = shaarli.bookmarks()[5:]
    assert decoys
    expect(dashboard.locator(".pill.posted")).to_have_count(len(decoys))
    expect(dashboard.get_by_role("link", name=decoys[0]["title"], exact=True)).to_be_visible()

    page.bring_to_front()
    page.goto(url)
    expect(page.locator("details.tagveil-decoy:not([open])")).to_have_count(len(decoys))
    expect(page.locator(".linklist-item-title:visible")).to_have_count(5)
    after = proxy.status()["apparent_risk_bits"]
    assert after < before
    wait_until(lambda: extension.badge(page) == f"{after:.1f}")


def test_only_switched_on_sites_are_routed_and_a_stopped_proxy_can_be_gone_round(launch, proxy, serve, fence):
    site, local = serve(host="links.test"), serve(host="localhost")
    proxy.add_site(kind="shaarli", url=site.url)
    proxy.add_site("local", kind="shaarli", url=local.url)
    proxy.configure("risk", notify=True)
    extension = launch()
    popup, page = extension.popup(), extension.context.new_page()

    numbers = itertools.count()

    def is_routed(url):
        fresh = f"{url}/{next(numbers)}"
        assert page.goto(fresh).text() == "hello"
        return fresh in fence.targets

    assert is_routed(site.url)
    assert not is_routed(site.url.replace("links.test", "notlinks.test"))
    assert not is_routed(serve(host="links.test").url)
    assert not is_routed(local.url)
    wait_until(lambda: extension.badge(page) == "!")
    popup.get_by_label("Site", exact=True).select_option("local")
    expect(popup.locator("#trouble")).to_contain_text("browser for a window that works")

    popup.get_by_label("Site", exact=True).select_option("links")
    popup.get_by_text("Off", exact=True).click()
    expect(popup.get_by_role("heading", name="Switched off")).to_be_visible()
    assert not is_routed(site.url)
    popup.get_by_text("Watch", exact=True).click()
    expect(popup.get_by_role("heading", name="No bookmarks read yet")).to_be_visible()

    proxy.stop()
    page.bring_to_front()
    with pytest.raises(Error, match="ERR_PROXY_CONNECTION_FAILED"):
        page.goto(site.url)
    wait_until(lambda: extension.notifications() == ["down"])
    popup = extension.popup()
    expect(popup.locator("#trouble")).to_contain_text("Tagveil is not running")
    popup.get_by_role("button", name="Carry on without").click()
    expect(popup.locator("#trouble")).to_contain_text("You are carrying on")
    page = extension.context.new_page()
    assert is_routed(site.url)  # Tagveil is stopped, so the browser went to its upstream by itself

    proxy.start()
    extension.popup()
    assert f"127.0.0.1:{proxy.ports.proxy}" in extension.proxy_setting()["value"]["pacScript"]["data"]
    pairing.unpair_all(proxy.home)
    expect(extension.popup().get_by_label("Pairing code")).to_be_visible()
    assert extension.proxy_setting()["value"] == {"mode": "system"}


@pytest.mark.parametrize("way", ["flag", "system"])
def test_a_proxy_that_the_browser_already_has_is_left_in_place(launch, proxy, serve, way):
    site = serve(host="links.test")
    proxy.add_site(kind="shaarli", url=site.url)
    with Fence() as theirs:
        theirs.ports.add(site.server_port)
        extension = launch(f"--proxy-server={theirs.url}") if way == "flag" else launch(http_proxy=theirs.url)
        expect(extension.popup().locator("#trouble")).to_contain_text("already uses a proxy")
        assert extension.proxy_setting()["levelOfControl"] == "controllable_by_this_extension"
        extension.context.new_page().goto(site.url)
        assert "links.test" in theirs.hosts


def test_the_pac_file_routes_without_the_extension_and_keeps_the_upstream(
    playwright, proxy, serve, fence, tmp_path
):
    certificate, tls = make_certificate(tmp_path, ["xn--bcher-kva.test"])
    site, other = serve(tls=tls, host="xn--bcher-kva.test"), serve(host="other.test")
    proxy.add_site(kind="shaarli", url=f"https://bücher.test:{site.server_port}", ca_file=str(certificate))
    trust(tmp_path / "profile", [each.certificate for each in authorities(proxy.home)])
    flags = [*CHROMIUM_FLAGS, f"--proxy-pac-url={proxy.api('GET', '/routes')['pac_url']}"]
    with playwright.chromium.launch_persistent_context(
        tmp_path / "profile", executable_path=program("chromium"), args=flags
    ) as context:
        assert context.pages[0].goto(site.url).security_details()["issuer"].startswith("Tagveil CA")
        proxy.stop()
        assert context.pages[0].goto(other.url).text() == "hello"
        assert "other.test" in fence.hosts
