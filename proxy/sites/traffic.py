"""The part of a site that reads the user's own requests as they pass, and what it needs to do that."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar
from urllib.parse import unquote_plus

from mitmproxy import http
from werkzeug.http import parse_options_header

from proxy.events import Event
from proxy.sites.base import Mention, Part, Route, Site
from proxy.sites.bodies import form_fields
from proxy.sites.client import Client, Login

WRITING = "POST|PUT|PATCH|DELETE"


@dataclass(frozen=True, slots=True)
class Save:
    """One bookmark in a request that the user is about to send."""

    fields: Mapping[str, Any]  # those of a `Post`'s url, title, tags and notes that the request gives
    public: bool | None  # True if the site's own default may make it so; None if an edit leaves it as it is
    editing: str | None = None  # the id, when the request edits a bookmark that exists
    place: str | None = None  # the collection that it asks for
    untitled: bool = False  # the site will fetch a title, and give the bookmark in its reply


class Routes:
    """Rows of methods, path and route. The first two are regular expressions, and the first match wins."""

    def __init__(self, rows: Iterable[tuple[str, str, Route]]) -> None:
        self._rows = [(re.compile(f"(?:{methods}) (?:{path})"), route) for methods, path, route in rows]

    def match(self, method: str, path: str) -> Route | None:
        line = f"{method} {path}"
        return next((route for pattern, route in self._rows if pattern.fullmatch(line)), None)


class Traffic[S: Site](Part[S]):
    """As it stands it reads nothing. `events` and `mentions` may run in workers, so shared state needs a lock."""

    saving: ClassVar[Collection[str]] = ()  # the names of the routes for `saves`
    opening: ClassVar[Collection[str]] = ()  # and of those that a save is likely to follow

    routes: ClassVar[Routes] = Routes([])

    def route(self, request: http.Request) -> Route | None:
        """Judge a request by its headers. None means that it is of no interest."""
        return self.routes.match(request.method, self.site.path_of(request))

    def last_part(self, request: http.Request) -> str:
        """Of its path, which is where an API names the bookmark."""
        return self.site.path_of(request).rpartition("/")[2]

    def login(self, request: http.Request, response: http.Response | None) -> Login | None:
        """The login that the request carries, or that the response grants."""
        return None

    def made_from(self, login: Login, token: Login) -> bool:
        """Whether a passing login is provably made from our API token. If not, the site is asked `whose` it is."""
        return login.fingerprint == token.fingerprint

    async def whose(self, client: Client) -> str:
        """Name the account behind a login that may be a stranger's, in one small request. Raise if it has none."""
        return await self.site.identify(client, None)

    def events(self, route: Route, request: http.Request, response: http.Response) -> Iterable[Event]:
        """What the exchange did, going by the site's own signs of success."""
        return ()

    def mentions(self, route: Route, request: http.Request) -> Iterable[Mention]:
        """The pages that a request on a `names_pages` route is about."""
        return ()

    def saves(self, route: Route, request: http.Request) -> list[Save]:
        return []

    def make_private(self, route: Route, request: http.Request, positions: Collection[int]) -> None:
        """Change the request, so that those of its `saves` are private and all else is as it was."""
        raise NotImplementedError

    def show_as_public(self, response: http.Response) -> None:
        """Change the reply to an `untitled` save, which we have since published."""
        raise NotImplementedError


def query_fields(request: http.Request) -> dict[str, str]:
    """`dict(request.query)` would parse the whole query again for each of its fields."""
    return dict(request.query.items(multi=True))


def sent_fields(request: http.Request) -> dict[str, Any]:
    """The fields of a body, whether it is JSON or a form."""
    if "json" in request.headers.get("content-type", ""):
        return dict(json.loads(request.content or b"{}"))
    return form_fields(request)


def token_in(request: http.Request, base: str, schemes: str = "bearer") -> Login | None:
    """The login in an Authorization header. `schemes` is a regular expression."""
    header = request.headers.get("authorization", "")
    match = re.fullmatch(rf"(?i:{schemes}) +(\S+)", header)
    return Login("token", base, match[1], {"authorization": [header]}) if match else None


def cookies_after(request: http.Request, response: http.Response | None) -> tuple[dict[str, str], list[str]]:
    """The cookies that the client holds once it has the reply, and the header that it will send them in."""
    cookies = dict(request.cookies.items(multi=True))
    if not response or "set-cookie" not in response.headers:
        return cookies, request.headers.get_all("cookie")
    cookies |= {name: value for name, (value, _) in response.cookies.items(multi=True)}
    return cookies, ["; ".join(f"{name}={value}" for name, value in cookies.items())]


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
