"""The tables and pages for `lab hide` and `lab noisy`."""

from collections.abc import Mapping
from statistics import fmean, median
from typing import Any

from lab.mining.spmf import itemset_text
from lab.report import BarChart, Page, Series

type Result = Mapping[str, Any]
type Table = tuple[list[str], list[list[str]]]

HIDING_KEY = (
    "HF, hiding failure: sensitive patterns that are still high.",
    "MC, missing cost: other patterns that were lost.",
    "AC, artificial cost: patterns that are newly high.",
    "DSS, DUS and IUS: how alike the rows, the total utility and the high patterns' utility remain.",
)
NOISE_CAVEAT = (
    "This is weak privacy: an item missing from a noisy row was certainly absent, and the row's true length "
    "can be worked out."
)


def hiding_headline(result: Result) -> str:
    return (
        f"{result['high_patterns']:,} patterns have a utility of at least {result['min_utility']:,} "
        f"out of {result['total_utility']:,}; {result['sensitive']:,} to hide."
    )


def hiding_table(result: Result) -> Table:
    headings = ["Method", "Threshold", "HF", "MC", "AC", "DSS", "DUS", "IUS", "CPU s"]
    return headings, [
        [
            row["method"],
            f"{row['min_utility']:,} {row['threshold']}",
            *(f"{row[f'{key}_count']:,} ({row[key]:.0%})" for key in ("hf", "mc", "ac")),
            *(f"{row[key]:.4f}" for key in ("dss", "dus", "ius")),
            f"{row['cpu_seconds']:.1f}",
        ]
        for row in result["rows"]
    ]


def hiding_page(result: Result) -> Page:
    page = Page("Hiding patterns", f"{result['file']}: {hiding_headline(result)}")
    for warning in result["warnings"]:
        page.notice(warning)
    page.table(*hiding_table(result), "Each result was mined again at the threshold shown")
    page.bullets(HIDING_KEY)
    methods = [row["method"] for row in result["rows"]]

    def series(*keys: str) -> list[Series]:
        return [Series(key.upper(), [row[key] for row in result["rows"]]) for key in keys]

    page.charts(
        BarChart("Side effects", methods, series("hf", "mc", "ac"), percent=True, caption="Lower is better."),
        BarChart(
            "Similarity",
            methods,
            series("dss", "dus", "ius"),
            reference=(1, "unchanged"),
            caption="1 is best.",
        ),
    )
    return page


def noise_lines(result: Result) -> list[str]:
    lines = [
        f"Added {result['noisy_items']:,} noisy items to {result['real_items']:,} real ones in "
        f"{result['transactions']:,} rows ({result['draw']} drawing, at most {result['cap']} a row).",
        f"{result['frequent']:,} itemsets have a support of at least {result['min_support']:,}. "
        f"Of {result['candidates']:,} candidates, {result['false']:,} were falsely kept and "
        f"{result['missed']:,} missed.",
    ]
    if result["frequent"]:
        lines.append(
            f"Mean relative error of the frequent itemsets' supports: {result['mean_relative_error']:.1%} "
            f"({result['uncorrected_error']:.1%} before reconstruction)."
        )
    shares = [row["real_share"] for row in result["exposure"]]
    lines.append(
        f"The most exposed item is real in {max(shares):.0%} of its appearances, and the median item "
        f"in {median(shares):.0%}."
    )
    return lines


def exposure_table(result: Result, count: int | None = None) -> Table:
    return ["Item", "Real", "Seen", "Real share"], [
        [str(row["item"]), f"{row['real']:,}", f"{row['seen']:,}", f"{row['real_share']:.1%}"]
        for row in result["exposure"][:count]
    ]


def noise_page(result: Result) -> Page:
    page = Page("Noisy items", result["file"])
    page.bullets(noise_lines(result))
    page.notice(NOISE_CAVEAT)
    frequent = [row for row in result["rows"] if row["verdict"] in ("found", "missed")]
    sizes = sorted({len(row["itemset"]) for row in frequent})

    def errors(name: str, key: str) -> Series:
        groups = ([row for row in frequent if len(row["itemset"]) == size] for size in sizes)
        return Series(name, [fmean(abs(row[key] / row["support"] - 1) for row in group) for group in groups])

    exposed = result["exposure"][:10]
    page.charts(
        BarChart(
            "Mean relative error by itemset size",
            [f"{size} item{'s' if size > 1 else ''}" for size in sizes],
            [errors("reconstructed", "estimate"), errors("uncorrected", "noisy_support")],
            percent=True,
        ),
        BarChart(
            "The most exposed items",
            [f"item {row['item']}" for row in exposed],
            [Series("real share", [row["real_share"] for row in exposed])],
            value_label="Share of appearances that are real",
            percent=True,
            value_range=(0, 1),
        ),
    )
    wrong = [
        [itemset_text(row["itemset"]), row["support"], f"{row['estimate']:.1f}", row["verdict"]]
        for row in result["rows"]
        if row["verdict"] in ("false", "missed")
    ]
    page.table(["Itemset", "Support", "Estimate", "Verdict"], wrong, "False and missed itemsets", folded=True)
    page.table(*exposure_table(result), "Exposure of every item", folded=True)
    return page
