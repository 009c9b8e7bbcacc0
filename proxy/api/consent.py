"""What the user is told before they agree to decoys. The terminal, the dashboard and the extension all say this."""

import math

from forgery.account import Backlog
from proxy.api.messages import Message
from proxy.api.status import Plan, forecast, settle
from proxy.config.settings import Settings, SiteSettings
from proxy.engine.engine import Running
from proxy.mirror.risk import Standing, standing
from proxy.store import records


class Preview(Message):
    owed: Backlog
    plan: Plan | None
    notices: list[str]


async def preview(running: Running, settings: Settings) -> Preview:
    """The effect of settings that are not in force yet."""
    live, site = running.live, settings.site(running.live.name)
    await settle(live)
    now, synced = await live.store.read(lambda tx: (standing(tx, settings), records.fact(tx, "synced_at")))
    backlog, plan = await running.planner.backlog(settings), forecast(now, settings, live.name)
    notices = [
        _amount(site, backlog, synced is not None),
        *_effect(site, now, plan),
        *_hazards(site, live.site.label),
    ]
    return Preview(
        owed=backlog, plan=plan, notices=notices if site.makes_decoys else _effect(site, now, plan)
    )


def _amount(site: SiteSettings, backlog: Backlog, synced: bool) -> str:
    if site.mode == "suggest":
        return "Tagveil will propose decoys, and post only those that you accept."
    days = math.ceil(backlog.days) if math.isfinite(backlog.days) else None
    span = "" if days is None else " within a day" if days <= 1 else f" over about {days:,} days"
    owed = f"about {backlog.posts:,} decoy bookmarks ({backlog.tags:,} tags){span}" if backlog.posts else None
    steady = f"{site.rate / (1 - site.rate) * 100:.0f} decoy tags for every 100 of yours"
    text = f"Tagveil will post {f'{owed}, then ' if owed else ''}{steady}, at most {site.daily_cap} bookmarks a day."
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


def _hazards(site: SiteSettings, label: str) -> list[str]:
    return [
        "Decoys will be public: anyone who can see your bookmarks or follows your feed will see them as yours."
        if site.audience == "public"
        else "Decoys will be public as often as your own bookmarks are, and whoever runs the site sees them all.",
        f"The terms of a hosted {label} may forbid decoys, and the site can tell that you use a proxy.",
        "Tagveil waits when it sees another device at work, but cannot hold one back. If one saves at the very "
        "moment of a decoy, the site may lose or overwrite that bookmark.",
        "Decoys do not hide any single bookmark, your strongest interest or your rare tags, and someone who "
        "studies your account, or when you save, can pick most of them out.",
    ]
