"""What `tagveil status` and the dashboard are told."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from forgery.account import End
from forgery.advice import wording
from forgery.advice.situation import Situation
from forgery.advice.wording import Advice, Verdict
from forgery.forecast import Forecast
from forgery.plan import Cure, Outlook
from forgery.strategies import critical_rate, curing_rate
from profiles.categories import shares, to_mapping
from profiles.errors import TagveilError
from profiles.findings.topics import Topic
from profiles.meaning.files import ModelState
from profiles.phrases import counted
from profiles.risk import ENOUGH_TAGS, risk_terms
from proxy.api.messages import Message, SiteKeys
from proxy.config.home import Ports
from proxy.config.settings import Settings
from proxy.config.site_tokens import variable_for
from proxy.decoys.feeds import FeedReport
from proxy.engine import unchecked
from proxy.engine.engine import Engine, Running
from proxy.engine.unchecked import Unchecked
from proxy.errors import ChallengeError
from proxy.hiding.summary import Summary, summary
from proxy.live.site import LiveSite
from proxy.live.state import Purging
from proxy.mirror.risk import Standing, situation, standing
from proxy.store import ledger, records, signs
from proxy.store.database import StoreError, Transaction

type Shares = dict[str, float]  # by category

_SETTLE_SECONDS = 3
_FEW = 25


async def settle(live: LiveSite) -> None:
    """Give what the user has just done a moment to reach the store, and to be read for findings."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_SETTLE_SECONDS):
            await live.connection.inbox.join()
            while (
                live.freshness.stale_since and time.monotonic() - live.freshness.stale_since < _SETTLE_SECONDS
            ):
                if not live.connection.usable_logins() or live.health.paused:
                    break
                await asyncio.sleep(0.05)
            if (
                live.services.serving
                and 0 < await live.store.read(partial(signs.count_due, audience="operator")) <= _FEW
            ):
                with suppress(TagveilError):  # the background scan reports it
                    await live.findings.scan_some()


def situation_of(tx: Transaction, live: LiveSite, now: Standing, ahead: Outlook | None = None) -> Situation:
    audience = live.settings.policy.audience
    out_of_view = audience == "public" and records.fact(tx, "closed_to_visitors")
    findings = [] if out_of_view else live.findings.ranked(tx, audience)
    connected = bool(live.connection.usable_logins())
    return situation(tx, now, live.services.settings, findings, connected=connected, outlook=ahead)


class TopicCount(Message):
    topic: Topic
    label: str
    count: int


class FindingCounts(Message):
    count: int  # of bookmarks, each once
    unscanned: int
    topics: list[TopicCount]


class Plan(Message):
    """What an ideal mix of decoys would do. The real ones do less, which `Drafted` says."""

    risk_bits: float
    shares: Shares
    raises_risk: bool
    warning: str | None
    exclusion_cost_bits: float
    critical_rate: float
    curing_rate: float | None
    recommendation_loss: float


class Drafted(Message):
    """An `Outlook`."""

    decoys: int
    tags: int
    days: float | None
    risk_bits: float
    rate: float
    end: End
    cure: Cure | None
    lowest_bits: float


class Owed(Message):
    tags: int = 0
    posts: int = 0
    days: float | None = 0.0

    @classmethod
    def of(cls, ahead: Outlook) -> "Owed":
        return cls(tags=ahead.tags, posts=ahead.decoys, days=ahead.days)


class Origin(Message):
    scheme: str
    host: str
    port: int


class Stored(Message):
    """The part of a site's status that comes from the store."""

    verdict: Verdict
    coverage: list[str]
    advice: list[Advice]
    findings: FindingCounts
    bookmarks: int  # that the audience can see, as are the tags
    all_bookmarks: int
    all_tags: int  # with a category or without
    purge_unfinished: bool
    purging: Purging | None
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
    owed: Owed | None
    outlook: Drafted | None
    hiding: Summary
    guarded_matters: int  # hidden here, so that new saves are checked for them
    connected: bool
    uses_login: bool
    takes_token: bool
    token_help: str
    has_token: bool
    revision: int  # moves whenever the stored data does
    activity: str | None
    paused: str | None
    unchecked: Unchecked | None
    next_decoy_at: float | None
    problems: list[str]


class Status(Message):
    running: bool
    command: str  # how to type `tagveil` here
    notify: bool
    ports: Ports | None
    ca_certificate: Path
    threshold_bits: float
    problems: list[str]
    sites: dict[str, SiteStatus]
    feeds: list[FeedReport]
    model: ModelState


async def status(engine: Engine) -> Status:
    services = engine.services
    running = {name: engine.sites[name] for name in services.settings.sites if name in engine.sites}
    problems = services.problems.messages()
    try:
        sites = await asyncio.gather(*map(site_status, running.values()))
    except StoreError as error:
        raise StoreError(" ".join(dict.fromkeys([str(error), *problems]))) from None
    makes_decoys = any(site.makes_decoys for site in services.settings.sites.values())
    return Status(
        running=services.serving,
        command=services.home.command,
        notify=services.settings.risk.notify,
        ports=engine.ports,
        ca_certificate=services.home.ca_certificate,
        threshold_bits=services.settings.risk.threshold_bits,
        problems=list(map(services.home.as_typed, problems)),
        sites=dict(zip(running, sites, strict=True)),
        feeds=await engine.feeds.report() if makes_decoys else [],
        model=services.embedder.files.state(),
    )


async def site_status(running: Running) -> SiteStatus:
    live, site = running.live, running.live.settings
    await settle(live)
    revision, as_typed = live.store.revision, live.services.home.as_typed
    ahead = await running.planner.outlook()
    stored = await live.store.read(partial(_stored, ahead=ahead, live=live))
    connected = bool(live.connection.usable_logins())
    gap = await live.store.read(partial(unchecked.current, live=live))
    problems = [*([gap.text] if gap else []), *live.health.messages()]
    if stored.purge_unfinished:
        problems.append(
            f"A purge has not finished, and decoys are still on the site. Run `tagveil decoys purge {live.name}`."
        )
    if live.guard.active and running.hiding.refusal:
        problems.append(f"New saves cannot be kept private here. {running.hiding.refusal}")
    hiding = await live.store.read(partial(summary, hiding=running.hiding, takes_down=live.takes_down))
    if hiding.still_public:
        problems.append(
            f"{counted(hiding.still_public, 'bookmark')} could not be made private, and "
            f"{'is' if hiding.still_public == 1 else 'are'} still public. `tagveil hidden {live.name}` says why."
        )
    if live.connection.challenged:
        problems.append(str(ChallengeError()))
    if live.site.misses_saves and live.services.serving and site.mode != "off" and site.own and not connected:
        problems.append(
            f"Saves made on {live.site.label}'s own pages are going unobserved. Give Tagveil your API token with "
            f"`tagveil site token {live.name}`, or in {variable_for(live.name)}."
        )
    paused = live.health.paused or (running.planner.shortage if site.makes_decoys else None)
    return SiteStatus(
        **site.model_dump(mode="json", exclude={"population", "audience", "poll_minutes"}),
        poll_minutes=live.poll_minutes,
        **dict(stored),
        audience=site.policy.audience,
        audience_chosen=site.audience is not None,
        population_name=site.population,
        label=live.site.label,
        refusal=live.site.refusal,
        origins=list(map(Origin.model_validate, site.watched_bases())),
        owed=Owed.of(ahead) if ahead and site.makes_decoys else None,
        outlook=Drafted.model_validate(ahead) if ahead else None,
        hiding=hiding,
        guarded_matters=len(live.guard.hidden_matters),
        connected=connected,
        uses_login=live.site.no_login is None,
        takes_token=live.site.takes_token,
        token_help=live.site.token_help,
        has_token=live.connection.has_token,
        revision=revision,
        unchecked=gap and replace(gap, text=as_typed(gap.text)),
        activity=live.health.activity or running.planner.progress,
        paused=paused and as_typed(paused),
        next_decoy_at=live.schedule.due_at if connected else None,
        problems=list(map(as_typed, dict.fromkeys(problems))),
    )


def _stored(tx: Transaction, ahead: Outlook | None, live: LiveSite) -> Stored:
    settings, as_typed = live.services.settings, live.services.home.as_typed
    now, decoys = standing(tx, settings), ledger.count_by_state(tx)
    seen = situation_of(tx, live, now, ahead)
    warning = wording.warning(seen)
    real_tags = int(now.real.categories.sum())
    all_tags = real_tags + now.real.uncategorised
    return Stored(
        verdict=wording.verdict(seen),
        coverage=wording.coverage(seen),
        advice=wording.advice(seen),
        findings=FindingCounts(
            count=len(seen.flagged),
            unscanned=seen.reading.unread,
            topics=[
                TopicCount(topic=each.topic, label=each.label, count=len(each.bookmarks))
                for each in seen.findings
            ],
        ),
        bookmarks=now.real.posts,
        all_bookmarks=now.real.posts + seen.reading.out_of_sight,
        all_tags=all_tags,
        purge_unfinished=bool(
            not live.health.purging and records.fact(tx, "purging") and decoys.keys() & {"posted", "sending"}
        ),
        purging=live.health.purging,
        real_tags=real_tags,
        decoy_tags=int(now.decoy.categories.sum()),
        uncategorised_share=now.real.uncategorised / all_tags if all_tags else 0.0,
        collecting=now.collecting,
        tags_needed=max(0, ENOUGH_TAGS - real_tags),
        actual_risk_bits=now.actual_bits if real_tags else None,
        apparent_risk_bits=now.apparent_bits if real_tags else None,
        more_unusual_than=seen.mix.more_unusual_than,
        warning=warning and as_typed(warning),
        leading_categories=seen.mix.leading,
        risk_terms=to_mapping(risk_terms(now.apparent, now.population)),
        profile=to_mapping(shares(now.real.categories)),
        apparent_profile=to_mapping(shares(now.apparent)),
        population=to_mapping(now.population),
        population_posts_seen=now.seen.posts,
        plan=forecast(now, settings, tx.site, ahead),
        decoys=decoys,
        last_bookmark_at=records.fact(tx, "last_bookmark_at"),
        synced_at=records.fact(tx, "synced_at"),
    )


def forecast(now: Standing, settings: Settings, name: str, drafted: Outlook | None) -> Plan | None:
    site, counts = settings.site(name), now.real.categories
    if not counts.any():
        return None
    rate = drafted.rate if drafted and site.rate == "auto" else site.policy.rate
    cure = curing_rate(counts, now.population, settings.risk.threshold_bits, site.strategy, site.exclude)
    if drafted and cure:
        cure = drafted.cure.rate if drafted.cure else None
    ahead = Forecast(counts, now.population, rate, site.strategy, site.exclude)
    return Plan(
        risk_bits=ahead.plan.risk_bits,
        shares=to_mapping(ahead.plan.shares),
        raises_risk=ahead.raises_risk,
        warning=ahead.warning,
        exclusion_cost_bits=ahead.exclusion_cost_bits,
        critical_rate=critical_rate(counts, now.population),
        curing_rate=cure,
        recommendation_loss=ahead.recommendation_loss,
    )
