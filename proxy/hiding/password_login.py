"""A login by password that lasts for one hide, where the site's own pages need far fewer writes than its API."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from profiles.errors import TagveilError
from proxy.live.site import LiveSite
from proxy.sites.client import Login
from proxy.sites.hiding import Hider, TakesPassword


@asynccontextmanager
async def logged_in(live: LiveSite, hider: Hider[Any], user: str, password: str) -> AsyncIterator[None]:
    if not isinstance(hider, TakesPassword):
        raise TagveilError(f"Tagveil needs no password for {live.site.label}. Try again without one.")
    connection, clock = live.connection, live.services.clock
    async with connection.apart(Login("cookie", live.site.url, "")) as client:
        login = await hider.log_in(client, user, password)
    connection.logins.remember(login, clock())
    try:
        yield
    finally:
        async with live.work_lock:  # nothing else is using it now
            connection.logins.refuse(login, clock())
        with suppress(TagveilError):  # the session lapses by itself
            async with connection.apart(login) as client:
                await hider.log_out(client)
