"""Sets up a profile for Chromium and the browsers built on it."""

import hashlib
import json
import shutil
import sqlite3
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding

from profiles.errors import TagveilError
from proxy.config.home import Ports
from proxy.config.signing import NAME
from tagveil.browser.extension_files import write_extension
from tagveil.browser.trusted import Trusted
from tagveil.terminal import warn

# Version 1 of the database behind chrome://certificate-manager. It belongs to one profile, on every system.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS meta(key LONGVARCHAR NOT NULL UNIQUE PRIMARY KEY, value LONGVARCHAR);
INSERT OR IGNORE INTO meta VALUES ('version', '1'), ('last_compatible_version', '1');
CREATE TABLE IF NOT EXISTS certificates(
    sha256hash_hex TEXT PRIMARY KEY, der_cert BLOB NOT NULL, trust_settings BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS tagveil(added TEXT);
"""
_FORGET = "DELETE FROM certificates WHERE instr(der_cert, ?) OR sha256hash_hex IN (SELECT added FROM tagveil)"
_TRUSTED = bytes.fromhex("0a020803")  # the protobuf message {trust {trust_type: TRUSTED}}


def trust(profile: Path, certificates: Iterable[x509.Certificate]) -> None:
    """Trust these in place of any that we added before. Those that the user added stay."""
    rows = [
        (each.fingerprint(SHA256()).hex(), each.public_bytes(Encoding.DER), _TRUSTED) for each in certificates
    ]
    store = profile / "Default" / "ServerCertificate"
    store.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(store, timeout=1)) as database, database:
            database.executescript(_SCHEMA)
            database.execute(_FORGET, [NAME.encode()])
            database.execute("DELETE FROM tagveil")
            for row in rows:
                if database.execute("INSERT OR IGNORE INTO certificates VALUES (?, ?, ?)", row).rowcount:
                    database.execute("INSERT INTO tagveil VALUES (?)", row[:1])
    except sqlite3.Error as error:
        raise TagveilError(
            f"The browser's certificates could not be updated ({error}). Close Tagveil's browser and try "
            f"again. If it is closed, delete {store}."
        ) from None


def _pin(profile: Path, extension: Path) -> None:
    """Put the badge on a new profile's toolbar. An unpacked extension's id is a hash of its path."""
    preferences = profile / "Default" / "Preferences"
    if preferences.exists():
        return
    path = str(extension.resolve()).encode("utf-16-le" if sys.platform == "win32" else "utf-8")
    name = "".join(chr(ord("a") + int(digit, 16)) for digit in hashlib.sha256(path).hexdigest()[:32])
    preferences.write_text(json.dumps({"extensions": {"pinned_extensions": [name]}}), encoding="utf-8")


def prepare(program: Path, folder: Path, trusted: Trusted, ports: Ports, code: str) -> list[str]:
    """Return the browser's arguments."""
    profile, extension = folder / "profile", folder / "extension"
    trust(profile, trusted.certificates)
    shutil.rmtree(extension, ignore_errors=True)
    # With webRequest, an extension loaded by a flag stalls the first tab for good. This profile has no use for it.
    write_extension(extension, "chromium", code, without=["webRequest"])
    _pin(profile, extension)
    if "chromium" not in program.name.lower():
        warn(
            "This browser may refuse to load the extension by itself. Tagveil works without it. For the badge, "
            f'open chrome://extensions, switch on "Developer mode", press "Load unpacked" and choose {extension}.'
        )
    # A PAC file cannot route localhost, so everything goes to the proxy, which passes the rest on unread.
    return [
        f"--user-data-dir={profile}",
        f"--proxy-server=http://127.0.0.1:{ports.proxy}",
        f"--proxy-bypass-list=<-loopback>;127.0.0.1:{ports.dashboard};localhost:{ports.dashboard}",
        f"--load-extension={extension}",
        "--no-first-run",
        "--no-default-browser-check",
    ]
