"""Our certificate authority, which browsers accept for the configured hosts and for nothing else."""

import datetime
import ipaddress
import secrets
import ssl
from collections.abc import Iterable, Set
from pathlib import Path

import certifi
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from profiles.errors import TagveilError
from profiles.files import write_private
from proxy.config.home import Home

KEY_FILE = "mitmproxy-ca.pem"  # where mitmproxy looks; without it, it makes an unconstrained CA
LIFETIME = datetime.timedelta(days=3650)
_NO_HOST = "tagveil.invalid"  # an empty list of permitted names would permit them all


def ensure_ca(home: Home, hosts: Set[str]) -> str | None:
    """Make sure that the CA covers these hosts. If that took a new one, return what the user must do."""
    home.create()
    old = _current(home)
    if old is not None and hosts <= _permitted(old):
        if not home.ca_certificate.exists() or home.ca_certificate.read_bytes() != _pem(old):
            write_private(home.ca_certificate, _pem(old))
        return None
    key = ec.generate_private_key(ec.SECP256R1())
    new = _issue(key, hosts)
    secret = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    write_private(home.ca / KEY_FILE, secret + _pem(new))
    write_private(home.ca_certificate, _pem(new))
    if not hosts:
        return None
    advice = (
        f'Tagveil has a new certificate authority, "{_name(new)}", valid only for {", ".join(sorted(hosts))}. '
        f"To use HTTPS sites, run `tagveil browser`, or import {home.ca_certificate} in your browser's "
        "certificate settings, under Authorities."
    )
    if old is not None and _permitted(old) != {_NO_HOST}:
        advice += f' Remove the old one, "{_name(old)}", in the same place.'
    return advice


def trust_bundle(home: Home, ca_files: Iterable[Path]) -> Path:
    """One file of the authorities that sites are checked against: the system's, and the user's own."""
    texts = [Path(ssl.get_default_verify_paths().cafile or certifi.where()).read_bytes()]
    for path in ca_files:
        try:
            texts += map(_pem, x509.load_pem_x509_certificates((home.config.parent / path).read_bytes()))
        except (OSError, ValueError):
            raise TagveilError(
                f"The ca_file {path} is missing or holds no certificate. Point it at your server's CA, as PEM."
            ) from None
    bundle = b"\n".join(texts)
    # mitmproxy caches by path, so new contents need a new name.
    digest = hashes.Hash(hashes.SHA256())
    digest.update(bundle)
    target = home.ca / f"sites-{digest.finalize().hex()[:12]}.pem"
    if not target.exists():
        for old in home.ca.glob("sites-*.pem"):
            old.unlink()
        write_private(target, bundle)
    return target


def _current(home: Home) -> x509.Certificate | None:
    """The CA on disk, unless it is missing, damaged, unconstrained or about to expire."""
    try:
        data = (home.ca / KEY_FILE).read_bytes()
        serialization.load_pem_private_key(data, None)
        certificate = x509.load_pem_x509_certificate(data)
        certificate.extensions.get_extension_for_class(x509.NameConstraints)
    except (FileNotFoundError, ValueError, x509.ExtensionNotFound):
        return None
    soon = datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=30)
    return certificate if certificate.not_valid_after_utc > soon else None


def _permitted(certificate: x509.Certificate) -> set[str]:
    constraints = certificate.extensions.get_extension_for_class(x509.NameConstraints).value
    return {
        name.value if isinstance(name, x509.DNSName) else str(name.value.network_address)
        for name in constraints.permitted_subtrees or ()
    }


def _constraints(hosts: Set[str]) -> x509.NameConstraints:
    networks = []
    for host in sorted(hosts):
        try:
            networks.append(ipaddress.ip_network(host))
        except ValueError:
            continue
    # IPv4 addresses stand among the names as well, since OpenSSL checks a leaf's common name as one.
    names = sorted(host for host in hosts if ":" not in host) or [_NO_HOST]
    permitted: list[x509.GeneralName] = [*map(x509.DNSName, names), *map(x509.IPAddress, networks)]
    # A permitted name brings its subdomains with it, unless they are excluded.
    excluded: list[x509.GeneralName] = [
        x509.DNSName(f".{name}") for name in names if not any(other.endswith(f".{name}") for other in names)
    ]
    if not networks:
        excluded += [x509.IPAddress(ipaddress.ip_network(every)) for every in ("0.0.0.0/0", "::/0")]
    return x509.NameConstraints(permitted, excluded)


def _issue(key: ec.EllipticCurvePrivateKey, hosts: Set[str]) -> x509.Certificate:
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"Tagveil CA {secrets.token_hex(3)}")])
    now = datetime.datetime.now(datetime.UTC)
    usage = x509.KeyUsage(
        digital_signature=True,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        key_cert_sign=True,
        crl_sign=True,
        encipher_only=False,
        decipher_only=False,
    )
    return (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - datetime.timedelta(days=2))
        .not_valid_after(now + LIFETIME)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(_constraints(hosts), critical=True)
        .sign(key, hashes.SHA256())
    )


def _name(certificate: x509.Certificate) -> str:
    return certificate.subject.rfc4514_string().removeprefix("CN=")


def _pem(certificate: x509.Certificate) -> bytes:
    return certificate.public_bytes(serialization.Encoding.PEM)
