"""The dashboard's port, as a web page or another user of this computer could reach it."""

import os
import re
import time
from urllib.parse import urljoin

import httpx
import pytest

from proxy.api import browsers, decoys, insight, sites
from proxy.config import pairing
from tests.support.helpers import tagveil

SITE = "https://secret-links.test"


@pytest.fixture
def client(proxy):
    proxy.add_site(kind="shaarli", url=SITE)
    with httpx.Client(
        base_url=f"http://127.0.0.1:{proxy.ports.dashboard}", trust_env=False, verify=False
    ) as http:
        yield http


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def redeem(client, code, headers=None, **query):
    return client.post("/pair", headers={"Tagveil-Code": code, **(headers or {})}, params=query)


def new_code(proxy):
    return proxy.api("POST", "/codes")["code"]


def test_every_route_refuses_a_caller_without_a_key(proxy, client):
    routes = [route for module in (browsers, decoys, insight, sites) for route in module.router.routes]
    settings, token = proxy.home.config.read_bytes(), proxy.home.token()
    wrong = ["", "Bearer", "Bearer null", f"Bearer {token[:-1]}", token, f"Bearer {new_code(proxy)}"]
    wrong += [f"Bearer {pairing.pac_key(proxy.home)}", "Bearer ../token", "Bearer é".encode()]
    assert len(routes) > 20
    for route in routes:
        path, [method] = "/api" + route.path.replace("{name}", "links"), route.methods
        for offered in wrong:
            headers = {"Authorization": offered, "Cookie": f"token={token}"}
            reply = client.request(
                method, path, params={"token": token}, headers=headers, json={"mode": "off"}
            )
            assert reply.status_code == 401, (path, offered)
    assert proxy.home.config.read_bytes() == settings


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.test"},
        {"Host": "127.0.0.1.rebound.test:8081"},
        {"Origin": "https://page.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
    ids=str,
)
def test_a_web_page_is_refused_even_with_every_secret(proxy, client, headers):
    code, pac = new_code(proxy), proxy.api("GET", "/routes")["pac_url"]
    replies = [
        client.get(path, headers=headers | bearer(proxy.home.token()))
        for path in ("/", "/static/icon.svg", "/api/status", pac)
    ]
    replies += [client.options("/api/status", headers=headers)]
    replies += [redeem(client, code, headers) for _ in range(pairing.GUESSES)]
    for reply in replies:
        assert reply.status_code == 403
        assert "Tagveil" not in reply.text
        assert not any(name.startswith("access-control") for name in reply.headers)
    assert redeem(client, code).is_success


def test_the_dashboard_cannot_be_reached_through_the_proxy(proxy, client):
    options = {"proxy": f"http://127.0.0.1:{proxy.ports.proxy}", "trust_env": False, "verify": False}
    with httpx.Client(headers=bearer(proxy.home.token()), **options) as through:
        for host in ("127.0.0.1", "localhost"):
            reply = through.get(f"http://{host}:{proxy.ports.dashboard}/api/status")
            assert reply.status_code == 502
            assert SITE not in reply.text


def test_the_pages_hold_no_secret_and_cannot_be_framed(proxy, client):
    names, seen = ["/"], set()
    while names:
        seen.add(name := names.pop())
        reply = client.get(name)
        assert reply.status_code == 200
        assert proxy.home.token() not in reply.text
        assert SITE not in reply.text
        assert "set-cookie" not in reply.headers
        assert "frame-ancestors 'none'" in reply.headers["content-security-policy"]
        assert "unsafe" not in reply.headers["content-security-policy"]
        names += {urljoin(name, file) for file in re.findall(r'"(\.\.?/[\w./-]+)"', reply.text)} - seen
    assert "/static/vendor/preact.js" in seen
    for path in ("/static/..%2Fhome.py", "/static/%2E%2E/api/status", "/static/..%5Chome.py", "/static/"):
        assert client.get(path).status_code == 404


def test_a_code_works_once_however_it_is_typed(proxy, client):
    code = new_code(proxy)
    key = redeem(client, code.lower().replace("-", " ")).json()["key"]
    assert key != proxy.home.token()
    assert client.get("/api/status", headers=bearer(key)).json()["sites"]["links"]["url"] == SITE
    assert redeem(client, code).status_code == 401


def test_a_code_lapses(proxy, client):
    code, long_ago = new_code(proxy), time.time() - pairing.CODE_SECONDS - 1
    for file in (proxy.home.data / "codes").iterdir():
        os.utime(file, (long_ago, long_ago))
    assert redeem(client, code).status_code == 401


def test_a_few_wrong_guesses_cancel_the_code(proxy, client):
    for guesses, status in ((pairing.GUESSES, 401), (pairing.GUESSES - 1, 200)):
        code = new_code(proxy)
        for _ in range(guesses):
            assert redeem(client, "0000-0000").status_code == 401
        assert redeem(client, code).status_code == status


def test_only_an_extensions_key_outlives_a_restart_and_it_can_be_revoked(proxy, client):
    passing = redeem(client, new_code(proxy)).json()["key"]
    lasting = redeem(client, tagveil("pair").stdout.strip(), lasting=True).json()["key"]
    proxy.restart()
    assert client.get("/api/status", headers=bearer(passing)).status_code == 401
    assert client.get("/api/status", headers=bearer(lasting)).status_code == 200
    for file in filter(lambda each: each.is_file(), proxy.home.data.rglob("*")):
        assert lasting.encode() not in file.name.encode() + file.read_bytes()
    assert "phone (1)" in tagveil("pair", "--revoke").stdout
    assert client.get("/api/status", headers=bearer(lasting)).status_code == 401


def test_the_pac_file_needs_its_own_key(proxy, client):
    for query in ({}, {"key": "é"}, {"key": proxy.home.token()}):
        assert client.get("/proxy.pac", params=query).status_code == 401
    address = tagveil("pac").stdout.strip()
    assert proxy.home.token() not in address
    assert SITE in client.get(address).text


def test_run_prints_a_link_that_works_and_never_the_token(proxy_process):
    proxy = proxy_process.start()
    proxy.api("GET", "/status")
    printed = proxy.output.read_text() + tagveil("dashboard", "--print").stdout
    links = re.findall(r"(http://\S+)/#code=(\S+)", printed)
    assert len(links) == 2
    assert proxy.home.token() not in printed
    for address, code in links:
        with httpx.Client(base_url=address, trust_env=False, verify=False) as client:
            assert redeem(client, code).is_success


def test_the_dashboards_code_stays_off_the_browsers_command_line(proxy, tmp_path, monkeypatch):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    assert "#code=" in tagveil("dashboard").stdout
    page = proxy.home.data / "start.html"
    assert (tmp_path / "opened").read_text().strip() == page.as_uri()
    assert ("#code=" in page.read_text(), page.stat().st_mode & 0o077) == (True, 0)
