"""The API tokens that the user gives us on purpose, put to use."""

import asyncio

from profiles.errors import TagveilError
from proxy.config.site_tokens import given_token, keep_token, variable_for
from proxy.live.site import LiveSite


class Tokens:
    def __init__(self) -> None:
        self._for_this_run: dict[
            tuple[str, str], str
        ] = {}  # by name and URL; these outrank any that are kept

    async def offer(self, live: LiveSite) -> None:
        """Use the site's token, if it has one."""
        if not live.services.serving or live.settings.mode == "off" or not live.site.takes_token:
            return
        try:
            key = (live.name, live.site.url)
            if token := self._for_this_run.get(key) or await asyncio.to_thread(given_token, *key):
                live.connection.logins.give(live.site.token_login(token), live.services.clock())
                live.health.clear("token")
                live.freshness.mark_stale()
                live.schedule.wake()
        except TagveilError as error:
            live.health.report("token", error)

    async def accept(self, live: LiveSite, token: str) -> tuple[bool, str]:
        """Try it on the site if we can, and keep it. Return whether it will outlast a restart, and a message."""
        login, key = live.site.token_login(token), (live.name, live.site.url)
        if in_use := live.services.serving and live.settings.mode != "off":
            await live.connection.try_token(login)
        try:
            await asyncio.to_thread(keep_token, *key, token)
            kept, message = True, f"The token is in your keyring. `tagveil forget {live.name}` removes it."
        except TagveilError:
            if not in_use:
                raise
            kept, message = (
                False,
                (
                    "No keyring could take the token, so it stays in memory until Tagveil stops. To keep it, set "
                    f"{variable_for(live.name)} in the environment of `tagveil run`."
                ),
            )
        self._for_this_run[key] = token
        await self.offer(live)
        return kept, message

    async def drop(self, live: LiveSite) -> None:
        if live.site.takes_token:
            self._for_this_run.pop((live.name, live.site.url), None)
            live.connection.logins.give(None, live.services.clock())
            live.health.clear("token")
            await asyncio.to_thread(keep_token, live.name, live.site.url, None)

    async def follow_rename(self, live: LiveSite, old_name: str) -> None:
        def move() -> None:
            if token := given_token(old_name, live.site.url, from_environment=False):
                keep_token(live.name, live.site.url, token)
                keep_token(old_name, live.site.url, None)

        if token := self._for_this_run.pop((old_name, live.site.url), None):
            self._for_this_run[live.name, live.site.url] = token
        try:
            await asyncio.to_thread(move)
        except TagveilError as error:
            live.health.report("token", error)
