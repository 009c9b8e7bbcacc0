"""Finds the server that holds an account, so that the app password goes to that server and no other."""

import re
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urlencode, urlsplit

from profiles.errors import TagveilError
from profiles.exports.bluesky import PROFILE

type Get = Callable[[str], Awaitable[Any]]
"""The JSON at an address, asked for with no login. None if the answer is that there is none."""

RESOLVER, DIRECTORY = "https://public.api.bsky.app", "https://plc.directory"

_HANDLE = re.compile(r"(?:[a-z0-9][a-z0-9-]{0,62}\.)+[a-z][a-z0-9-]{0,62}")
_PROFILE = re.compile(r"(?:https?://)?bsky\.app/profile/([^/?#]+).*", re.IGNORECASE)
_SHARED_HOSTS = ("bsky.app", "bsky.social")  # they stand in front of many servers
_INVISIBLE = re.compile("[\u202a-\u202e]")  # the app puts these round a handle, and they are copied with it


def clean(text: str) -> str:
    """From a handle or a profile's address, as people copy them."""
    text = _INVISIBLE.sub("", text).strip().removeprefix("@").lower()
    profile = _PROFILE.fullmatch(text)
    handle = profile[1] if profile else text
    if not _HANDLE.fullmatch(handle):
        raise TagveilError("That is not a Bluesky handle. Give the whole of it, such as alice.bsky.social.")
    return handle


def handle_in(pasted: str) -> str | None:
    """The handle, if one was given where an address was asked for."""
    text = _INVISIBLE.sub("", pasted).strip().lower()
    meant = _PROFILE.fullmatch(text) or re.fullmatch(r"@[^@/]+|[^@/]+\.bsky\.social", text)
    return clean(text) if meant else None


def is_shared(url: str) -> bool:
    return urlsplit(url).hostname in _SHARED_HOSTS


async def check_server(get: Get, url: str, handle: str) -> None:
    query = urlencode({"repo": handle, "collection": PROFILE, "limit": 1})
    if not await get(f"{url}/xrpc/com.atproto.repo.listRecords?{query}"):
        raise TagveilError(
            f"{url} does not hold an account called {handle}. Check the handle, or leave the address out so "
            "that Tagveil looks it up."
        )


async def find_server(get: Get, handle: str) -> str:
    resolved = await get(
        f"{RESOLVER}/xrpc/com.atproto.identity.resolveHandle?{urlencode({'handle': handle})}"
    )
    document = await get(_document_url(resolved["did"])) if resolved else None
    # An account must own to its handle, or anyone could point theirs at it.
    if not document or f"at://{handle}" not in document["alsoKnownAs"]:
        raise TagveilError(f"Bluesky knows no account called {handle}. Copy the handle from your profile.")
    for service in document["service"]:
        url = str(service["serviceEndpoint"]).rstrip("/")
        if service["id"].endswith("#atproto_pds") and urlsplit(url).scheme == urlsplit(DIRECTORY).scheme:
            return url
    raise TagveilError(f"{handle} names no HTTPS server. Give your server's address as well.")


def _document_url(did: str) -> str:
    if re.fullmatch(r"did:plc:[a-z2-7]+", did):
        return f"{DIRECTORY}/{did}"
    host = did.removeprefix("did:web:")
    if not _HANDLE.fullmatch(host):
        raise ValueError("an unknown kind of name")
    return f"https://{host}/.well-known/did.json"
