"""The detection experiment as tables and as an HTML report."""

from collections.abc import Mapping
from typing import Any

from lab.detect.experiment import GENERATORS
from lab.detect.features import FAMILIES
from lab.report import BarChart, Page, Series
from lab.report.figures import percent

type Result = Mapping[str, Any]

_ALONE = (
    "With one history, the attacker is told the truth about two thirds of its posts, and scored on the rest. A real "
    "one would seldom know so much."
)
ATTACK_HEADINGS = ("Generator", "Attacker", "AUC (range)", "Risk cut after filtering")
GENERATOR_HEADINGS = (
    "Generator",
    "Decoys",
    "Rate reached",
    "Risk cut",
    "Of the closed form",
    "Halves linked",
)


def attack_cells(result: Result) -> list[list[str]]:
    return [
        [
            row["generator"],
            row["attacker"],
            "nothing to find"
            if row["auc"] is None
            else f"{row['auc']:.2f} ({row['auc_low']:.2f} to {row['auc_high']:.2f})",
            percent(row["filtered_risk_reduction"], 0),
        ]
        for row in result["rows"]
    ]


def generator_cells(result: Result) -> list[list[str]]:
    return [
        [
            row["generator"],
            f"{row['decoys']:,}",
            percent(row["rate_reached"]),
            *(percent(row[key], 0) for key in ("risk_reduction", "share_of_closed_form", "linked")),
        ]
        for row in result["generators"]
    ]


def setting(result: Result) -> str:
    if "feeds" in result:
        histories = "One history" if result["users"] == 1 else f"{result['users']} histories"
        pages = (
            f"{result['feeds']:,} stand-in feeds" if result["feeds"] else "the starter list alone (no --web)"
        )
        return f"{histories}, {result['real_posts']:,} real posts, rate {result['rate']}, {pages}."
    clock = f"{result['login']} login" if result["timed"] else "no times of day, so no clock"
    return (
        f"{result['data']}: {result['users']:,} {result['group']} users, {result['real_posts']:,} real posts, "
        f"rate {result['rate']}, {clock}."
    )


def remarks(result: Result) -> list[str]:
    features = {row["attacker"]: row["features"] for row in result["rows"] if row["features"]}
    shares = [row["out_of_reach"] for row in result["generators"] if "out_of_reach" in row]
    apart = [row for row in result["rows"] if row["attacker"] == "page"]
    beyond = [
        f"{name} {percent(share, 0)}" for name, share in result.get("beyond_decoys_by_account", {}).items()
    ]
    return [
        "The range runs from the lowest account to the highest."
        if "feeds" in result
        else "The range is a 95% interval.",
        *([_ALONE] if result["users"] == 1 else []),
        *(
            f"{row['generator']} against page: "
            + ", ".join(f"{name} {auc:.2f}" for name, auc in row["auc_by_account"].items())
            + "."
            for row in apart
        ),
        *(
            f"{percent(share, 0)} of real posts are in an import or follow a lapsed login, where no decoy can be. "
            f"That alone gives a timing AUC of {0.5 + share / 2:.2f}."
            for share in shares[:1]
        ),
        *([f"Real bookmarks of a kind that decoys may not be: {', '.join(beyond)}."] if beyond else []),
        f"Without decoys, raw tags link the halves of {percent(result['linked_without_decoys'], 0)} of accounts.",
        *(f"{attacker} uses: {', '.join(used)}." for attacker, used in features.items()),
    ]


def build_page(result: Result) -> Page:
    page = Page("Can decoys be told from real posts?", setting(result))
    attackers = list(dict.fromkeys(row["attacker"] for row in result["rows"] if row["auc"] is not None))
    rows = {
        summary["generator"]: [row for row in result["rows"] if row["generator"] == summary["generator"]]
        for summary in result["generators"]
    }
    page.headlines(
        (f"{row['auc']:.2f}", f"AUC of the {row['attacker']} attacker") for row in rows.get("tagveil", ())
    )
    page.paragraph(
        "Each attacker learns on some users' accounts and is scored on the others'. An AUC of 0.5 is a coin "
        "toss, and 1 finds every decoy. To filter, it removes as many posts from an account as it has decoys."
    )
    aucs, cuts = [], []
    for name, own in rows.items():
        auc, low, high, cut = (
            [row[key] for row in own] for key in ("auc", "auc_low", "auc_high", "filtered_risk_reduction")
        )
        aucs.append(Series(name, auc, low=low, high=high))
        cuts.append(Series(name, cut))
    page.charts(
        BarChart(
            "Detection", attackers, aucs, value_label="AUC", value_range=(0, 1), reference=(0.5, "chance")
        ),
        BarChart("Risk cut that survives filtering", attackers, cuts, percent=True),
    )
    page.table(ATTACK_HEADINGS, attack_cells(result))
    page.heading("The decoys")
    page.bullets(f"{name}: {GENERATORS[name]}." for name in rows)
    page.table(GENERATOR_HEADINGS, generator_cells(result))
    page.heading("The attackers")
    page.bullets(remarks(result))
    used = {family for row in result["rows"] for family in row["features"]}
    page.table(("Feature", "What it measures"), [pair for pair in FAMILIES.items() if pair[0] in used])
    return page
