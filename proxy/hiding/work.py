"""Works through the journal: while the user waits, and afterwards for whatever was left."""

import asyncio
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from profiles.errors import TagveilError
from profiles.phrases import duration
from profiles.posts import Post
from proxy.errors import LoggedOutError
from proxy.hiding import asking, changing, choosing
from proxy.hiding.choosing import Skip
from proxy.live.site import LiveSite
from proxy.sites import KINDS
from proxy.sites.client import Login
from proxy.sites.hiding import AllowanceError, Hider
from proxy.store import journal
from proxy.sync import writing

type Action = Literal["hide", "unhide"]


@dataclass(frozen=True, slots=True)
class Progress:
    action: Action
    done: int
    total: int
    seconds_left: float | None = None
    waiting: bool = False  # for the site's allowance to be renewed


@dataclass
class Outcome:
    done: list[Post] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)
    left: int = 0  # still in the journal, to be taken up again
    message: str = ""
    failed: bool = False


class Hiding:
    def __init__(self, live: LiveSite) -> None:
        self._live = live
        self._jobs = 0
        self.progress: Progress | None = None

    @property
    def takes_down(self) -> bool:
        return KINDS[self._live.settings.kind].takes_down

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

    async def hide(self, urls: Collection[str]) -> Outcome:
        self.hider()
        live = self._live
        await live.connection.login()
        topics = await choosing.topics_by_url(live)
        ids, skipped = await live.store.write(partial(asking.to_hide, urls=urls, topics=topics))
        return await self._wait_for("hide", ids, skipped)

    async def unhide(self, urls: Collection[str] = (), ids: Collection[int] = ()) -> Outcome:
        self.hider()
        await self._live.connection.login()
        asked, skipped = await self._live.store.write(partial(asking.to_restore, urls=urls, ids=ids))
        return await self._wait_for("unhide", asked, skipped)

    async def stop(self) -> int:
        return await self._live.store.write(changing.drop_unsent)

    async def tend(self) -> bool:
        """For the scheduler: take up what is left. Return whether it did anything."""
        live = self._live
        if self._jobs or not await live.store.read(partial(journal.count, states=journal.PENDING)):
            return False
        await self._advance(None)
        return True

    async def _wait_for(self, action: Action, ids: Sequence[int], skipped: list[Skip]) -> Outcome:
        live, outcome = self._live, Outcome(skipped=skipped)
        pending = journal.TO_HIDE if action == "hide" else journal.TO_RESTORE
        self._jobs += 1
        resume_at = 0.0
        try:
            while left := await live.store.read(partial(changing.among, ids=ids, states=pending)):
                waiting = time.monotonic() < resume_at
                self._show(action, len(left), len(ids), waiting=waiting)
                if waiting:
                    await asyncio.sleep(1)  # in short steps, so that the user can stop it
                    continue
                try:
                    await writing.patiently(live, partial(self._advance, [entry.id for entry in left]))
                except AllowanceError as error:
                    resume_at = time.monotonic() + error.seconds
        except TagveilError as error:
            outcome.message, outcome.failed = str(error), True
        finally:
            self._jobs -= 1
            self.progress = None
            live.health.show_activity(None)
            live.schedule.wake()
        for entry in await live.store.read(partial(journal.with_ids, ids=ids)):
            if entry.detail == changing.ALTERED:  # the scheduler may have been the one to find that
                outcome.message, outcome.failed = changing.altered_message(live.name), True
            if entry.state == ("hidden" if action == "hide" else "restored"):
                outcome.done.append(entry.post)
            elif entry.state in pending:
                outcome.left += 1
            else:
                outcome.skipped.append(Skip(entry.post.url, entry.post.title, entry.detail))
        if not outcome.failed and any(skip.reason == changing.REFUSED for skip in outcome.skipped):
            outcome.message, outcome.failed = "The site refused a change. Check that it works.", True
        if outcome.left:
            outcome.message += f" Tagveil will carry on with the other {outcome.left:,} when it can."
        return outcome

    def _show(self, action: Action, left: int, total: int, *, waiting: bool) -> None:
        seconds = self.hider().seconds_for(left, public=action == "unhide")
        self.progress = Progress(action, total - left, total, seconds, waiting)
        text = f"Changed {total - left:,} of {total:,} {'posts' if self.takes_down else 'bookmarks'}"
        if waiting:
            text += ", and waiting for the site's rate limit"
        self._live.health.show_activity(text if seconds is None else f"{text} ({duration(seconds)} to go)")

    async def _advance(self, ids: Sequence[int] | None) -> Literal[True] | None:
        """One batch. None means: ask again."""
        # As if attended in the background too: the user has asked, and meanwhile it is on show.
        write = changing.Change(self._live, self.hider(), ids)
        return await writing.take_turn(write, await self._browser_login()) or None

    async def _browser_login(self) -> Login | None:
        """The sites' own pages can change visibility alone, and in bulk, where their APIs cannot."""
        connection = self._live.connection
        for login in connection.usable_logins() if self._live.settings.mode != "off" else ():
            with suppress(LoggedOutError):
                if login.kind == "cookie" and await connection.is_our_account(login):
                    return login
        return None
