"""`tagveil browser`, with the real Chromium and Firefox."""

import json
import sqlite3
import ssl
import subprocess
from contextlib import closing, suppress

import httpx
import psutil
import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from playwright.sync_api import Error, expect

from proxy.config.certificates import KEY_FILE
from proxy.config.signing import Signer, pem
from tagveil.browser import chromium, firefox
from tagveil.browser.trusted import Trusted
from tests.support.browsers import (
    CHROMIUM_FLAGS,
    FIREFOX_FLAGS,
    Extension,
    Firefox,
    FirefoxError,
    announced_port,
    fence_in_firefox,
    program,
    tagveil_browser,
)
from tests.support.fence import Fence
from tests.support.front_server import make_certificate
from tests.support.helpers import tagveil
from tests.support.shaarli_server import wait_until


@pytest.fixture
def urls(proxy, serve, tmp_path):
    """One site is configured, and `later` is for a second. `outside` is tunnelled, and bears our CA's signature.

    A home CA has signed for `home`, which is a site that is switched off, and for `forged`, which is no site.
    """
    certificate, tls = make_certificate(tmp_path, ["localhost", "*.home.test", "links.home.test"])
    local, signer = serve(tls=tls, host="localhost").url, Signer.create({"localhost"})
    proxy.stop()
    (proxy.home.ca / KEY_FILE).write_bytes(signer.pem())  # the one way to know a key of ours
    proxy.configure("sites", "links", kind="shaarli", url=local, ca_file=str(certificate))

    def signed(host, signer=signer):
        (tmp_path / "leaf.pem").write_bytes(signer.certify(host))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(tmp_path / "leaf.pem")
        return serve(tls=context, host=host).url

    home_ca, ca_file = Signer.create({"nas.test", "bank.test"}), tmp_path / "home-ca.crt"
    ca_file.write_bytes(pem(home_ca.certificate))
    home = signed("nas.test", home_ca)
    proxy.configure("sites", "nas", kind="shaarli", url=home, mode="off", ca_file=str(ca_file))
    proxy.start()
    return {
        "local": local,
        "later": serve(tls=tls, host="links.home.test").url,
        "later_ca_file": str(certificate),
        "permitted": signed("localhost"),
        "outside": signed("bank.test"),
        "home": home,
        "forged": signed("bank.test", home_ca),
    }


def titles(address):
    return [target["title"] for target in httpx.get(f"{address}/json", trust_env=False, verify=False).json()]


def test_chromium_is_ready_to_use_and_follows_a_new_ca(playwright, proxy, urls, tmp_path):
    log, profile = tmp_path / "log", proxy.home.data / "browser" / "chromium" / "profile"
    flags = ["--headless=new", "--remote-debugging-port=0", *CHROMIUM_FLAGS]

    def connect():
        address = f"http://127.0.0.1:{announced_port(profile / 'DevToolsActivePort')}"
        # Playwright hangs if it attaches while the first tab is still loading.
        wait_until(lambda: "links · Tagveil" in titles(address))
        return playwright.chromium.connect_over_cdp(address)

    def visit(name):
        return browser.contexts[0].new_page().goto(urls[name])

    def close():
        with suppress(Error):
            browser.new_browser_cdp_session().send("Browser.close")

    with tagveil_browser(log, "--use", program("chromium"), "--", *flags) as command:
        browser = connect()
        expect(browser.contexts[0].pages[0].get_by_role("heading", name="links")).to_be_visible()
        extension = Extension(browser.contexts[0])
        assert visit("local").security_details()["issuer"].startswith("Tagveil CA")
        wait_until(lambda: extension.badge(urls["local"] + "/") == "…")
        assert extension.worker.evaluate("chrome.action.getUserSettings()")["isOnToolbar"]
        assert visit("permitted").text() == visit("home").text() == "hello"
        for name in ("outside", "forged"):
            with pytest.raises(Error, match="ERR_CERT_"):
                visit(name)
        assert "already open" in tagveil("browser", "--use", "chromium").stderr

        proxy.add_site("later", kind="shaarli", url=urls["later"], ca_file=urls["later_ca_file"])
        wait_until(lambda: "open again" in log.read_text())
        close()
        browser = connect()
        assert visit("later").security_details()["issuer"].startswith("Tagveil CA")
        assert visit("local").security_details()["issuer"].startswith("Tagveil CA")

        proxy.stop()
        popup = Extension(browser.contexts[0]).popup()
        popup.get_by_role("button", name="Carry on without").click()
        expect(popup.locator("#trouble")).to_contain_text("You are carrying on")
        assert visit("later").security_details()["issuer"] == "Home server"  # its ca_file is trusted
        wait_until(lambda: "The proxy has stopped" in log.read_text())
        close()
        assert command.wait() == 0
    assert proxy.home.token() not in log.read_text()


def badge_in(firefox):
    script = """const id = "tagveil@tagveil.invalid", extension = WebExtensionPolicy.getByID(id).extension;
        const action = extension.apiManager.global.browserActionFor(extension).action;
        return action.getProperty(gBrowser.selectedTab, "badgeText");"""
    return firefox.in_chrome(script)


def use_proxy(firefox, port):
    """None is the system's settings, as in a new profile."""
    script = """const [port] = arguments;
        Services.prefs.clearUserPref("network.proxy.allow_hijacking_localhost");
        Services.prefs.setIntPref("network.proxy.type", port ? 1 : 5);
        if (port) Services.prefs.setIntPref("network.proxy.http_port", port);"""
    firefox.in_chrome(script, port)


def test_firefox_is_ready_to_use_and_follows_a_new_ca(proxy, urls, serve, fence, tmp_path):
    program("certutil")
    log, profile = tmp_path / "log", proxy.home.data / "browser" / "firefox" / "profile"
    fence_in_firefox(profile)
    with tagveil_browser(log, "--use", program("firefox-esr"), "--", *FIREFOX_FLAGS) as command:
        firefox = Firefox(profile)
        wait_until(lambda: firefox.run("return document.title") == "links · Tagveil")
        assert firefox.text_at(urls["local"]) == "hello"
        wait_until(lambda: badge_in(firefox) == "…")
        assert firefox.text_at(urls["permitted"]) == firefox.text_at(urls["home"]) == "hello"
        for name in ("outside", "forged"):
            with pytest.raises(FirefoxError, match=r"insecure certificate|nssFailure"):
                firefox.text_at(urls[name])

        site, other = serve(host="plain.test").url, serve(host="plain.test").url
        proxy.add_site("plain", kind="shaarli", url=site)
        proxy.add_site("later", kind="shaarli", url=urls["later"], ca_file=urls["later_ca_file"])
        wait_until(lambda: "open again" in log.read_text())
        firefox.quit()
        firefox = Firefox(profile)
        assert firefox.text_at(urls["later"]) == "hello"
        assert firefox.text_at(urls["local"]) == "hello"
        proxy.set_site("later", mode="off")  # now the browser meets the server's own certificate
        assert firefox.text_at(f"{urls['later']}/off") == "hello"

        # With no proxy of the profile's own, as in an everyday Firefox, the extension does the routing.
        use_proxy(firefox, None)
        popup = firefox.in_chrome(
            'return WebExtensionPolicy.getByID("tagveil@tagveil.invalid").getURL("popup.html")'
        )

        def open_popup(expected):
            firefox.text_at(popup)
            wait_until(lambda: expected in firefox.text())

        open_popup("route a site on this computer")
        assert firefox.text_at(f"{site}/a") == firefox.text_at(f"{other}/a") == "hello"
        assert f"{site}/a" in fence.targets
        assert f"{other}/a" not in fence.targets

        with Fence() as theirs:
            theirs.ports |= fence.ports
            use_proxy(firefox, theirs.server_address[1])
            open_popup("already uses a proxy")
            firefox.text_at(f"{site}/theirs")
            assert f"{site}/theirs" in theirs.targets
            use_pac = """Services.prefs.setStringPref("network.proxy.autoconfig_url", arguments[0]);
                Services.prefs.setIntPref("network.proxy.type", 2);"""
            firefox.in_chrome(use_pac, proxy.api("GET", "/routes")["pac_url"])
        open_popup("route a site on this computer")
        assert firefox.text_at(f"{site}/pac") == firefox.text_at(f"{other}/pac") == "hello"
        assert {f"{site}/pac", f"{other}/pac"} <= set(fence.targets)  # the file keeps the upstream
        use_proxy(firefox, None)
        open_popup("route a site on this computer")

        proxy.stop()
        with pytest.raises(FirefoxError, match="proxyConnectFailure"):
            firefox.text_at(f"{site}/b")
        open_popup("Tagveil is not running")
        firefox.run('document.getElementById("bypass").click()')
        wait_until(lambda: "You are carrying on" in firefox.text())
        assert firefox.text_at(f"{site}/c") == "hello"
        assert f"{site}/c" in fence.targets
        firefox.quit()
        assert command.wait() == 0


def fake_browser(folder, script):
    path = folder / "chromium"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def test_the_proxy_is_started_for_the_browser_and_stopped_after_it(proxy_process, tmp_path):
    home = proxy_process.home
    browser = fake_browser(
        tmp_path, f'cp "{home.data}/running.json" "{tmp_path}"; echo "$@" > "{tmp_path}/said"'
    )
    assert tagveil("browser", "--use", browser).returncode == 0
    port, arguments = (
        json.loads((tmp_path / "running.json").read_text())["proxy"],
        (tmp_path / "said").read_text(),
    )
    assert f"--proxy-server=http://127.0.0.1:{port}" in arguments
    assert "ignore-certificate" not in arguments
    assert home.token() not in arguments
    assert "code=" not in arguments
    assert home.running() is None


def test_a_proxy_that_dies_is_reported_and_started_again(proxy_process, tmp_path):
    log, opened, home = tmp_path / "log", tmp_path / "opened", proxy_process.home
    with tagveil_browser(
        log, "--use", fake_browser(tmp_path, f'touch "{opened}"; exec sleep 300')
    ) as command:
        wait_until(opened.exists, 60)
        (first,) = (each for each in psutil.Process(command.pid).children() if each.cmdline()[-1] == "run")
        first.kill()
        # This home takes any free port, so the browser must follow.
        wait_until(lambda: "The proxy has a new port" in log.read_text(), 60)
        assert "The proxy stopped with status -9. Starting it again." in log.read_text()
        assert home.running()
    assert home.running() is None


def test_a_profile_forgets_what_we_no_longer_trust_and_keeps_the_users_own(tmp_path):
    program("certutil")
    ours, next_one = (Signer.create({host}).certificate for host in ("a.test", "b.test"))
    ca_file, theirs = (
        x509.load_pem_x509_certificate(make_certificate(tmp_path)[0].read_bytes()) for _ in "12"
    )
    store, certutil = tmp_path / "Default" / "ServerCertificate", ["certutil", "-d", f"sql:{tmp_path}"]

    def trust(*certificates):
        chromium.trust(tmp_path, certificates)
        firefox.trust(tmp_path, Trusted(set(certificates), {}))

    trust(ours, ca_file)
    with closing(sqlite3.connect(store)) as database, database:
        database.execute(
            "INSERT INTO certificates VALUES ('theirs', ?, '')", [theirs.public_bytes(Encoding.DER)]
        )
    other = Signer.create({"c.test"}).certificate
    subprocess.run([*certutil, "-A", "-a", "-n", "Theirs", "-t", "C,,"], input=pem(other), check=True)
    trust(next_one)
    with closing(sqlite3.connect(store)) as database:
        kept = {
            x509.load_der_x509_certificate(der)
            for (der,) in database.execute("SELECT der_cert FROM certificates")
        }
    assert kept == {theirs, next_one}
    listed = subprocess.run([*certutil, "-L"], capture_output=True, text=True, check=True).stdout
    assert (listed.count("Tagveil CA"), "Theirs" in listed) == (1, True)


def test_failures_name_their_cause(proxy, tmp_path):
    assert "--use" in tagveil("browser", "--use", tmp_path / "absent").stderr
    failed = tagveil("browser", "--use", fake_browser(tmp_path, "echo no display >&2; exit 3"))
    assert (failed.returncode, "no display" in failed.stderr) == (1, True)
    assert "holds other files" in tagveil("extension", tmp_path).stderr


def test_the_users_own_proxy_is_not_bypassed(proxy_process, tmp_path, monkeypatch):
    proxy_process.configure("proxy", upstream=None)
    with Fence() as theirs:
        monkeypatch.setenv("https_proxy", theirs.url)
        refused = tagveil("browser", "--use", fake_browser(tmp_path, f'touch "{tmp_path}/opened"'))
    assert "upstream" in refused.stderr
    assert not (tmp_path / "opened").exists()
