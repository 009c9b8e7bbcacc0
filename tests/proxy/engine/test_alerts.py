"""The webhook, and the desktop notification over a real session bus."""

# ruff: noqa: F821, F722 (D-Bus signatures are written as annotations)
import asyncio
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from proxy.config.home import Home
from proxy.config.settings import Settings
from proxy.engine.alerts import Alerts
from proxy.problems import Alert, Problems
from proxy.store.journal import caught_alert
from tests.support.front_server import FrontServer
from tests.support.helpers import missing
from tests.support.shaarli_server import wait_until

dbus_fast = pytest.importorskip("dbus_fast", reason="only Linux desktops use D-Bus")


@pytest.fixture
def session_bus(tmp_path, monkeypatch):
    if not shutil.which("dbus-daemon"):
        missing("needs dbus-daemon")
    command = [
        "dbus-daemon",
        "--session",
        "--nofork",
        "--print-address",
        f"--address=unix:path={tmp_path}/bus",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", daemon.stdout.readline().strip())
        yield
        daemon.terminate()


async def test_a_warning_reaches_the_desktop_as_text(session_bus):
    from dbus_fast.aio import MessageBus
    from dbus_fast.service import ServiceInterface, method, signal

    shown = asyncio.Queue()

    class Desktop(ServiceInterface):
        @method()
        def Notify(
            self,
            app: "s",
            id: "u",
            icon: "s",
            title: "s",
            body: "s",
            actions: "as",
            hints: "a{sv}",
            expiry: "i",
        ) -> "u":
            shown.put_nowait((title, body))
            return 1

        @method()
        def GetCapabilities(self) -> "as":
            return ["body", "body-markup"]

        @method()
        def GetServerInformation(self) -> "ssss":
            return ["Desktop", "Test", "1", "1.2"]

        @signal()
        def NotificationClosed(self) -> "uu":
            return [1, 1]

    bus = await MessageBus().connect()
    bus.export("/org/freedesktop/Notifications", Desktop("org.freedesktop.Notifications"))
    await bus.request_name("org.freedesktop.Notifications")
    Alerts(Home(), Problems())(Alert("Your tags on <b> stand out"), Settings())
    assert await asyncio.wait_for(shown.get(), 30) == ("Tagveil", "Your tags on &lt;b&gt; stand out")
    bus.disconnect()


async def test_catches_that_come_together_make_one_warning_with_a_count_and_a_link(monkeypatch):
    monkeypatch.setattr("proxy.engine.alerts.QUIET_SECONDS", 0.01)
    Home().create()
    alerts = Alerts(Home(), Problems())
    with FrontServer() as phone:
        settings = Settings(
            proxy={"upstream": "none"},
            risk={"notify": False, "webhook": phone.url},
            dashboard={"url": "https://tagveil.example.org"},
        )
        for _ in range(10):
            alerts(caught_alert("links", "caught"), settings)
        await asyncio.to_thread(wait_until, lambda: phone.arrivals)
        for _ in range(3):  # further apart, but soon after a warning of their kind
            alerts(caught_alert("links", "caught"), settings)
            await asyncio.sleep(0.03)
        await alerts.flush()
    texts = [each.body.decode() for each in phone.arrivals]
    assert [text.partition(" were saved")[0] for text in texts] == [
        f"links: {n} new bookmarks" for n in (10, 3)
    ]
    link = "https://tagveil.example.org/#site=links&view=hidden"
    assert texts[0].splitlines()[-1] == phone.arrivals[0].headers["click"] == link


async def test_on_macos_the_text_is_an_argument_to_osascript(tmp_path, monkeypatch):
    (tmp_path / "osascript").write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > {tmp_path}/arguments\n')
    (tmp_path / "osascript").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("proxy.engine.alerts.sys", SimpleNamespace(platform="darwin"))
    await Alerts(Home(), Problems())._show('-e " & quit')
    assert (tmp_path / "arguments").read_text().splitlines()[-2:] == ["--", '-e " & quit']
