"""Where an account stands: its profiles, its risk, and the warning that goes with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from forgery.account import COOKIE_SECONDS, RECENT_POSTS, Account
from forgery.advice import wording
from forgery.advice.situation import Means, Mix, Reading, Reviews, Situation
from forgery.plan import Outlook
from profiles.categories import Vector
from profiles.findings.ranking import Finding
from profiles.population import population_profile
from profiles.risk import ENOUGH_TAGS, risk_bits
from profiles.user import count_categories, count_tags
from proxy.config.settings import Settings
from proxy.sites import KINDS, site_class
from proxy.store import bookmarks, counts, crowd, gists, ledger, matters, records
from proxy.store.database import Transaction


@dataclass(frozen=True)
class Standing:
    real: counts.Totals
    decoy: counts.Totals
    seen: counts.Totals
    population: Vector

    @property
    def apparent(self) -> Vector:
        return self.real.categories + self.decoy.categories

    @property
    def actual_bits(self) -> float:
        return risk_bits(self.real.categories, self.population)

    @property
    def apparent_bits(self) -> float:
        return risk_bits(self.apparent, self.population)

    @property
    def collecting(self) -> bool:
        return bool(self.real.categories.sum() < ENOUGH_TAGS)


def crowd_sites(settings: Settings, name: str) -> list[str]:
    """The sites whose passing posts count as this one's population."""
    return [other for other, site in settings.sites.items() if other == name or not site.own]


def standing(tx: Transaction, settings: Settings) -> Standing:
    site = settings.site(tx.site)
    audience = site.policy.audience
    seen = counts.totals(tx, "seen", "operator", crowd_sites(settings, tx.site))
    population = population_profile(site.population, seen.categories)
    return Standing(
        counts.totals(tx, "real", audience), counts.totals(tx, "decoy", audience), seen, population
    )


def situation(
    tx: Transaction,
    now: Standing,
    settings: Settings,
    findings: Sequence[Finding] = (),
    *,
    connected: bool = False,
    outlook: Outlook | None = None,
) -> Situation:
    """The account, as the adviser is told of it."""
    site = settings.site(tx.site)
    kind, parts = site_class(site.kind), KINDS[site.kind]
    mix = Mix(
        now.real.categories, now.apparent, now.population, site.population, settings.risk.threshold_bits
    )
    reading = Reading(
        bookmarks=now.real.posts,
        unread=gists.count_unread(tx, site.policy.audience),
        out_of_sight=counts.totals(tx, "real", "operator").posts - now.real.posts,
        whole=records.fact(tx, "synced_at") is not None,
        closed=bool(records.fact(tx, "closed_to_visitors")),
        unjudged=kind.unjudged,
        posts=kind.has_posts,
    )
    means = Means(connected, bool(parts.hider), site.takes_decoys, site.mode == "forge", site.lends_logins)
    progress = matters.progress(tx)
    reviews = Reviews(
        looked=sum(each.looked for each in progress),
        exposed=sum(each.exposed for each in progress),
        unreviewed=sum(not each.looked for each in progress),
        named=any(each.exposed and each.words for each in progress),
    )
    return Situation(tx.site, site.policy, mix, reading, findings, means, reviews, outlook)


def take_note(tx: Transaction, settings: Settings) -> str | None:
    """Record the risk. Return the warning if it has just crossed the threshold."""
    now = standing(tx, settings)
    if not now.collecting:
        records.note_risk(tx, now.actual_bits, now.apparent_bits)
    over = not now.collecting and now.apparent_bits > settings.risk.threshold_bits
    if over == bool(records.fact(tx, "warned")):
        return None
    records.set_fact(tx, "warned", over)
    return wording.warning(situation(tx, now, settings))


def account(
    tx: Transaction, settings: Settings, login_seconds: float = COOKIE_SECONDS, *, suggested: bool = True
) -> Account:
    """The controller's view. `suggested` says whether the suggestions that wait count as decoys."""
    now = standing(tx, settings)
    posted = [replace(entry.post, saved_at=entry.sent_at) for entry in ledger.newest_posted(tx, RECENT_POSTS)]
    coming = [
        replace(entry.post, saved_at=entry.sent_at)
        for entry in ledger.entries(tx, (*ledger.WAITING, "sending"))
        if suggested or entry.state != "suggested"
    ]
    coming_counts = count_categories(
        count_tags(coming, settings.site(tx.site).policy.audience, tx.hidden_prefix), tx.categorise
    )
    return Account(
        real_counts=now.real.categories,
        decoy_counts=now.decoy.categories + coming_counts,
        population=now.population,
        real=bookmarks.newest(tx, RECENT_POSTS),
        decoys=posted + coming,
        taken=crowd.taken(tx, suggested=suggested),
        login_seconds=login_seconds,
    )
