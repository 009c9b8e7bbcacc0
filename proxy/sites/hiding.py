"""What a kind of site provides so that its bookmarks can be made private. Each has its own in `hiding.py`."""

import importlib
import importlib.util
import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar
from urllib.parse import unquote_plus

from mitmproxy import http
from werkzeug.http import parse_options_header

from proxy.events import Bookmark
from proxy.sites.base import Route, Site
from proxy.sites.client import Client


@dataclass(frozen=True, slots=True)
class Save:
    """One bookmark in a request that the user is about to send."""

    fields: Mapping[str, Any]  # those of a `Post`'s url, title, tags and notes that the request gives
    public: bool | None  # True if the site's own default may make it so; None if an edit leaves it as it is
    editing: str | None = None  # the id, when the request edits a bookmark that exists
    place: str | None = None  # the collection that it asks for


class Hider[S: Site](ABC):
    """It keeps no state of its own, so one can be made whenever it is needed."""

    saving: ClassVar[Collection[str]]  # the names of the routes for `saves`
    opening: ClassVar[Collection[str]] = ()  # and of those that a save is likely to follow
    traces: ClassVar[str] = ""  # what a visitor can still tell, in sentences
    private_place: ClassVar[str | None] = None  # where hiding is moving, the collection that it moves to

    def __init__(self, site: S) -> None:
        self.site = site

    def batch(self, client: Client) -> int:
        """How many bookmarks `change` takes at once. It must make one write of them."""
        return 1

    @abstractmethod
    async def locate(self, client: Client, wanted: Sequence[Bookmark]) -> list[Bookmark]:
        """What the site now holds at these URLs. An id in `wanted` is only a hint, since ids are reused."""

    async def obstacle(self, client: Client, found: Bookmark, *, public: bool) -> str | None:
        """Why `change` would alter more than this bookmark's visibility, or fail, if it would."""
        return None

    @abstractmethod
    async def change(self, client: Client, found: Sequence[Bookmark], *, public: bool) -> None:
        """Set the visibility of what `locate` has just returned, whose `place` is where to publish it.

        The caller looks again to see that it worked.
        """

    @abstractmethod
    def saves(self, route: Route, request: http.Request) -> list[Save]: ...

    @abstractmethod
    def make_private(self, route: Route, request: http.Request, positions: Collection[int]) -> None:
        """Change the request, so that those of its `saves` are private and all else is as it was."""


def hider_for(site: Site) -> Hider[Any] | None:
    package = importlib.import_module(type(site).__module__)
    name = f"{package.__name__}.hiding"
    if not hasattr(package, "__path__") or importlib.util.find_spec(name) is None:
        return None
    hider: Hider[Any] = importlib.import_module(name).HIDER(site)
    return hider


def given(sent: Mapping[str, Any], **names: str) -> dict[str, Any]:
    """For `Save.fields`: the texts that were sent, under our names for them."""
    return {ours: str(sent[theirs]).strip() for ours, theirs in names.items() if sent.get(theirs) is not None}


def with_field(encoded: str, name: str, value: str | None) -> str:
    """Set or remove one field of a query or form. The others keep their bytes, whatever encoding those are in."""
    others = (pair for pair in encoded.split("&") if pair and unquote_plus(pair.partition("=")[0]) != name)
    return "&".join(others if value is None else [*others, f"{name}={value}"])


def set_flag(request: http.Request, name: str, value: bool, as_text: str | None) -> None:
    """Set one field of a body, whether it is JSON or a form. None is a box that is not ticked."""
    kind, options = parse_options_header(request.headers.get("content-type", ""))
    body = request.content or b""
    if "json" in kind.lower():
        request.content = json.dumps(json.loads(body or b"{}") | {name: value}).encode()
    elif kind.lower() == "multipart/form-data":  # of two parts with one name, servers take the last
        edge = f"--{options['boundary']}"
        part = f'{edge}\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{as_text or ""}\r\n'
        end = body.rindex(f"{edge}--".encode())
        request.content = body[:end] + part.encode() + body[end:]
    else:
        request.content = with_field(body.decode("latin-1"), name, as_text).encode("latin-1")
