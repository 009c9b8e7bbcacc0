"""What the stand-in servers share. They run on loopback and know nothing of the proxy's code."""

import json
import re
import threading
from dataclasses import dataclass
from datetime import UTC, datetime
from email.parser import BytesParser
from functools import cached_property
from http.cookies import SimpleCookie
from urllib.parse import parse_qs, urlsplit

from tests.support.front_server import FrontServer


def now():
    return datetime.now(UTC).isoformat().replace("+00:00", "Z")


def as_json(value, status=200, headers=()):
    return status, [("Content-Type", "application/json"), *headers], json.dumps(value).encode()


def as_text(text, kind="text/html; charset=utf-8", status=200):
    return status, [("Content-Type", kind)], text.encode()


def handles(methods, path):
    def mark(function):
        function.pattern = re.compile(f"(?:{methods}) (?:{path})")
        return function

    return mark


@dataclass
class Call:
    arrival: object
    user: str | None = None

    def __getattr__(self, name):
        return getattr(self.arrival, name)

    @cached_property
    def query(self):
        return {name: values[-1] for name, values in parse_qs(urlsplit(self.path).query, True).items()}

    @cached_property
    def cookies(self):
        return {name: each.value for name, each in SimpleCookie(self.headers.get("cookie", "")).items()}

    def every(self, name):
        return parse_qs(self.body.decode()).get(name, [])

    @cached_property
    def fields(self):
        kind = self.headers.get("content-type", "")
        if "json" in kind:
            return json.loads(self.body or b"{}")
        if "multipart" in kind:
            parts = BytesParser().parsebytes(f"Content-Type: {kind}\n\n".encode() + self.body).get_payload()
            return {
                part.get_param("name", header="content-disposition"): part.get_payload(decode=True).decode()
                for part in parts
            }
        return {name: values[-1] for name, values in parse_qs(self.body.decode(), True).items()}


class StandIn(FrontServer):
    """Subclasses mark their methods with `handles`. `admit` may answer first, and names the user."""

    reuses_ids = False  # as after a restore from a backup

    def __init__(self, tls=None):
        self.items, self.last_id, self._lock = [], 0, threading.Lock()
        self._new_names = {}
        super().__init__(tls=tls)
        self.port = self.server_port

    def behave(self):
        self.interfere = lambda arrival, _: self.answer(arrival)

    def rename_user(self, old, new):
        """Logins that exist keep working, and the site calls their user by the new name."""
        self._new_names[old] = new

    def name_of(self, account):
        return self._new_names.get(account, account)

    def account_of(self, name):
        return next((old for old, new in self._new_names.items() if new == name), name)

    def admit(self, call):
        return None

    def answer(self, arrival):
        call, line = Call(arrival), f"{arrival.method} {urlsplit(arrival.path).path}"
        with self._lock:
            for handler in (each for kind in type(self).__mro__ for each in vars(kind).values()):
                if hasattr(handler, "pattern") and (match := handler.pattern.fullmatch(line)):
                    return self.admit(call) or handler(self, call, *match.groups())
        return as_text("<h1>Not found</h1>", status=404)

    def next_id(self, key):
        highest = max((item[key] for item in self.items), default=0)
        self.last_id = highest + 1 if self.reuses_ids else max(highest, self.last_id) + 1
        return self.last_id

    def stop(self):
        self.__exit__()
