"""Starts Tagveil at login, or with the machine where there is no desktop, as a systemd user unit."""

import getpass
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from profiles.errors import TagveilError
from profiles.files import write_private
from proxy.config import file as config_file
from proxy.config.home import Home
from proxy.config.other_proxies import refuse_to_bypass
from proxy.config.settings import Settings
from proxy.config.site_tokens import variable_for

UNIT = "tagveil.service"
# Where the settings, the data, the model and the trusted certificates are. A unit does not get the shell's variables.
_PLACES = (
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR"),
)


@dataclass(frozen=True)
class Installed:
    started: bool  # it is not, while Tagveil is already running
    at_boot: bool
    tokens_for: list[str]  # the sites whose API tokens were taken from this shell


def unit_path() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user" / UNIT


def tokens_path() -> Path:
    return unit_path().with_suffix(".env")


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
Description=Tagveil

[Service]
ExecStart={command}
{places}EnvironmentFile=-{str(tokens_path()).replace("%", "%%")}
Restart=on-failure
RestartSec=5
UMask=0077
NoNewPrivileges=yes

[Install]
WantedBy=default.target
"""


def _systemctl(*arguments: str) -> None:
    # A shell from `su` or `sudo -u` is not told where the user's systemd listens.
    environment = {"XDG_RUNTIME_DIR": f"/run/user/{os.getuid()}", **os.environ}
    result = subprocess.run(
        ["systemctl", "--user", *arguments], capture_output=True, text=True, env=environment
    )
    if result.returncode:
        raise TagveilError(
            f"`systemctl --user {' '.join(arguments)}` failed: {result.stderr.strip().rstrip('.')}. "
            "Log in as the user that Tagveil is to run as, at the desktop or by ssh, and run this without sudo."
        )


def _outlast_logins() -> None:
    """Otherwise systemd would stop Tagveil when the ssh session ends."""
    user = getpass.getuser()
    state = subprocess.run(
        ["loginctl", "show-user", user, "--property=Linger"], capture_output=True, text=True
    )
    if "Linger=yes" in state.stdout:
        return
    if subprocess.run(
        ["loginctl", "--no-ask-password", "enable-linger", user], capture_output=True
    ).returncode:
        raise TagveilError(
            "There is no desktop here, and this user may not keep programs running after logging out. "
            f"Allow it with `sudo loginctl enable-linger {shlex.quote(user)}`, and run this again."
        )


def _carry_tokens(settings: Settings) -> list[str]:
    """To an owner-only file, since anyone may read a unit. With none in this shell, an earlier file stands."""
    tokens = {name: os.environ.get(variable_for(name), "").strip() for name in settings.sites}
    tokens = {name: token for name, token in tokens.items() if token}
    if tokens:
        lines = (f"{variable_for(name)}={shlex.quote(token)}\n" for name, token in tokens.items())
        write_private(tokens_path(), "".join(lines).encode())
    return list(tokens)


def install(home: Home) -> Installed:
    if not (shutil.which("systemctl") and shutil.which("loginctl")):
        raise TagveilError(
            "This system has no systemd. Have it run this command at login (docs/guide/cover-your-phone.md "
            f"shows how for macOS and Windows): {shlex.join(_command(home))}"
        )
    running = home.running()
    settings = config_file.load(home)
    # The unit would not see this shell's proxy variables.
    refuse_to_bypass(settings, running.proxy if running else None)
    at_boot = os.environ.get("XDG_SESSION_TYPE") not in ("x11", "wayland")  # ssh -X sets DISPLAY too
    if at_boot:
        _outlast_logins()
    _systemctl("daemon-reload")  # fails before anything is written if there is no user session
    path = unit_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(unit_text(home), encoding="utf-8")
    tokens_for = _carry_tokens(settings)
    _systemctl("daemon-reload")
    _systemctl("enable", *([] if running else ["--now"]), UNIT)
    return Installed(not running, at_boot, tokens_for)


def remove() -> bool:
    """Return whether there was a unit."""
    if not unit_path().exists():
        return False
    _systemctl("disable", "--now", UNIT)
    unit_path().unlink()
    tokens_path().unlink(missing_ok=True)
    _systemctl("daemon-reload")
    return True
