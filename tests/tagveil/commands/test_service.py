"""`tagveil service`, with a stand-in for systemctl. The real systemd checks the unit."""

import os
import shutil
import subprocess

import pytest

from proxy.config import file as config_file
from proxy.config.home import Home
from tests.support.helpers import tagveil


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a shell script first on the PATH."""
    for name in [name for name in os.environ if "proxy" in name.lower()]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))

    def write(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    write("systemctl", f'echo "$@" >> "{tmp_path}/calls"')
    write("loginctl", f'echo "$@" >> "{tmp_path}/lingering"')
    monkeypatch.setenv("XDG_SESSION_TYPE", "wayland")
    write("gsettings", "echo \"'none'\"")
    return write


@pytest.fixture
def unit(tmp_path):
    return tmp_path / "systemd" / "user" / "tagveil.service"


def test_the_unit_is_installed_and_removed(stand_in, unit, tmp_path):
    assert tagveil("--home", tmp_path / '100% "my" $HOME', "service", "install").returncode == 0
    assert f'"run" "--home" "{tmp_path}/100%% \\"my\\" $$HOME"\n' in unit.read_text()

    assert tagveil("service", "remove").returncode == 0
    assert not unit.exists()
    calls = [line for line in (tmp_path / "calls").read_text().splitlines() if "reload" not in line]
    assert calls == ["--user enable --now tagveil.service", "--user disable --now tagveil.service"]
    assert not (tmp_path / "lingering").exists()
    assert "not installed" in tagveil("service", "remove").stdout


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_accepts_the_unit(stand_in, unit, tmp_path):
    tagveil("--home", tmp_path / '100% "my" $HOME', "service", "install")
    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True, check=False)
    assert (checked.returncode, unit.name in checked.stderr) == (0, False), checked.stderr


def test_nothing_is_left_behind_without_a_user_session(stand_in, unit):
    stand_in("systemctl", "echo Failed to connect to bus >&2; exit 1")
    assert "Failed to connect to bus" in tagveil("service", "install").stderr
    assert not unit.exists()


def test_on_a_server_it_outlasts_the_login_and_keeps_the_shells_token(stand_in, unit, tmp_path, monkeypatch):
    config_file.edit(Home(), ("sites", "links"), {"kind": "shaarli", "url": "https://links.example.org"})
    monkeypatch.setenv("XDG_SESSION_TYPE", "tty")
    monkeypatch.setenv("TAGVEIL_TOKEN_LINKS", "the $ecret")
    assert "keep running when you log out" in tagveil("service", "install").stdout
    assert "enable-linger" in (tmp_path / "lingering").read_text()
    tokens = unit.with_suffix(".env")
    assert (tokens.read_text(), tokens.stat().st_mode & 0o777) == (
        "TAGVEIL_TOKEN_LINKS='the $ecret'\n",
        0o600,
    )
    assert f"EnvironmentFile=-{tokens}\n" in unit.read_text()
    assert "ecret" not in unit.read_text()
    tagveil("service", "remove")
    assert not tokens.exists()

    stand_in("loginctl", "exit 1")
    assert "sudo loginctl enable-linger" in tagveil("service", "install").stderr
    assert not unit.exists()


def test_the_desktops_proxy_is_not_bypassed(stand_in, unit):
    stand_in("gsettings", "echo \"'manual'\"")
    assert "upstream" in tagveil("service", "install").stderr
    assert not unit.exists()
