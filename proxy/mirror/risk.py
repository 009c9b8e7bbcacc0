"""Where an account stands: its profiles, its risk, and the warning that goes with them."""

from dataclasses import dataclass, replace

from forgery.account import COOKIE_SECONDS, RECENT_POSTS, Account
from forgery.strategies import curing_rate
from profiles.categories import Vector
from profiles.population import population_profile
from profiles.risk import ENOUGH_TAGS, leading_categories, risk_bits
from profiles.user import count_categories, count_tags
from proxy.config.settings import Settings
from proxy.store import bookmarks, counts, crowd, ledger, records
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


def warning(name: str, now: Standing, settings: Settings) -> str | None:
    site, threshold = settings.site(name), settings.risk.threshold_bits
    if now.collecting or now.apparent_bits <= threshold or not site.own:
        return None
    categories = ", ".join(leading_categories(now.apparent, now.population))
    cure = curing_rate(now.real.categories, now.population, threshold, site.strategy, site.exclude)
    if not site.takes_decoys:
        advice = "This site takes no decoys, so only tagging differently would lower it."
    elif cure is None:
        advice = "No rate of decoys would bring it under with this strategy and these exclusions."
    elif cure == 0:
        advice = "Your own tags are under it: the decoys raise it, and purging them would cure it."
    elif site.mode == "forge" and site.rate >= cure:
        advice = f"A rate of {cure:.0%} would bring it under at best, so yours may once the decoys owed are posted."
    else:
        advice = f"Decoys at a rate of {cure:.0%} would bring it under, at best."
    if site.takes_decoys and site.policy.audience == "public" and cure != 0:
        advice = (
            f"Try hiding first, which nobody can filter out: `tagveil hide {name} --to-threshold`. {advice}"
        )
    return (
        f"Your tags on {name} stand out: the risk is {now.apparent_bits:.2f} bits, over your threshold of "
        f"{threshold:g}, mostly because of {categories}. {advice}"
    )


def take_note(tx: Transaction, settings: Settings) -> str | None:
    """Record the risk. Return the warning if it has just crossed the threshold."""
    now = standing(tx, settings)
    if not now.collecting:
        records.note_risk(tx, now.actual_bits, now.apparent_bits)
    over = not now.collecting and now.apparent_bits > settings.risk.threshold_bits
    if over == bool(records.fact(tx, "warned")):
        return None
    records.set_fact(tx, "warned", over)
    return warning(tx.site, now, settings)


@dataclass(frozen=True)
class _Taken:
    tx: Transaction

    def __contains__(self, page: object) -> bool:
        return crowd.is_taken(self.tx, str(page))


def account(tx: Transaction, settings: Settings, login_seconds: float = COOKIE_SECONDS) -> Account:
    """The controller's view, good for as long as the transaction is open."""
    now = standing(tx, settings)
    posted = [replace(entry.post, saved_at=entry.sent_at) for entry in ledger.newest_posted(tx, RECENT_POSTS)]
    coming = [
        replace(entry.post, saved_at=entry.sent_at)
        for entry in ledger.entries(tx, (*ledger.WAITING, "sending"))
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
        taken=_Taken(tx),
        login_seconds=login_seconds,
    )
