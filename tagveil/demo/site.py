"""A bookmarking site in memory, which speaks enough of Shaarli's REST API."""

import itertools
import json
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit


class DemoSite(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.links: dict[int, dict[str, Any]] = {}
        self.ids = itertools.count()


class _Handler(BaseHTTPRequestHandler):
    server: DemoSite

    def do_GET(self) -> None:
        address, links = urlsplit(self.path), list(self.server.links.values())
        query = {name: values[0] for name, values in parse_qs(address.query).items()}
        if address.path == "/api/v1/info":
            return self._answer(200, {"global_counter": len(links)})
        found = [link for link in reversed(links) if query.get("searchterm", "") in link["url"].lower()]
        return self._answer(200, found if query.get("limit") == "all" else found[:20])

    def do_POST(self) -> None:
        link = json.loads(self.rfile.read(int(self.headers["content-length"])))
        link = {"created": datetime.now(UTC).isoformat(), **link, "id": next(self.server.ids)}
        self.server.links[link["id"]] = link
        self._answer(201, link)

    def do_DELETE(self) -> None:
        self._answer(204 if self.server.links.pop(int(self.path.rpartition("/")[2]), None) else 404, None)

    def _answer(self, status: int, value: object) -> None:
        body = b"" if value is None else json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal for the story."""
