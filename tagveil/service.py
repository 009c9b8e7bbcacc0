"""Starts the proxy at login, as a systemd user unit."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from profiles.errors import TagveilError
from proxy.config import file as config_file
from proxy.config.home import Home
from proxy.config.other_proxies import refuse_to_bypass

UNIT = "tagveil.service"
# These decide where the settings, the data and the model are. A unit does not get the shell's variables.
_PLACES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE")


def unit_path() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user" / UNIT


def _command(home: Home) -> list[str]:
    # Without -P, a folder called "proxy" or "lab" in the user's home would be imported in place of ours.
    command = [sys.executable, "-P", "-m", "tagveil", "run"]
    return [*command, "--home", str(home.data)] if os.environ.get("TAGVEIL_HOME") else command


def _quoted(text: str) -> str:
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%")):
        text = text.replace(plain, escaped)
    return f'"{text}"'


def unit_text(home: Home) -> str:
    program, *arguments = _command(home)
    command = " ".join([_quoted(program), *(_quoted(each.replace("$", "$$")) for each in arguments)])
    places = "".join(
        f"Environment={_quoted(f'{name}={os.environ[name]}')}\n" for name in _PLACES if os.environ.get(name)
    )
    return f"""\
[Unit]
Description=Tagveil's proxy and dashboard

[Service]
ExecStart={command}
{places}Restart=on-failure
RestartSec=10
UMask=0077
NoNewPrivileges=yes

[Install]
WantedBy=default.target
"""


def _systemctl(*arguments: str) -> None:
    result = subprocess.run(["systemctl", "--user", *arguments], capture_output=True, text=True)
    if result.returncode:
        raise TagveilError(
            f"`systemctl --user {' '.join(arguments)}` failed: {result.stderr.strip().rstrip('.')}. "
            "Run this from your own desktop login, without sudo."
        )


def install(home: Home) -> bool:
    """Return whether it was started now, which it is not while a proxy is already running."""
    if shutil.which("systemctl") is None:
        raise TagveilError(
            "This system has no systemd. Have it run this command at login (docs/setup.md shows how for macOS "
            f"and Windows): {shlex.join(_command(home))}"
        )
    running = home.running()
    # The unit would not see this shell's proxy variables.
    refuse_to_bypass(config_file.load(home), running.proxy if running else None)
    _systemctl("daemon-reload")  # fails before anything is written if there is no user session
    path = unit_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(unit_text(home), encoding="utf-8")
    _systemctl("daemon-reload")
    _systemctl("enable", *([] if running else ["--now"]), UNIT)
    return not running


def remove() -> bool:
    """Return whether there was a unit."""
    if not unit_path().exists():
        return False
    _systemctl("disable", "--now", UNIT)
    unit_path().unlink()
    _systemctl("daemon-reload")
    return True
