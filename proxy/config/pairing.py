"""One-time codes, and the keys that browsers get for them. The home's own token never reaches a browser."""

import hashlib
import hmac
import re
import secrets
import time
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

from profiles.errors import TagveilError
from profiles.files import write_private
from proxy.config.home import Home

if TYPE_CHECKING:
    from proxy.config.settings import DashboardSettings

UNPUBLISHED = (
    "The dashboard has no public address. Give it one of its own under [dashboard] in config.toml, such as "
    'url = "https://tagveil.example.org".'
)
CODE_SECONDS = 300
GUESSES = 5
_ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"  # no I, O, 0 or 1
_CODE_LENGTH = 8


def _slot(folder: Path, secret: str) -> Path:
    """A secret is recorded as an empty file named by its hash, so no lock is needed between processes."""
    return folder / hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _record(folder: Path, secret: str) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    _slot(folder, secret).touch(mode=0o600)


def _is_fresh(slot: Path) -> bool:
    return abs(time.time() - slot.stat().st_mtime) < CODE_SECONDS


def _check_character(text: str) -> str:
    """Shows up any missing character, and most wrong ones. extension/tagveil.js works out the same."""
    total = reduce(lambda total, each: (total * 3 + ord(each)) % 31, text, 0)
    return _ALPHABET[total % 16 * 2 + len(text) % 2]


def new_code(home: Home, port: int) -> str:
    """Such as 8081-K7QM-2XPD. The port says where Tagveil is, and the last character shows up a slip in it."""
    code = "".join(secrets.choice(_ALPHABET) for _ in range(_CODE_LENGTH - 1))
    code += _check_character(f"{port}{code}")
    _record(home.data / "codes", code)
    return f"{port}-{code[:4]}-{code[4:]}"


def dashboard_link(home: Home, port: int) -> str:
    return f"http://127.0.0.1:{port}/#code={new_code(home, port)}"


def phone_link(home: Home, dashboard: "DashboardSettings") -> str:
    if dashboard.url is None:
        raise TagveilError(UNPUBLISHED)
    return f"{dashboard.url}/#code={new_code(home, dashboard.port)}"


def start_page(home: Home, port: int, folder: Path) -> str:
    """A private file that leads to the dashboard. Other users could read a link on a browser's command line."""
    page = folder / "start.html"
    write_private(page, f'<meta http-equiv="refresh" content="0; url={dashboard_link(home, port)}">'.encode())
    return page.as_uri()


def unpair_all(home: Home) -> int:
    """Return how many extensions and phones were paired."""
    slots = list((home.data / "paired").glob("*"))
    for slot in slots:
        slot.unlink(missing_ok=True)
    return len(slots)


def pac_key(home: Home) -> str:
    """Opens the PAC file and nothing else. A browser can send it only in the URL."""
    return hmac.new(home.token().encode(), b"proxy.pac", "sha256").hexdigest()[:32]


class Keys:
    def __init__(self, home: Home) -> None:
        self._home, self._token = home, home.token()
        self._codes, self._paired = home.data / "codes", home.data / "paired"
        # Any program that has the port after us can read the dashboard's storage, so its keys end with us.
        self._for_this_run: set[Path] = set()
        self._wrong_guesses = 0

    def admits(self, offered: str) -> bool:
        if secrets.compare_digest(offered.encode(errors="replace"), self._token.encode()):
            return True
        slot = _slot(self._paired, offered)
        return slot in self._for_this_run or slot.exists()

    def redeem(self, code: str, *, lasting: bool) -> str | None:
        """Exchange a code, however it was typed, for a key. Too many wrong ones cancel every open code."""
        slot = _slot(self._codes, re.sub(r"[^A-Z0-9]", "", code.upper())[-_CODE_LENGTH:])
        good = slot.exists() and _is_fresh(slot)
        slot.unlink(missing_ok=True)
        self._wrong_guesses += not good
        too_many = self._wrong_guesses >= GUESSES
        for other in self._codes.glob("*"):
            if too_many or not _is_fresh(other):
                other.unlink(missing_ok=True)
        if not any(self._codes.glob("*")):
            self._wrong_guesses = 0
        if not good:
            return None
        key = secrets.token_urlsafe(32)
        if lasting:
            _record(self._paired, key)
        else:
            self._for_this_run.add(_slot(self._paired, key))
        return key
