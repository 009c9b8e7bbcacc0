"""Logs in to Shaarli's website as a browser does."""

import re

from profiles.errors import TagveilError
from proxy.errors import LoggedOutError
from proxy.sites.client import Client, Login, Reply
from proxy.sites.shaarli import pages

_COOKIE = re.compile(r"\b(shaarli(?:_staySignedIn)?)=([^;\s]+)")


def _cookies(*replies: Reply) -> dict[str, str]:
    return dict(pair for reply in replies for pair in _COOKIE.findall(reply.headers.get("set-cookie", "")))


def _header(cookies: dict[str, str]) -> str:
    return "; ".join(f"{name}={value}" for name, value in cookies.items())


async def log_in(client: Client, user: str, password: str) -> Login:
    refused = TagveilError(
        "Shaarli did not accept that name and password, so nothing was changed. Take care: a few wrong tries "
        "ban this computer for half an hour."
    )
    try:
        page = await client.send("GET", "/login")
        form = {"login": user, "password": password, "token": pages.field(pages.parse(page), "token") or ""}
        reply = await client.send("POST", "/login", form=form, headers={"cookie": _header(_cookies(page))})
    except LoggedOutError:  # it is banned already
        raise refused from None
    cookies = _cookies(page, reply)
    if reply.status_code != 302 or len(cookies.get("shaarli_staySignedIn", "")) != 40:
        raise refused
    return Login("cookie", client.login.base, cookies["shaarli"], {"cookie": [_header(cookies)]})
