import ssl

import pytest
from mitmproxy import certs
from mitmproxy.addons.tlsconfig import _ip_or_dns_name

from proxy.config.certificates import KEY_FILE, ensure_ca
from proxy.config.home import Home


def accepted(home, host):
    """Whether OpenSSL, trusting our CA, accepts what mitmproxy would sign with it for this host."""
    store = certs.CertStore.from_store(home.ca, "mitmproxy", 2048)
    leaf = home.ca / "leaf.pem"
    leaf.write_bytes(store.get_cert(host, [_ip_or_dns_name(host)]).cert.to_pem())
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.load_cert_chain(leaf, home.ca / KEY_FILE)
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = ssl.create_default_context(cafile=home.ca_certificate).wrap_bio(down, up, server_hostname=host)
    for side in (client, server.wrap_bio(up, down, server_side=True), client):
        try:
            side.do_handshake()
        except ssl.SSLWantReadError:
            continue
        except ssl.SSLCertVerificationError:
            return False
    return client.version() is not None


@pytest.mark.parametrize(
    ("hosts", "refused"),
    [
        (set(), ["example.org", "127.0.0.1"]),
        (
            {"links.example.org"},
            ["example.org", "a.links.example.org", "xlinks.example.org", "127.0.0.1", "::1"],
        ),
        ({"example.org", "api.example.org"}, ["example.net", "a.api.example.org"]),
        ({"127.0.0.2"}, ["127.0.0.1", "::1", "example.org"]),
    ],
)
def test_the_ca_is_good_for_the_configured_hosts_alone(hosts, refused):
    home = Home()
    ensure_ca(home, hosts)
    assert {host for host in (*hosts, *refused) if accepted(home, host)} == hosts


def test_only_a_new_host_renews_the_ca():
    home = Home()
    assert "Remove the old" not in ensure_ca(home, {"a.example"})
    first = home.ca_certificate.read_bytes()
    assert ensure_ca(home, {"a.example"}) is None
    assert home.ca_certificate.read_bytes() == first
    assert "Remove the old one" in ensure_ca(home, {"a.example", "b.example"})
    assert accepted(home, "b.example")


def test_an_unconstrained_ca_is_replaced():
    home = Home()
    home.create()
    certs.CertStore.create_store(home.ca, "mitmproxy", 2048)
    assert ensure_ca(home, {"a.example"})
    assert not accepted(home, "b.example")
