"""The inference experiment as an HTML report."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from lab.infer.experiment import BANDS
from lab.report import LineChart, Page, Series
from lab.report.figures import percent, with_interval

type Row = Mapping[str, Any]

ATTACKS = {
    "list_count": "Lists: plain count",
    "list_weighted": "Lists: weighted",
    "list_rank_hint": "Lists: weighted, with ranks",
    "covariance_strict": "Covariance: strict interval",
    "covariance_first": "Covariance: first change",
    "covariance_largest": "Covariance: largest change",
    "multiple_choice": "Multiple choice",
    "prediction": "Prediction (baseline)",
    "sybil": "Sybils",
    "knn_prediction": "One account (baseline)",
}
_LEADING = ("list_rank_hint", "covariance_strict", "multiple_choice", "sybil")
HEADINGS = ("Attack", "Defence", "Known", "Yield", "Accuracy", "Recall", "Yield at 90% accuracy")

_BASELINES = ("prediction", "knn_prediction")
# The operator's options that alter what each attack reads.
_OPTIONS = {
    "list_rank_hint": ("short_lists", "slow_updates", "rare_items"),
    "covariance_strict": ("slow_updates", "rare_items", "chunks"),
    "covariance_first": ("chunks",),  # the strict interval alone would flatter chunks
    "multiple_choice": ("slow_updates", "rare_items", "chunks"),
    "sybil": ("short_lists", "rare_items"),
}
_DEFENCES = {
    "none": "no defence",
    "decoys": "decoys at rate {:g}",
    "short_lists": "lists of {}",
    "slow_updates": "update every {} periods",
    "rare_items": "no item under {} users",
    "chunks": "covariances in {} chunks",
}


def defence_of(row: Row) -> str:
    return _DEFENCES[row["defence"]].format(row["setting"])


def cells(row: Row) -> list[object]:
    return [
        ATTACKS[row["attack"]],
        defence_of(row),
        row["known"],
        percent(row["yield"]),
        with_interval(row, "accuracy"),
        percent(row["recall"]),
        percent(row["yield_at_90_accuracy"]),
    ]


def select(rows: Iterable[Row], **wanted: object) -> list[Row]:
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]


def affected(rows: Sequence[Row]) -> list[Row]:
    """The leading attacks, without the operator's options that cannot alter them."""
    return [
        row
        for attack, options in _OPTIONS.items()
        for row in select(rows, attack=attack)
        if row["defence"] in ("none", "decoys", *options)
    ]


def describe(result: Row) -> str:
    watch = result["watch"]
    return (
        f"{result['data']}: {watch['targets']:,} of {result['site']['users']:,} users, watched for "
        f"{watch['periods']} {watch['period']}s from {watch['from']}, in which they added "
        f"{watch['target_transactions']:,} items."
    )


def verdict(result: Row) -> str:
    """What the highest rate of decoys did to the covariance attack, which leaks the most."""
    rows = select(result["rows"], attack="covariance_strict", known=result["known"][-1])
    before, after = select(rows, defence="none")[0], select(rows, defence="decoys")
    if not after:
        return "Decoys were not tried."
    last, posted = after[-1], result["decoys"][-1]
    if not before["guesses"] or not last["guesses"]:
        return "There is too little data to say whether decoys help: the covariance attack made no guess."
    # The threshold trades recall for accuracy, which must not pass for something that decoys hide.
    return (
        f"At rate {last['setting']:g}, decoys were {percent(posted['share_of_additions'], 0)} of what the "
        f"targets added. Of the covariance attack's guesses, {percent(last['accuracy'], 0)} were right, "
        f"against {percent(before['accuracy'], 0)} without decoys. At its loosest threshold it named "
        f"{percent(last['highest_recall'], 0)} of the real additions, against "
        f"{percent(before['highest_recall'], 0)}."
    )


def build_page(result: Row) -> Page:
    known = result["known"][-1]
    rows, curves = (
        select(result["rows"], known=known),
        select(result["curves"], known=known, popularity="all"),
    )
    plain = {row["attack"]: row for row in select(rows, defence="none")}
    page = Page("What recommendations give away", describe(result))
    page.headlines(
        [
            (percent(plain["list_rank_hint"]["yield_at_90_accuracy"]), "yield at 90% accuracy, from lists"),
            (percent(plain["covariance_strict"]["recall"]), "of additions found in the covariances"),
            (percent(plain["sybil"]["accuracy"]), "of the sybils' guesses are right"),
            (percent(plain["prediction"]["accuracy"]), "of a plain predictor's guesses are right"),
        ]
    )
    page.notice(verdict(result))
    page.paragraph(
        "The attacker sees only what the simulated site publishes, and knows "
        f"{known} of each target's items unless a chart says otherwise. Yield is the number of guesses, "
        "right or wrong, over the number of real transactions to be found. Accuracy is the share of guesses "
        "that are right, and recall is the share of transactions found. A guess that names a decoy is wrong."
    )

    page.heading("Inference against prediction")
    undefended = select(curves, defence="none")
    additions = [line for line in undefended if line["attack"] not in ("sybil", "knn_prediction")]
    page.charts(
        _by_attack("Items added during the watch", additions, "Chance is 25% for multiple choice."),
        _by_attack("Items in the whole history", [line for line in undefended if line not in additions]),
    )
    page.table(HEADINGS, map(cells, plain.values()))
    page.paragraph(
        "Each row uses the threshold with the best F1 score on the other half of the targets. Brackets are "
        "95% intervals over targets. The last column is read off the curve."
    )

    page.heading("By how much the attacker knows")
    lines = select(result["curves"], defence="none", popularity="all")
    page.charts(*_each_attack(lines, lambda line: f"{line['known']} items"))
    page.heading("By the item's popularity when the watch begins")
    bands = [name for name, *_ in BANDS]
    lines = [line for line in select(result["curves"], defence="none") if line["popularity"] in bands]
    page.charts(*_each_attack(lines, lambda line: line["popularity"]))
    _defences(page, result, rows, curves)
    page.table(HEADINGS, map(cells, result["rows"]), "Every attack, defence and amount known", folded=True)
    return page


def _defences(page: Page, result: Row, rows: Sequence[Row], curves: Sequence[Row]) -> None:
    if result["decoys"]:
        page.heading("With Tagveil's decoys")
        lines = [line for line in curves if line["defence"] in ("none", "decoys")]
        page.charts(*_each_attack(lines, defence_of))
        page.paragraph(
            "Decoys are items that other users posted, or pages from the bundled starter list. That list is "
            "public, so the last column lets the covariance attack strike its pages out."
        )
        attacked = select(rows, attack="covariance_strict", defence="decoys")
        page.table(
            ("Rate", "Decoys posted", "Share of additions", "Starter pages", "Accuracy", "Knowing the list"),
            [
                (
                    f"{posted['rate']:g}",
                    f"{posted['posted']:,}",
                    percent(posted["share_of_additions"]),
                    f"{posted['starter_pages']:,}",
                    percent(row["accuracy"]),
                    percent(row["accuracy_knowing_starter_list"]),
                )
                for posted, row in zip(result["decoys"], attacked, strict=True)
            ],
        )
    page.heading("With the operator's options")
    page.paragraph("Each chart leaves out the options that do not alter what its attack reads.")
    lines, rows = ([row for row in affected(each) if row["defence"] != "decoys"] for each in (curves, rows))
    chunked = [line for line in select(curves, defence="chunks") if line["attack"].startswith("covariance")]
    deltas = _by_attack("The three deltas, against chunks", chunked)
    page.charts(*_each_attack(lines, defence_of), deltas)
    page.table(HEADINGS, map(cells, rows))


def _each_attack(lines: Sequence[Row], name: Callable[[Row], str]) -> list[LineChart]:
    return [
        _chart(ATTACKS[attack], [_series(name(line), line) for line in select(lines, attack=attack)])
        for attack in _LEADING
    ]


def _by_attack(title: str, lines: Sequence[Row], caption: str = "") -> LineChart:
    return _chart(title, [_series(ATTACKS[line["attack"]], line) for line in lines], caption)


def _series(name: str, line: Row) -> Series:
    # A random part of the surest guesses is as accurate as all of them, so the curve starts level.
    accuracy, share = [*line["accuracy"][:1], *line["accuracy"]], [0.0, *line["yield"]]
    # An operator's option keeps its colour in the charts that leave others out.
    option = name == defence_of(line) and line["defence"] != "decoys"
    colour = list(_DEFENCES).index(line["defence"]) if option else None
    return Series(name, accuracy, x=share, dashed=line["attack"] in _BASELINES, colour=colour)


def _overlaps(series: Sequence[Series]) -> list[str]:
    """A sentence that names the lines which a later one hides, if there are any."""

    def covers(top: Series, line: Series) -> bool:
        heights = np.interp(line.x, top.x, np.array(top.values, dtype=np.float64))
        near = abs(heights - np.array(line.values, dtype=np.float64)) < 0.02
        return bool(np.mean(near & (np.array(line.x) <= 1.05 * top.x[-1])) >= 0.9)

    drawn = [line for line in series if line.values]
    hidden = [line.name for at, line in enumerate(drawn) if any(covers(top, line) for top in drawn[at + 1 :])]
    return [f"Mostly hidden under another line: {'; '.join(hidden)}."] if hidden else []


def _chart(title: str, series: Sequence[Series], caption: str = "") -> LineChart:
    return LineChart(
        title,
        "Yield",
        "Accuracy",
        series,
        caption=" ".join([caption, *_overlaps(series)]).strip(),
        x_percent=True,
        y_percent=True,
        x_range=(0,),
        y_range=(0, 1),
    )
