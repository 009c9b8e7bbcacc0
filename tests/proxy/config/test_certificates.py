import datetime
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from mitmproxy import certs

from proxy.config import certificates, signing
from proxy.config.certificates import KEY_FILE, authorities, ensure_ca
from proxy.config.home import Home
from proxy.config.signing import Signer, pem


def accepts(trusted, served, host):
    """Whether a strict OpenSSL that trusts this PEM accepts the key and certificates in the file `served`."""
    server, client = (
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
        ssl.create_default_context(cadata=trusted.decode()),
    )
    server.load_cert_chain(served)
    client.verify_flags |= ssl.VERIFY_X509_STRICT
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = client.wrap_bio(down, up, server_hostname=host)
    for side in (client, server.wrap_bio(up, down, server_side=True), client):
        try:
            side.do_handshake()
        except ssl.SSLWantReadError:
            continue
        except ssl.SSLCertVerificationError:
            return False
    return client.version() is not None


def served_to(trusted, home):
    """The hosts that work in a browser that trusts this PEM."""
    held = {host: path for each in authorities(home) for host, path in each.hosts.items()}
    return {host for host, path in held.items() if accepts(trusted, path, host)}


def holds_key_of(home, trusted):
    public = x509.load_pem_x509_certificate(trusted).public_key()
    files = (path.read_bytes() for path in home.ca.iterdir())
    keys = (serialization.load_pem_private_key(data, None) for data in files if b"PRIVATE KEY" in data)
    return any(key.public_key() == public for key in keys)


@pytest.mark.parametrize(
    ("hosts", "refused"),
    [
        (set(), ["example.org", "127.0.0.1"]),
        (
            {"links.example.org"},
            ["example.org", "a.links.example.org", "xlinks.example.org", "127.0.0.1", "::1"],
        ),
        ({"example.org", "api.example.org"}, ["example.net", "a.api.example.org"]),
        ({"127.0.0.2", "::1"}, ["127.0.0.1", "::2", "example.org"]),
    ],
)
def test_a_ca_is_good_for_its_hosts_alone(hosts, refused, tmp_path):
    signer, leaf = Signer.create(hosts), tmp_path / "leaf.pem"
    for host in (*hosts, *refused):
        leaf.write_bytes(signer.certify(host))
        assert accepts(pem(signer.certificate), leaf, host) == (host in hosts)


def test_a_new_host_gets_its_own_ca_and_disturbs_no_other():
    home = Home()
    advice = ensure_ca(home, {"a.example"})
    (first,) = authorities(home)
    assert str(first.file) in advice
    assert ensure_ca(home, {"a.example"}) is None
    imported = first.file.read_bytes()

    advice = ensure_ca(home, {"a.example", "b.example"})
    assert ("b.example" in advice, "a.example" in advice, first.name in advice) == (True, False, False)
    assert served_to(imported, home) == {"a.example"}
    assert served_to(home.ca_certificate.read_bytes(), home) == {"a.example", "b.example"}
    assert not holds_key_of(home, imported)


def test_a_removed_host_is_given_up_and_its_neighbour_carries_on():
    home = Home()
    ensure_ca(home, {"a.example", "b.example"})
    (authority,) = authorities(home)
    imported = authority.file.read_bytes()
    assert ensure_ca(home, {"a.example"}) is None
    assert served_to(imported, home) == {"a.example"}
    assert f'"{authority.name}" is no longer used' in ensure_ca(home, set())
    assert not authority.file.exists()
    assert not list(home.ca.glob("host-*"))
    assert imported not in home.ca_certificate.read_bytes()


def test_a_ca_with_its_key_as_released_goes_on_serving_its_hosts():
    home, old = Home(), Signer.create({"a.example", "127.0.0.2", "gone.example"})
    home.create()
    (home.ca / KEY_FILE).write_bytes(old.pem())
    assert ensure_ca(home, {"a.example", "127.0.0.2"}) is None
    assert home.ca_certificate.read_bytes() == pem(old.certificate)
    ensure_ca(home, {"a.example", "127.0.0.2", "b.example"})
    assert served_to(pem(old.certificate), home) == {"a.example", "127.0.0.2"}
    assert not holds_key_of(home, pem(old.certificate))


def test_one_ca_serves_for_ten_years_with_certificates_as_short_as_apple_demands(monkeypatch):
    home, today = Home(), datetime.datetime.now(datetime.UTC)
    ensure_ca(home, {"a.example"})
    (first,) = authorities(home)
    for days in (-5000, *range(0, 3600, 100)):
        now = today + datetime.timedelta(days)
        monkeypatch.setattr(certificates, "_now", lambda now=now: now)
        assert ensure_ca(home, {"a.example"}) is None
        (authority,) = authorities(home)
        leaf = x509.load_pem_x509_certificate(authority.hosts["a.example"].read_bytes())
        leaf.verify_directly_issued_by(first.certificate)
        assert (leaf.not_valid_after_utc - leaf.not_valid_before_utc).days < 825
        assert leaf.not_valid_before_utc <= max(now, today)
        year_on = min(now + datetime.timedelta(365), first.certificate.not_valid_after_utc)
        assert leaf.not_valid_after_utc >= year_on, "for a proxy that is not restarted"


def test_an_unconstrained_ca_is_replaced():
    home = Home()
    home.create()
    certs.CertStore.create_store(home.ca, "mitmproxy", 2048)
    ensure_ca(home, {"a.example"})
    assert Signer.parse((home.ca / KEY_FILE).read_bytes()).hosts() == set()


@pytest.mark.parametrize("fault", ["damaged", "expiring"])
def test_a_certificate_that_is_no_good_is_replaced_alone(fault, monkeypatch):
    home = Home()
    ensure_ca(home, {"a.example"})
    imported = home.ca_certificate.read_bytes()
    with monkeypatch.context() as patch:
        if fault == "expiring":
            patch.setattr(signing, "LIFETIME", datetime.timedelta(days=10))
        ensure_ca(home, {"a.example", "b.example"})
    if fault == "damaged":
        path = next(each.hosts["b.example"] for each in authorities(home) if "b.example" in each.hosts)
        path.write_bytes(path.read_bytes()[:-300])
    assert "To use b.example" in ensure_ca(home, {"a.example", "b.example"})
    assert served_to(imported, home) == {"a.example"}
    assert served_to(home.ca_certificate.read_bytes(), home) == {"a.example", "b.example"}
