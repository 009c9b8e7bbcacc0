"""The live state of one configured site, and the ways to its store and to the site itself."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager

from profiles.errors import TagveilError
from proxy.config.settings import SiteSettings
from proxy.errors import (
    ChallengeError,
    InterruptedByUserError,
    LoggedOutError,
    NoLoginError,
    UnexpectedReplyError,
)
from proxy.live.client import Client, is_challenge
from proxy.live.inbox import Inbox
from proxy.live.logins import Login, Logins
from proxy.live.rate_limit import Pace
from proxy.live.services import Problems, Shared
from proxy.live.write_gate import Gate
from proxy.mirror import risk
from proxy.sites import site_class
from proxy.sites.base import BookmarkSite
from proxy.store import ledger, records
from proxy.store.database import Transaction

# What a site module raises when a reply is not of the form that it knows.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, SyntaxError, OverflowError, RecursionError)


class Link:
    def __init__(self, name: str, settings: SiteSettings, shared: Shared) -> None:
        self.name, self.settings, self.shared = name, settings, shared
        self.site = site_class(self.settings.kind)(self.settings.url)
        self.limits, self.clock = shared.limits, shared.clock
        self.logins, self.gate, self.pace = Logins(), Gate(), Pace()
        self.problems = Problems(f"{name}: ")
        self.inbox = Inbox()
        self.wake = asyncio.Event()
        self.work_lock = asyncio.Lock()  # one job at a time; a sync can hold it for minutes
        self.decoy_lock = asyncio.Lock()  # one decoy at a time; the user's requests may wait on it
        self.account: str | None = None
        self.challenged = False
        self.decoy_pages: set[str] = set()  # at least those on the site, so that requests need no query
        self.stale_since: float | None = None  # these three are on the monotonic clock
        self.user_active_at = self.outside_change_at = float("-inf")
        self.stamp: str | None = None
        self.synced_stamp: str | None = None
        self.activity: str | None = None
        self.paused: str | None = None
        self.due_at: float | None = None

    @property
    def bookmark_site(self) -> BookmarkSite:
        if not isinstance(self.site, BookmarkSite):
            raise TagveilError(self.site.refusal)
        return self.site

    async def load(self) -> None:
        self.account, self.challenged, self.decoy_pages = await self.read(
            lambda tx: (
                records.fact(tx, "account"),
                bool(records.fact(tx, "challenged")),
                ledger.pages_on_site(tx),
            )
        )

    def mark_stale(self) -> None:
        """Ask for the history to be read again."""
        if isinstance(self.site, BookmarkSite) and self.settings.own:
            self.stale_since = time.monotonic()
            self.wake.set()

    def _run[T](self, job: Callable[[Transaction], T], write: bool) -> T:
        with self.shared.database.connect(write=write) as sql:
            return job(
                Transaction(sql, self.name, self.shared.tagging, self.clock(), self.site.hidden_prefix)
            )

    async def read[T](self, job: Callable[[Transaction], T]) -> T:
        return await asyncio.to_thread(self._run, job, False)

    async def write[T](self, job: Callable[[Transaction], T]) -> T:
        """Change the store, and warn the user if that takes the risk past the threshold."""
        settings = self.shared.settings
        watched = self.shared.serving and self.name in settings.sites and self.settings.mode != "off"

        def noting(tx: Transaction) -> tuple[T, str | None]:
            return job(tx), risk.take_note(tx, settings) if watched else None

        loop = asyncio.get_running_loop()
        result, warning = await loop.run_in_executor(self.shared.writer, self._run, noting, True)
        if warning:
            self.shared.alert(warning)
        return result

    def usable_logins(self) -> Iterable[Login]:
        """Those not known to be for some other account, the likeliest first."""
        live = self.logins.live(self.clock())
        return sorted(
            (each for each in live if each.account in (None, self.account)), key=lambda each: each.given
        )

    async def is_our_account(self, login: Login) -> bool:
        """The first account seen is the one that we watch. Another's bookmarks are neither read nor touched."""
        if login.account is None:
            async with self._talking(Client(self, login, self.gate.user_writes)) as client:
                login.account = await self.site.identify(client, self.account)
        if self.account is None:
            self.account = login.account
            await self.write(lambda tx: records.set_fact(tx, "account", login.account))
        if login.account == self.account:
            if all(each.account in (None, self.account) for each in self.logins.live(self.clock())):
                self.problems.clear("account")
            return True
        self.problems.report(
            "account",
            "Another account is logged in, and Tagveil leaves it alone. To watch that one instead, "
            f"run `tagveil forget {self.name}`.",
        )
        return False

    async def login(self) -> Login:
        if not self.shared.serving:
            raise TagveilError(
                f"This needs the proxy. Start it with `tagveil run`, then log in to {self.name}."
            )
        if self.settings.mode == "off":
            raise TagveilError(
                f"{self.name} is off. Switch it on: `tagveil site set {self.name} --mode watch`."
            )
        for login in self.usable_logins():
            try:
                if await self.is_our_account(login):
                    return login
            except LoggedOutError:
                continue
        if self.site.no_login:
            raise TagveilError(self.site.no_login)
        raise NoLoginError(self.name, self.site.url)

    @asynccontextmanager
    async def session(self, login: Login | None = None, *, leisurely: bool = False) -> AsyncIterator[Client]:
        """A client whose writes go out only if the user has made none since the store was last up to date."""
        try:
            async with asyncio.timeout(self.limits.request_seconds):
                mark = await self.gate.until_user_idle()
                await self.inbox.join()
        except TimeoutError:
            raise InterruptedByUserError from None
        client = Client(self, login or await self.login(), mark, leisurely=leisurely)
        async with self._talking(client):
            yield client

    @asynccontextmanager
    async def _talking(self, client: Client) -> AsyncIterator[Client]:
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
            self.logins.refuse(client.login, self.clock())
            raise
        except ChallengeError as error:
            await self.set_challenged(True)
            self.shared.alert(f"{self.name}: {error}")
            raise
        finally:
            await client.close()

    async def set_challenged(self, challenged: bool) -> None:
        self.challenged = challenged
        await self.write(lambda tx: records.set_fact(tx, "challenged", challenged))
