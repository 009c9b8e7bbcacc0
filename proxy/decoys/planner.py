"""Puts a site's account before the controller."""

import asyncio
import random
import secrets
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from forgery.account import COOKIE_SECONDS, Backlog, Decoy, Page, Rest
from proxy.config.settings import Settings
from proxy.live.site import LiveSite
from proxy.mirror import risk
from proxy.store import crowd, ledger, records
from proxy.store.database import Transaction

if TYPE_CHECKING:
    from forgery.controller import Controller

SUGGESTIONS = 5


class Planner:
    def __init__(self, live: LiveSite, feed_pages: Callable[[], Awaitable[list[Page]]]) -> None:
        self._live, self._feed_pages = live, feed_pages
        self._rng = random.SystemRandom()
        self._controller: Controller | None = None

    def reset(self) -> None:
        """Drop what the controller has cached, as when a tag's category is corrected."""
        self._controller = None

    def _new_controller(self, secret: str) -> "Controller":
        from forgery.controller import Controller  # slow to load, and watching does without it

        tagging = self._live.services.tagging
        return Controller(categorise=tagging, embed=tagging.categoriser.embed, secret=secret.encode())

    async def _lasting_controller(self) -> "Controller":
        def secret(tx: Transaction) -> str:
            value: str = records.fact(tx, "secret") or secrets.token_hex(16)
            records.set_fact(tx, "secret", value)
            return value

        if self._controller is None:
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
        live, controller = self._live, await self._lasting_controller()
        from_feeds = await self._feed_pages()
        settings = live.services.settings

        def choose(tx: Transaction) -> Decoy | Rest:
            seen = crowd.newest(tx, risk.crowd_sites(settings, live.name))
            controller.offer([*(Page(post, "seen") for post in seen), *from_feeds])
            return controller.next_decoy(risk.account(tx, settings), live.settings.policy, self._rng)

        return await live.store.read(choose)

    async def next_time(self) -> float:
        live, controller, lifetime = self._live, await self._lasting_controller(), self._login_seconds()
        return await live.store.read(
            lambda tx: controller.next_time(
                risk.account(tx, live.services.settings, lifetime), live.settings.policy, tx.now, self._rng
            )
        )

    async def backlog(self, settings: Settings | None = None) -> Backlog:
        """Under the present settings, or under ones that the user is thinking of."""
        chosen, lifetime = settings or self._live.services.settings, self._login_seconds()
        controller = self._controller or await asyncio.to_thread(self._new_controller, "")
        policy = chosen.site(self._live.name).policy
        return await self._live.store.read(
            lambda tx: controller.backlog(risk.account(tx, chosen, lifetime), policy, tx.now)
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
