"""Routes for status, sites and tags."""

import asyncio
from functools import partial

from fastapi import APIRouter
from pydantic import SecretStr

from profiles.categories import category_named
from profiles.errors import TagveilError
from proxy.api import consent
from proxy.api.messages import Message, SiteChanges
from proxy.api.needs import NamedSite, TheEngine
from proxy.api.status import SiteStatus, Status, site_status, status
from proxy.config.certificates import ensure_ca, read_ca_files
from proxy.engine.engine import Engine
from proxy.live.site import LiveSite
from proxy.mirror.reconcile import Changes
from proxy.sites.vault import KeepsVault, Vault
from proxy.store import ledger, records
from proxy.sync.writing import sync_now

router = APIRouter()


@router.get("/status")
async def get_status(engine: TheEngine) -> Status:
    return await status(engine)


@router.get("/sites/{name}")
async def get_site(site: NamedSite) -> SiteStatus:
    return await site_status(site)


@router.get("/sites/{name}/activity")
async def get_activity(site: NamedSite) -> str | None:
    return site.live.health.activity or site.planner.progress


class SavedSite(Message):
    site: SiteStatus
    certificate_advice: str | None


async def _save(engine: Engine, name: str, values: SiteChanges) -> SavedSite:
    settings = await engine.preview(name, values.given)
    await asyncio.to_thread(read_ca_files, engine.services.home, settings.ca_files())  # refuses a bad one
    advice = await asyncio.to_thread(ensure_ca, engine.services.home, settings.hosts())
    await engine.edit(("sites", name), values.given)
    running = engine.site(name)
    await running.scheduler.follow_settings()
    return SavedSite(site=await site_status(running), certificate_advice=advice)


@router.post("/sites/{name}")
async def add_site(name: str, values: SiteChanges, engine: TheEngine) -> SavedSite:
    if name in engine.services.settings.sites:
        raise TagveilError(
            f"There is already a site called {name}. Change it with `tagveil site set {name}`."
        )
    return await _save(engine, name, values)


@router.patch("/sites/{name}")
async def set_site(values: SiteChanges, site: NamedSite, engine: TheEngine) -> SavedSite:
    return await _save(engine, site.live.name, values)


@router.post("/sites/{name}/preview")
async def preview_site(
    name: str, values: SiteChanges, engine: TheEngine, fetch: bool = False
) -> consent.Preview:
    """What these changes would do, and what the user must be told first. `fetch` lets the curated feeds be read."""
    settings = await engine.preview(name, values.given)
    running = engine.sites.get(name) or engine.sketch(name, settings)
    return await consent.preview(running, settings, may_fetch=fetch)


@router.post("/sites/{name}/sync")
async def sync_site(site: NamedSite) -> Changes:
    return await sync_now(site.live)


@router.post("/sites/{name}/refresh")
async def refresh_site(site: NamedSite, engine: TheEngine) -> None:
    """Take account of what a command has changed behind the proxy's back: the store, or the keyring."""
    await engine.tokens.offer(site.live)
    await site.live.store.review_risk()
    site.live.schedule.wake()


class Token(Message):
    token: SecretStr


class TokenTaken(Message):
    message: str


@router.put("/sites/{name}/token")
async def give_token(body: Token, site: NamedSite, engine: TheEngine) -> TokenTaken:
    if not (token := body.token.get_secret_value().strip()):
        raise TagveilError("No token was given. Paste it, and try again.")
    message = await engine.tokens.accept(site.live, token)
    return TokenTaken(message=engine.services.home.as_typed(message))


@router.delete("/sites/{name}/token")
async def drop_token(site: NamedSite, engine: TheEngine) -> None:
    await engine.tokens.drop(site.live)


class VaultSize(Message):
    posts: int = 0
    folder: str | None = None


def _vault(live: LiveSite) -> Vault | None:
    account = live.connection.account
    return live.site.vault(account) if account and isinstance(live.site, KeepsVault) else None


@router.get("/sites/{name}/vault")
async def get_vault(site: NamedSite) -> VaultSize:
    vault = _vault(site.live)
    if vault is None:
        return VaultSize()
    return VaultSize(posts=len(await asyncio.to_thread(vault.held)), folder=str(vault.folder))


class Forgotten(Message):
    stranded: int


@router.post("/sites/{name}/forget")
async def forget_site(
    site: NamedSite,
    engine: TheEngine,
    strand_decoys: bool = False,
    remove: bool = False,
    erase_vault: int = 0,
) -> Forgotten:
    """`erase_vault` is how many posts the user has agreed to lose."""
    name = site.live.name
    stranded = len(await site.live.store.read(partial(ledger.entries, states=["posted", "sending"])))
    if stranded and not strand_decoys:
        raise TagveilError(f"{stranded} decoys are still on {name}. Run `tagveil decoys purge {name}` first.")
    vault = _vault(site.live)
    if vault and len(await asyncio.to_thread(vault.held)) > erase_vault:
        raise TagveilError(
            f"The vault holds the only copy of posts that were taken down from {name}, so nothing was erased. "
            f"Put them back with `tagveil unhide {name} --all`, or agree to lose them with --erase-vault."
        )
    if remove:  # so that nothing new is stored before it has gone
        await engine.edit(("sites", name), {"mode": "off"})
    elif site.live.settings.makes_decoys:  # old decoys would pass for real ones, and be owed new decoys
        await engine.edit(("sites", name), {"mode": "watch"})

    async def erase(live: LiveSite) -> None:
        await live.store.write(records.erase)
        await engine.services.in_order(engine.services.database.scrub)

    await engine.tokens.drop(site.live)
    if remove:
        await engine.tokens.drop_front(site.live)
    await engine.restart_site(name, erase)
    if vault:
        await asyncio.to_thread(vault.erase, most=erase_vault)
    if remove:
        await engine.edit(("sites",), {name: None})
        await erase(site.live)  # the restart noted its address again
    return Forgotten(stranded=stranded)


class Corrections(Message):
    categories: dict[str, str | None] = {}
    reset: list[str] = []


@router.post("/corrections")
async def correct(body: Corrections, engine: TheEngine) -> dict[str, str | None]:
    services = engine.services
    chosen = {tag: category and category_named(category) for tag, category in body.categories.items()}
    await services.in_order(partial(services.tagging.correct, chosen, body.reset))
    for running in list(engine.sites.values()):
        await running.planner.reset()
        await running.live.store.review_risk()  # the risk may have crossed the threshold
        running.live.schedule.wake()
    return dict(await asyncio.to_thread(services.tagging, [*chosen, *body.reset]))
