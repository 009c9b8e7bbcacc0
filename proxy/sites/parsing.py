"""What most site modules need to read a reply."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any

from profiles.errors import TagveilError
from proxy.errors import UnexpectedReplyError
from proxy.sites.client import Client, Reply

ACCEPT_JSON = {"accept": "application/json"}


class Paging:
    """Stops a history from being read for ever, as when a gateway drops the query that names the page."""

    def __init__(self) -> None:
        self._pages: set[frozenset[object]] = set()

    def check(self, ids: Iterable[object]) -> None:
        if (page := frozenset(ids)) in self._pages:
            raise ValueError("the server gave the same page twice")
        self._pages.add(page)


def answer(response: Reply, status: int = 200) -> Any:
    """The JSON of a reply to a request of ours."""
    if response.status_code != status:
        raise UnexpectedReplyError(response.status_code)
    value = response.json()
    if not isinstance(value, dict | list):
        raise ValueError("a bare value")
    return value


async def get_json(client: Client, path: str, **query: object) -> Any:
    fields = {name: str(value) for name, value in query.items()}
    return answer(await client.send("GET", path, query=fields, headers=ACCEPT_JSON))


def text(response: Reply) -> str:
    return (response.raw_content or b"").decode(errors="replace")


def as_list(value: object) -> list[Any]:
    """An empty object or text in an error must not pass for "no bookmarks"."""
    if not isinstance(value, list):
        raise ValueError("not a list")
    return value


def digest(*parts: object) -> str:
    """A stamp that changes with its parts, and gives none of them away."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def checked_token(token: str, label: str) -> str:
    """A token goes into a header or a URL, so a stray paste must not."""
    if not re.fullmatch(r"[!-~]+", token):
        raise TagveilError(
            f"That is not a {label} token: it holds a space or an unusual character. Copy it again."
        )
    return token
