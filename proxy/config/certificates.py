"""The certificates that we show to browsers, and those that we trust for sites.

Hosts that are added together get a certificate authority (CA) of their own, so adding a site never disturbs
another. A CA signs all that its hosts will need, one certificate a year, and its key is then thrown away.
Deleting a host's certificates therefore ends our power over it, even in a browser that still trusts the CA.
"""

import datetime
import hashlib
import ssl
from collections.abc import Iterable, Set
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import certifi
import filelock
from cryptography import x509
from cryptography.hazmat.primitives import serialization

from profiles.errors import TagveilError
from profiles.files import write_private
from proxy.config.home import Home
from proxy.config.signing import Signer, pem

KEY_FILE = "mitmproxy-ca.pem"  # without it, mitmproxy makes an unconstrained CA; ours covers no host
_RENEW_BEFORE = datetime.timedelta(days=30)


@dataclass(frozen=True)
class Authority:
    name: str
    file: Path  # what a browser imports
    certificate: x509.Certificate
    hosts: dict[str, Path]  # each host's key and certificate for this year


def authorities(home: Home) -> list[Authority]:
    """Those that serve a host, newest first. A damaged certificate counts as none."""
    found: dict[str, Authority] = {}
    for path in sorted(home.ca.glob("host-*.pem")):
        with suppress(FileNotFoundError, ValueError):
            data = path.read_bytes()
            serialization.load_pem_private_key(data, None)
            leaf, ca = x509.load_pem_x509_certificates(data)
            (host,) = leaf.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
            # A clock that is years behind, as after a power cut, must not cost the user their CA.
            if leaf.not_valid_before_utc > max(_now(), ca.not_valid_before_utc):
                continue
            name = _name(ca)
            file = home.ca / f"{name.lower().replace(' ', '-')}.crt"
            found.setdefault(name, Authority(name, file, ca, {})).hosts[str(host.value)] = path
    return sorted(found.values(), key=lambda each: each.certificate.not_valid_after_utc, reverse=True)


def ensure_ca(home: Home, hosts: Set[str]) -> str | None:
    """Hold certificates for these hosts and no others. Return what the user must do about any change."""
    home.create()
    with filelock.FileLock(home.ca / "changing.lock", mode=0o600):
        spare = _spare(home, hosts)
        before = authorities(home)
        usable = {
            host: path
            for each in before
            for host, path in each.hosts.items()
            if host in hosts and _lasts(each.certificate)
        }
        in_use = {path.with_suffix("").stem for path in usable.values()}
        for path in home.ca.glob("host-*.pem"):
            if path.with_suffix("").stem not in in_use:
                path.unlink()
        if lacking := hosts - usable.keys():
            _certify(home, Signer.create(lacking), lacking)
        after = authorities(home)
        _publish(home, after, spare)
    old, new = ({each.name for each in group} for group in (before, after))
    advice = [
        f"{how_to_trust(each)} Or run `tagveil browser`, which trusts it already."
        for each in after
        if each.name not in old
    ]
    advice += (f'"{name}" is no longer used. Delete it from any browser that has it.' for name in old - new)
    return " ".join(advice) or None


def how_to_trust(authority: Authority) -> str:
    return (
        f"To use {', '.join(sorted(authority.hosts))} through Tagveil in your own browser, import "
        f'{authority.file} in its certificate settings as a trusted authority ("{authority.name}").'
    )


def _spare(home: Home, hosts: Set[str]) -> Signer:
    """mitmproxy's CA. In a home of version 0.1.0 it covers the sites: it signs for them, and gives way."""
    path = home.ca / KEY_FILE
    signer = Signer.parse(path.read_bytes()) if path.exists() else None
    if signer and not signer.hosts():
        return signer
    if signer and _lasts(signer.certificate):
        _certify(home, signer, hosts & signer.hosts())
    signer = Signer.create(set())
    write_private(path, signer.pem())
    return signer


def _certify(home: Home, signer: Signer, hosts: Set[str]) -> None:
    for host in hosts:
        series = _digest(pem(signer.certificate) + host.encode())
        for year in reversed(signer.years()):  # so that a crash leaves no series that ends early
            write_private(home.ca / f"host-{series}.{year:02}.pem", signer.certify(host, year))


def _publish(home: Home, serving: list[Authority], spare: Signer) -> None:
    """A file for each CA, since a browser imports one at a time, and one of them all for other programs."""
    files = {each.file: pem(each.certificate) for each in serving}
    for path in set(home.ca.glob("tagveil-ca-*.crt")) - files.keys():
        path.unlink()
    files[home.ca_certificate] = b"".join(files.values()) or pem(spare.certificate)
    for path, data in files.items():
        if not path.exists() or path.read_bytes() != data:
            write_private(path, data)


def read_ca_files(home: Home, ca_files: Iterable[Path]) -> list[x509.Certificate]:
    certificates = []
    for path in ca_files:
        try:
            certificates += x509.load_pem_x509_certificates((home.config.parent / path).read_bytes())
        except (OSError, ValueError):
            raise TagveilError(
                f"The ca_file {path} is missing or holds no certificate. Point it at your server's CA, as PEM."
            ) from None
    return certificates


def trust_bundle(home: Home, ca_files: Iterable[Path]) -> Path:
    """One file of the system's authorities and these, for mitmproxy, whose OpenSSL cannot ask the system."""
    bundle = b"\n".join([_system_authorities(), *map(pem, read_ca_files(home, ca_files))])
    target = home.ca / f"sites-{_digest(bundle)}.pem"
    if not target.exists():
        write_private(target, bundle)
    return target


def _system_authorities() -> bytes:
    if file := ssl.get_default_verify_paths().cafile:
        return Path(file).read_bytes()
    listed = ssl.create_default_context().get_ca_certs(binary_form=True)  # the store of Windows
    return "".join(map(ssl.DER_cert_to_PEM_cert, listed)).encode() or Path(certifi.where()).read_bytes()


def _digest(data: bytes) -> str:
    """mitmproxy caches by path, so new contents need a new name."""
    return hashlib.sha256(data).hexdigest()[:12]


def _lasts(certificate: x509.Certificate) -> bool:
    return certificate.not_valid_after_utc > _now() + _RENEW_BEFORE


def _now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC)


def _name(certificate: x509.Certificate) -> str:
    return certificate.subject.rfc4514_string().removeprefix("CN=")
