"""Whose request it is. A stranger's costs at most one small question to the site, and is never read."""

import asyncio
import hashlib

from mitmproxy import http

from proxy.errors import MALFORMED, LoggedOutError, SiteError
from proxy.live.client import imitate
from proxy.live.site import LiveSite
from proxy.sites.base import Route
from proxy.sites.client import Login

_TOPIC = "telling whose a save is"
_WRITE_SECONDS = 5  # by then a write that we could not place has landed


async def is_owner(live: LiveSite, route: Route, flow: http.HTTPFlow) -> bool:
    state, login = live.gateway, live.traffic.login(flow.request, None)
    if login is None:
        return False
    token = live.connection.token
    if token and live.traffic.made_from(login, token):
        return True
    key = hashlib.sha256(repr((login.fingerprint, login.headers)).encode()).digest()
    if key in state.owners:
        if route.logs_out:
            state.owners.discard(key)
        return True
    # A login that was refused may have become good since, and a save is too much to stake on that.
    if key in state.other_accounts or (key in state.refused and not route.writes) or route.logs_out:
        return False
    imitate(login, flow)  # the site may tie a session to any of the headers
    try:
        name = await _name_of(live, login)
        ours = name is not None and await _is_ours(live, name, token)
    except (SiteError, *MALFORMED):
        if route.writes:
            _check_afterwards(live)
        return False
    (state.owners if ours else state.refused if name is None else state.other_accounts).add(key)
    return ours


async def _name_of(live: LiveSite, login: Login) -> str | None:
    async with live.connection.aside(login) as client:
        try:
            return await live.traffic.whose(client)
        except (SiteError, *MALFORMED) as error:
            reply = client.last_reply
            if isinstance(error, LoggedOutError) or (reply and 300 <= reply.status_code < 429):
                return None
            raise


async def _is_ours(live: LiveSite, name: str, token: Login | None) -> bool:
    """Never the first account seen, as in a browser: here that could be anybody's."""
    if live.site.single_user or name == live.connection.account:
        return True
    return token is not None and name == await _name_of(live, token)  # it may be new, or renamed


def _check_afterwards(live: LiveSite) -> None:
    """Once in a while only, since it costs a sync."""
    if b"" not in live.gateway.doubts:
        live.gateway.doubts.add(b"")
        message = (
            "The site would not say whose a request was, so it passed unread. If yours, it is checked later."
        )
        live.health.report(_TOPIC, message, passing=True)
        asyncio.get_running_loop().call_later(_WRITE_SECONDS, live.freshness.mark_stale)
