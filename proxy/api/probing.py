"""Finds the kind of site, and its base URL, from an address as the user pastes it."""

import asyncio
import re
from contextlib import suppress
from functools import partial
from inspect import getattr_static
from pathlib import Path

import httpx
from fastapi import APIRouter
from mitmproxy import http
from pydantic import AnyHttpUrl, Field, ValidationError

from profiles.errors import TagveilError
from proxy.api.messages import Message
from proxy.api.needs import TheEngine
from proxy.config.other_proxies import refuse_to_bypass
from proxy.config.outbound import http_client
from proxy.config.site_tokens import Secret
from proxy.engine.engine import Engine
from proxy.errors import MALFORMED
from proxy.sites import KINDS, site_class
from proxy.sites.base import Site
from proxy.sites.bluesky import handles
from proxy.sites.bodies import UnreadBodyError, decoded

router = APIRouter()

_PAGE_BYTES = 2 * 2**20  # the rest is left unread
_REDIRECTS = 5
_HOSTED = {
    "pinboard.in": "pinboard",
    "raindrop.io": "raindrop",
    "last.fm": "lastfm",
    "audioscrobbler.com": "lastfm",
    "flickr.com": "flickr",
}
_NEEDS_HANDLE = "For Bluesky, Tagveil needs your handle (--handle), such as alice.bsky.social."
_SCHEME = re.compile(r"(https?)(?::/*|/{2,})", re.IGNORECASE)
_INNER_PAGE = re.compile(r"(/login)?/*$")


class Pasted(Message):
    url: str | None = None
    kind: str | None = None
    handle: str | None = None
    ca_file: str | None = None
    check: bool = True  # false takes the user's word for the kind, and contacts nothing


class Found(Message):
    kind: str
    url: str
    handle: str | None = Field(default=None, exclude_if=lambda handle: handle is None)
    warning: str | None = None
    note: str | None = Field(default=None, exclude_if=lambda note: note is None)


class _UnreachedError(TagveilError):
    """No page of the site itself was seen, so it may be of any kind."""


class _NoConnectionError(_UnreachedError):
    pass


@router.post("/probe")
async def probe(pasted: Pasted, engine: TheEngine) -> Found:
    """No login is sent but the web server's, if the address has one. That one is kept."""
    kind = pasted.kind and pasted.kind.strip().lower()
    if kind:
        site_class(kind)
    handle = handles.clean(pasted.handle) if pasted.handle else handles.handle_in(pasted.url or "")
    if handle:
        return _agreed(await _bluesky(engine, pasted, handle), kind)
    addresses = _readings(pasted.url or "")
    if handles.is_shared(str(addresses[0])):
        raise TagveilError(_NEEDS_HANDLE)
    if found := _hosted(addresses[0]):
        return _agreed(found, kind)
    guess = _with_path(addresses[0], _INNER_PAGE.sub("", _path(addresses[0]), count=1))
    try:
        found = await _look(engine, pasted, addresses, kind, guess)
    except _UnreachedError as error:
        if not kind:
            raise TagveilError(f"{error} To go ahead unchecked, give its kind.") from None
        found = Found(kind=kind, url=guess, warning=f"{error} Its kind and address could not be checked.")
    if found.kind == "bluesky":
        raise TagveilError(_NEEDS_HANDLE)
    if front := _front_login(addresses[0]):
        where = await asyncio.to_thread(Secret.front(engine.services.home, found.url).keep, front)
        found.note = f"The web server's password is {where}"
        for running in engine.sites.values():
            if running.live.site.url == found.url:
                await engine.tokens.offer(running.live)
    return found


async def _bluesky(engine: Engine, pasted: Pasted, handle: str) -> Found:
    """The user may name their own server. Otherwise the account's is looked up."""
    named = None if not pasted.url or handles.handle_in(pasted.url) else _readings(pasted.url)[0]
    server = _with_path(named, "") if named and not handles.is_shared(str(named)) else None
    if server and not pasted.check:
        return Found(kind="bluesky", url=server, handle=handle)
    if not pasted.check:
        raise TagveilError("To skip the check, give your server's address too.")
    try:
        async with (
            await asyncio.to_thread(_client, engine, pasted, httpx.URL()) as client,
            asyncio.timeout(engine.services.limits.request_seconds),
        ):
            if server:
                await handles.check_server(partial(_json, client), server, handle)
            server = server or await handles.find_server(partial(_json, client), handle)
    except (TimeoutError, *MALFORMED):
        raise TagveilError(
            f"The search for {handle}'s server got no clear answer. Try again later."
        ) from None
    return Found(kind="bluesky", url=server, handle=handle)


async def _json(client: httpx.AsyncClient, url: str) -> object:
    page, _ = await _fetch(client, httpx.URL(url))
    return page.json() if page.status_code == 200 else None


async def _look(
    engine: Engine, pasted: Pasted, addresses: list[httpx.URL], kind: str | None, guess: str
) -> Found:
    if not pasted.check:
        if not kind:
            raise TagveilError("To skip the check, give the site's kind.")
        return Found(kind=kind, url=guess)
    seconds = engine.services.limits.request_seconds
    try:
        async with (
            await asyncio.to_thread(_client, engine, pasted, addresses[0]) as client,
            asyncio.timeout(seconds),
        ):
            page, url = await _visit(client, addresses)
            if found := await asyncio.to_thread(_recognised, page, url):
                found.url = await site_class(found.kind).confirm(found.url, partial(_glance, client))
                return _agreed(found, kind)
    except TimeoutError:
        raise _UnreachedError(f"{addresses[0].host} did not answer within {seconds:g} s.") from None
    named = site_class(kind) if kind else None
    if kind and named and not _has_pages(named):
        return Found(
            kind=kind, url=guess, warning=f"Tagveil cannot tell whether {guess} is a {named.label} site."
        )
    what = f"a {named.label} site" if named else "a kind of site that Tagveil knows"
    if b"password" in (page.raw_content or b"").lower() and url.path != addresses[0].path:
        raise _UnreachedError(
            f"{url.host} sends visitors on to a sign-on page, {_with_path(url, _path(url))}. It must let /api/ through."
        )
    seen = "There is no page at" if page.status_code == 404 else f"Tagveil does not see {what} at"
    raise TagveilError(
        f"{seen} {url}. Paste the address of the page that lists your bookmarks. If this one is right, give its "
        "kind and skip the check."
    )


def _readings(text: str) -> list[httpx.URL]:
    """What the text may mean, the likeliest first. A query can hold a secret, so it is dropped."""
    text = text.strip().strip("<>\"'")
    if not text:
        raise TagveilError("Give the site's address, such as https://links.example.org.")
    if scheme := _SCHEME.match(text):
        texts = [f"{scheme[1]}://{text[scheme.end() :]}"]
    elif re.match(r"[\w+.-]+:/", text):
        raise TagveilError("The address must start with https:// or http://.")
    else:
        texts = [f"https://{text}", f"http://{text}"]
    try:
        addresses = [httpx.URL(str(AnyHttpUrl(each))) for each in texts]
    except (ValidationError, httpx.InvalidURL, UnicodeError):
        raise TagveilError("That is not a web address. Copy it from your browser's address bar.") from None
    if addresses[0].userinfo and not addresses[0].password:
        raise TagveilError(
            "The address has a user name and no password. Give both, as NAME:PASSWORD@, or neither."
        )
    return [each.copy_with(query=None, fragment=None) for each in addresses]


def _path(url: httpx.URL) -> str:
    return url.raw_path.decode().partition("?")[0]


def _with_path(url: httpx.URL, path: str) -> str:
    return f"{url.scheme}://{url.netloc.decode()}{path}".rstrip("/")


def _hosted(url: httpx.URL) -> Found | None:
    kind = _HOSTED.get(".".join(url.host.split(".")[-2:]))
    return Found(kind=kind, url=site_class(kind).default_url or "") if kind else None


def _agreed(found: Found, kind: str | None) -> Found:
    if kind and kind != found.kind:
        real = site_class(found.kind).label
        raise TagveilError(
            f"That is a {real} site, not {site_class(kind).label}. Give {found.kind} as its kind."
        )
    return found


def _has_pages(kind: type[Site]) -> bool:
    """Whether it can be known by a page. A hosted site's API cannot, and a new module need not say how."""
    return getattr_static(kind, "recognise") is not getattr_static(Site, "recognise")


def _recognised(page: http.Response, url: httpx.URL) -> Found | None:
    for kind in KINDS:
        with suppress(*MALFORMED):
            if base := site_class(kind).recognise(page, str(url)):
                # Only the path is the page's to say: the user's token will go to this address.
                return Found(kind=kind, url=_with_path(url, _path(httpx.URL(base))))
    return None


def _front_login(address: httpx.URL) -> str | None:
    return f"{address.username}:{address.password}" if address.password else None


def _client(engine: Engine, pasted: Pasted, address: httpx.URL) -> httpx.AsyncClient:
    home, settings = engine.services.home, engine.services.settings
    try:
        refuse_to_bypass(settings, engine.ports.proxy if engine.ports else None)
    except TagveilError as error:
        raise _UnreachedError(str(error)) from None
    ca_file = Path(pasted.ca_file).expanduser() if pasted.ca_file else None
    auth = (address.username, address.password) if address.password else None
    client = http_client(home, settings, ca_file, timeout=None, auth=auth)
    client.headers["Accept"] = "text/html"
    return client


async def _visit(client: httpx.AsyncClient, addresses: list[httpx.URL]) -> tuple[http.Response, httpx.URL]:
    # Plain HTTP is tried only where nothing speaks HTTPS: never round a bad certificate, and never with a password.
    *likelier, last = (each.copy_with(userinfo=b"") for each in addresses[: 1 if client.auth else None])
    for address in likelier:
        with suppress(_NoConnectionError):
            return await _follow(client, address)
    return await _follow(client, last)


async def _glance(client: httpx.AsyncClient, url: str) -> http.Response:
    try:
        return (await _fetch(client, httpx.URL(url)))[0]
    except _UnreachedError:
        return http.Response.make(503)


async def _follow(client: httpx.AsyncClient, url: httpx.URL) -> tuple[http.Response, httpx.URL]:
    for _ in range(_REDIRECTS):
        page, target = await _fetch(client, url)
        if target is None:
            return page, url
        upgrade = (url.scheme, target.scheme, target.host) == ("http", "https", url.host)
        if not upgrade and (target.scheme, target.netloc) != (url.scheme, url.netloc):
            raise _UnreachedError(
                f"{url.host} sends visitors on to {_with_path(target, _path(target))}. "
                "If that is your site, give that address instead. If it is a sign-on page, it must let /api/ through."
            )
        url = target.copy_with(userinfo=b"")
    raise _UnreachedError(f"{url.host} redirects in a loop.")


async def _fetch(client: httpx.AsyncClient, url: httpx.URL) -> tuple[http.Response, httpx.URL | None]:
    """The page, and where it redirects to."""
    body = bytearray()
    try:
        async with client.stream("GET", url) as reply:
            if reply.status_code == 401 and reply.headers.get("www-authenticate", "").lower().startswith(
                "basic"
            ):
                if client.auth:
                    raise TagveilError(
                        f"The web server in front of {url.host} refuses that name and password."
                    )
                raise _UnreachedError(
                    f"A web server in front of {url.host} asks for a password (Basic authentication). Give "
                    f"it in the address, as {url.scheme}://NAME:PASSWORD@{url.netloc.decode()}."
                )
            if reply.status_code in (401, 403, 407, 429) or reply.is_server_error:
                raise _UnreachedError(f"{url.host} answered HTTP {reply.status_code}, and showed no page.")
            async for chunk in reply.aiter_raw():
                body += chunk
                if len(body) >= _PAGE_BYTES:
                    break
        page = http.Response.make(reply.status_code)
        page.headers, page.raw_content = http.Headers(reply.headers.raw), bytes(body)
        return decoded(page), reply.next_request.url if reply.next_request else None
    except (httpx.HTTPError, httpx.InvalidURL, UnreadBodyError) as error:
        if "certificate" in str(error).lower():  # each system words it in its own way
            raise _UnreachedError(
                f"{url.host}'s certificate is not trusted. For a home server, give its CA's file."
            ) from None
        raise _NoConnectionError(
            f"Tagveil cannot reach {url.netloc.decode()}. Check the address, and that the site is up."
        ) from None
