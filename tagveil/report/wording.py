"""The sentences and tables that the terminal and the HTML page share."""

from collections.abc import Sequence
from typing import NamedTuple

from forgery.forecast import Forecast
from forgery.strategies import STRATEGIES
from profiles.categories import CATEGORIES
from profiles.phrases import counted, listed, short
from profiles.rarity import share_of_users
from profiles.risk import ENOUGH_TAGS
from tagveil.report.analysis import Analysis

RISK = (
    "Risk is the divergence, in bits, of your tags' categories from the crowd's. "
    "At 0 you look exactly like the crowd."
)
DECOYS = (
    "A decoy is a bookmark of a real, harmless page, which Tagveil adds to your account so that your mix of "
    "interests looks more like the crowd's."
)
OPTIONS = (
    "The rate is the share of decoys among all categorised tags. Each strategy shows the risk that would "
    "remain and, in brackets, the estimated change in recommendation quality."
)
OPTIONS_CAVEAT = (
    "optimised fills the categories that you lack, tmn follows the news, and uniform spreads evenly. "
    "The risks assume an ideal mix of decoys. The costs are averages over Delicious users, not a forecast "
    "for you."
)
RARE_TAGS = (
    "These are no everyday words, and few other people use them, so they could link this account to another of "
    "yours. To remove tags from a copy before you share it, use tagveil sanitise. "
    "Rarity comes from old Delicious and BibSonomy data, so newer words look rarer than they are."
)
_LIMITS = (
    "Findings are guesses, and some are wrong.",
    "Decoys (harmless bookmarks that Tagveil can add) mislead a passive profiler who counts your tags by category. "
    "Someone who studies your account, "
    "or knows your earlier bookmarks, may filter them out.",
    "They make a profile less unusual. They do not hide a single bookmark, your strongest interest or your "
    "rare tags.",
    "Categories are guessed, and some are wrong. Check and correct them with tagveil categorise.",
    "A site can tell that a proxy is in use, and no site's terms are known to allow decoys.",
)


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


def limits(analysis: Analysis) -> list[str]:
    return [" ".join(analysis.coverage), *_LIMITS]


def rate_text(rate: float) -> str:
    return f"{rate * 100:g}%"


def reading(analysis: Analysis) -> list[str]:
    """What was read, and what was left out."""
    export, tags = analysis.export, analysis.tag_counts
    lines = [
        f"{counted(len(export.posts), analysis.noun)} ({export.format}) with {counted(tags.total(), 'tag')}, "
        f"{len(tags):,} different."
    ]
    lines += [f"Skipped {count:,}: {reason}." for reason, count in export.skip_reasons.items()]
    if export.merged:
        lines.append(f"Merged {counted(export.merged, 'repeated URL')}.")
    if examples := analysis.top_tags(None, 3):
        share = "Under 1%" if analysis.uncategorised_share < 0.01 else f"{analysis.uncategorised_share:.0%}"
        lines.append(
            f"{share} of the tags have no category (such as {', '.join(map(short, examples))}), "
            "and do not count towards the risk."
        )
    return lines


def verdict(analysis: Analysis) -> str:
    """Both measures, and then what lies behind the risk."""
    if not analysis.enough_tags:
        return f"{analysis.verdict.text} {too_few_tags(analysis)}"
    text = analysis.verdict.text
    if analysis.more_unusual_than is not None:
        text += f" You are more unusual than {rank(analysis.more_unusual_than)} of Delicious users."
    if analysis.leading:
        above = analysis.risk_bits > analysis.choices.threshold_bits
        text += f" You {'stand out' if above else 'differ'} most in {listed(analysis.leading)}."
    return text


def too_few_tags(analysis: Analysis) -> str:
    advice = "" if analysis.tag_counts else " If you sort bookmarks into folders, try --folder-tags."
    return (
        f"This export has {counted(analysis.real_tags, 'tag')} with a category, of the {ENOUGH_TAGS} needed. "
        f"With too few tags, chance alone makes an average user look unusual.{advice}"
    )


def rank(share: float) -> str:
    return f"{min(share, 0.99):.0%}"


def why(analysis: Analysis) -> str:
    return f"{RISK} The crowd here is the bundled {analysis.choices.population} profile."


def category_order(analysis: Analysis) -> list[int]:
    return sorted(range(len(CATEGORIES)), key=lambda at: -analysis.profile[at])


def categories_table(analysis: Analysis, examples: int) -> Table:
    rows = [
        (
            CATEGORIES[at],
            f"{analysis.profile[at]:.1%}",
            f"{analysis.population[at]:.1%}",
            f"{analysis.terms[at]:+z.2f}".replace("+0.00", "0.00"),
            ", ".join(map(short, analysis.top_tags(CATEGORIES[at], examples))),
        )
        for at in category_order(analysis)
    ]
    return Table(("Category", "You", "Crowd", "Bits", "Your main tags"), rows)


def rare_table(analysis: Analysis) -> Table:
    unlisted = share_of_users("")
    rows = [
        (short(tag), f"{uses:,}", "too few to measure" if share == unlisted else f"1 in {1 / share:,.0f}")
        for tag, uses, share in analysis.rare_tags()
    ]
    return Table(("Tag", "Bookmarks", "Who else uses it"), rows)


def cost(outcome: Forecast) -> str:
    return f"{-outcome.recommendation_loss:z.0%}"


def options_table(analysis: Analysis) -> Table:
    rows = []
    for rate in analysis.rates:
        outcomes = [analysis.outcome(strategy, rate) for strategy in STRATEGIES]
        cells = [
            f"{each.plan.risk_bits:.2f} ({cost(each)}){' worse' * each.raises_risk}" for each in outcomes
        ]
        decoys = outcomes[0].decoy_tags
        rows.append((rate_text(rate), "n/a" if decoys is None else f"{decoys:,}", *cells))
    return Table(("Rate", "Decoy tags", *STRATEGIES), rows)


def plan_summary(analysis: Analysis) -> list[str]:
    chosen, choices = analysis.chosen, analysis.choices
    mix = sorted(zip(chosen.plan.shares, CATEGORIES, strict=True), reverse=True)[:4]
    without = f", without {listed(choices.exclude)}" if choices.exclude else ""
    lines = [
        f"At a rate of {rate_text(chosen.rate)}{without}, the {chosen.strategy} strategy takes your risk "
        f"from {analysis.risk_bits:.2f} to {chosen.plan.risk_bits:.2f} bits, and costs an estimated "
        f"{chosen.recommendation_loss:z.0%} of recommendation quality."
    ]
    if chosen.rate and chosen.strategy != "uniform":
        largest = [f"{name} ({share:.0%})" for share, name in mix if share >= 0.005]
        lines.append(f"The largest shares of its decoys go to {listed(largest)}.")
    if analysis.curing_rate is None:
        lines.append("No rate brings you within the threshold with these choices.")
    elif analysis.curing_rate:
        lines.append(f"It takes a rate of at least {analysis.curing_rate:.0%} to come within the threshold.")
    if chosen.strategy == "optimised" and not choices.exclude and chosen.rate > analysis.critical_rate:
        lines.append(
            f"The risk reaches 0 at about {analysis.critical_rate:.0%}, and more decoys gain nothing."
        )
    return lines


def warning(analysis: Analysis) -> str | None:
    warning = analysis.chosen.warning
    return f"Warning: {warning}" if warning and analysis.enough_tags else None
