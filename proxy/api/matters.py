"""Routes for the user's matters. Their words travel in bodies only, and never in an address."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from fastapi import APIRouter

from profiles.errors import TagveilError
from profiles.matters.words import checked_words, words_key
from proxy.api.messages import Message
from proxy.api.needs import TheEngine
from proxy.engine.engine import Engine
from proxy.store import matters
from proxy.store.database import Transaction

router = APIRouter(prefix="/matters")


class Words(Message):
    words: str


class OnSite(Message):
    looked: int
    about: int
    exposed: int
    hidden: bool


class Matter(Words):
    id: int
    sites: dict[str, OnSite]


def _listed(tx: Transaction, engine: Engine, *, unnamed: bool = False) -> list[Matter]:
    own = [name for name, site in engine.services.settings.sites.items() if site.own]
    by_site = {name: {each.id: each for each in matters.progress(replace(tx, site=name))} for name in own}
    return [
        Matter(
            id=matter.id,
            words=matter.words,
            sites={
                name: OnSite.model_validate(found[matter.id])
                for name, found in by_site.items()
                if matter.id in found
            },
        )
        for matter in ([*matters.named(tx), matters.UNNAMED] if unnamed else matters.named(tx))
    ]


async def _run[T](engine: Engine, job: Callable[[Transaction], T], *, write: bool) -> T:
    services = engine.services

    run = partial(services.run, job, write=write)
    result = await (services.in_order(run) if write else asyncio.to_thread(run))
    for running in list(engine.sites.values()) if write else ():
        await running.live.guard.load()
        await running.live.store.review_risk()  # so that each site's screens are drawn again
    return result


@router.get("")
async def list_matters(engine: TheEngine, unnamed: bool = False) -> list[Matter]:
    """`unnamed` adds the review that has no matter, with the sites on which it has been begun."""
    return await _run(engine, lambda tx: _listed(tx, engine, unnamed=unnamed), write=False)


@router.post("")
async def add_matter(body: Words, engine: TheEngine) -> Matter:
    words = checked_words(body.words)

    def add(tx: Transaction) -> Matter:
        known = [each for each in matters.named(tx) if words_key(each.words) == words_key(words)]
        matter = known[0] if known else matters.add(tx, words)
        return next(each for each in _listed(tx, engine) if each.id == matter.id)

    return await _run(engine, add, write=True)


@router.delete("/{id}")
async def remove_matter(id: int, engine: TheEngine) -> list[Matter]:
    """Removing one that has gone already erases its traces again, in case that failed."""
    if id == matters.UNNAMED.id:
        raise TagveilError("That review has no matter to remove.")
    await _run(engine, lambda tx: matters.remove(tx, id), write=True)
    await engine.services.in_order(engine.services.database.scrub)
    return await list_matters(engine)
