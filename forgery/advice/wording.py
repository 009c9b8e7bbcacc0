"""The advice in sentences, for the terminal, the report, the dashboard and the extension alike."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from forgery.advice import deciding
from forgery.advice.deciding import Step, StepCode, VerdictCode
from forgery.advice.situation import Situation
from profiles.phrases import counted, listed

_TOPICS_NAMED = 3
_USUAL_CEILING = 0.3
_MISSED = (
    "Indirect clues, such as a drug's brand name or a local shop, are usually missed. "
    "You know what to look for, so do a review."
)


@dataclass(frozen=True, slots=True)
class Verdict:
    code: VerdictCode
    level: Literal["warning", "unknown"]
    headline: str  # a few words, which name no topic
    text: str


@dataclass(frozen=True, slots=True)
class Advice:
    code: StepCode
    about: Literal["findings", "risk"]
    figures: Mapping[str, Any]
    text: str
    button: str | None
    commands: tuple[str, ...]


def verdict(now: Situation) -> Verdict:
    code = deciding.verdict(now)
    match code:
        case "not_read":
            text = "Tagveil has not read any of your bookmarks yet."
            return Verdict(code, "unknown", "No bookmarks read yet", text)
        case "closed":
            text = (
                "Tagveil looked at your site as a visitor, and was shown no bookmarks. Whoever runs the site "
                "can still read them all, and so can anyone whom you let in."
            )
            return Verdict(code, "unknown", "Visitors see none of your bookmarks", text)
        case "findings":
            headline = f"{counted(len(now.flagged), now.reading.noun)} may give you away"
            headline += ", and your profile stands out" if now.mix.stands_out else ""
        case "exposed":
            headline = (
                f"Visitors can still see {counted(now.reviews.exposed, now.reading.noun)} that you ticked"
            )
        case "stands_out":
            headline = "Your profile stands out"
        case "unfinished":
            headline = "Not all bookmarks are checked yet"
        case "none_found":
            headline = "No findings, but clues may remain"
    is_warning = code in ("findings", "exposed", "stands_out")
    return Verdict(code, "warning" if is_warning else "unknown", headline, f"{_found(now)} {_risk(now)}")


def _found(now: Situation) -> str:
    unfinished = now.reading.unread or not now.reading.whole
    if not now.findings:
        if unfinished:
            return "Nothing has been found so far, but some bookmarks have not been fully checked."
        noun = now.reading.noun
        return f"Tagveil found no {noun} that names a sensitive topic, but it usually misses indirect clues."
    names = [finding.label.lower() for finding in now.findings]
    if len(names) > _TOPICS_NAMED + 1:
        names[_TOPICS_NAMED:] = [f"{len(names) - _TOPICS_NAMED} more topics"]
    verb = "points" if len(now.flagged) == 1 else "point"
    text = f"{counted(len(now.flagged), now.reading.noun)} {verb} to something sensitive: {listed(names)}."
    return f"{text} Others have not been fully checked yet." if unfinished else text


def _risk(now: Situation) -> str:
    mix = now.mix
    if mix.bits is None:
        return "There are too few tags for a risk figure."
    side = "above" if mix.stands_out else "within"
    text = f"Your risk is {mix.bits:.2f} bits, {side} the warning threshold of {mix.threshold_bits:g}"
    return f"{text}." if mix.stands_out else f"{text}, but that measures only your mix of interests."


def coverage(now: Situation) -> list[str]:
    """What was read, what was not, and what is missed all the same."""
    reading = now.reading
    if deciding.verdict(now) in ("not_read", "closed"):
        return []
    kind = f"public {reading.noun}" if now.policy.audience == "public" else reading.noun
    read = counted(reading.bookmarks - reading.unread, kind)
    parts = "text, hashtags and links" if reading.posts else "title, tags, notes and address"
    lines = [f"Tagveil has read the {parts} of {read}. It opens no page."]
    if reading.unread:
        lines.append(f"It has yet to finish reading {counted(reading.unread, now.reading.noun)}.")
    if not reading.whole:
        lines.append("It has not fetched your whole history from the site, so there may be more.")
    if reading.skipped:
        lines.append(f"It could not read {reading.skipped:,} of the file's entries.")
    if reading.out_of_sight:
        lines.append(
            f"It left out {counted(reading.out_of_sight, f'private {reading.noun}')}, which visitors cannot see."
        )
    return [*lines, *filter(None, [reading.unjudged]), _MISSED]


def advice(now: Situation) -> list[Advice]:
    return [_worded(step, now) for step in deciding.steps(now)]


def warning(now: Situation) -> str | None:
    """The risk and its cures in one paragraph, while it is over the threshold."""
    cures = [_worded(step, now) for step in deciding.for_risk(now)]
    if not cures:
        return None
    mix = now.mix
    parts = [
        f"Your tags on {now.site} stand out: the risk is {mix.bits:.2f} bits, over your threshold of "
        f"{mix.threshold_bits:g}, mostly because of {listed(mix.leading)}."
    ]
    for cure in cures:
        parts += [cure.text, *(f"Run `{command}`." for command in cure.commands)]
    return " ".join(parts)


def _worded(step: Step, now: Situation) -> Advice:
    about: Literal["findings", "risk"] = "findings"
    words = _about_clues(step, now, now.site or "NAME")
    if words is None:
        about, words = "risk", _about_risk(step, now, now.site or "NAME")
    text, button, *commands = words
    return Advice(step.code, about, step.figures, text, button or None, tuple(commands))


def _about_clues(step: Step, now: Situation, name: str) -> tuple[str, ...] | None:
    """The sentence, the label of its button, and then its commands."""
    figures = step.figures
    match step.code:
        case "connect" if now.site is None:
            text = "To act on this, connect your account. Tagveil changes nothing there until you ask."
            return text, "", "tagveil site add NAME --url URL", "tagveil site token NAME", "tagveil run"
        case "connect":
            other = ", or log in to the site in a browser that uses Tagveil" if now.means.by_browser else ""
            text = f"Give Tagveil the site's API token{other}."
            return text, "Connect", f"tagveil site token {name}"
        case "change_secrets":
            return "Change any password or key in those addresses, and stop sharing any private document.", ""
        case "review" if figures["exposed"]:
            ticked = counted(figures["exposed"], now.reading.noun)
            if not now.means.hides:
                return f"Go to the site to delete the {ticked} that you ticked.", "See the review"
            which = '--matter "WORDS"' if now.reviews.named else "--reviewed"
            return f"Hide the {ticked} that you ticked.", "Finish the review", f"tagveil hide {name} {which}"
        case "review":
            text = (
                "A reader needs only one clue. Say in your own words what you want kept private, and look "
                f"through the likeliest {now.reading.noun}s, ten at a time."
            )
            command = f"tagveil review {name}" if now.site or now.means.hides else "tagveil report FILE"
            return text, f"Review your {now.reading.noun}s", f'{command} --matter "WORDS"'
        case "review_again":
            text = (
                f"You have looked at {counted(figures['looked'], now.reading.noun)}. That improves the odds, and "
                "guarantees nothing. Review again when there is something else to keep private."
            )
            return text, "Review again", f"tagveil review {name}"
        case "hide_findings" if now.reading.posts:
            text = (
                "Look through the findings, and take down the posts that you mind. Tagveil can put them back."
            )
            return (
                text,
                "See the findings",
                f"tagveil findings {name}",
                f"tagveil hide {name} --topic {figures['topic']}",
            )
        case "hide_findings":
            text = (
                "Look through the findings, and make private those that you mind. That hides them from "
                "visitors, though not from whoever runs the site, and can be undone."
            )
            return (
                text,
                "See the findings",
                f"tagveil findings {name}",
                f"tagveil hide {name} --topic {figures['topic']}",
            )
        case "remove_on_site":
            return "Tagveil cannot make anything private on this site. Delete there whatever you mind.", ""
        case "private_still_read":
            private = counted(figures["count"], f"private {now.reading.noun}")
            text = f"Whoever runs the site can read even the {private} among the findings."
            return f"{text} If that matters, delete them there.", ""
        case "keep_watching":
            return (
                "Tagveil goes on watching, and will judge what visitors see if you open the site to them.",
                "",
            )
    return None


def _about_risk(step: Step, now: Situation, name: str) -> tuple[str, ...]:
    figures = step.figures
    match step.code:
        case "purge_decoys":
            text = "Your own tags are within the threshold. The decoys raise the risk, so purge them."
            return text, "Review the decoys", f"tagveil decoys purge {name}"
        case "hide_to_threshold":
            text = "Try hiding first: it lowers the risk, and nobody can filter that out as they can decoys."
            return text, "Compare hiding and decoys", f"tagveil hide {name} --to-threshold"
        case "wait_for_decoys" if "decoys" in figures:
            return f"It will be within the threshold after {counted(figures['decoys'], 'more decoy')}.", ""
        case "wait_for_decoys":
            return "The decoys that are still to be posted may bring it under.", ""
        case "forge" if "decoys" in figures:
            text = (
                f"At a rate of {figures['rate']:.0%}, {counted(figures['decoys'], 'decoy')} would bring it to "
                f"{figures['bits']:.2f} bits."
            )
            return text, "See what decoys would do", _forge_command(now, name, figures["rate"])
        case "forge":
            text = (
                f"Decoys would have to make up at least {figures['least_rate']:.0%} of your tags. Tagveil "
                "drafts them first, and shows you how many it would really take."
            )
            return text, "See what decoys would do", _forge_command(now, name, figures["least_rate"])
        case _ if figures["cause"] == "pages":
            text = (
                f"The pages at hand would bring it down only to {figures['lowest_bits']:.2f} bits, as decoys."
            )
            return text, "See the options"
        case _ if figures["cause"] == "site":
            return "This site takes no decoys, so only tagging differently would lower it.", ""
        case _:
            text = "No rate of decoys is enough with these choices. Try the optimised strategy, with fewer exclusions."
            return text, "See the options"


def _forge_command(now: Situation, name: str, rate: float) -> str:
    policy = now.policy
    flags = [f"--mode forge --audience {policy.audience} --rate auto"]
    ceiling = max(rate, min(0.95, math.ceil(rate * 1.25 * 20) / 20))  # real decoys are less than ideal
    if ceiling > _USUAL_CEILING:
        flags.append(f"--max-rate {ceiling:g}")
    if now.site is None:  # a site has these settings already
        if policy.strategy != "optimised":
            flags.append(f"--strategy {policy.strategy}")
        if policy.exclude:
            flags.append(f"--exclude {','.join(policy.exclude)}")
        if now.mix.population_name != "delicious":
            flags.append(f"--population {now.mix.population_name}")
    return f"tagveil site set {name} {' '.join(flags)}"
