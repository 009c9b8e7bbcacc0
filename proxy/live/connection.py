"""The only way to talk to a site: under a login to the account that we watch."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from profiles.errors import TagveilError
from proxy.errors import (
    UNREADABLE,
    ChallengeError,
    InterruptedByUserError,
    LoggedOutError,
    NoLoginError,
    SiteError,
    TokenRefusedError,
    UnexpectedReplyError,
)
from proxy.events import Bookmark
from proxy.live.client import Channel, SiteClient
from proxy.live.fronts import is_challenge
from proxy.live.inbox import Inbox
from proxy.live.logins import Logins
from proxy.live.state import Health
from proxy.live.store import SiteStore
from proxy.problems import our_fault
from proxy.sites.client import Login
from proxy.store import bookmarks, ledger, records
from proxy.store.database import Transaction

_SAMPLES = 3
_URGENT_SECONDS = 2


def _samples(tx: Transaction) -> list[Bookmark]:
    """A few bookmarks that only our account can hold."""
    decoys = [Bookmark(entry.post, entry.remote_id) for entry in ledger.newest_posted(tx, _SAMPLES)]
    return [*decoys, *bookmarks.oldest(tx, _SAMPLES)][:_SAMPLES]


class Connection:
    def __init__(
        self, name: str, channel: Channel, store: SiteStore, health: Health, is_off: Callable[[], bool]
    ) -> None:
        self._name, self._channel, self._store = name, channel, store
        self._health, self._is_off = health, is_off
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
                name = await self._site.identify(client, self.account)
                if await self._was_renamed(client, name):
                    await self._rename(name)
            login.belongs_to(name)  # with no wait before the next lines, or it would seem to be another's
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

    async def _was_renamed(self, client: SiteClient, name: str) -> bool:
        differs = self.account not in (None, name)
        return differs and await self._site.holds(client, await self._store.read(_samples))

    async def _rename(self, name: str) -> None:
        for login in self.held_logins():
            if login.account == self.account:
                login.belongs_to(name)
        self.account = name
        await self._store.write(lambda tx: records.set_fact(tx, "account", name))

    @asynccontextmanager
    async def aside(self, login: Login) -> AsyncIterator[SiteClient]:
        """In the middle of a passing request, which may be a stranger's: no reply affects our other work."""
        channel = Channel(self._site, self._services, direct_to=self._channel.direct_to)
        channel.logins.remember(login, self._services.clock())
        client = SiteClient(channel, login)
        try:
            yield client
        finally:
            await client.close()

    @asynccontextmanager
    async def apart(self, login: Login) -> AsyncIterator[SiteClient]:
        """A conversation under a login that nothing else gets to use."""
        channel = replace(self._channel, logins=Logins())
        channel.logins.remember(login, self._services.clock())
        async with self._talking(SiteClient(channel, login)) as client:
            yield client

    async def try_token(self, login: Login) -> None:
        """Raise unless the site takes it, for our account. Nothing else gets to use it meanwhile."""
        try:
            async with self.apart(replace(login, given=True)) as client:
                name = await self._site.identify(client, self.account)
                await self._site.stamp(client)
                ours = self.account in (None, name) or await self._was_renamed(client, name)
        except LoggedOutError as error:
            usual = f"What it needs: {self._site.token_help}"
            advice = usual if type(error) is LoggedOutError else error  # a site may know better
            raise TagveilError(f"The site does not accept that token. {advice}") from None
        if not ours:
            raise TagveilError(
                f"That token is for another account. To watch that one, run `tagveil forget {self._name}`."
            )

    @property
    def token(self) -> Login | None:
        """The one that the user has given us, unless it is for another account."""
        return next((each for each in self.usable_logins() if each.given), None)

    @property
    def has_token(self) -> bool:
        return any(login.given for login in self.held_logins())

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
        raise (
            TagveilError(self._site.no_login)
            if self._site.no_login
            else NoLoginError(name, self._site.url, takes_token=self._site.takes_token)
        )

    @asynccontextmanager
    async def session(
        self, login: Login | None = None, *, leisurely: bool = False, urgent: bool = False
    ) -> AsyncIterator[SiteClient]:
        """A conversation that begins with the store up to date on all that the user has written.

        An `urgent` one holds up a request of theirs, so it does not wait long for a store that is stuck.
        """
        client = SiteClient(self._channel, login or await self.login(), leisurely=leisurely)
        try:
            async with asyncio.timeout(self._services.limits.request_seconds):
                await client.begin_again()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_URGENT_SECONDS if urgent else None):
                        await self.inbox.join()
        except TimeoutError:
            raise InterruptedByUserError from None
        async with self._talking(client):
            yield client
        if client.last_reply:
            self.rate_limit.succeeded(wrote=bool(client.writes_sent))

    @asynccontextmanager
    async def _talking(self, client: SiteClient) -> AsyncIterator[SiteClient]:
        if self.challenged:
            raise ChallengeError
        try:
            try:
                yield client
            except (UnexpectedReplyError, *UNREADABLE) as error:
                reply = client.last_reply
                if reply is None:
                    raise
                # A write's failure may be raised after the look-up that followed it.
                status = error.status if isinstance(error, UnexpectedReplyError) else reply.status_code
                if status == reply.status_code and is_challenge(reply):
                    raise ChallengeError from None
                raise UnexpectedReplyError(status) from None
            except (TypeError, AttributeError) as error:
                raise SiteError(our_fault("talking to the site", error)) from None
        except LoggedOutError:
            if client.login.given and client.login in self.held_logins():
                self._services.alert(
                    f"{self._name}: {self._health.report('token', TokenRefusedError(self._name))}"
                )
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
