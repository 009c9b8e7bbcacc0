"""Makes name-constrained certificate authorities, and the certificates that they sign."""

import datetime
import ipaddress
import secrets
from collections.abc import Set
from dataclasses import dataclass
from typing import Self

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

NAME = "Tagveil CA"
LIFETIME = datetime.timedelta(days=3650)
_YEAR = datetime.timedelta(days=365)  # Apple's systems refuse a server's certificate of over 825 days
_NO_HOST = "tagveil.invalid"  # an empty list of permitted names would permit them all
_SIGNS_CERTIFICATES = x509.KeyUsage(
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


def pem(certificate: x509.Certificate) -> bytes:
    return certificate.public_bytes(serialization.Encoding.PEM)


@dataclass(frozen=True)
class Signer:
    """A certificate authority with its key."""

    key: ec.EllipticCurvePrivateKey
    certificate: x509.Certificate

    @classmethod
    def create(cls, hosts: Set[str]) -> Self:
        key, name = ec.generate_private_key(ec.SECP256R1()), _new_name()
        now = datetime.datetime.now(datetime.UTC)
        draft = (
            _draft(name, name, key, now - datetime.timedelta(days=2), now + LIFETIME)
            .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
            .add_extension(_SIGNS_CERTIFICATES, critical=True)
            .add_extension(_constraints(hosts), critical=True)
        )
        return cls(key, draft.sign(key, hashes.SHA256()))

    @classmethod
    def parse(cls, data: bytes) -> Self | None:
        """None if it is damaged or unconstrained."""
        try:
            key, certificate = (
                serialization.load_pem_private_key(data, None),
                x509.load_pem_x509_certificate(data),
            )
            certificate.extensions.get_extension_for_class(x509.NameConstraints)
        except (ValueError, x509.ExtensionNotFound):
            return None
        return cls(key, certificate) if isinstance(key, ec.EllipticCurvePrivateKey) else None

    def pem(self) -> bytes:
        return _secret(self.key) + pem(self.certificate)

    def hosts(self) -> set[str]:
        constraints = self.certificate.extensions.get_extension_for_class(x509.NameConstraints).value
        return {
            name.value if isinstance(name, x509.DNSName) else str(name.value.network_address)
            for name in constraints.permitted_subtrees or ()
        } - {_NO_HOST}

    def years(self) -> range:
        return range(
            (self.certificate.not_valid_after_utc - self.certificate.not_valid_before_utc) // _YEAR + 1
        )

    def certify(self, host: str, year: int = 0) -> bytes:
        """A server's key, its certificate and ours, as PEM, for that one of our `years` and the next."""
        key, issuer = ec.generate_private_key(ec.SECP256R1()), self.certificate
        since = issuer.not_valid_before_utc + year * _YEAR
        address = _address(host)
        name = x509.IPAddress(address) if address else x509.DNSName(host)
        # No common name, since OpenSSL would hold an IP address there to the constraints on DNS names.
        subject = x509.Name([x509.NameAttribute(NameOID.ORGANIZATION_NAME, "Tagveil")])
        draft = (
            _draft(issuer.subject, subject, key, since, min(since + 2 * _YEAR, issuer.not_valid_after_utc))
            .add_extension(x509.SubjectAlternativeName([name]), critical=False)
            .add_extension(
                x509.AuthorityKeyIdentifier.from_issuer_public_key(self.key.public_key()), critical=False
            )
        )
        return _secret(key) + pem(draft.sign(self.key, hashes.SHA256())) + pem(issuer)


def limited(authority: x509.Certificate, hosts: Set[str]) -> x509.Certificate:
    """A copy of somebody else's authority that vouches for these hosts alone.

    A browser checks no signature on what it has been told to trust, so a key that we throw away can sign it.
    """
    key = ec.generate_private_key(ec.SECP256R1())
    draft = (
        x509.CertificateBuilder(
            _new_name(),
            authority.subject,
            authority.public_key(),
            x509.random_serial_number(),
            authority.not_valid_before_utc,
            authority.not_valid_after_utc,
        )
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .add_extension(_constraints(hosts), critical=True)
    )
    return draft.sign(key, hashes.SHA256())


def _new_name() -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"{NAME} {secrets.token_hex(3)}")])


def _secret(key: ec.EllipticCurvePrivateKey) -> bytes:
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def _draft(
    issuer: x509.Name,
    subject: x509.Name,
    key: ec.EllipticCurvePrivateKey,
    since: datetime.datetime,
    until: datetime.datetime,
) -> x509.CertificateBuilder:
    return (
        x509.CertificateBuilder(issuer, subject, key.public_key(), x509.random_serial_number(), since, until)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _constraints(hosts: Set[str]) -> x509.NameConstraints:
    networks = [ipaddress.ip_network(host) for host in sorted(hosts) if _address(host)]
    names = sorted(host for host in hosts if not _address(host)) or [_NO_HOST]
    permitted: list[x509.GeneralName] = [*map(x509.DNSName, names), *map(x509.IPAddress, networks)]
    # A permitted name brings its subdomains with it, unless they are excluded.
    excluded: list[x509.GeneralName] = [
        x509.DNSName(f".{name}") for name in names if not any(other.endswith(f".{name}") for other in names)
    ]
    if not networks:
        excluded += [x509.IPAddress(ipaddress.ip_network(every)) for every in ("0.0.0.0/0", "::/0")]
    return x509.NameConstraints(permitted, excluded)
