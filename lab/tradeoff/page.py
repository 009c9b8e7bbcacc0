"""The trade-off as an HTML report, with the paper's figures 4 to 7 redrawn."""

from collections.abc import Mapping, Sequence
from typing import Any

from forgery.strategies import STRATEGIES
from lab.report import BarChart, LineChart, Page, Series
from lab.report.figures import percent, with_interval
from lab.tradeoff.experiment import BOTH, HIDING, RERANKED
from lab.tradeoff.hiding import DECOY_RATE
from profiles.risk import ENOUGH_TAGS

type Row = Mapping[str, Any]

HEADINGS = ("Strategy", "Rate", "Risk cut (95% interval)", "P@50 lost (95% interval)", "Users worse off")
CURE_HEADINGS = ("Method", "Users cured", "Median share of their posts hidden")
HIDING_NOTE = (
    f"{HIDING}: the rate is the most posts made private, leaving {ENOUGH_TAGS} tags. The risk is what visitors "
    f"see, and no filter undoes the cut. {BOTH}: that, then optimised forgery at the same rate."
)
_CURES = {
    "hiding": "Hiding",
    "both": f"Hiding, after decoys at rate {DECOY_RATE:g}",
    "unlimited": f"Hiding, even to under {ENOUGH_TAGS} tags",
}
_FORGED = (*STRATEGIES, RERANKED)
_SMALL_RATE = 0.25
_RISK = "Mean risk (bits)"

# Label, key, and the figure in the paper's Table 2.
_STATISTICS = (
    ("Categories", "categories", "11"),
    ("Users", "users", "1,867"),
    ("Items", "items", "69,226"),
    ("Item-category pairs", "item_category_pairs", "98,998"),
    ("Tags per user", "tags_per_user", "477.75"),
    ("Tags per item", "tags_per_item", "13.06"),
    ("Categories per item", "categories_per_item", "1.4"),
    ("Items per category", "items_per_category", "81,044"),
    ("Posts", "posts", "n/a"),
    ("Tag assignments", "tag_assignments", "n/a"),
)


def cells(row: Row) -> list[str]:
    return [
        row["strategy"],
        f"{row['rate'] * 100:g}%",
        with_interval(row, "risk_reduction"),
        with_interval(row, "utility_loss"),
        f"{row['users_worse_off']:,.0f} ({percent(row['share_worse_off'])})",
    ]


def cure_title(cure: Row) -> str:
    return (
        f"Over {cure['threshold_bits']:g} bits: {cure['users_over']:,} of the {cure['users']:,} users who have "
        f"{ENOUGH_TAGS} categorised tags."
    )


def cure_cells(row: Row) -> list[str]:
    cured = f"{row['users_cured']:,} ({percent(row['share_cured'])})"
    return [_CURES[row["method"]], cured, percent(row["median_share_hidden"])]


def build_page(result: Mapping[str, Any]) -> Page:
    rows, baseline, splits = result["rows"], result["baseline"], len(result["seeds"])
    page = Page(
        "Privacy against recommendation quality",
        f"{result['data']}: {result['users_tested']:,} users, {splits} random 80/20 "
        f"split{'s' if splits > 1 else ''}. Bands and brackets are 95% intervals over users.",
    )
    rate = min((row["rate"] for row in rows), key=lambda rate: abs(rate - 0.1))
    chosen = {row["strategy"]: row for row in rows if row["rate"] == rate}
    page.headlines(
        [
            (
                percent(chosen["optimised"]["risk_reduction"]),
                f"less risk: optimised forgery at rate {rate:g}",
            ),
            (percent(chosen["optimised"]["utility_loss"]), "of precision at 50 lost"),
            (percent(chosen[RERANKED]["utility_loss"]), "lost if the user re-ranks a longer list"),
            (f"{baseline['mean_risk_bits']:.2f} bits", "mean risk with no forgery"),
        ]
    )
    page.paragraph(
        "The rate is the share of a user's tags that are decoys. Optimised forgery fills the categories "
        "in which the user falls short of the population; tmn draws on news keywords, as TrackMeNot does; "
        "uniform spreads decoys evenly. Figure numbers are those of Puglisi et al., “On content-based "
        "recommendation and user privacy in social-tagging systems”."
    )
    page.table(HEADINGS, map(cells, chosen.values()))

    page.heading("Risk")
    page.charts(
        _chart("Figure 4a. All users", _RISK, rows, "mean_risk_bits", STRATEGIES),
        _single_user(result["single_user"]),
    )
    page.heading("Recommendation quality")
    page.paragraph(
        "Precision is the share of a user's top 30 or 50 recommendations that are among their held-out "
        f"items. A random list would score {percent(baseline['chance_precision'], 3)}. For “{RERANKED}”, the "
        f"user forges optimally, fetches the top {result['shortlist']} and sorts them by their real profile."
    )
    page.charts(
        _chart("Figure 5a. Precision at 30", "P@30", rows, "precision_at_30", _FORGED, fractions=True),
        _chart("Figure 5b. Precision at 50", "P@50", rows, "precision_at_50", _FORGED, fractions=True),
    )
    if small := [row for row in rows if row["rate"] <= _SMALL_RATE]:
        page.heading("Small rates")
        page.charts(
            _chart("Figure 6a. Risk", _RISK, small, "mean_risk_bits", STRATEGIES),
            _chart("Figure 6b. Precision at 50", "P@50", small, "precision_at_50", _FORGED, fractions=True),
        )
    page.heading("Who gains and who loses")
    page.charts(
        _chart("Figure 7. Users whose risk rises", "Users", rows, "users_worse_off", STRATEGIES),
        _chart("Precision at 50 lost", "Share lost", rows, "utility_loss", _FORGED, fractions=True),
    )
    page.heading("Making posts private")
    page.paragraph(HIDING_NOTE)
    compared = ("optimised", HIDING, BOTH)
    page.charts(
        _chart("Risk that visitors see", _RISK, rows, "mean_risk_bits", compared),
        _chart("Precision at 50 lost", "Share lost", rows, "utility_loss", compared, fractions=True),
    )
    page.paragraph(cure_title(result["cure"]))
    if result["cure"]["rows"]:
        page.table(CURE_HEADINGS, map(cure_cells, result["cure"]["rows"]))
    page.table(HEADINGS, map(cells, rows), "Every strategy and rate", folded=True)
    _describe_data(page, result)
    return page


def _chart(
    title: str, label: str, rows: Sequence[Row], key: str, names: Sequence[str], *, fractions: bool = False
) -> LineChart:
    series = []
    for name in names:
        own = [row for row in rows if row["strategy"] == name]
        series.append(
            Series(
                name,
                [row[key] for row in own],
                x=[row["rate"] for row in own],
                low=[row.get(f"{key}_low") for row in own],
                high=[row.get(f"{key}_high") for row in own],
                dashed=name == RERANKED,
            )
        )
    return LineChart(title, "Rate", label, series, x_percent=True, y_percent=fractions)


def _single_user(user: Row) -> LineChart:
    return LineChart(
        f"Figure 4b. One user ({user['user']})",
        "Forgery rate",
        "Risk (bits)",
        [Series(name, risks, x=user["rates"]) for name, risks in user["risk_bits"].items()],
        x_percent=True,
        caption=f"{user['tags']:,} categorised tags. Optimised forgery removes all of this user's risk "
        f"at a rate of {user['critical_rate']:.0%}.",
    )


def _describe_data(page: Page, result: Mapping[str, Any]) -> None:
    statistics, user = result["statistics"], result["single_user"]
    page.heading("The data")
    page.paragraph(
        f"{percent(statistics['uncategorised_share'])} of tag assignments have no category, and so are "
        "in no profile."
    )
    page.table(
        ("Statistic", "This data", "The paper's Delicious"),
        [(label, f"{round(statistics[key], 2):,}", paper) for label, key, paper in _STATISTICS],
        "Table 2",
    )
    profiles = [
        Series("population", list(user["population"].values()), colour=7),
        Series(f"user {user['user']}", list(user["profile"].values()), colour=0),
    ]
    page.charts(BarChart("Tags by category", list(user["population"]), profiles, percent=True))
