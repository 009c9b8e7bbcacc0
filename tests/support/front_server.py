"""A server to put in front of a site: it can add HTTPS, records what arrives, and can misbehave on request."""

import datetime
import http.client
import ipaddress
import ssl
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import NameOID


def make_certificate(folder, hosts=("localhost",)):
    """A home server's self-signed certificate. Returns its path and a server context."""
    key = ec.generate_private_key(ec.SECP256R1())
    name, now = (
        x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Home server")]),
        datetime.datetime.now(datetime.UTC),
    )
    names = [
        *map(x509.DNSName, hosts),
        *(x509.IPAddress(ipaddress.ip_address(f"127.0.0.{n}")) for n in (1, 2)),
    ]
    day = datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), x509.random_serial_number(), now - day, now + day
        )
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    path, key_path = folder / "home-server.crt", folder / "home-server.key"
    path.write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
    key_path.write_bytes(
        key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path, key_path)
    return path, context


@dataclass
class Arrival:
    method: str
    path: str
    headers: object
    body: bytes
    connection: int  # the client's port


class FrontServer(ThreadingHTTPServer):
    """`interfere(arrival, forward)` may return its own (status, headers, body), or None to drop the connection."""

    def __init__(self, site_port=None, tls=None, host="127.0.0.1"):
        super().__init__(("127.0.0.1" if not host[0].isdigit() else host, 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.url = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        self.site_port, self.arrivals = site_port, []
        self.behave()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def behave(self):
        self.interfere = lambda arrival, forward: forward()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in these tests."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _handle(self):
        body = self.rfile.read(length := int(self.headers.get("content-length", 0)))
        if len(body) < length:  # the client has died, and the site would wait for the rest for ever
            self.close_connection = True
            return
        arrival = Arrival(self.command, self.path, self.headers, body, self.client_address[1])
        self.server.arrivals.append(arrival)
        answer = self.server.interfere(arrival, lambda: self._forward(arrival))
        if answer is None:
            self.close_connection = True
            return
        status, headers, body = answer
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in ("connection", "content-length", "transfer-encoding"):
                self.send_header(name, value.replace("; domain=127.0.0.1", ""))  # as a reverse proxy would
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _forward(self, arrival):
        if self.server.site_port is None:
            return 200, [], b"hello"
        connection = http.client.HTTPConnection("127.0.0.1", self.server.site_port)
        headers = dict(arrival.headers) | (
            {"X-Forwarded-Proto": "https"} if "https:" in self.server.url else {}
        )
        connection.request(arrival.method, arrival.path, arrival.body or None, headers)
        reply = connection.getresponse()
        return reply.status, reply.getheaders(), reply.read()

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _handle

    def log_message(self, *_):
        """Arrivals are recorded instead."""
