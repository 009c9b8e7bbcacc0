"""Hiding, decoys and both, side by side."""

import threading
from dataclasses import dataclass
from typing import Literal

from forgery import hiding
from forgery.strategies import risks_by_rate
from profiles.categories import Vector
from profiles.risk import risk_bits
from proxy.config.settings import Settings, SiteSettings
from proxy.hiding.choosing import by_url
from proxy.hiding.planning import PublicView
from proxy.mirror.risk import standing
from proxy.store import bookmarks, counts
from proxy.store.database import Transaction

_SHARES = [percent / 100 for percent in range(0, 51, 5)]


@dataclass(frozen=True, slots=True)
class Cure:
    hidden: int
    hiding_bits: float  # also what is left of both, for someone who filters decoys out
    both_bits: float


@dataclass(frozen=True, slots=True)
class Point(Cure):
    share: float


@dataclass(frozen=True, slots=True)
class Curves:
    public_bookmarks: int
    threshold_bits: float
    rate: float
    now_bits: float
    decoys_bits: float
    points: list[Point]
    cure: Cure | None
    recommended: Literal["hiding", "decoys"] | None
    advice: str


@dataclass(frozen=True, slots=True)
class Plan:
    hidden: int
    risk_bits: float
    counts: Vector


@dataclass(frozen=True, slots=True)
class Found:
    """What hiding alone can do. No setting of the decoys changes it."""

    total: int
    real: Vector
    population: Vector
    by_share: list[Plan]
    fewest: Plan


def _search(view: PublicView, threshold: float) -> Found:
    none, total = view.decoys * 0, len(view.urls)
    found = hiding.curve(view.table, none, view.population, [hiding.number_for(x, total) for x in _SHARES])
    found.append(hiding.to_threshold(view.table, none, view.population, threshold))
    *by_share, fewest = (Plan(len(each.hidden), each.risk_bits, each.counts) for each in found)
    return Found(total, view.real, view.population, by_share, fewest)


class Searches:
    """Keeps the last, which takes seconds on a large account, while the user tries one rate after another."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._asked: tuple[object, ...] = ()
        self._found: Found | None = None

    def latest(self, tx: Transaction, settings: Settings) -> Found | None:
        """None while visitors see too few tags."""
        public, threshold = counts.totals(tx, "real", "public"), settings.risk.threshold_bits
        asked = (public.posts, threshold, *public.categories, *standing(tx, settings).population)
        with self._lock:
            if asked != self._asked:
                view = PublicView.read(tx, settings, by_url(bookmarks.labels(tx)))
                self._found = None if view.too_few else _search(view, threshold)
                self._asked = asked
            return self._found


def curves(found: Found, site: SiteSettings, threshold: float) -> Curves:
    def with_decoys(tags: Vector) -> float:
        rates = [site.policy.rate * step / 20 for step in range(21)]
        return risks_by_rate(tags, found.population, rates, site.strategy, site.exclude)[-1]

    total, fewest = found.total, found.fewest
    points = [
        Point(each.hidden, each.risk_bits, with_decoys(each.counts), share)
        for share, each in zip(_SHARES, found.by_share, strict=True)
    ]
    cured = fewest.risk_bits <= threshold
    cure = Cure(fewest.hidden, fewest.risk_bits, with_decoys(fewest.counts)) if cured else None
    now = risk_bits(found.real, found.population)
    advice = "Someone who studies your account can filter decoys out, and cannot undo hiding."
    recommended: Literal["hiding", "decoys"] | None = None
    if site.policy.audience == "operator":
        advice = (
            f"Hiding does nothing against whoever runs the site. These figures are for visitors. {advice}"
        )
    elif now <= threshold:
        advice = f"What visitors see is within your threshold. {advice}"
    elif cure:
        recommended = "hiding"
        advice = (
            f"Hide first: making {cure.hidden:,} of {total:,} bookmarks private would be enough. {advice}"
        )
    else:
        recommended = "decoys"
        advice = f"Hiding alone cannot reach your threshold, so it would take decoys too. {advice}"
    return Curves(
        total, threshold, site.policy.rate, now, with_decoys(found.real), points, cure, recommended, advice
    )
