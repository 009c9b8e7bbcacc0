"""Puts a site's account before the controller, and keeps the plan that comes of it."""

import asyncio
import random
import secrets
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from forgery import plan, timing
from forgery.account import COOKIE_SECONDS, Account, Decoy, Page, Rest, host_of
from forgery.plan import Draft, Outlook
from forgery.supply.share import leaning_of, pages_wanted
from profiles.posts import Post
from proxy.config.settings import Settings
from proxy.decoys.drafts import Drafts
from proxy.decoys.feeds import Feeds
from proxy.live.site import LiveSite
from proxy.mirror import risk
from proxy.store import crowd, ledger, records
from proxy.store.database import Transaction

if TYPE_CHECKING:
    from forgery.controller import Controller

SUGGESTIONS = 5
_TOPIC = "drafting decoys"


class Planner:
    def __init__(self, live: LiveSite, feeds: Feeds) -> None:
        self._live, self._feeds = live, feeds
        self._rng = random.SystemRandom()
        self._controller: Controller | None = None
        self._watched = live.services.settings.findings.words
        self._drafts: Drafts | None = None
        self._drafting = threading.Lock()
        self._wanted = asyncio.Event()
        self._known: tuple[int, Settings, Outlook | None] | None = None  # at which revision of the store
        self.shortage: str | None = None  # why the last attempt found no page
        self._progress: str | None = None

    @property
    def progress(self) -> str | None:
        """Of a draft that is under way."""
        return self._feeds.progress or self._progress

    def needs_consent(self, settings: Settings) -> bool:
        return self._feeds.need_consent(settings)

    async def reset(self) -> None:
        """Drop what has been worked out, as when a tag's category is corrected."""
        await self._live.store.write(partial(records.set_fact, name="drafts", value=None))
        self._controller = self._drafts = self._known = None

    async def next_decoy(self) -> Decoy | Rest:
        """When the pages run short, other feeds are taken. If that does not help, `status` shows the pause."""
        settings = self._live.services.settings
        policy, account = settings.policy(self._live.name), await self._account(settings)
        drafted = (await self._kept_drafts()).find(settings, account, self._live.services.clock()).decoys
        answer = None
        while answer is None or (_is_short(answer) and await self._feeds.turn(settings)):
            await self._stock_up(settings, account, widely=not drafted)
            answer = await self._with_draft(
                settings, account, lambda controller, draft: controller.next_decoy(account, policy, draft)
            )
        self.shortage = answer.message if isinstance(answer, Rest) and _is_short(answer) else None
        return answer

    async def preview(self, settings: Settings) -> Outlook:
        """Fetch what these settings need, and draft their plan. If the user agrees, that plan is carried out."""
        account = await self._account(settings, suggested=False)
        while True:
            await self._stock_up(settings, account, widely=True)
            found = await self._draft(settings, account)
            if found.end != "no_pages" or not await self._feeds.turn(settings):
                return found

    async def outlook(self) -> Outlook | None:
        """The figures for the settings in force. None while they are being drafted, or if none are called for."""
        live, settings = self._live, self._live.services.settings
        revision, known = live.store.revision, self._known
        if known and known[:2] == (revision, settings):
            return known[2]
        found = None
        if live.settings.makes_decoys or await self._could_advise(settings):
            account, now = await self._account(settings, suggested=False), live.services.clock()
            draft = (await self._kept_drafts()).find(settings, account, now)
            policy, threshold = settings.policy(live.name), settings.risk.threshold_bits
            found = await asyncio.to_thread(plan.drafted_outlook, account, policy, draft, threshold, now)
            if found is None:
                self._wanted.set()
        self._known = (revision, settings, found) if found else None
        return found

    async def keep_drafting(self) -> None:
        """Extends the draft when `outlook` finds it too short, so that `status` never waits for the model."""
        live = self._live
        while True:
            await self._wanted.wait()
            settings = live.services.settings
            try:
                if live.settings.makes_decoys:
                    await self.preview(settings)
                elif await self._could_advise(settings):
                    await self._draft(settings, await self._account(settings, suggested=False))
                live.health.clear(_TOPIC)
            except Exception as error:
                live.health.report(_TOPIC, error)
                await asyncio.sleep(live.services.limits.retry_seconds)
            self._wanted.clear()

    async def objection(self, post: Post) -> str | None:
        """Why a decoy may not go out now, though it may have been fine when it was made."""
        controller, settings = await self._lasting_controller(), self._live.services.settings
        stock = await self._feeds.stock(settings)
        return await asyncio.to_thread(controller.objection, post, self._live.settings.policy, stock)

    async def next_time(self) -> float:
        settings = self._live.services.settings
        account, policy = await self._account(settings), settings.policy(self._live.name)
        if policy.goal_bits is not None and (ahead := await self.outlook()):
            policy = replace(policy, rate=ahead.rate)  # the haste goes by the debt, and not by the ceiling
        return await asyncio.to_thread(
            timing.next_time, account, policy, self._live.services.clock(), self._rng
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

    async def _could_advise(self, settings: Settings) -> bool:
        """A site that only watches has a plan if it needs one, and if that takes no fetching."""
        site = self._live.settings
        if not (site.takes_decoys and site.own and site.mode == "watch"):
            return False
        has_pages = settings.decoys.feeds == () or bool(await self._feeds.stock(settings))
        return has_pages and await self._live.store.read(partial(_stands_out, settings=settings))

    async def _draft(self, settings: Settings, account: Account) -> Outlook:
        live, drafts, abandoned = self._live, await self._kept_drafts(), threading.Event()
        policy, threshold, now = (
            settings.policy(live.name),
            settings.risk.threshold_bits,
            live.services.clock(),
        )

        def tell(count: int) -> None:
            if abandoned.is_set():
                raise asyncio.CancelledError
            self._progress = f"Drafting decoys: {count:,} so far"

        def extend(controller: "Controller", draft: Draft) -> tuple[Outlook, object]:
            found = controller.outlook(account, policy, draft, threshold, now, tell)
            return found, drafts.stored_form(account, settings, live.services.settings)

        try:
            found, stored = await self._with_draft(settings, account, extend)
        finally:
            abandoned.set()
            self._progress = None
        if live.name in live.services.settings.sites and drafts is self._drafts:
            await live.store.write(partial(records.set_fact, name="drafts", value=stored))
        return found

    async def _with_draft[T](
        self, settings: Settings, account: Account, job: Callable[["Controller", Draft], T]
    ) -> T:
        controller, drafts = await self._lasting_controller(), await self._kept_drafts()
        stock = await self._feeds.stock(settings)
        pages = await self._live.store.read(partial(_pages, settings=settings, stock=stock))

        def run() -> T:
            with self._drafting:
                controller.offer(pages)
                return job(controller, drafts.begin(settings, account, self._live.services.clock()))

        return await asyncio.to_thread(run)

    async def _stock_up(self, settings: Settings, account: Account, *, widely: bool) -> None:
        policy = settings.policy(self._live.name)
        posts = [post for post in account.real if post.visible_to(policy.audience)]
        wanted = await asyncio.to_thread(pages_wanted, account, policy) if widely else 0
        await self._feeds.refresh(settings, partial(leaning_of, posts), wanted)

    async def _account(self, settings: Settings, *, suggested: bool = True) -> Account:
        """A plan's figures take in the suggestions that wait, so there they must not count as posted."""
        login = next(iter(self._live.connection.usable_logins()), None)
        lifetime = login.lapses_at - login.seen_at if login else COOKIE_SECONDS  # infinite for a given token
        return await self._live.store.read(
            lambda tx: risk.account(tx, settings, lifetime, suggested=suggested)
        )

    async def _kept_drafts(self) -> Drafts:
        if self._drafts is None:
            categoriser = self._live.services.tagging.categoriser
            drafts = await self._live.store.read(lambda tx: Drafts(tx, categoriser.fingerprint))
            self._drafts = self._drafts or drafts
        return self._drafts

    async def _lasting_controller(self) -> "Controller":
        live = self._live

        def secret(tx: Transaction) -> str:
            value: str = records.fact(tx, "secret") or secrets.token_hex(16)
            if live.name in live.services.settings.sites:  # and not one that is only being previewed
                records.set_fact(tx, "secret", value)
            return value

        def make(secret: str) -> "Controller":
            from forgery.controller import Controller  # slow to load, and watching does without it

            tagging = live.services.tagging
            embed = tagging.categoriser.embed
            return Controller(categorise=tagging, embed=embed, secret=secret.encode(), watch_words=watched)

        watched = live.services.settings.findings.words
        if self._controller is None or watched != self._watched:
            self._controller = await asyncio.to_thread(make, await live.store.write(secret))
            self._watched = watched
        return self._controller


def _is_short(answer: Decoy | Rest) -> bool:
    return isinstance(answer, Rest) and answer.reason == "no_pages"


def _stands_out(tx: Transaction, settings: Settings) -> bool:
    now = risk.standing(tx, settings)
    return not now.collecting and now.apparent_bits > settings.risk.threshold_bits


def _pages(tx: Transaction, settings: Settings, stock: list[Page]) -> list[Page]:
    from forgery.supply.screen import seen_page, starter_pages

    if settings.decoys.feeds == ():
        return starter_pages()
    hosts = {host_of(page.post.url) for page in stock}
    seen = crowd.newest(tx, risk.crowd_sites(settings, tx.site))
    return [*filter(None, (seen_page(post) for post in seen if host_of(post.url) in hosts)), *stock]
