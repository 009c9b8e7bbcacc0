"""A proxy that reaches only the test's own servers, so that no browser can leave this machine."""

import select
import socket
import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

LOCAL_NAMES = ("localhost", "127.0.0.1")


class Fence(ThreadingTCPServer):
    """Add a server's port to `ports` to let it be reached, under any name that ends in .test."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.ports, self.hosts, self.targets = set(), [], []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Browsers hang up whenever they like."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(StreamRequestHandler):
    rbufsize = 0  # so that nothing after the first line is held back from the relay
    disable_nagle_algorithm = True

    def handle(self):
        first = self.rfile.readline()
        method, target, _ = first.decode().split()
        address = urlsplit(f"//{target}" if method == "CONNECT" else target)
        host = address.hostname
        self.server.hosts.append(host)
        self.server.targets.append(target)
        if address.port not in self.server.ports or not (host in LOCAL_NAMES or host.endswith(".test")):
            self._read_headers()
            self.wfile.write(b"HTTP/1.1 502 Fenced\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
            return
        with socket.create_connection(("127.0.0.1", address.port)) as server:
            server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if method == "CONNECT":
                self._read_headers()
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:  # one request to a connection, since the next may be for another server
                line = first.replace(f"http://{address.netloc}".encode(), b"", 1)
                server.sendall(line + b"Connection: close\r\n")
                self.wfile.write(self._first_reply_line(server) + b"Connection: close\r\n")
            self._relay(server)

    def _read_headers(self):
        while self.rfile.readline().strip():
            pass

    def _first_reply_line(self, server):
        while server not in select.select([server, self.connection], [], [])[0]:
            server.sendall(self.connection.recv(65536) or _hang_up())
        return server.makefile("rb", buffering=0).readline()

    def _relay(self, server):
        other = {server: self.connection, self.connection: server}
        while True:
            for source in select.select(list(other), [], [])[0]:
                other[source].sendall(source.recv(65536) or _hang_up())


def _hang_up():
    raise ConnectionResetError
