"""Decides the verdict and the next steps. There is no all-clear: we never know that nothing is left."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from forgery.advice.situation import Situation
from forgery.strategies import curing_rate

type VerdictCode = Literal[
    "not_read", "closed", "findings", "exposed", "stands_out", "unfinished", "none_found"
]
type StepCode = Literal[
    "connect",
    "change_secrets",
    "review",
    "review_again",
    "hide_findings",
    "remove_on_site",
    "private_still_read",
    "hide_to_threshold",
    "forge",
    "wait_for_decoys",
    "purge_decoys",
    "no_cure",
    "keep_watching",
]


@dataclass(frozen=True, slots=True)
class Step:
    code: StepCode
    figures: Mapping[str, Any] = field(default_factory=dict)


def verdict(now: Situation) -> VerdictCode:
    reading = now.reading
    if not (reading.whole or reading.bookmarks or reading.out_of_sight):
        return "not_read"
    if now.out_of_view:
        return "closed"
    if now.findings:
        return "findings"
    if now.reviews.exposed:
        return "exposed"
    if now.mix.stands_out:
        return "stands_out"
    return "unfinished" if reading.unread or not reading.whole else "none_found"


def steps(now: Situation) -> list[Step]:
    """The most important first."""
    if verdict(now) == "not_read":
        return [] if now.means.connected else [Step("connect")]
    if now.out_of_view:
        return [Step("keep_watching")]
    urgent = [Step("change_secrets")] if any(each.topic == "secrets" for each in now.findings) else []
    connect = [Step("connect")] if now.site is None and now.means.hides else []
    return [*urgent, *connect, *_for_clues(now), *for_risk(now)]


def _for_clues(now: Situation) -> Iterator[Step]:
    reviews = now.reviews
    if now.reading.bookmarks:
        is_due = reviews.exposed or reviews.unreviewed or not reviews.looked
        figures = {"looked": reviews.looked, "exposed": reviews.exposed, "unreviewed": reviews.unreviewed}
        yield Step("review" if is_due else "review_again", figures)
    public = sum(post.public for post in now.flagged)
    if public and not now.reading.closed:
        topic = next(each.topic for each in now.findings if any(one.post.public for one in each.bookmarks))
        yield Step(
            "hide_findings" if now.means.hides else "remove_on_site", {"count": public, "topic": topic}
        )
    if private := len(now.flagged) - public:
        yield Step("private_still_read", {"count": private})


def for_risk(now: Situation) -> Iterator[Step]:
    mix, policy = now.mix, now.policy
    if not mix.stands_out or now.out_of_view:
        return
    floor = curing_rate(mix.real, mix.population, mix.threshold_bits, policy.strategy, policy.exclude)
    if floor == 0:
        yield Step("purge_decoys")
        return
    can_hide = now.means.hides and policy.audience == "public"
    if can_hide:
        yield Step("hide_to_threshold")
    if not now.means.takes_decoys:
        yield from [] if can_hide else [Step("no_cure", {"cause": "site"})]
    elif floor is None:
        yield Step("no_cure", {"cause": "settings"})
    else:
        yield _for_decoys(now, floor)


def _for_decoys(now: Situation, floor: float) -> Step:
    """Only a draft says what real decoys achieve. With none, the ideal mix gives the least that it could take."""
    ahead = now.outlook
    if ahead is None:
        may_do = now.means.forging and now.policy.rate >= floor
        return Step("wait_for_decoys" if may_do else "forge", {"least_rate": floor})
    if ahead.cure is None:
        return Step("no_cure", {"cause": "pages", "lowest_bits": ahead.lowest_bits})
    if now.means.forging and ahead.risk_bits <= now.mix.threshold_bits:
        return Step("wait_for_decoys", {"decoys": ahead.cure.decoys})
    return Step("forge", {"rate": ahead.cure.rate, "decoys": ahead.cure.decoys, "bits": ahead.cure.risk_bits})
