"""The desktop notification, over a real session bus."""

# ruff: noqa: F821, F722 (D-Bus signatures are written as annotations)
import asyncio
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from proxy.config.home import Home
from proxy.config.settings import Settings
from proxy.engine.alerts import Alerts
from proxy.problems import Problems
from tests.support.helpers import missing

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
    Alerts(Home(), Problems())("Your tags on <b> stand out", Settings())
    assert await asyncio.wait_for(shown.get(), 30) == ("Tagveil", "Your tags on &lt;b&gt; stand out")
    bus.disconnect()


async def test_on_macos_the_text_is_an_argument_to_osascript(tmp_path, monkeypatch):
    (tmp_path / "osascript").write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > {tmp_path}/arguments\n')
    (tmp_path / "osascript").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("proxy.engine.alerts.sys", SimpleNamespace(platform="darwin"))
    await Alerts(Home(), Problems())._show('-e " & quit')
    assert (tmp_path / "arguments").read_text().splitlines()[-2:] == ["--", '-e " & quit']
