"""Sets up a Firefox profile."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.hashes import SHA256

from profiles.errors import TagveilError
from proxy.config.home import Ports
from proxy.config.signing import NAME, pem
from tagveil.browser.extension_files import FIREFOX_ID, write_extension
from tagveil.browser.trusted import Trusted
from tagveil.terminal import warn

_SHA256_OID = "OID.2.16.840.1.101.3.4.2.1"


def trust(profile: Path, trusted: Trusted) -> None:
    """Trust these in place of any that we added before. Those that the user added stay."""
    _make_exceptions(profile, trusted)
    certutil = shutil.which("certutil") if sys.platform != "win32" else None  # Windows has a namesake
    if certutil is None:
        files = {profile / f"{_short_name(each)}.crt": each for each in trusted.certificates}
        for path, each in files.items():
            path.write_bytes(pem(each))
        if files:
            warn(
                "NSS's certutil is not installed (Debian: libnss3-tools, Fedora: nss-tools, Homebrew: nss), so "
                'one step is yours. In the window that opens, search Settings for "certificates", manage them, '
                "choose Authorities, and import these to identify websites, unless you have already: "
                f"{', '.join(map(str, files))}"
            )
        return

    def run(*arguments: str, text: str = "") -> subprocess.CompletedProcess[str]:
        command = [certutil, "-d", f"sql:{profile}", *arguments]
        return subprocess.run(command, input=text, capture_output=True, text=True, errors="replace")

    if not (profile / "cert9.db").exists():
        run("-N", "--empty-password")
    for nickname in re.findall(rf"^{NAME}(?: \w+)?", run("-L").stdout, re.MULTILINE):
        run("-D", "-n", nickname)
    for each in trusted.certificates:
        nickname = f"{NAME} {_short_name(each)}"
        added = run("-A", "-a", "-n", nickname, "-t", "C,,", text=pem(each).decode())
        if added.returncode:
            raise TagveilError(
                f"certutil could not add a certificate: {added.stderr.strip()} Close Tagveil's browser and try "
                f"again, or delete {profile} to start afresh."
            )


def _short_name(certificate: x509.Certificate) -> str:
    return certificate.fingerprint(SHA256()).hex()[:12]


def _make_exceptions(profile: Path, trusted: Trusted) -> None:
    """Firefox takes a server's self-signed certificate only as an exception for one host and port."""
    path = profile / "cert_override.txt"
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    entries = {line.partition("\t")[0]: line for line in lines}
    for address, certificate in trusted.servers.items():
        fingerprint = certificate.fingerprint(SHA256()).hex(":").upper()
        entries[f"{address}:"] = f"{address}:\t{_SHA256_OID}\t{fingerprint}\t"
    path.write_text("".join(f"{line}\n" for line in entries.values()), encoding="utf-8")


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


def prepare(program: Path, folder: Path, trusted: Trusted, ports: Ports, code: str) -> list[str]:
    """Return the browser's arguments."""
    profile, extension = folder / "profile", folder / "extension"
    (profile / "extensions").mkdir(parents=True, exist_ok=True)
    trust(profile, trusted)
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
