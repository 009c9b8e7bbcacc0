"""Routes for status, sites and tags."""

import asyncio
from dataclasses import asdict
from functools import partial

from fastapi import APIRouter
from pydantic import BaseModel

from profiles.categories import category_named
from profiles.errors import TagveilError
from proxy.api import consent
from proxy.api.needs import NamedSite, TheEngine
from proxy.api.status import Json, site_status, status
from proxy.config import file as config_file
from proxy.config.certificates import ensure_ca, trust_bundle
from proxy.config.settings import Settings
from proxy.decoys import jobs
from proxy.engine.engine import Engine
from proxy.live.site import Link
from proxy.store import ledger, records

router = APIRouter()


@router.get("/status")
async def get_status(engine: TheEngine) -> Json:
    return await status(engine)


@router.get("/sites/{name}")
async def get_site(site: NamedSite) -> Json:
    return await site_status(site)


@router.get("/sites/{name}/activity")
async def get_activity(site: NamedSite) -> str | None:
    return site.link.activity


def _proposed(engine: Engine, name: str, values: Json) -> Settings:
    settings = config_file.preview(engine.shared.home, ("sites", name), values)
    trust_bundle(engine.shared.home, settings.ca_files())  # refuses a ca_file that is no good
    return settings


async def _save(engine: Engine, name: str, values: Json) -> Json:
    settings = await asyncio.to_thread(_proposed, engine, name, values)
    advice = await asyncio.to_thread(ensure_ca, engine.shared.home, settings.hosts())
    await engine.edit(("sites", name), values)
    running = engine.site(name)
    await running.scheduler.follow_settings()
    return {"site": await site_status(running), "certificate_advice": advice}


@router.post("/sites/{name}")
async def add_site(name: str, values: Json, engine: TheEngine) -> Json:
    if name in engine.shared.settings.sites:
        raise TagveilError(
            f"There is already a site called {name}. Change it with `tagveil site set {name}`."
        )
    return await _save(engine, name, values)


@router.patch("/sites/{name}")
async def set_site(values: Json, site: NamedSite, engine: TheEngine) -> Json:
    return await _save(engine, site.link.name, values)


@router.post("/sites/{name}/preview")
async def preview_site(name: str, values: Json, engine: TheEngine) -> Json:
    """What these changes would do, and what the user must be told first. Nothing is changed."""
    settings = await asyncio.to_thread(config_file.preview, engine.shared.home, ("sites", name), values)
    return await consent.preview(engine.sites.get(name) or engine.sketch(name, settings), settings)


@router.post("/sites/{name}/sync")
async def sync_site(site: NamedSite) -> Json:
    return asdict(await jobs.sync(site.link))


@router.post("/sites/{name}/refresh")
async def refresh_site(site: NamedSite, engine: TheEngine) -> Json:
    """Take account of what a command has changed behind the proxy's back: the store, or the keyring."""
    await engine.offer_token(site.link)
    await site.link.write(lambda _: None)
    site.link.wake.set()
    return {}


@router.post("/sites/{name}/forget")
async def forget_site(
    site: NamedSite, engine: TheEngine, strand_decoys: bool = False, remove: bool = False
) -> Json:
    name = site.link.name
    stranded = len(await site.link.read(partial(ledger.entries, states=["posted", "sending"])))
    if stranded and not strand_decoys:
        raise TagveilError(f"{stranded} decoys are still on {name}. Run `tagveil decoys purge {name}` first.")
    if remove:  # so that nothing new is stored before it has gone
        await engine.edit(("sites", name), {"mode": "off"})
    elif site.link.settings.makes_decoys:  # old decoys would pass for real ones, and be owed new decoys
        await engine.edit(("sites", name), {"mode": "watch"})

    async def erase(link: Link) -> None:
        await link.write(records.erase)
        await asyncio.get_running_loop().run_in_executor(engine.shared.writer, engine.shared.database.scrub)

    await engine.restart_site(name, erase)
    if remove:
        await engine.edit(("sites",), {name: None})
    return {"stranded": stranded}


class Corrections(BaseModel):
    categories: dict[str, str | None] = {}
    reset: list[str] = []


@router.post("/corrections")
async def correct(body: Corrections, engine: TheEngine) -> Json:
    shared = engine.shared
    chosen = {tag: category and category_named(category) for tag, category in body.categories.items()}
    await asyncio.get_running_loop().run_in_executor(
        shared.writer, shared.tagging.correct, chosen, body.reset
    )
    for running in list(engine.sites.values()):
        running.planner.reset()
        await running.link.write(lambda _: None)  # the risk may have crossed the threshold
        running.link.wake.set()
    return dict(await asyncio.to_thread(shared.tagging, [*chosen, *body.reset]))
