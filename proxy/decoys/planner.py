"""Puts a site's account before the controller."""

import asyncio
import random
import secrets
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from forgery.account import COOKIE_SECONDS, Backlog, Decoy, Page, Rest
from proxy.config.settings import Settings
from proxy.live.site import Link
from proxy.mirror import risk
from proxy.store import crowd, ledger, records
from proxy.store.database import Transaction

if TYPE_CHECKING:
    from forgery.controller import Controller

SUGGESTIONS = 5


class Planner:
    def __init__(self, link: Link, feed_pages: Callable[[], Awaitable[list[Page]]]) -> None:
        self._link, self._feed_pages = link, feed_pages
        self._rng = random.SystemRandom()
        self._controller: Controller | None = None

    def reset(self) -> None:
        """Drop what the controller has cached, as when a tag's category is corrected."""
        self._controller = None

    def _new_controller(self, secret: str) -> "Controller":
        from forgery.controller import Controller  # slow to load, and watching does without it

        tagging = self._link.shared.tagging
        return Controller(categorise=tagging, embed=tagging.categoriser.embed, secret=secret.encode())

    async def _lasting_controller(self) -> "Controller":
        def secret(tx: Transaction) -> str:
            value: str = records.fact(tx, "secret") or secrets.token_hex(16)
            records.set_fact(tx, "secret", value)
            return value

        if self._controller is None:
            self._controller = await asyncio.to_thread(self._new_controller, await self._link.write(secret))
        return self._controller

    def _login_seconds(self) -> float:
        login = next(iter(self._link.usable_logins()), None)
        if login is None:
            return COOKIE_SECONDS
        return login.lapses_at - login.seen_at  # infinite for a token that we were given

    async def next_decoy(self) -> Decoy | Rest:
        link, controller = self._link, await self._lasting_controller()
        from_feeds = await self._feed_pages()
        settings = link.shared.settings

        def choose(tx: Transaction) -> Decoy | Rest:
            seen = crowd.newest(tx, risk.crowd_sites(settings, link.name))
            controller.offer([*(Page(post, "seen") for post in seen), *from_feeds])
            return controller.next_decoy(risk.account(tx, settings), link.settings.policy, self._rng)

        return await link.read(choose)

    async def next_time(self) -> float:
        link, controller, lifetime = self._link, await self._lasting_controller(), self._login_seconds()
        return await link.read(
            lambda tx: controller.next_time(
                risk.account(tx, link.shared.settings, lifetime), link.settings.policy, tx.now, self._rng
            )
        )

    async def backlog(self, settings: Settings | None = None) -> Backlog:
        """Under the present settings, or under ones that the user is thinking of."""
        chosen, lifetime = settings or self._link.shared.settings, self._login_seconds()
        controller = self._controller or await asyncio.to_thread(self._new_controller, "")
        policy = chosen.site(self._link.name).policy
        return await self._link.read(
            lambda tx: controller.backlog(risk.account(tx, chosen, lifetime), policy, tx.now)
        )

    async def suggest(self) -> Rest | None:
        """Keep a few suggestions waiting. Return why there are no more, if there are too few."""
        link = self._link
        while len(await link.read(lambda tx: ledger.entries(tx, ["suggested"]))) < SUGGESTIONS:
            decoy = await self.next_decoy()
            if isinstance(decoy, Rest):
                return decoy
            entry = ledger.Entry(decoy.post, decoy.source, "suggested")
            await link.write(partial(ledger.save, entry=entry))
        return None
