"""What `tagveil status` and the dashboard are told."""

import asyncio
import time
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from forgery.strategies import critical_rate, curing_rate, plan
from forgery.utility import recommendation_loss
from profiles.categories import shares, to_mapping
from profiles.population import more_unusual_than
from profiles.risk import ENOUGH_TAGS, leading_categories, risk_terms
from proxy.config.settings import Settings
from proxy.config.site_tokens import variable_for
from proxy.engine.engine import Engine, Running
from proxy.errors import ChallengeError
from proxy.live.site import Link
from proxy.mirror.risk import Standing, standing, warning
from proxy.store import ledger, records
from proxy.store.database import StoreError, Transaction

type Json = dict[str, Any]

_SETTLE_SECONDS = 3


async def settle(link: Link) -> None:
    """Give what the user has just done a moment to reach the store."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_SETTLE_SECONDS):
            await link.inbox.join()
            while link.stale_since and time.monotonic() - link.stale_since < _SETTLE_SECONDS:
                if not any(link.usable_logins()) or link.paused:
                    break
                await asyncio.sleep(0.05)


async def status(engine: Engine) -> Json:
    shared = engine.shared
    names = [name for name in shared.settings.sites if name in engine.sites]
    problems = shared.problems.messages()
    try:
        sites = dict(
            zip(
                names, await asyncio.gather(*(site_status(engine.sites[name]) for name in names)), strict=True
            )
        )
    except StoreError as error:
        raise StoreError(" ".join(dict.fromkeys([str(error), *problems]))) from None
    return {
        "running": shared.serving,
        "ports": engine.ports and asdict(engine.ports),
        "ca_certificate": str(shared.home.ca_certificate),
        "threshold_bits": shared.settings.risk.threshold_bits,
        "problems": problems,
        "sites": sites,
    }


async def site_status(running: Running) -> Json:
    link, site = running.link, running.link.settings
    await settle(link)
    stored = await link.read(lambda tx: _stored(tx, link.shared.settings))
    logins = list(link.usable_logins())
    problems = link.problems.messages()
    if link.challenged:
        problems.append(str(ChallengeError()))
    if link.site.poll_seconds and link.shared.serving and site.mode != "off" and site.own and not logins:
        problems.append(
            f"Saves made on {link.site.label}'s own pages are going unobserved. Give Tagveil your API token with "
            f"`tagveil site token {link.name}`, or in {variable_for(link.name)}."
        )
    return {
        **site.model_dump(mode="json", exclude={"population"}),
        "audience": site.policy.audience,
        "audience_chosen": site.audience is not None,
        "population_name": site.population,
        "label": link.site.label,
        "refusal": link.site.refusal,
        "origins": [
            {"scheme": base.scheme, "host": base.host, "port": base.port} for base in link.site.bases
        ],
        **stored,
        "owed": asdict(await running.planner.backlog()) if site.makes_decoys else None,
        "connected": bool(logins),
        "uses_login": link.site.no_login is None,
        "activity": link.activity,
        "paused": link.paused,
        "next_decoy_at": link.due_at,
        "problems": list(dict.fromkeys(problems)),
    }


def _stored(tx: Transaction, settings: Settings) -> Json:
    now = standing(tx, settings)
    real_tags = int(now.real.categories.sum())
    all_tags = real_tags + now.real.uncategorised
    return {
        "bookmarks": now.real.posts,
        "real_tags": real_tags,
        "decoy_tags": int(now.decoy.categories.sum()),
        "uncategorised_share": now.real.uncategorised / all_tags if all_tags else 0.0,
        "collecting": now.collecting,
        "tags_needed": max(0, ENOUGH_TAGS - real_tags),
        "actual_risk_bits": now.actual_bits if real_tags else None,
        "apparent_risk_bits": now.apparent_bits if real_tags else None,
        "more_unusual_than": None if now.collecting else more_unusual_than(now.apparent_bits),
        "warning": warning(tx.site, now, settings),
        "leading_categories": leading_categories(now.apparent, now.population),
        "risk_terms": to_mapping(risk_terms(now.apparent, now.population)),
        "profile": to_mapping(shares(now.real.categories)),
        "apparent_profile": to_mapping(shares(now.apparent)),
        "population": to_mapping(now.population),
        "population_posts_seen": now.seen.posts,
        "plan": forecast(now, settings, tx.site),
        "decoys": ledger.count_by_state(tx),
        "last_bookmark_at": records.fact(tx, "last_bookmark_at"),
        "synced_at": records.fact(tx, "synced_at"),
    }


def forecast(now: Standing, settings: Settings, name: str) -> Json | None:
    """What the site's rate, strategy and exclusions would achieve once all decoys are posted."""
    site, profile = settings.site(name), now.real.categories
    if not profile.any():
        return None
    chosen = plan(profile, now.population, site.rate, site.strategy, site.exclude)
    unrestricted = plan(profile, now.population, site.rate, site.strategy)
    return {
        "risk_bits": chosen.risk_bits,
        "shares": to_mapping(chosen.shares),
        "raises_risk": chosen.risk_bits > now.actual_bits + 1e-9,
        "exclusion_cost_bits": chosen.risk_bits - unrestricted.risk_bits,
        "critical_rate": critical_rate(profile, now.population),
        "curing_rate": curing_rate(
            profile, now.population, settings.risk.threshold_bits, site.strategy, site.exclude
        ),
        "recommendation_loss": recommendation_loss(site.strategy, site.rate),
    }
