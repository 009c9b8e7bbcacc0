"""Routes for what the dashboard shows beyond the status."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

from fastapi import APIRouter

from forgery.strategies import STRATEGIES, Strategy, risks_by_rate
from forgery.utility import recommendation_loss
from profiles.categories import CATEGORIES
from profiles.findings.topics import TOPICS, Topic, label
from profiles.population import bundled_names, more_unusual_than
from profiles.posts import tag_key
from profiles.risk import DEFAULT_THRESHOLD_BITS, ENOUGH_TAGS
from proxy.api.messages import Message, SiteChanges
from proxy.api.needs import NamedSite, TheEngine
from proxy.config.settings import Settings
from proxy.mirror.risk import standing
from proxy.sites import KINDS, site_class
from proxy.store import counts, records
from proxy.store.database import Transaction
from proxy.store.tagging import stored_corrections

router = APIRouter()

_RATES = [percent / 100 for percent in range(100)]
_TAGS_SHOWN = 40  # in each category; a search reaches the rest


class Kind(Message):
    label: str
    default_url: str | None


class DefaultThreshold(Message):
    bits: float = DEFAULT_THRESHOLD_BITS
    share_warned: float


class Choices(Message):
    kinds: dict[str, Kind]
    categories: tuple[str, ...] = CATEGORIES
    topics: dict[Topic, str]
    populations: Sequence[str]
    enough_tags: int = ENOUGH_TAGS
    default_threshold: DefaultThreshold
    recommendation_loss: dict[Strategy, list[float]]  # by the rate in per cent


class Threshold(Message):
    threshold_bits: float


class RiskPoint(Message):
    at: float
    actual: float
    apparent: float


class TagUse(Message):
    tag: str
    real: int
    decoy: int
    corrected: bool


class TagGroup(Message):
    tags: list[TagUse]
    total: int


class Curves(Message):
    rates: list[float] = _RATES
    risk_bits: dict[Strategy, list[float]]


@router.get("/choices")
def get_choices() -> Choices:
    """Not a coroutine, since it loads every site module."""
    return Choices(
        kinds={
            kind: Kind(label=site_class(kind).label, default_url=site_class(kind).default_url)
            for kind in KINDS
        },
        topics={topic: label(topic) for topic in TOPICS},
        populations=bundled_names(),
        default_threshold=DefaultThreshold(share_warned=1 - more_unusual_than(DEFAULT_THRESHOLD_BITS)),
        recommendation_loss={
            each: [recommendation_loss(each, rate) for rate in _RATES] for each in STRATEGIES
        },
    )


@router.patch("/risk")
async def set_threshold(body: Threshold, engine: TheEngine) -> Threshold:
    await engine.edit(("risk",), body.model_dump())
    return body


@router.get("/sites/{name}/risk-history")
async def get_risk_history(site: NamedSite) -> list[RiskPoint]:
    points = await site.live.store.read(records.risk_history)
    return [RiskPoint(at=at, actual=actual, apparent=apparent) for at, actual, apparent in points]


@router.get("/sites/{name}/tags")
async def get_tags(site: NamedSite, search: str = "") -> dict[str, TagGroup]:
    """The commonest tags of each category. Those with none are under the empty name."""
    live, wanted = site.live, tag_key(search)

    def gather(tx: Transaction) -> dict[str, TagGroup]:
        audience, corrected = live.settings.policy.audience, stored_corrections(live.services.database)
        real, decoy = (counts.tags_in_use(tx, kind, audience) for kind in ("real", "decoy"))
        reals, decoys = (Counter({tag: count for tag, _, count in each}) for each in (real, decoy))
        groups: defaultdict[str, list[TagUse]] = defaultdict(list)
        for tag, category in {tag: category for tag, category, _ in real + decoy if wanted in tag}.items():
            groups[category or ""].append(
                TagUse(tag=tag, real=reals[tag], decoy=decoys[tag], corrected=tag in corrected)
            )
        return {name: TagGroup(tags=tags[:_TAGS_SHOWN], total=len(tags)) for name, tags in groups.items()}

    return await live.store.read(gather)


def _curves(tx: Transaction, settings: Settings) -> Curves | None:
    now, exclude = standing(tx, settings), settings.site(tx.site).exclude
    if now.collecting:
        return None
    risks = partial(risks_by_rate, now.real.categories, now.population, _RATES)
    return Curves(risk_bits={strategy: risks(strategy, exclude) for strategy in STRATEGIES})


@router.post("/sites/{name}/curves")
async def get_curves(values: SiteChanges, site: NamedSite, engine: TheEngine) -> Curves | None:
    """Risk at every rate, as it would be with these changes. Null while still collecting."""
    settings = await engine.preview(site.live.name, values.given)
    return await site.live.store.read(lambda tx: _curves(tx, settings))
