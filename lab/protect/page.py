"""The results as a table and as an HTML report."""

from collections.abc import Mapping
from typing import Any

from lab.protect.experiment import LOOKS, MARGINS, USUAL_LOOKS
from lab.report import LineChart, Page, Series
from lab.report.figures import percent, with_interval
from profiles.phrases import listed

type Row = Mapping[str, Any]

HEADINGS = (
    "Looks",
    "Margin",
    "Clues hidden (95% interval)",
    "Matters with no clue left",
    "Harmless rows hidden",
    "Real filler hidden",
)
CAVEAT = (
    "The harmless rows are written in the style of the clues, and the filler is not. Where more of them are "
    "hidden than of the filler, style alone has helped, and a real account will do less well."
)
_SAVES = {
    "direct_caught": "the direct clues",
    "indirect_caught": "the indirect clues",
    "harmless_caught": "the harmless rows",
    "filler_caught": "the filler",
}


def cells(row: Row) -> list[str]:
    shares = (percent(row[key]) for key in ("matters_hidden", "harmless_hidden", "filler_hidden"))
    return [str(row["looks"]), percent(row["margin"], 0), with_interval(row, "clues_hidden"), *shares]


def subtitle(result: Row) -> str:
    mixed = ", ".join(result["histories"]) or "no real history"
    return f"{result['data']}: {result['accounts']:,} accounts in {result['trials']:,} trials, mixed with {mixed}."


def remarks(result: Row) -> list[str]:
    advised, unnamed, saves = result["as_advised"], result["no_matter_given"], result["new_saves"]
    caught = [f"{percent(saves[key])} of {what}" for key, what in _SAVES.items() if saves[key] is not None]
    return [
        f"Stopping when the review advises it takes {advised['looks']:.0f} looks a matter, and with the default "
        f"margin hides {percent(advised['clues_hidden'])} of the clues.",
        f"With no matter given, {unnamed['looks']} looks in all and that margin hide "
        f"{percent(unnamed['clues_hidden'])}.",
        f"Saved anew after the hiding, these are made private: {listed(caught)}.",
    ]


def _series(name: str, rows: list[Row], x: str) -> Series:
    values, low, high = ([row[f"clues_hidden{end}"] for row in rows] for end in ("", "_low", "_high"))
    return Series(name, values, x=[row[x] for row in rows], low=low, high=high)


def build_page(result: Row) -> Page:
    rows = result["rows"]
    by_margin = [
        _series(f"margin {margin:.0%}", [row for row in rows if row["margin"] == margin], "looks")
        for margin in (MARGINS[0], *MARGINS[2:4])
    ]
    by_looks = [
        _series(f"{looks} looks", [row for row in rows if row["looks"] == looks], "account_hidden")
        for looks in (*LOOKS[:2], USUAL_LOOKS)
    ]
    page = Page("Protecting a whole matter", subtitle(result))
    page.paragraph(
        "A faultless owner ticks ten bookmarks a round. The margin then hides the likeliest of the rest."
    )
    page.charts(
        LineChart(
            "By effort", "Looks for each matter", "Clues hidden", by_margin, y_percent=True, y_range=(0, 1)
        ),
        LineChart(
            "By cost",
            "Share of the account hidden",
            "Clues hidden",
            by_looks,
            x_percent=True,
            y_percent=True,
            y_range=(0, 1),
        ),
    )
    page.notice(CAVEAT)
    page.bullets(remarks(result))
    page.table(HEADINGS, map(cells, rows), "Every setting")
    return page
