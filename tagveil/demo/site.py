"""A bookmarking site in memory, which speaks enough of Shaarli's REST API."""

import itertools
import json
from collections.abc import Iterable
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

_LINKS = "/api/v1/links"


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class DemoSite(ThreadingHTTPServer):
    def __init__(self, earlier: Iterable[dict[str, Any]]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.links: dict[int, dict[str, Any]] = {}
        self.history: list[dict[str, Any]] = []
        self._ids = itertools.count()
        for link in earlier:
            self.add(link)

    def add(self, sent: dict[str, Any]) -> dict[str, Any]:
        id = next(self._ids)
        self.links[id] = {"created": _now(), **sent, "id": id, "shorturl": f"link{id}", "updated": ""}
        return self.links[id]

    def record(self, event: str, id: int) -> None:
        self.history.append({"event": event, "datetime": _now(), "id": id})


class _Handler(BaseHTTPRequestHandler):
    server: DemoSite

    def do_GET(self) -> None:
        address, links = urlsplit(self.path), list(self.server.links.values())
        query = {name: values[0] for name, values in parse_qs(address.query).items()}
        if address.path == "/api/v1/info":
            private = sum(link["private"] for link in links)
            return self._answer(200, {"global_counter": len(links), "private_counter": private})
        if address.path == "/api/v1/history":
            since = datetime.fromisoformat(query.get("since", "2000-01-01T00:00Z"))
            found = [each for each in self.server.history if datetime.fromisoformat(each["datetime"]) > since]
        elif address.path == _LINKS:
            found = [link for link in links if query.get("searchterm", "") in link["url"].lower()]
        else:
            link = self._link()
            return self._answer(200 if link else 404, link)
        found, limit = found[::-1][int(query.get("offset", 0)) :], query.get("limit", "20")
        return self._answer(200, found if limit == "all" else found[: int(limit)])

    def do_POST(self) -> None:
        link = self.server.add(self._sent())
        self.server.record("CREATED", link["id"])
        self._answer(201, link)

    def do_PUT(self) -> None:
        if link := self._link():
            link.update(self._sent(), updated=_now())
            self.server.record("UPDATED", link["id"])
        self._answer(200 if link else 404, link)

    def do_DELETE(self) -> None:
        if link := self._link():
            del self.server.links[link["id"]]
            self.server.record("DELETED", link["id"])
        self._answer(204 if link else 404, None)

    def _link(self) -> dict[str, Any] | None:
        id = self.path.removeprefix(f"{_LINKS}/")
        return self.server.links.get(int(id)) if id.isdecimal() else None

    def _sent(self) -> Any:
        return json.loads(self.rfile.read(int(self.headers["content-length"])))

    def _answer(self, status: int, value: object) -> None:
        body = b"" if value is None else json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal for the story."""
