"""What the browser tests share."""

import json
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager

from proxy.config.pairing import dashboard_link
from tests.support.helpers import missing
from tests.support.shaarli_server import wait_until

SPORTS = "cycling marathon triathlon football tennis swimming rugby golf hockey baseball basketball skiing"

# No name is looked up: ours lead to this machine, and the others nowhere.
CHROMIUM_FLAGS = [
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--password-store=basic",
]
FIREFOX_FLAGS = ["--headless", "--marionette", "--remote-allow-system-access"]
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.dns.localDomains": "plain.test",
    "network.trr.mode": 5,
    "marionette.port": 0,
}


def program(name):
    return shutil.which(name) or missing(f"needs Debian's {name}")


def link_to(proxy, address=""):
    return dashboard_link(proxy.home, proxy.ports.dashboard) + address


@contextmanager
def tagveil_browser(log, *arguments):
    """`tagveil browser`, running. What it prints is in `log`."""
    with log.open("wb") as output:
        command = [sys.executable, "-m", "tagveil", "browser", *map(str, arguments)]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def announced_port(file):
    """The port that a browser writes to its profile once it listens. The file is removed for next time."""
    port = wait_until(lambda: file.exists() and file.read_text().split(), 90)[0]
    file.unlink()
    return int(port)


class Extension:
    """Ours, in a Chromium under Playwright."""

    def __init__(self, context):
        def ours(worker):
            return worker.url.endswith("/background.js")

        self.context = context
        self.worker = next(filter(ours, context.service_workers), None) or context.wait_for_event(
            "serviceworker", ours
        )

    def popup(self):
        """In a tab, since Playwright cannot see the real one."""
        page = self.context.new_page()
        page.goto(self.worker.url.replace("background.js", "popup.html"))
        page.locator("#loading").wait_for(state="hidden")
        return page

    def badge(self, page):
        script = """async (url) => {
            const tab = (await chrome.tabs.query({})).find((each) => each.url === url);
            return tab && chrome.action.getBadgeText({tabId: tab.id});
        }"""
        return self.worker.evaluate(script, page if isinstance(page, str) else page.url)

    def notifications(self):
        return list(self.worker.evaluate("chrome.notifications.getAll()"))

    def proxy_setting(self):
        return self.worker.evaluate("chrome.proxy.settings.get({})")


def fence_in_firefox(profile):
    profile.mkdir(parents=True)
    lines = (
        f"user_pref({json.dumps(key)}, {json.dumps(value)});\n" for key, value in FIREFOX_PREFERENCES.items()
    )
    (profile / "prefs.js").write_text("".join(lines))


class FirefoxError(Exception):
    pass


class Firefox:
    """Just enough of Marionette, Firefox's remote control: JSON messages, each after its length."""

    def __init__(self, profile):
        self._socket = socket.create_connection(
            ("127.0.0.1", announced_port(profile / "MarionetteActivePort"))
        )
        self._stream = self._socket.makefile("rb")
        self._read()
        self.send("WebDriver:NewSession")

    def _read(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 0, command, parameters]).encode()
        self._socket.sendall(b"%d:%b" % (len(message), message))
        _, _, error, result = self._read()
        if error:
            raise FirefoxError(f"{error['error']}: {error['message']}")
        return result

    def run(self, script, *arguments):
        return self.send("WebDriver:ExecuteScript", script=script, args=arguments, sandbox=None)["value"]

    def text(self):
        return self.run("return document.body?.innerText") or ""  # null while the page changes

    def text_at(self, url):
        self.send("WebDriver:Navigate", url=url)
        return self.text()

    def in_chrome(self, script, *arguments):
        """Run a script in the browser's own window."""
        self.send("Marionette:SetContext", value="chrome")
        try:
            return self.run(script, *arguments)
        finally:
            self.send("Marionette:SetContext", value="content")

    def quit(self):
        self.send("Marionette:Quit")
        self._stream.close()
        self._socket.close()
