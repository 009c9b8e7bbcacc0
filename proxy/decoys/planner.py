"""Puts a site's account before the controller."""

import asyncio
import copy
import random
import secrets
from collections.abc import Container
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from forgery import timing
from forgery.account import COOKIE_SECONDS, RECENT_POSTS, Account, Backlog, Decoy, Page, Rest, host_of
from forgery.supply.share import Leaning, leaning_of
from profiles.posts import Post
from proxy.config.settings import Settings
from proxy.decoys.feeds import Feeds
from proxy.live.site import LiveSite
from proxy.mirror import risk
from proxy.store import bookmarks, crowd, ledger, records
from proxy.store.database import Transaction

if TYPE_CHECKING:
    from forgery.controller import Controller

SUGGESTIONS = 5


@dataclass(frozen=True, slots=True)
class Rehearsal:
    owed: Backlog
    samples: list[Decoy]
    stand_ins: bool  # no feed has been fetched yet, so they come from the starter list


class Planner:
    def __init__(self, live: LiveSite, feeds: Feeds) -> None:
        self._live, self._feeds = live, feeds
        self._rng = random.SystemRandom()
        self._controller: Controller | None = None
        self._watched = live.services.settings.findings.words
        self.shortage: str | None = None  # why the last attempt found no page
        self._taken: set[object] = set()

    def reset(self) -> None:
        """Drop what the controller has cached, as when a tag's category is corrected."""
        self._controller, self._taken = None, set()

    def _new_controller(self, secret: str) -> "Controller":
        from forgery.controller import Controller  # slow to load, and watching does without it

        tagging = self._live.services.tagging
        embed = tagging.categoriser.embed
        return Controller(categorise=tagging, embed=embed, secret=secret.encode(), watch_words=self._watched)

    async def _lasting_controller(self) -> "Controller":
        def secret(tx: Transaction) -> str:
            value: str = records.fact(tx, "secret") or secrets.token_hex(16)
            records.set_fact(tx, "secret", value)
            return value

        watched = self._live.services.settings.findings.words
        if self._controller is None or watched != self._watched:
            self._watched = watched
            self._controller = await asyncio.to_thread(
                self._new_controller, await self._live.store.write(secret)
            )
        return self._controller

    def _login_seconds(self) -> float:
        login = next(iter(self._live.connection.usable_logins()), None)
        if login is None:
            return COOKIE_SECONDS
        return login.lapses_at - login.seen_at  # infinite for a token that we were given

    async def next_decoy(self) -> Decoy | Rest:
        """When the pages run short, other feeds are taken. If that does not help, `status` shows the pause."""
        live, controller = self._live, await self._lasting_controller()

        def choose(tx: Transaction, stock: list[Page]) -> Decoy | Rest:
            settings = live.services.settings
            controller.offer(self._pages(tx, settings, stock))
            return controller.next_decoy(self._account(tx, settings), live.settings.policy, self._rng)

        while True:
            await self._feeds.refresh(lambda: live.store.read(self._leaning))
            answer = await live.store.read(partial(choose, stock=await self._feeds.stock()))
            if not await self._feeds.turn(answer):
                break
        self.shortage = answer.message if isinstance(answer, Rest) and answer.reason == "no_pages" else None
        return answer

    async def objection(self, post: Post) -> str | None:
        """Why a decoy may not go out now, though it may have been fine when it was made."""
        controller, policy = await self._lasting_controller(), self._live.settings.policy
        return await asyncio.to_thread(controller.objection, post, policy, await self._feeds.stock())

    async def rehearse(self, settings: Settings) -> Rehearsal:
        """Under settings that the user is thinking of. This fetches nothing, and writes nothing."""
        controller = copy.copy(self._controller or await asyncio.to_thread(self._new_controller, ""))
        policy, stock = settings.site(self._live.name).policy, await self._feeds.stock()
        lifetime, stand_ins = self._login_seconds(), not stock and settings.decoys.feeds != ()

        def rehearse(tx: Transaction) -> Rehearsal:
            from forgery.supply.screen import stand_in_pages

            controller.offer(stand_in_pages() if stand_ins else self._pages(tx, settings, stock))
            owed, samples = controller.rehearse(
                self._account(tx, settings, lifetime), policy, tx.now, self._rng
            )
            return Rehearsal(owed, samples, stand_ins)

        return await self._live.store.read(rehearse)

    def _pages(self, tx: Transaction, settings: Settings, stock: list[Page]) -> list[Page]:
        from forgery.supply.screen import seen_page, starter_pages

        if settings.decoys.feeds == ():
            return starter_pages()
        hosts = {host_of(page.post.url) for page in stock}
        seen = crowd.newest(tx, risk.crowd_sites(settings, tx.site))
        return [*filter(None, (seen_page(post) for post in seen if host_of(post.url) in hosts)), *stock]

    def _account(self, tx: Transaction, settings: Settings, lifetime: float = COOKIE_SECONDS) -> Account:
        account = risk.account(tx, settings, lifetime)
        return replace(account, taken=_Remembered(account.taken, self._taken))

    def _leaning(self, tx: Transaction) -> Leaning:
        audience = self._live.settings.policy.audience
        return leaning_of([post for post in bookmarks.newest(tx, RECENT_POSTS) if post.visible_to(audience)])

    async def next_time(self) -> float:
        live, lifetime = self._live, self._login_seconds()
        return await live.store.read(
            lambda tx: timing.next_time(
                risk.account(tx, live.services.settings, lifetime), live.settings.policy, tx.now, self._rng
            )
        )

    async def backlog(self) -> Backlog:
        live, lifetime = self._live, self._login_seconds()
        return await live.store.read(
            lambda tx: timing.backlog(
                risk.account(tx, live.services.settings, lifetime), live.settings.policy, tx.now
            )
        )

    async def suggest(self) -> Rest | None:
        """Keep a few suggestions waiting. Return why there are no more, if there are too few."""
        live = self._live
        while len(await live.store.read(lambda tx: ledger.entries(tx, ["suggested"]))) < SUGGESTIONS:
            decoy = await self.next_decoy()
            if isinstance(decoy, Rest):
                return decoy
            entry = ledger.Entry(decoy.post, decoy.source, "suggested")
            await live.store.write(partial(ledger.save, entry=entry))
        return None


@dataclass(frozen=True, slots=True)
class _Remembered:
    """The pages that were used up come first again and again, and each would cost a query."""

    taken: Container[str]
    known: set[object]

    def __contains__(self, page: object) -> bool:
        if page not in self.known and page in self.taken:
            self.known.add(page)
        return page in self.known
