"""Routes for a site's decoys."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from fastapi import APIRouter
from pydantic import BaseModel

from profiles.errors import TagveilError
from proxy.api.needs import NamedSite, TheEngine
from proxy.api.status import Json, settle
from proxy.decoys import jobs, posting
from proxy.mirror.ledger_file import LedgerFile, export_ledger, import_ledger
from proxy.store import ledger
from proxy.store.database import Transaction

router = APIRouter(prefix="/sites/{name}/decoys")


class Choice(BaseModel):
    """Decoys by id or URL. None is every one that the action applies to."""

    decoys: list[int | str] | None = None


def _describe(entry: ledger.Entry) -> Json:
    post = entry.post
    return {
        "id": entry.id,
        "url": post.url,
        "title": post.title,
        "tags": post.tags,
        "public": post.public,
    } | {name: getattr(entry, name) for name in ("state", "source", "sent_at", "detail")}


def _report(outcome: jobs.Outcome) -> Json:
    return vars(outcome) | {"skipped": list(map(_describe, outcome.skipped))}


def _chosen(tx: Transaction, choice: Choice, states: Sequence[ledger.State]) -> list[ledger.Entry]:
    entries = ledger.entries(tx, states)
    if choice.decoys is None:
        return entries
    named = {key: entry for entry in entries for key in (str(entry.id), entry.post.url)}
    if unknown := [str(key) for key in choice.decoys if str(key) not in named]:
        raise TagveilError(
            f"{unknown[0]} is not a {states[0]} decoy, so nothing was changed. See `tagveil decoys list {tx.site}`."
        )
    return list({named[str(key)].id: named[str(key)] for key in choice.decoys}.values())


def _answer(
    tx: Transaction, choice: Choice, states: Sequence[ledger.State], answer: ledger.State
) -> list[Json]:
    return [_describe(ledger.save(tx, replace(entry, state=answer))) for entry in _chosen(tx, choice, states)]


@router.get("")
async def list_decoys(site: NamedSite) -> list[Json]:
    link = site.link
    await settle(link)
    if link.settings.mode == "suggest" and link.shared.serving and not link.work_lock.locked():
        async with link.work_lock:
            await site.scheduler.follow_settings()
            await site.planner.suggest()
    return list(map(_describe, await link.read(ledger.entries)))


@router.post("/accept")
async def accept(choice: Choice, site: NamedSite) -> list[Json]:
    """They go out in the background, or at once with `send`."""
    posting.check_allowed(site.link)
    accepted = await site.link.write(partial(_answer, choice=choice, states=["suggested"], answer="accepted"))
    site.link.wake.set()
    return accepted


@router.post("/reject")
async def reject(choice: Choice, site: NamedSite) -> list[Json]:
    rejected = await site.link.write(
        partial(_answer, choice=choice, states=ledger.WAITING, answer="rejected")
    )
    site.link.wake.set()
    return rejected


@router.post("/send")
async def send(site: NamedSite) -> Json:
    return _report(await jobs.send(site.link, site.planner))


@router.post("/delete")
async def delete(choice: Choice, site: NamedSite) -> Json:
    entries = await site.link.read(partial(_chosen, choice=choice, states=ledger.MAYBE_ON_SITE))
    return _report(await jobs.delete(site.link, entries))


@router.post("/purge")
async def purge(site: NamedSite, engine: TheEngine) -> Json:
    link = site.link
    if link.settings.mode != "watch":
        await engine.edit(("sites", link.name), {"mode": "watch"})
    await site.scheduler.follow_settings()
    return _report(await jobs.purge(link))


@router.get("/ledger")
async def get_ledger(site: NamedSite) -> LedgerFile:
    await settle(site.link)
    return await site.link.read(partial(export_ledger, url=site.link.site.url))


@router.post("/ledger")
async def add_ledger(file: LedgerFile, site: NamedSite) -> Json:
    link = site.link
    async with link.work_lock:
        added = await link.write(partial(import_ledger, url=link.site.url, file=file))
        await link.load()
    link.mark_stale()
    return {"added": added, "in_file": len(file.decoys)}
