"""A user's own Chromium or Firefox with the extension loaded, behind one interface."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import Error

from proxy.config.home import Ports
from tagveil.browser import chromium, firefox
from tagveil.browser.extension_files import FIREFOX_ID, write_extension
from tagveil.browser.trusted import Trusted
from tests.support.browsers import (
    CHROMIUM_FLAGS,
    FIREFOX_FLAGS,
    Extension,
    Firefox,
    FirefoxError,
    fence_in_firefox,
    program,
)
from tests.support.shaarli_server import wait_until

WEB = "(globalThis.browser ?? chrome)"
_RECORDER = """
const create = web.notifications.create.bind(web.notifications);
web.notifications.create = async (id, options) => {
  const { notified } = await web.storage.local.get({ notified: [] });
  await web.storage.local.set({ notified: [...notified, options] });
  return create(id, options);
};
"""


def _record_notifications(extension):
    with (extension / "signs.js").open("a") as script:
        script.write(_RECORDER)


def _unproxied():
    plain = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    return plain | {"XDG_CURRENT_DESKTOP": "none"}


@contextmanager
def everyday_chromium(playwright, folder, certificates=(), *flags, code=None, **variables):
    write_extension(folder / "extension", "chromium", code)
    _record_notifications(folder / "extension")
    chromium.trust(folder / "profile", certificates)
    with playwright.chromium.launch_persistent_context(
        folder / "profile",
        executable_path=program("chromium"),
        args=[*CHROMIUM_FLAGS, f"--load-extension={folder / 'extension'}", *flags],
        ignore_default_args=["--disable-extensions"],
        env=_unproxied() | variables,
    ) as context:
        yield Extension(context)


@contextmanager
def everyday(family, playwright, folder, certificates=()):
    if family == "chromium":
        with everyday_chromium(playwright, folder, certificates) as extension:
            address = extension.worker.url.replace("background.js", "popup.html")
            yield Browser(lambda: _ChromiumTab(extension.context.new_page()), address)
        return
    program("certutil")
    path, profile = Path(program("firefox-esr")), folder / "profile"
    fence_in_firefox(profile)
    arguments = firefox.prepare(path, folder, Trusted(set(certificates), {}), Ports(0, 0), None)
    _record_notifications(folder / "extension")
    archive = shutil.make_archive(folder / "recording", "zip", folder / "extension")
    Path(archive).replace(profile / "extensions" / f"{FIREFOX_ID}.xpi")
    preferences = (profile / "user.js").read_text().splitlines()
    (profile / "user.js").write_text("\n".join(line for line in preferences if "network.proxy" not in line))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([path, *arguments, *FIREFOX_FLAGS], env=_unproxied(), **quiet) as process:
        try:
            remote = Firefox(profile)
            script = f'return WebExtensionPolicy.getByID("{FIREFOX_ID}")?.getURL("popup.html")'
            yield Browser(lambda: _FirefoxTab(remote), wait_until(lambda: remote.in_chrome(script)))
            remote.quit()
        finally:
            process.terminate()


class Browser:
    def __init__(self, new_tab, popup_address):
        self._new_tab, self._popup_address, self._tabs = new_tab, popup_address, []
        self._popup = new_tab()
        self.popup()

    def open(self, url):
        self._tabs.append(self._new_tab().visit(url))
        return self._tabs[-1]

    def popup(self, site=None):
        """Opened afresh, in a tab, since neither remote control can see the real one."""
        popup = self._popup.visit(self._popup_address)
        wait_until(lambda: (text := popup.text()) and "Asking Tagveil" not in text)
        if site:
            popup.run(f"(site.value = {json.dumps(site)}, site.dispatchEvent(new Event('change')))")
        return popup

    def pair(self, proxy):
        popup = self.popup()
        popup.type("#code", proxy.api("POST", "/codes")["code"])
        popup.click("#pairing button")
        return popup.shows("Open the dashboard")

    def reset(self):
        """As if the extension were newly installed."""
        while self._tabs:
            self._tabs.pop().close()
        self._popup.run(f"{WEB}.storage.local.clear()")
        self.popup()

    def badge(self, url):
        """Its text and its tooltip."""
        return tuple(
            self._popup.run(f"""{WEB}.tabs.query({{}}).then((tabs) => {{
                const tabId = tabs.find((tab) => tab.url?.startsWith({json.dumps(url)}))?.id;
                return Promise.all([{WEB}.action.getBadgeText({{tabId}}), {WEB}.action.getTitle({{tabId}})]);
            }})""")
        )

    def notified(self):
        """The notifications made since the last reset. A browser lists only their ids, and only while they show."""
        return self._popup.run(f"{WEB}.storage.local.get({{notified: []}})")["notified"]


class _Tab:
    def text(self):
        # Between pages, Chromium raises. Firefox raises or answers null.
        with suppress(Error, FirefoxError):
            return self.run("document.body?.innerText") or ""
        return ""

    def shows(self, words):
        try:
            wait_until(lambda: words in self.text())
        except AssertionError:
            raise AssertionError(f"{words!r} is not in {self.text()!r}") from None
        return self


class _ChromiumTab(_Tab):
    def __init__(self, page):
        self.page, self.run, self.close = page, page.evaluate, page.close
        self.click, self.type, self.press = page.click, page.fill, page.press

    def visit(self, url):
        with suppress(Error):  # the tab then shows an error page
            self.page.goto(url)
        return self


class _FirefoxTab(_Tab):
    def __init__(self, remote):
        self._remote = remote
        self._handle = remote.send("WebDriver:NewWindow", type="tab")["handle"]

    def _send(self, command, focus=True, **parameters):
        self._remote.send("WebDriver:SwitchToWindow", handle=self._handle, focus=focus)
        return self._remote.send(f"WebDriver:{command}", **parameters)

    def _find(self, selector):
        (reference,) = self._send("FindElement", using="css selector", value=selector)["value"].values()
        return reference

    def visit(self, url):
        with suppress(FirefoxError):
            self._send("Navigate", url=url)
        return self

    def run(self, expression):
        return self._send("ExecuteScript", False, script=f"return {expression}", args=[], sandbox=None)[
            "value"
        ]

    def click(self, selector):
        self._send("ElementClick", id=self._find(selector))

    def type(self, selector, text):
        self._send("ElementClear", id=self._find(selector))
        self._send("ElementSendKeys", id=self._find(selector), text=text)

    def press(self, selector, key):
        value = {"ArrowRight": "\ue014", "Enter": "\ue006"}[key]
        self.run(f"document.querySelector({json.dumps(selector)}).focus()")
        strokes = [{"type": kind, "value": value} for kind in ("keyDown", "keyUp")]
        self._send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": strokes}])

    def close(self):
        self._send("CloseWindow")
