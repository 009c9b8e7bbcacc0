"""What `tagveil status` and the dashboard are told."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from forgery.account import Backlog
from forgery.forecast import Forecast
from forgery.strategies import critical_rate, curing_rate
from profiles.categories import shares, to_mapping
from profiles.population import more_unusual_than
from profiles.risk import ENOUGH_TAGS, leading_categories, risk_terms
from proxy.api.messages import Message, SiteKeys
from proxy.config.home import Ports
from proxy.config.settings import Settings
from proxy.config.site_tokens import variable_for
from proxy.engine.engine import Engine, Running
from proxy.errors import ChallengeError
from proxy.live.site import LiveSite
from proxy.mirror.risk import Standing, standing, warning
from proxy.store import ledger, records
from proxy.store.database import StoreError, Transaction

type Shares = dict[str, float]  # by category

_SETTLE_SECONDS = 3


async def settle(live: LiveSite) -> None:
    """Give what the user has just done a moment to reach the store."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_SETTLE_SECONDS):
            await live.connection.inbox.join()
            while (
                live.freshness.stale_since and time.monotonic() - live.freshness.stale_since < _SETTLE_SECONDS
            ):
                if not live.connection.usable_logins() or live.health.paused:
                    break
                await asyncio.sleep(0.05)


class Plan(Message):
    risk_bits: float
    shares: Shares
    raises_risk: bool
    warning: str | None
    exclusion_cost_bits: float
    critical_rate: float
    curing_rate: float | None
    recommendation_loss: float


class Origin(Message):
    scheme: str
    host: str
    port: int


class Stored(Message):
    """The part of a site's status that comes from the store."""

    bookmarks: int
    real_tags: int
    decoy_tags: int
    uncategorised_share: float
    collecting: bool
    tags_needed: int
    actual_risk_bits: float | None
    apparent_risk_bits: float | None
    more_unusual_than: float | None
    warning: str | None
    leading_categories: list[str]
    risk_terms: Shares
    profile: Shares
    apparent_profile: Shares
    population: Shares
    population_posts_seen: int
    plan: Plan | None
    decoys: dict[str, int]
    last_bookmark_at: float | None
    synced_at: float | None


class SiteStatus(Stored, SiteKeys):
    audience_chosen: bool
    population_name: str
    label: str
    refusal: str | None
    origins: list[Origin]
    owed: Backlog | None
    connected: bool
    uses_login: bool
    activity: str | None
    paused: str | None
    next_decoy_at: float | None
    problems: list[str]


class Status(Message):
    running: bool
    ports: Ports | None
    ca_certificate: Path
    threshold_bits: float
    problems: list[str]
    sites: dict[str, SiteStatus]


async def status(engine: Engine) -> Status:
    services = engine.services
    running = {name: engine.sites[name] for name in services.settings.sites if name in engine.sites}
    problems = services.problems.messages()
    try:
        sites = await asyncio.gather(*map(site_status, running.values()))
    except StoreError as error:
        raise StoreError(" ".join(dict.fromkeys([str(error), *problems]))) from None
    return Status(
        running=services.serving,
        ports=engine.ports,
        ca_certificate=services.home.ca_certificate,
        threshold_bits=services.settings.risk.threshold_bits,
        problems=problems,
        sites=dict(zip(running, sites, strict=True)),
    )


async def site_status(running: Running) -> SiteStatus:
    live, site = running.live, running.live.settings
    await settle(live)
    stored = await live.store.read(lambda tx: _stored(tx, live.services.settings))
    connected = bool(live.connection.usable_logins())
    problems = live.health.messages()
    if live.connection.challenged:
        problems.append(str(ChallengeError()))
    if live.site.poll_seconds and live.services.serving and site.mode != "off" and site.own and not connected:
        problems.append(
            f"Saves made on {live.site.label}'s own pages are going unobserved. Give Tagveil your API token with "
            f"`tagveil site token {live.name}`, or in {variable_for(live.name)}."
        )
    return SiteStatus(
        **site.model_dump(mode="json", exclude={"population", "audience"}),
        **dict(stored),
        audience=site.policy.audience,
        audience_chosen=site.audience is not None,
        population_name=site.population,
        label=live.site.label,
        refusal=live.site.refusal,
        origins=list(map(Origin.model_validate, live.site.bases)),
        owed=await running.planner.backlog() if site.makes_decoys else None,
        connected=connected,
        uses_login=live.site.no_login is None,
        activity=live.health.activity,
        paused=live.health.paused,
        next_decoy_at=live.schedule.due_at,
        problems=list(dict.fromkeys(problems)),
    )


def _stored(tx: Transaction, settings: Settings) -> Stored:
    now = standing(tx, settings)
    real_tags = int(now.real.categories.sum())
    all_tags = real_tags + now.real.uncategorised
    return Stored(
        bookmarks=now.real.posts,
        real_tags=real_tags,
        decoy_tags=int(now.decoy.categories.sum()),
        uncategorised_share=now.real.uncategorised / all_tags if all_tags else 0.0,
        collecting=now.collecting,
        tags_needed=max(0, ENOUGH_TAGS - real_tags),
        actual_risk_bits=now.actual_bits if real_tags else None,
        apparent_risk_bits=now.apparent_bits if real_tags else None,
        more_unusual_than=None if now.collecting else more_unusual_than(now.apparent_bits),
        warning=warning(tx.site, now, settings),
        leading_categories=leading_categories(now.apparent, now.population),
        risk_terms=to_mapping(risk_terms(now.apparent, now.population)),
        profile=to_mapping(shares(now.real.categories)),
        apparent_profile=to_mapping(shares(now.apparent)),
        population=to_mapping(now.population),
        population_posts_seen=now.seen.posts,
        plan=forecast(now, settings, tx.site),
        decoys=ledger.count_by_state(tx),
        last_bookmark_at=records.fact(tx, "last_bookmark_at"),
        synced_at=records.fact(tx, "synced_at"),
    )


def forecast(now: Standing, settings: Settings, name: str) -> Plan | None:
    site, counts = settings.site(name), now.real.categories
    if not counts.any():
        return None
    ahead = Forecast(counts, now.population, site.rate, site.strategy, site.exclude)
    return Plan(
        risk_bits=ahead.plan.risk_bits,
        shares=to_mapping(ahead.plan.shares),
        raises_risk=ahead.raises_risk,
        warning=ahead.warning,
        exclusion_cost_bits=ahead.exclusion_cost_bits,
        critical_rate=critical_rate(counts, now.population),
        curing_rate=curing_rate(
            counts, now.population, settings.risk.threshold_bits, site.strategy, site.exclude
        ),
        recommendation_loss=ahead.recommendation_loss,
    )
