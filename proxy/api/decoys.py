"""Routes for a site's decoys."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Self

from fastapi import APIRouter
from pydantic import model_validator

from forgery.account import Source
from profiles.errors import TagveilError
from proxy.api.messages import Message
from proxy.api.needs import NamedSite, TheEngine
from proxy.api.status import settle
from proxy.decoys import jobs, posting
from proxy.mirror.ledger_file import LedgerFile, export_ledger, import_ledger
from proxy.store import bookmarks, ledger
from proxy.store.database import Transaction

router = APIRouter(prefix="/sites/{name}/decoys")


class Choice(Message):
    """Decoys by id or URL, or `all` that the action applies to."""

    decoys: list[int | str] = []
    all: bool = False

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if bool(self.decoys) == self.all:
            raise ValueError("give either decoys or all")
        return self


class Deletion(Choice):
    kept: bool = False  # those named may be decoys that have been changed, or that the user has made theirs


class Purge(Message):
    changed: bool = False  # delete the changed decoys too


class Decoy(Message):
    id: int
    url: str
    title: str
    tags: tuple[str, ...]
    notes: str
    public: bool
    state: ledger.State
    source: Source
    sent_at: float | None
    detail: str


class Report(Message):
    done: int
    skipped: list[Decoy]
    message: str
    failed: bool
    changed: int


class Imported(Message):
    added: int
    in_file: int


def _describe(entry: ledger.Entry) -> Decoy:
    return Decoy.model_validate(asdict(entry) | asdict(entry.post), extra="ignore")


def _as_it_is(tx: Transaction, entry: ledger.Entry) -> ledger.Entry:
    """The ledger has a kept decoy as we posted it. The user may since have changed it, or made it private."""
    rows = bookmarks.on_pages(tx, [entry.post.url]) if entry.state in ledger.AS_REAL else []
    for now in (row.bookmark.post for row in rows if row.bookmark.post.url == entry.post.url):
        return replace(entry, post=replace(entry.post, title=now.title, tags=now.tags, public=now.public))
    return entry


def _report(outcome: jobs.Outcome) -> Report:
    return Report.model_validate(vars(outcome) | {"skipped": list(map(_describe, outcome.skipped))})


def _chosen(tx: Transaction, choice: Choice, states: Sequence[ledger.State]) -> list[ledger.Entry]:
    entries = ledger.entries(tx, states)
    if choice.all:
        return entries
    named = {key: entry for entry in entries for key in (str(entry.id), entry.post.url)}
    if unknown := [str(key) for key in choice.decoys if str(key) not in named]:
        raise TagveilError(
            f"{unknown[0]} is not a {states[0]} decoy, so nothing was changed. See `tagveil decoys list {tx.site}`."
        )
    return list({named[str(key)].id: named[str(key)] for key in choice.decoys}.values())


def _answer(
    tx: Transaction, choice: Choice, states: Sequence[ledger.State], answer: ledger.State
) -> list[Decoy]:
    return [
        _describe(ledger.save(tx, replace(entry, state=answer, chosen=answer == "accepted")))
        for entry in _chosen(tx, choice, states)
    ]


@router.get("")
async def list_decoys(site: NamedSite) -> list[Decoy]:
    live = site.live
    await settle(live)
    if live.settings.mode == "suggest" and live.services.serving and not live.work_lock.locked():
        async with live.work_lock:
            await site.scheduler.follow_settings()
            await site.planner.suggest()
    return await live.store.read(lambda tx: [_describe(_as_it_is(tx, each)) for each in ledger.entries(tx)])


@router.post("/accept")
async def accept(choice: Choice, site: NamedSite) -> list[Decoy]:
    """They go out in the background, or at once with `send`."""
    posting.check_allowed(site.live)
    accepted = await site.live.store.write(
        partial(_answer, choice=choice, states=["suggested"], answer="accepted")
    )
    site.live.schedule.wake()
    return accepted


@router.post("/reject")
async def reject(choice: Choice, site: NamedSite) -> list[Decoy]:
    rejected = await site.live.store.write(
        partial(_answer, choice=choice, states=ledger.WAITING, answer="rejected")
    )
    site.live.schedule.wake()
    return rejected


@router.post("/send")
async def send(site: NamedSite) -> Report:
    return _report(await jobs.send(site.live, site.planner))


@router.post("/delete")
async def delete(choice: Deletion, site: NamedSite) -> Report:
    await settle(site.live)
    states = ledger.MAYBE_ON_SITE if choice.all else (*ledger.MAYBE_ON_SITE, *ledger.AS_REAL)
    entries = await site.live.store.read(partial(_chosen, choice=choice, states=states))
    kept = [entry for entry in entries if entry.state in ledger.AS_REAL]
    if kept and not choice.kept:
        raise TagveilError(
            f"{kept[0].post.url} may be yours. {kept[0].detail} To delete it all the same, add --yes."
        )
    return _report(await jobs.delete(site.live, entries))


@router.post("/keep")
async def keep(choice: Choice, site: NamedSite) -> list[Decoy]:
    """Changed decoys become the user's own, which no purge asks about again."""
    return await site.live.store.write(partial(_answer, choice=choice, states=["changed"], answer="adopted"))


@router.post("/purge")
async def purge(site: NamedSite, engine: TheEngine, how: Purge | None = None) -> Report:
    live = site.live
    if live.settings.mode != "watch":
        await engine.edit(("sites", live.name), {"mode": "watch"})
    await site.scheduler.follow_settings()
    return _report(await jobs.purge(live, changed=bool(how and how.changed)))


@router.get("/ledger")
async def get_ledger(site: NamedSite) -> LedgerFile:
    await settle(site.live)
    return await site.live.store.read(partial(export_ledger, url=site.live.site.url))


@router.post("/ledger")
async def add_ledger(file: LedgerFile, site: NamedSite) -> Imported:
    live = site.live
    async with live.work_lock:
        added = await live.store.write(partial(import_ledger, url=live.site.url, file=file))
        await live.load()
    live.freshness.mark_stale()
    return Imported(added=added, in_file=len(file.decoys) + len(file.hidden))
