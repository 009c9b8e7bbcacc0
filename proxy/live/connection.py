"""The only way to talk to a site: under a login to the account that we watch."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from profiles.errors import TagveilError
from proxy.errors import (
    MALFORMED,
    ChallengeError,
    InterruptedByUserError,
    LoggedOutError,
    NoLoginError,
    UnexpectedReplyError,
)
from proxy.live.client import Channel, SiteClient, is_challenge
from proxy.live.inbox import Inbox
from proxy.live.state import Health
from proxy.live.store import SiteStore
from proxy.sites.client import Login
from proxy.store import records


class Connection:
    def __init__(
        self, name: str, channel: Channel, store: SiteStore, health: Health, is_off: Callable[[], bool]
    ) -> None:
        self._name, self._channel, self._store, self._health, self._is_off = (
            name,
            channel,
            store,
            health,
            is_off,
        )
        self._site, self._services = channel.site, channel.services
        self.logins, self.gate, self.rate_limit = channel.logins, channel.gate, channel.rate_limit
        self.inbox = Inbox()
        self.account: str | None = None
        self.challenged = False

    async def load(self) -> None:
        self.account, self.challenged = await self._store.read(
            lambda tx: (records.fact(tx, "account"), bool(records.fact(tx, "challenged")))
        )

    def held_logins(self) -> list[Login]:
        return self.logins.live(self._services.clock())

    def usable_logins(self) -> list[Login]:
        """Those not known to be for some other account, the likeliest first."""
        ours = (each for each in self.held_logins() if each.account in (None, self.account))
        return sorted(ours, key=lambda each: each.given)

    async def is_our_account(self, login: Login) -> bool:
        """The first account seen is the one that we watch. Another's bookmarks are neither read nor touched."""
        if login.account is None:
            async with self._talking(SiteClient(self._channel, login)) as client:
                login.belongs_to(await self._site.identify(client, self.account))
        if self.account is None:
            self.account = login.account
            await self._store.write(lambda tx: records.set_fact(tx, "account", login.account))
        if login.account == self.account:
            if len(self.usable_logins()) == len(self.held_logins()):
                self._health.clear("account")
            return True
        self._health.report(
            "account",
            "Another account is logged in, and Tagveil leaves it alone. To watch that one instead, "
            f"run `tagveil forget {self._name}`.",
        )
        return False

    async def login(self) -> Login:
        name = self._name
        if not self._services.serving:
            raise TagveilError(f"This needs the proxy. Start it with `tagveil run`, then log in to {name}.")
        if self._is_off():
            raise TagveilError(f"{name} is off. Switch it on: `tagveil site set {name} --mode watch`.")
        for login in self.usable_logins():
            with suppress(LoggedOutError):
                if await self.is_our_account(login):
                    return login
        raise TagveilError(self._site.no_login) if self._site.no_login else NoLoginError(name, self._site.url)

    @asynccontextmanager
    async def session(
        self, login: Login | None = None, *, leisurely: bool = False
    ) -> AsyncIterator[SiteClient]:
        """A conversation that begins with the store up to date on all that the user has written."""
        client = SiteClient(self._channel, login or await self.login(), leisurely=leisurely)
        try:
            async with asyncio.timeout(self._services.limits.request_seconds):
                await client.begin_again()
                await self.inbox.join()
        except TimeoutError:
            raise InterruptedByUserError from None
        async with self._talking(client):
            yield client

    @asynccontextmanager
    async def _talking(self, client: SiteClient) -> AsyncIterator[SiteClient]:
        if self.challenged:
            raise ChallengeError
        try:
            try:
                yield client
            except (UnexpectedReplyError, *MALFORMED):
                if client.last_reply is None:
                    raise
                if is_challenge(client.last_reply):
                    raise ChallengeError from None
                raise UnexpectedReplyError(client.last_reply.status_code) from None
        except LoggedOutError:
            self.logins.refuse(client.login, self._services.clock())
            raise
        except ChallengeError as error:
            await self.set_challenged(True)
            self._services.alert(f"{self._name}: {error}")
            raise
        finally:
            await client.close()

    async def set_challenged(self, challenged: bool) -> None:
        self.challenged = challenged
        await self._store.write(lambda tx: records.set_fact(tx, "challenged", challenged))
