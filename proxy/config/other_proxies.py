"""Finds a proxy that the user already has, so that nothing of ours goes round it."""

import re
import shutil
import subprocess
import urllib.request

from profiles.errors import TagveilError
from proxy.config.settings import Settings

_KDE = ("--file", "kioslaverc", "--group", "Proxy Settings", "--key", "ProxyType")
# Browsers follow these settings, and Python's own look-up does not. Each has the output that means "a proxy".
_DESKTOP_QUERIES = {
    ("gsettings", "get", "org.gnome.system.proxy", "mode"): r"manual|auto",
    ("kreadconfig5", *_KDE): r"[1-4]",
    ("kreadconfig6", *_KDE): r"[1-4]",
    ("scutil", "--proxy"): r"(HTTPS?|SOCKS|ProxyAutoConfig)Enable : 1",
    (
        "reg",
        "query",
        r"HKCU\Software\Microsoft\Windows\CurrentVersion\Internet Settings",
    ): r"AutoConfigURL\s+REG_SZ +\S|ProxyEnable\s+REG_DWORD\s+0x1",
}


def desktop_has_proxy() -> bool:
    return any(
        re.search(pattern, subprocess.run(command, capture_output=True, text=True, errors="replace").stdout)
        for command, pattern in _DESKTOP_QUERIES.items()
        if shutil.which(command[0])
    )


def refuse_to_bypass(settings: Settings, own_port: int | None) -> None:
    if settings.proxy.upstream is not None:
        return
    ours = {f"{host}:{own_port or settings.proxy.port}" for host in ("127.0.0.1", "localhost")}
    named = {
        re.sub(r".*(@|//)", "", address).rstrip("/")  # without its password
        for scheme, address in urllib.request.getproxies().items()
        if scheme in ("http", "https", "all", "socks")
    }
    theirs = ", ".join(sorted(named - ours))
    if theirs or desktop_has_proxy():
        raise TagveilError(
            f"This system uses a proxy ({theirs or 'in its network settings'}), and Tagveil will not go round it "
            'unasked. Under [proxy] in config.toml, set upstream = "http://HOST:PORT" to go through it, or '
            'upstream = "none" to connect directly.'
        )
