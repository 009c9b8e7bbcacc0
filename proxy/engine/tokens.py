"""The secrets that the user gives us on purpose, put to use."""

import asyncio
import os
from itertools import count

from profiles.errors import TagveilError
from proxy.config.site_tokens import KeyringTroubleError, Secret, read_token_file, variable_for, wait_for
from proxy.live.site import LiveSite
from proxy.pause import growing_pause

_PROMPT_SECONDS = 1.0  # a keyring that takes longer is waited for in the background
_LONGEST_PAUSE = 3600  # each try may ask the user to unlock it


def _token_of(live: LiveSite, name: str | None = None) -> Secret:
    return Secret.token(live.services.home, name or live.name, live.site.url)


class Tokens:
    def __init__(self) -> None:
        self._just_given: dict[str, str] = {}  # by entry; for this run, these outrank the environment
        self._waiting: dict[str, asyncio.Task[None]] = {}  # for the keyring, by site

    async def offer(self, live: LiveSite) -> None:
        """Use the site's token, if it has one."""
        self.stop_waiting(live)
        if not live.services.serving or live.settings.mode == "off":
            return
        task = self._waiting[live.name] = asyncio.create_task(self._keep_trying(live))
        await asyncio.wait([task], timeout=_PROMPT_SECONDS)
        if not (task.done() or live.connection.has_token or "token" in live.health):
            live.health.report("token", "Tagveil is waiting for the system keyring, which may be locked.")

    def stop_waiting(self, live: LiveSite) -> None:
        if task := self._waiting.pop(live.name, None):
            task.cancel()

    async def _keep_trying(self, live: LiveSite) -> None:
        for failures in count(1):
            try:
                await self._use(live)
                return
            except KeyringTroubleError as error:
                live.health.report(
                    "token",
                    f"{error}, so Tagveil cannot read this site's API token, if it has one there. Unlock it, "
                    f"and Tagveil will try again. Or give the token again: `tagveil site token {live.name}`.",
                )
            except Exception as error:
                live.health.report("token", error)
            live.schedule.wake()
            await asyncio.sleep(growing_pause(failures, live.services.limits.retry_seconds, _LONGEST_PAUSE))

    async def _use(self, live: LiveSite) -> None:
        front = Secret.front(live.services.home, live.site.url)
        if front.was_given:
            live.channel.front = front.in_file() or await asyncio.wrap_future(front.in_keyring())
        token = await self._token(live) if live.site.takes_token else None
        live.connection.logins.give(live.site.token_login(token) if token else None, live.services.clock())
        if token:
            live.freshness.mark_stale()
        live.health.clear("token")
        live.schedule.wake()

    async def _token(self, live: LiveSite) -> str | None:
        secret, file = _token_of(live), live.settings.token_file
        if file:
            return read_token_file(live.services.home, file)
        return (
            self._just_given.get(secret.entry)
            or os.environ.get(variable_for(live.name), "").strip()
            or secret.in_file()
            or await asyncio.wrap_future(secret.in_keyring())
        )

    async def accept(self, live: LiveSite, token: str) -> str:
        """Try it on the site if we can, and keep it. Return what to tell the user."""
        if file := live.settings.token_file:
            raise TagveilError(f"{live.name} reads its API token from {file}. Put the new one there.")
        login, secret = live.site.token_login(token), _token_of(live)
        if live.services.serving and live.settings.mode != "off":
            await live.connection.try_token(login)
        where = await asyncio.to_thread(secret.keep, token)
        self._just_given[secret.entry] = token
        await self.offer(live)
        return f"The API token is {where} `tagveil forget {live.name}` removes it."

    async def drop_front(self, live: LiveSite) -> None:
        front = Secret.front(live.services.home, live.site.url)
        if front.was_given:
            await asyncio.to_thread(front.remove)

    async def drop(self, live: LiveSite) -> None:
        if live.site.takes_token:
            await asyncio.to_thread(_token_of(live).remove)
            self.stop_waiting(live)
            self._just_given.pop(_token_of(live).entry, None)
            live.connection.logins.give(None, live.services.clock())
            live.health.clear("token")

    async def follow_rename(self, live: LiveSite, old_name: str) -> None:
        old, new = _token_of(live, old_name), _token_of(live)

        def move() -> None:
            if token := old.in_file() or wait_for(old.in_keyring()):
                new.keep(token)
                old.remove()

        if token := self._just_given.pop(old.entry, None):
            self._just_given[new.entry] = token
        try:
            await asyncio.to_thread(move)
        except TagveilError:
            live.health.report(
                "renaming",
                f"The system keyring did not answer, so any API token is still kept under the name {old_name}. "
                f"Give it again: `tagveil site token {live.name}`.",
                passing=True,
            )
