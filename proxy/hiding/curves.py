"""Hiding, decoys and both, side by side."""

from dataclasses import dataclass
from typing import Literal

from forgery import hiding
from forgery.strategies import plan
from profiles.categories import Vector
from profiles.risk import risk_bits
from proxy.config.settings import SiteSettings
from proxy.hiding.planning import PublicView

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


def curves(view: PublicView, site: SiteSettings, threshold: float) -> Curves:
    def with_decoys(counts: Vector) -> float:
        # Under this strategy the rate is a ceiling, and posting stops where the risk would rise again.
        rates = (
            [site.policy.rate * step / 20 for step in range(21)]
            if site.strategy == "optimised"
            else [site.policy.rate]
        )
        return min(
            plan(counts, view.population, rate, site.strategy, site.exclude).risk_bits for rate in rates
        )

    none, total = view.decoys * 0, len(view.urls)
    found = hiding.curve(view.table, none, view.population, [hiding.number_for(x, total) for x in _SHARES])
    points = [
        Point(len(each.hidden), each.risk_bits, with_decoys(each.counts), share)
        for share, each in zip(_SHARES, found, strict=True)
    ]
    fewest = hiding.to_threshold(view.table, none, view.population, threshold)
    cured = fewest.risk_bits <= threshold
    cure = Cure(len(fewest.hidden), fewest.risk_bits, with_decoys(fewest.counts)) if cured else None
    now = risk_bits(view.real, view.population)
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
        total, threshold, site.policy.rate, now, with_decoys(view.real), points, cure, recommended, advice
    )
