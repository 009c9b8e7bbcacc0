"""Routes for what the dashboard shows beyond the status."""

import asyncio
from collections import defaultdict

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel

from forgery.strategies import STRATEGIES, Strategy, plan
from forgery.utility import recommendation_loss
from profiles.categories import CATEGORIES
from profiles.population import bundled_names, more_unusual_than
from profiles.posts import tag_key
from profiles.risk import DEFAULT_THRESHOLD_BITS, ENOUGH_TAGS
from proxy.api.needs import NamedSite, TheEngine
from proxy.api.status import Json
from proxy.config import file as config_file
from proxy.config.settings import Settings
from proxy.mirror.risk import Standing, standing
from proxy.sites import KINDS, site_class
from proxy.store import counts, records
from proxy.store.database import Transaction
from proxy.store.tagging import stored_corrections

router = APIRouter()

_RATES = [percent / 100 for percent in range(100)]
_TAGS_SHOWN = 40  # in each category; a search reaches the rest


@router.get("/choices")
async def get_choices() -> Json:
    classes = await asyncio.to_thread(lambda: {kind: site_class(kind) for kind in KINDS})
    return {
        "kinds": {
            kind: {"label": each.label, "default_url": each.default_url, "refusal": each.refusal}
            for kind, each in classes.items()
        },
        "categories": CATEGORIES,
        "populations": bundled_names(),
        "enough_tags": ENOUGH_TAGS,
        "default_threshold": {
            "bits": DEFAULT_THRESHOLD_BITS,
            "share_warned": 1 - more_unusual_than(DEFAULT_THRESHOLD_BITS),
        },
        "recommendation_loss": {  # by the rate in per cent
            strategy: [recommendation_loss(strategy, rate) for rate in _RATES] for strategy in STRATEGIES
        },
    }


class Threshold(BaseModel):
    threshold_bits: float


@router.patch("/risk")
async def set_threshold(body: Threshold, engine: TheEngine) -> Json:
    await engine.edit(("risk",), body.model_dump())
    return body.model_dump()


@router.get("/sites/{name}/risk-history")
async def get_risk_history(site: NamedSite) -> list[Json]:
    points = await site.link.read(records.risk_history)
    return [{"at": at, "actual": actual, "apparent": apparent} for at, actual, apparent in points]


@router.get("/sites/{name}/tags")
async def get_tags(site: NamedSite, search: str = "") -> Json:
    """The commonest tags of each category. Those with none are under the empty name."""
    link, wanted = site.link, tag_key(search)

    def gather(tx: Transaction) -> Json:
        audience, corrected = link.settings.policy.audience, stored_corrections(link.shared.database)
        groups: defaultdict[str, dict[str, Json]] = defaultdict(dict)
        kinds: tuple[counts.Kind, ...] = ("real", "decoy")
        for kind in kinds:
            for tag, category, count in counts.tags_in_use(tx, kind, audience):
                if wanted in tag:
                    blank = {"tag": tag, "real": 0, "decoy": 0, "corrected": tag in corrected}
                    groups[category or ""].setdefault(tag, blank)[kind] = count
        return {
            category: {"tags": list(tags.values())[:_TAGS_SHOWN], "total": len(tags)}
            for category, tags in groups.items()
        }

    return await link.read(gather)


def _risks(now: Standing, strategy: Strategy, exclude: tuple[str, ...]) -> list[float]:
    risks = [plan(now.real.categories, now.population, rate, strategy, exclude).risk_bits for rate in _RATES]
    # Under this strategy the rate is a ceiling, and posting stops where the risk would rise again.
    return list(map(float, np.minimum.accumulate(risks))) if strategy == "optimised" else risks


def _curves(tx: Transaction, settings: Settings) -> Json | None:
    now, exclude = standing(tx, settings), settings.site(tx.site).exclude
    if now.collecting:
        return None
    return {
        "rates": _RATES,
        "risk_bits": {strategy: _risks(now, strategy, exclude) for strategy in STRATEGIES},
    }


@router.post("/sites/{name}/curves")
async def get_curves(values: Json, site: NamedSite, engine: TheEngine) -> Json | None:
    """Risk at every rate, as it would be with these changes. Null while still collecting."""
    table = ("sites", site.link.name)
    settings = await asyncio.to_thread(config_file.preview, engine.shared.home, table, values)
    return await site.link.read(lambda tx: _curves(tx, settings))
