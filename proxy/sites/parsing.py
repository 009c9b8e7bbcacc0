"""What most site modules need to read a request or a reply."""

import hashlib
import json
import re
from collections.abc import Iterable
from typing import Any

from mitmproxy import http

from profiles.errors import TagveilError
from proxy.errors import UnexpectedReplyError
from proxy.sites.base import Route
from proxy.sites.bodies import form_fields

ACCEPT_JSON = {"accept": "application/json"}
WRITING = "POST|PUT|PATCH|DELETE"


class Routes:
    """Rows of methods, path and route. The first two are regular expressions, and the first match wins."""

    def __init__(self, rows: Iterable[tuple[str, str, Route]]) -> None:
        self._rows = [(re.compile(f"(?:{methods}) (?:{path})"), route) for methods, path, route in rows]

    def match(self, method: str, path: str) -> Route | None:
        line = f"{method} {path}"
        return next((route for pattern, route in self._rows if pattern.fullmatch(line)), None)


class Paging:
    """Stops a history from being read for ever, as when a gateway drops the query that names the page."""

    def __init__(self) -> None:
        self._pages: set[frozenset[object]] = set()

    def check(self, ids: Iterable[object]) -> None:
        if (page := frozenset(ids)) in self._pages:
            raise ValueError("the server gave the same page twice")
        self._pages.add(page)


def answer(response: http.Response, status: int = 200) -> Any:
    """The JSON of a reply to a request of ours."""
    if response.status_code != status:
        raise UnexpectedReplyError(response.status_code)
    return response.json()


def as_list(value: object) -> list[Any]:
    """An empty object or text in an error must not pass for "no bookmarks"."""
    if not isinstance(value, list):
        raise TypeError("not a list")
    return value


def digest(*parts: object) -> str:
    """A stamp that changes with its parts, and gives none of them away."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def query_fields(request: http.Request) -> dict[str, str]:
    """`dict(request.query)` would parse the whole query again for each of its fields."""
    return dict(request.query.items(multi=True))


def sent_fields(request: http.Request) -> dict[str, Any]:
    """The fields of a body, whether it is JSON or a form."""
    if "json" in request.headers.get("content-type", ""):
        return dict(json.loads(request.content or b"{}"))
    return form_fields(request)


def cookies_after(request: http.Request, response: http.Response | None) -> tuple[dict[str, str], list[str]]:
    """The cookies that the client holds once it has the reply, and the header that it will send them in."""
    cookies = dict(request.cookies.items(multi=True))
    if not response or "set-cookie" not in response.headers:
        return cookies, request.headers.get_all("cookie")
    cookies |= {name: value for name, (value, _) in response.cookies.items(multi=True)}
    return cookies, ["; ".join(f"{name}={value}" for name, value in cookies.items())]


def checked_token(token: str, label: str) -> str:
    """A token goes into a header or a URL, so a stray paste must not."""
    if not re.fullmatch(r"[!-~]+", token):
        raise TagveilError(
            f"That is not a {label} token: it holds a space or an unusual character. Copy it again."
        )
    return token
