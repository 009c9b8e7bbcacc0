"""Works through the journal: while the user waits, and afterwards for whatever was left."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from profiles.errors import TagveilError
from profiles.phrases import duration
from proxy.errors import LoggedOutError
from proxy.events import Bookmark
from proxy.hiding import asking, changing, choosing, comparing, password_login, visiting
from proxy.hiding.choosing import Skip
from proxy.hiding.curves import Searches
from proxy.live.site import LiveSite
from proxy.sites.client import Login
from proxy.sites.hiding import AllowanceError, Hider, TakesPassword
from proxy.store import hides, journal
from proxy.store.database import Transaction
from proxy.sync import writing

type Action = Literal["hide", "unhide"]

_STOPPED = "Tagveil was stopped before it came to this one."
_OVERLAPPED = (
    "Another device saved at the same moment as Tagveil wrote, and the site may have lost that save, so "
    "Tagveil has stopped. Check it, and carry on when that device has finished."
)
_HARMED = "The site keeps changing more than the visibility of bookmarks, so Tagveil has stopped."
_MOST_HARMED = 5
_FEW_WRITES = 10  # are not worth a password


@dataclass(frozen=True, slots=True)
class Progress:
    action: Action
    done: int
    total: int
    seconds_left: float | None = None
    waiting: bool = False  # for the site's allowance to be renewed


@dataclass
class Outcome:
    done: list[Bookmark] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)
    altered: list[Skip] = field(default_factory=list)  # with the old values as the reason
    unsent: list[str] = field(default_factory=list)  # URLs that wait for the user to say "carry on"
    hide: int | None = None
    visitor: visiting.Visit | None = None
    left: int = 0  # still in the journal, to be taken up again
    message: str = ""
    failed: bool = False


class Hiding:
    def __init__(self, live: LiveSite) -> None:
        self._live = live
        self._jobs = self._harmed = 0
        self._undone = Counter[int]()
        self.progress: Progress | None = None
        self.searches = Searches()

    @property
    def refusal(self) -> str | None:
        live = self._live
        if live.hider is None:
            return f"Tagveil cannot make anything private on {live.site.label}. Change it on the site."
        return (
            None if live.settings.own else f"{live.name} has own = false, so it has nothing of yours to hide."
        )

    def hider(self) -> Hider[Any]:
        if self._live.hider is None or self.refusal:
            raise TagveilError(self.refusal)
        return self._live.hider

    async def hindrance(self) -> str | None:
        """Why nothing can be changed just now, to be said before the user chooses."""
        connection = self._live.connection
        try:
            if not connection.usable_logins() or self._live.settings.mode == "off":
                await connection.login()
        except TagveilError as error:
            return str(error)
        return None

    def password_offer(self, count: int) -> str | None:
        kinds = {login.kind for login in self._live.connection.usable_logins()}
        if count <= _FEW_WRITES or kinds != {"token"} or not isinstance(self.hider(), TakesPassword):
            return None
        return (
            f"With the API token this takes {count:,} writes, and {self._live.site.label} can lose a save that "
            "another device makes during any of them. With your password it takes one write for every 250. "
            "The password is used for this one hide, and is not kept."
        )

    async def hide(
        self,
        urls: Collection[str],
        number: int | None,
        password: tuple[str, str] | None,
        begun: Callable[[int], Awaitable[None]],
    ) -> Outcome:
        """`number` carries on with an earlier hide. `password` is a user's name and their password.

        `begun` is given the hide's number once the journal has it, before anything is sent.
        """
        live, hider = self._live, self.hider()
        await live.connection.login()
        topics = await choosing.topics_by_url(live)

        def ask(tx: Transaction) -> tuple[int, list[int], list[Skip]]:
            hide = hides.numbered(tx, number).hide if number else hides.begin(tx)
            return hide, *asking.to_hide(tx, urls, topics, hide=hide)

        async with AsyncExitStack() as stack:
            if password:
                await stack.enter_async_context(password_login.logged_in(live, hider, *password))
            hide, ids, skipped = await live.store.write(ask)
            await begun(hide)
            outcome = await self._wait_for("hide", ids, skipped)
        outcome.hide = hide
        if outcome.done:
            outcome.visitor = await visiting.check(live, hider, outcome.done)
            if outcome.visitor.still_visible and not outcome.failed:
                outcome.message, outcome.failed = outcome.visitor.text, True
        return outcome

    async def unhide(
        self, urls: Collection[str] = (), ids: Collection[int] = (), *, anyway: bool = False
    ) -> Outcome:
        self.hider()
        await self._live.connection.login()
        asked, skipped = await self._live.store.write(
            partial(asking.to_restore, urls=urls, ids=ids, anyway=anyway)
        )
        return await self._wait_for("unhide", asked, skipped)

    async def stop(self) -> int:
        return await self._live.store.write(partial(asking.drop_unsent, why=_STOPPED))

    async def pending(self) -> int:
        return await self._live.store.read(partial(journal.count, states=journal.PENDING))

    async def tend(self) -> bool:
        """For the scheduler: take up what is left. Return whether it did anything."""
        left = 0 if self._jobs else await self.pending()
        if left:
            self._live.health.show_activity(f"Carrying on with hiding or unhiding: {left:,} to go")
            try:
                await self._advance(None)
            finally:
                self._live.health.show_activity(None)
        return bool(left)

    def _show(self, more: int, *, waiting: bool = False) -> None:
        if (was := self.progress) is None:
            return
        done = min(was.done + more, was.total)
        seconds = self.hider().seconds_for(was.total - done, public=was.action == "unhide")
        self.progress = Progress(was.action, done, was.total, seconds, waiting)
        text = f"Changed {done:,} of {was.total:,} {'posts' if self._live.takes_down else 'bookmarks'}"
        if waiting:
            text += ", and waiting for the site's rate limit"
        self._live.health.show_activity(text if seconds is None else f"{text} ({duration(seconds)} to go)")

    async def _wait_for(self, action: Action, ids: Sequence[int], skipped: list[Skip]) -> Outcome:
        live, outcome, asked, resume_at = self._live, Outcome(skipped=skipped), set(ids), 0.0
        pending = partial(journal.queue, states=journal.TO_HIDE if action == "hide" else journal.TO_RESTORE)
        self._jobs, self._harmed = self._jobs + 1, 0
        try:
            while left := asked.intersection(await live.store.read(pending)):
                waiting = time.monotonic() < resume_at
                self.progress = Progress(action, len(asked) - len(left), len(asked))
                self._show(0, waiting=waiting)
                if waiting:
                    await asyncio.sleep(1)  # in short steps, so that the user can stop it
                    continue
                try:
                    await writing.patiently(live, partial(self._advance, left))
                except AllowanceError as error:
                    resume_at = time.monotonic() + error.seconds
        except TagveilError as error:
            outcome.message, outcome.failed = str(error), True
        finally:
            self._jobs -= 1
            self.progress = None
            live.health.show_activity(None)
            live.schedule.wake()
        _sum_up(outcome, action, await live.store.read(partial(journal.with_ids, ids=ids)), live.name)
        return outcome

    async def _advance(self, ids: Collection[int] | None) -> Literal[True] | None:
        """One turn. None means: ask again."""
        live = self._live
        browser, token = await self._browser_login(), live.connection.token
        write = changing.Change(
            live, self.hider(), ids, self._show, self._undone, defers=bool(browser and token)
        )
        # As if attended in the background too: the user has asked, and meanwhile it is on show.
        if not await writing.take_turn(write, browser):
            return None
        if write.deferred and not write.written:
            write = changing.Change(live, self.hider(), write.deferred, self._show, self._undone)
            if not await writing.take_turn(write, token):
                return None
        self._harmed += sum(bool(entry.altered) and entry.state != "restored" for entry in write.written)
        if write.overlapped:
            # The site may have lost our write instead, so those are looked up once more.
            again = [(x, replace(x, state="hiding")) for x in write.written if not write.public]
            await live.store.write(partial(journal.move, changes=again))
        if write.overlapped or self._harmed >= _MOST_HARMED:
            why, self._harmed = _OVERLAPPED if write.overlapped else _HARMED, 0
            if await live.store.write(partial(asking.drop_unsent, why=why)) and ids is None:
                text = f"{why} `tagveil hidden {live.name}` shows what is left."
                live.services.alert(f"{live.name}: {live.health.report('hiding', text, passing=True)}")
        return True

    async def _browser_login(self) -> Login | None:
        """The sites' own pages can change visibility alone, and in bulk, where their APIs cannot."""
        connection = self._live.connection
        for login in connection.usable_logins() if self._live.settings.mode != "off" else ():
            with suppress(LoggedOutError):
                if login.kind == "cookie" and await connection.is_our_account(login):
                    return login
        return None


def _sum_up(outcome: Outcome, action: Action, entries: Sequence[journal.Entry], name: str) -> None:
    done, pending = ("hidden", journal.TO_HIDE) if action == "hide" else ("restored", journal.TO_RESTORE)
    trouble = outcome.message
    for entry in entries:
        url, title = entry.post.url, entry.post.title
        if entry.altered:
            outcome.altered.append(Skip(url, title, entry.altered))
        if entry.state == done:
            outcome.done.append(entry.bookmark)
        elif entry.state in pending:
            outcome.left += 1
        elif entry.detail in (_OVERLAPPED, _HARMED):
            outcome.unsent.append(url)
            trouble = trouble or entry.detail
        else:
            outcome.skipped.append(Skip(url, title, entry.detail, entry.detail.startswith(comparing.CHANGED)))
    if outcome.altered:
        trouble = trouble or changing.altered_message(name)
    if any(skip.reason == changing.REFUSED for skip in outcome.skipped):
        trouble = trouble or "The site refused a change. Check that it works."
    outcome.message, outcome.failed = trouble, bool(trouble)
    if outcome.left:
        outcome.message += f" Tagveil will carry on with the other {outcome.left:,} when it can."
