"""Sets up a Firefox profile."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from profiles.errors import TagveilError
from proxy.config.home import Ports
from tagveil.browser.extension_files import FIREFOX_ID, write_extension
from tagveil.terminal import warn

_NICKNAME = "Tagveil CA"


def trust(profile: Path, certificate: Path) -> None:
    """Trust this CA in place of any earlier one of ours."""
    certutil = shutil.which("certutil") if sys.platform != "win32" else None  # Windows has a namesake
    if certutil is None:
        warn(
            "NSS's certutil is not installed (Debian: libnss3-tools, Fedora: nss-tools, Homebrew: nss), so one "
            'step is yours. In the window that opens, search Settings for "certificates", manage them, choose '
            f'Authorities. Delete any "{_NICKNAME}", then import {certificate} and let it identify websites.'
        )
        return

    def run(*arguments: str) -> subprocess.CompletedProcess[str]:
        command = [certutil, "-d", f"sql:{profile}", *arguments]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    if not (profile / "cert9.db").exists():
        run("-N", "--empty-password")
    run("-D", "-n", _NICKNAME)  # fails when there is none
    added = run("-A", "-n", _NICKNAME, "-t", "C,,", "-i", str(certificate))
    if added.returncode:
        raise TagveilError(
            f"certutil could not add the certificate: {added.stderr.strip()} Close Tagveil's browser and try "
            f"again, or delete {profile} to start afresh."
        )


def _preferences(ports: Ports) -> dict[str, object]:
    return {
        "network.proxy.type": 1,
        "network.proxy.http": "127.0.0.1",
        "network.proxy.http_port": ports.proxy,
        "network.proxy.ssl": "127.0.0.1",
        "network.proxy.ssl_port": ports.proxy,
        "network.proxy.allow_hijacking_localhost": True,
        "network.proxy.no_proxies_on": f"127.0.0.1:{ports.dashboard},localhost:{ports.dashboard}",
        "network.proxy.failover_direct": False,  # it would go round the user's upstream proxy
        "xpinstall.signatures.required": False,
        "extensions.autoDisableScopes": 14,  # all but the profile's own folder
        "browser.shell.checkDefaultBrowser": False,
        "browser.aboutwelcome.enabled": False,
    }


def prepare(program: Path, folder: Path, certificate: Path, ports: Ports, code: str) -> list[str]:
    """Return the browser's arguments."""
    profile, extension = folder / "profile", folder / "extension"
    (profile / "extensions").mkdir(parents=True, exist_ok=True)
    trust(profile, certificate)
    lines = (
        f"user_pref({json.dumps(key)}, {json.dumps(value)});\n" for key, value in _preferences(ports).items()
    )
    (profile / "user.js").write_text("".join(lines), encoding="utf-8")
    shutil.rmtree(extension, ignore_errors=True)
    write_extension(extension, "firefox", code)
    archive = shutil.make_archive(str(extension), "zip", extension)
    Path(archive).replace(profile / "extensions" / f"{FIREFOX_ID}.xpi")
    if "esr" not in program.resolve().name:
        warn(
            "Only Firefox ESR, Developer Edition and Nightly keep an unsigned extension. Tagveil works without "
            'it. For the badge, open about:debugging, "This Firefox", "Load Temporary Add-on", and choose '
            f"{extension / 'manifest.json'}."
        )
    return ["--profile", str(profile), "--no-remote"]
