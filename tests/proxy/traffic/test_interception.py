"""Only switched-on sites are decrypted, their certificates are checked, and no proxy of the user's is bypassed."""

import contextlib
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from profiles.errors import TagveilError
from tests.support.feed_web import SUBJECTS, FeedWeb, articles
from tests.support.front_server import FrontServer, make_certificate
from tests.support.proxy_harness import ProxyThread
from tests.support.shaarli_server import ShaarliUser


@pytest.fixture
def secure(tmp_path):
    certificate, tls = make_certificate(tmp_path)
    with FrontServer(None, tls, "localhost") as server:
        server.certificate = certificate
        yield server


def issuer_seen(client, url):
    with client.stream("GET", url) as reply:
        certificate = reply.extensions["network_stream"].get_extra_info("ssl_object").getpeercert()
        assert reply.read() == b"hello"
    return certificate["issuer"][0][0][1].split()[0]


def test_a_site_is_decrypted_only_while_it_is_on_even_over_an_open_connection(proxy, secure):
    proxy.add_site(kind="shaarli", url=secure.url, mode="off", ca_file=str(secure.certificate))
    options = proxy.client_options()
    options["verify"].load_verify_locations(secure.certificate)
    with httpx.Client(trust_env=False, **options) as client:
        assert issuer_seen(client, secure.url) == "Home"
        proxy.set_site(mode="watch")
        assert issuer_seen(client, secure.url) == "Tagveil"
        assert issuer_seen(client, f"https://127.0.0.1:{secure.server_port}") == "Home"
        proxy.set_site(mode="off")
        assert issuer_seen(client, secure.url) == "Home"


def test_with_no_sites_nothing_is_decrypted(proxy, secure):
    options = proxy.client_options() | {"verify": ssl.create_default_context(cafile=secure.certificate)}
    with httpx.Client(trust_env=False, **options) as client:
        assert issuer_seen(client, secure.url) == "Home"


def test_a_site_with_an_untrusted_certificate_gets_nothing(proxy, secure):
    proxy.add_site(kind="shaarli", url=secure.url)
    assert httpx.get(secure.url, trust_env=False, **proxy.client_options()).status_code == 502
    assert secure.arrivals == []


def test_plain_http_to_another_port_or_path_is_not_read(proxy, start_shaarli):
    shaarli = start_shaarli(path="/links2")
    proxy.add_site(kind="shaarli", url=shaarli.url.removesuffix("2"))
    ShaarliUser(shaarli.url, **proxy.client_options()).log_in().save("https://example.org/", "jazz")
    assert (proxy.status()["bookmarks"], proxy.status()["connected"]) == (0, False)


class _Chained(BaseHTTPRequestHandler):
    """The proxy that the user had before ours. It serves only loopback."""

    def _relay(self, port, first=b""):
        self.server.requests.append((self.command, self.headers["Proxy-Authorization"], self.path))
        with socket.create_connection(("127.0.0.1", port)) as site:
            site.sendall(first)

            def upward():
                with contextlib.suppress(OSError, ValueError):
                    while data := self.rfile.read1():
                        site.sendall(data)
                    site.shutdown(socket.SHUT_WR)

            threading.Thread(target=upward, daemon=True).start()
            while data := site.recv(65536):
                self.wfile.write(data)
        self.connection.shutdown(socket.SHUT_RDWR)

    def do_CONNECT(self):
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        self._relay(int(self.path.rpartition(":")[2]))

    def do_GET(self):
        url = httpx.URL(self.path)
        headers = "".join(
            f"{name}: {value}\r\n" for name, value in self.headers.items() if name.lower() != "connection"
        )
        self._relay(
            url.port,
            f"{self.command} {url.raw_path.decode()} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n".encode(),
        )

    do_POST = do_GET


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_decoys_and_feeds_go_through_the_users_own_proxy(proxy, shaarli, tmp_path, scheme):
    certificate, tls = make_certificate(tmp_path)
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), _Chained) as chained,
        FrontServer(shaarli.port, tls) as front,
        FeedWeb() as feed,
    ):
        chained.requests, chained.handle_error = [], lambda *_: None
        threading.Thread(target=chained.serve_forever, args=(0.02,), daemon=True).start()
        proxy.configure("proxy", upstream=f"http://me:pw@127.0.0.1:{chained.server_port}")
        proxy.configure(
            "decoys", feeds=[feed.add("/", [post for subject in SUBJECTS for post in articles(subject)])]
        )
        url = front.url if scheme == "https" else shaarli.url
        proxy.add_site(kind="shaarli", url=url, ca_file=str(certificate))
        user = ShaarliUser(url, **proxy.client_options()).log_in()
        for number in range(3):
            user.save(f"https://example.org/{number}", "tennis golf")
        proxy.status()
        chained.requests.clear()
        proxy.set_site(mode="forge", audience="public", rate=0.5)
        assert proxy.send()["done"] > 0
        chained.shutdown()
    assert ("CONNECT" if scheme == "https" else "POST", "Basic bWU6cHc=") in [
        each[:2] for each in chained.requests
    ]
    assert f"{feed.url}/" in [each[2] for each in chained.requests]
    assert all("Proxy-Authorization" not in each.headers for each in front.arrivals)


def test_a_system_proxy_is_not_bypassed_unasked(private_home, monkeypatch):
    monkeypatch.setenv("https_proxy", "http://me:hidden@127.0.0.1:9")
    harness = ProxyThread(private_home)
    harness.configure("proxy", upstream=None)
    with pytest.raises(TagveilError, match=r"uses a proxy \(127.0.0.1:9\)"):
        harness.start()
