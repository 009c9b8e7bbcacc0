"""The dashboard, published by the real nginx over HTTPS, on a screen of a phone's size."""

import httpx
from playwright.sync_api import expect

from tests.support.browsers import link_to
from tests.support.front_server import make_certificate
from tests.support.helpers import tagveil
from tests.support.shaarli_server import free_port
from tests.support.web_servers import WebServer


def test_a_phone_pairs_once_and_a_warnings_link_then_opens_its_screen(proxy, page, chromium, tmp_path):
    url = f"https://localhost:{(port := free_port())}/tagveil"
    proxy.add_site(kind="shaarli", url="https://links.test")
    proxy.configure("dashboard", url=url)
    text = tagveil("dashboard", "--for", "nginx").stdout
    certificate, _ = make_certificate(tmp_path)
    page.goto(link_to(proxy))
    page.get_by_role("link", name="Phone").click()
    page.get_by_role("button", name="Show a QR code").click()
    expect(page.get_by_role("img", name="QR code")).to_be_visible()
    invitation = page.get_by_text(f"{url}/#code=").inner_text()
    with (
        WebServer("nginx", tmp_path / "nginx", port, text, certificate),
        chromium.new_context(ignore_https_errors=True, viewport={"width": 360, "height": 700}) as context,
        httpx.Client(base_url=url, verify=False, trust_env=False) as stranger,
    ):
        phone = context.new_page()
        phone.goto(invitation)
        expect(phone.get_by_role("heading", name="links", exact=True)).to_be_visible()
        phone.goto("about:blank")
        proxy.restart()
        phone.goto(f"{url}/#site=links&view=hidden")
        expect(phone.locator('nav[aria-label="Views"] [aria-current="page"]')).to_have_text("Hidden")

        key = {"Authorization": "Bearer " + phone.evaluate("localStorage.getItem('key')")}
        assert stranger.get("/api/status").status_code == 401
        assert stranger.post("/pair", headers={"Tagveil-Code": invitation[-9:]}).status_code == 401
        assert stranger.get("/api/status", headers=key | {"Origin": "https://links.test"}).status_code == 403
        assert stranger.get("/api/status", headers=key).status_code == 200
        tagveil("pair", "--revoke")
        assert stranger.get("/api/status", headers=key).status_code == 401
