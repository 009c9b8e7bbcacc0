"""What the user is told before they agree to decoys. The terminal, the dashboard and the extension all say this."""

import math

from forgery.account import LARGE_DEBT, Backlog
from proxy.api.messages import Message
from proxy.api.status import Plan, forecast, settle
from proxy.config.settings import Settings, SiteSettings
from proxy.engine.engine import Running
from proxy.mirror.risk import Standing, standing
from proxy.sites.base import BookmarkSite, Folds
from proxy.store import records

_STAND_INS = (
    "These samples are stand-ins from the bundled list, since no feed is fetched until you agree. The real decoys "
    "will be recent articles. In suggest mode you see each one before it goes out."
)


class Sample(Message):
    url: str
    title: str
    tags: list[str]
    notes: str


class Preview(Message):
    owed: Backlog
    plan: Plan | None
    notices: list[str]
    samples: list[Sample]
    samples_note: str | None


async def preview(running: Running, settings: Settings) -> Preview:
    """The effect of settings that are not in force yet."""
    live, site = running.live, settings.site(running.live.name)
    await settle(live)
    now, synced = await live.store.read(lambda tx: (standing(tx, settings), records.fact(tx, "synced_at")))
    plan = forecast(now, settings, live.name)
    if not site.makes_decoys:
        nothing = Backlog(0, 0, 0.0)
        return Preview(
            owed=nothing, plan=plan, notices=_effect(site, now, plan), samples=[], samples_note=None
        )
    ahead = await running.planner.rehearse(settings)
    notices = [
        _amount(site, ahead.owed, now.decoy.posts, synced is not None),
        *_effect(site, now, plan),
        *_hazards(site, live.bookmark_site),
    ]
    samples = [Sample.model_validate(decoy.post) for decoy in ahead.samples]
    note = (
        _STAND_INS
        if ahead.stand_ins
        else "These are samples. The decoys that go out will be others like them."
    )
    return Preview(
        owed=ahead.owed, plan=plan, notices=notices, samples=samples, samples_note=note if samples else None
    )


def _amount(site: SiteSettings, backlog: Backlog, posted: int, synced: bool) -> str:
    if backlog.days is None:
        return "With a daily cap of 0, Tagveil will post no decoys."
    if site.mode == "suggest":
        return "Tagveil will propose decoys, and post only those that you accept."
    span = "within a day" if backlog.days <= 1 else f"over about {math.ceil(backlog.days):,} days"
    owed = (
        f"about {backlog.posts:,} decoy bookmarks ({backlog.tags:,} tags) {span}, then "
        if backlog.posts
        else ""
    )
    steady = f"{site.rate / (1 - site.rate) * 100:.0f} decoy tags for every 100 of yours"
    text = f"Tagveil will post {owed}{steady}, at most {site.daily_cap} bookmarks a day."
    if posted:
        text += f" That is besides the {posted:,} already posted."
    if backlog.tags > LARGE_DEBT:
        text += " So many may use up the pages at hand. Waiting for new ones can then take months."
    if not synced:
        text += " It has not read your history yet. That counts too, so the backlog may be much larger."
    return text


def _effect(site: SiteSettings, now: Standing, plan: Plan | None) -> list[str]:
    if plan is None or now.collecting:
        return []
    change = f"from {now.actual_bits:.2f} to {plan.risk_bits:.2f} bits"
    notices = [plan.warning or f"At best, a rate of {site.rate:.0%} takes your risk {change}."]
    if plan.exclusion_cost_bits >= 0.005:
        notices.append(f"Excluding {', '.join(site.exclude)} costs you {plan.exclusion_cost_bits:.2f} bits.")
    if plan.recommendation_loss >= 0.005:
        notices.append(
            f"Recommendations based on your tags may get about {plan.recommendation_loss:.0%} worse."
        )
    return notices


def _hazards(site: SiteSettings, kind: BookmarkSite) -> list[str]:
    label = kind.label
    unfolded = f"Tagveil cannot fold decoys away on {label}: you will see them among your own bookmarks."
    fetched = f"Your {label} server may fetch each decoy's page, which shows its address to that page's site."
    return [
        "Decoys will be public: anyone who can see your bookmarks or follows your feed will see them as yours."
        if site.audience == "public"
        else "Decoys will be public as often as your own bookmarks are, and whoever runs the site sees them all.",
        *([] if isinstance(kind, Folds) else [unfolded]),
        *([fetched] if kind.fetches_pages else []),
        f"The terms of a hosted {label} may forbid decoys, and the site can tell that you use a proxy.",
        "Tagveil waits when it sees another device at work, but cannot hold one back. If one saves at the very "
        "moment of a decoy, the site may lose or overwrite that bookmark.",
        "Decoys do not hide any single bookmark, your strongest interest or your rare tags, and someone who "
        "studies your account, or when you save, can pick most of them out.",
    ]
