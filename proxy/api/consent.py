"""What the user is told before they agree to decoys. The terminal, the dashboard and the extension all say this."""

from collections.abc import Iterator
from functools import partial

from forgery import hiding
from forgery.account import RECENT_POSTS
from forgery.languages import NAMES, SUPPORTED, shares_of
from forgery.plan import Outlook
from profiles.phrases import counted, listed, span
from proxy.api.messages import Message
from proxy.api.status import Drafted, Owed, Plan, forecast, settle
from proxy.config.settings import Settings, SiteSettings
from proxy.engine.engine import Running
from proxy.hiding import choosing
from proxy.hiding.planning import PublicView
from proxy.live.site import LiveSite
from proxy.mirror.risk import Standing, standing
from proxy.store import bookmarks, records
from proxy.store.database import Transaction

_FEEDS_FIRST = (
    "Decoys are real articles from public news feeds. To draft yours and show you exactly what they would do, "
    "Tagveil must first download a list of feeds and read some dozens of them, which can take a few minutes. "
    "Their sites see your network address, and nothing of your bookmarks. Nothing is posted yet."
)
_LANGUAGE_GAP = 0.1


class Sample(Message):
    url: str
    title: str
    tags: list[str]
    notes: str


class Preview(Message):
    needs_feeds: bool = False  # there are no figures until the user lets the feeds be fetched
    owed: Owed = Owed()
    outlook: Drafted | None = None
    plan: Plan | None = None
    notices: list[str] = []  # the effect comes first
    cautions_from: int = 0  # and from this one on, they hold whatever the settings
    samples: list[Sample] = []
    samples_note: str | None = None


async def preview(running: Running, settings: Settings, *, may_fetch: bool) -> Preview:
    """The effect of settings that are not in force yet. Every figure comes from the drafted decoys."""
    live, site = running.live, settings.site(running.live.name)
    await settle(live)
    now, synced = await live.store.read(lambda tx: (standing(tx, settings), records.fact(tx, "synced_at")))
    if not site.makes_decoys:
        return Preview(plan=forecast(now, settings, live.name, None))
    if running.planner.needs_consent(settings) and not may_fetch:
        return Preview(needs_feeds=True, notices=[_FEEDS_FIRST], cautions_from=1)
    ahead = await running.planner.preview(settings)
    plan, threshold = forecast(now, settings, live.name, ahead), settings.risk.threshold_bits
    notices = [_amount(site, ahead, now.decoy.posts)]
    if synced is None:
        notices.append(
            "Tagveil has not read your whole history yet. That counts too, so there may be many more."
        )
    if not now.collecting:
        notices.append(_effect(site, now, ahead, threshold))
    notices += _shortfall(site, ahead)
    if running.hiding.refusal is None and site.policy.audience == "public" and now.apparent_bits > threshold:
        notices += await live.store.read(partial(_hiding_instead, settings=settings, ahead=ahead))
    notices += await live.store.read(partial(_languages, site=site, ahead=ahead))
    notices += _costs(site, plan) if plan and not now.collecting else []
    return Preview(
        owed=Owed.of(ahead),
        outlook=Drafted.model_validate(ahead),
        plan=plan,
        notices=[*notices, *_cautions(site, live)],
        cautions_from=len(notices),
        samples=[Sample.model_validate(decoy.post) for decoy in ahead.samples],
        samples_note="These are among the decoys that would be posted." if ahead.samples else None,
    )


def _amount(site: SiteSettings, ahead: Outlook, posted: int) -> str:
    if ahead.days is None:
        return "With a daily cap of 0, Tagveil will post no decoys."
    decoys = counted(ahead.decoys, "decoy bookmark")
    if site.mode == "suggest":
        return f"Tagveil will suggest {decoys} for now, a few at a time, and post only those that you accept."
    besides = f", besides the {posted:,} already posted" if posted else ""
    text = "Tagveil has no decoy to post for now."
    if ahead.decoys:
        text = f"Tagveil will post {decoys} {span(ahead.days)}{besides}."
    if site.rate == "auto":
        later = f"whenever your risk passes the threshold, up to {site.max_rate:.0%} of your tags"
    else:
        later = f"as you save, to make up {site.rate * 100:g}% of your tags"
    return f"{text} Later it adds more {later}, and never over {site.daily_cap:,} a day."


def _effect(site: SiteSettings, now: Standing, ahead: Outlook, threshold: float) -> str:
    before, after = now.apparent_bits, ahead.risk_bits
    # Two figures that differ must not read as the same.
    digits = 3 if after != threshold and f"{after:.2f}" == f"{threshold:.2f}" else 2
    if ahead.days is None or not ahead.decoys:
        text, after = f"Your risk stays at {before:.{digits}f} bits", before
    else:
        verb = "takes" if after <= before else "would raise"
        text = f"That {verb} your risk from {before:.2f} to {after:.{digits}f} bits"
    if after <= threshold:
        return f"{text}, within your threshold of {threshold:g}."
    text = f"{text}, which is over your threshold of {threshold:g}."
    if ahead.cure is None:
        return f"{text} No rate would reach it with these choices and the pages at hand."
    if ahead.days is None:
        return text
    setting = "a ceiling" if site.rate == "auto" else "a rate"
    decoys = counted(ahead.cure.decoys, "decoy")
    return f"{text} To get under it would take {decoys}, and {setting} of {ahead.cure.rate:.0%}."


def _shortfall(site: SiteSettings, ahead: Outlook) -> Iterator[str]:
    if ahead.end == "no_pages":
        goal = "your threshold" if site.rate == "auto" else f"{site.rate * 100:g}%"
        yield (
            f"The pages at hand run out at a rate of {ahead.rate:.1%}, short of {goal}. Tagveil then pauses, and "
            "goes on only as new pages turn up, which can take months."
        )
    if ahead.end == "no_gain":
        yield f"Tagveil stops at a rate of {ahead.rate:.1%}, since no further decoy would lower the risk."


def _hiding_instead(tx: Transaction, settings: Settings, ahead: Outlook) -> list[str]:
    view = PublicView.read(tx, settings, choosing.by_url(bookmarks.labels(tx)))
    threshold = settings.risk.threshold_bits
    fewest = hiding.to_threshold(view.table, view.decoys, view.population, threshold)
    if view.too_few or fewest.risk_bits > threshold:
        return []
    decoys = f"It would take {counted(ahead.cure.decoys, 'decoy')} to" if ahead.cure else "Decoys cannot"
    return [
        f"Hiding lasts longer: making {counted(len(fewest.hidden), 'bookmark')} private would bring you within the "
        f"threshold at once, and nobody could filter that out. {decoys} do the same."
    ]


def _languages(tx: Transaction, site: SiteSettings, ahead: Outlook) -> list[str]:
    posts = bookmarks.newest(tx, RECENT_POSTS)
    own = shares_of(post.title for post in posts if post.tag_keys and post.visible_to(site.policy.audience))
    notices = []
    for code, share in own.items() if ahead.decoys else ():
        made, name = ahead.languages.get(code, 0) / ahead.decoys, NAMES[code]
        if made < share - _LANGUAGE_GAP:
            cause = "the feeds have too few" if code in SUPPORTED else "Tagveil cannot check pages in it"
            notices.append(
                f"{share:.0%} of your titles are in {name}, but {made:.0%} of the decoys would be, since {cause}. "
                "That makes the decoys easier to pick out."
            )
    return notices


def _costs(site: SiteSettings, plan: Plan) -> Iterator[str]:
    if plan.exclusion_cost_bits >= 0.005:
        yield f"Excluding {listed(site.exclude)} costs you about {plan.exclusion_cost_bits:.2f} bits."
    if plan.recommendation_loss >= 0.005:
        yield f"Recommendations based on your tags may get about {plan.recommendation_loss:.0%} worse."


def _cautions(site: SiteSettings, live: LiveSite) -> Iterator[str]:
    label = live.site.label
    if site.policy.audience == "public":
        yield "Decoys will be public: anyone who can see your bookmarks or follows your feed will see them as yours."
    else:
        yield "Decoys will be public as often as your own bookmarks are, and whoever runs the site sees them all."
    if live.folder is None:
        yield f"Decoys will show in your own lists, since Tagveil cannot fold them away on {label}."
    elif site.policy.audience == "operator":
        yield "Decoys will show in your own lists. The site's scripts could read the marks that fold them away."
    elif site.gateway_port or any(login.kind == "cookie" for login in live.connection.usable_logins()):
        yield "Decoys will show in your own lists in apps, and in any browser that does not go through Tagveil."
    else:
        yield (
            "Decoys will show in your own lists, searches and tags. Tagveil can fold them away only in a browser "
            "that goes through it, and an API token alone does not do that."
        )
    if live.bookmark_site.fetches_pages:
        yield f"Your {label} server may fetch each decoy's page, which shows its address to that page's site."
    yield f"The terms of a hosted {label} may forbid decoys, and the site can tell that you use a proxy."
    yield (
        "Tagveil waits when it sees another device at work, but cannot hold one back. If one saves at the very "
        "moment of a decoy, the site may lose or overwrite that bookmark."
    )
    yield (
        "Decoys do not hide any single bookmark, your strongest interest or your rare tags, and someone who "
        "studies your account, or when you save, can pick most of them out."
    )
