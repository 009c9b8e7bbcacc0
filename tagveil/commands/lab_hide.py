"""`tagveil lab hide`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from profiles.errors import TagveilError
from tagveil.lab_output import CsvOption, HtmlOption, Output, SeedOption, check_destination
from tagveil.terminal import JsonFlag, print_table, progress_bar, say, warn

if TYPE_CHECKING:
    from lab.mining.hiding.tasks import Outcome, Task

app = typer.Typer()

_METHODS = (
    "For itemsets: hhuif, msicf, fputt, msu-mau, msu-miu, ilp, ga-insertion, ga-deletion, ppumgat, ppumgat+. "
    "For sequences: hhusp, mspcf, hhusp-a, hhusp-d, mhhusp, hus-hiding. Name several, or all, to compare them. "
    "By default --out uses ilp or mspcf, and a comparison leaves out the genetic methods."
)


@app.command()
def hide(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="Transactions or sequences with utilities, as SPMF has them."),
    ],
    min_utility: Annotated[
        str, typer.Option(metavar="M", help="An amount, such as 2500, or a share of the total, such as 35%.")
    ],
    sensitive: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="One pattern a line. For sequences, the default is every high one."
        ),
    ] = None,
    method: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_METHODS)] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the sanitised data here.")] = None,
    threshold: Annotated[
        Literal["absolute", "relative"] | None,
        typer.Option(
            help="Mine the result at the same amount, or at the same share of its total. "
            "By default an amount is absolute, except for the genetic methods, and a share implies --repeat."
        ),
    ] = None,
    repeat: Annotated[
        bool, typer.Option("--repeat", help="Lower quantities again until the relative threshold holds.")
    ] = False,
    time_limit: Annotated[int, typer.Option(min=1, metavar="SECONDS", help="For ilp.")] = 40,
    population: Annotated[int, typer.Option(min=2, max=1000, help="For the genetic methods.")] = 20,
    generations: Annotated[int, typer.Option(min=1, help="For the genetic methods.")] = 100,
    weights: Annotated[
        str, typer.Option(metavar="HF,MC,AC", help="What the genetic methods pay for each side effect.")
    ] = "0.98,0.01,0.01",
    max_patterns: Annotated[
        int, typer.Option(min=1, help="Stop if there are more patterns than this.")
    ] = 1_000_000,
    seed: SeedOption = 0,
    html: HtmlOption = None,
    csv: CsvOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Hide high-utility patterns, and measure the side effects."""
    from lab.mining import reports, spmf
    from lab.mining.hiding.genetic import Evolution
    from lab.mining.hiding.tasks import ItemsetTask, SequenceTask, Settings, choose_methods
    from lab.mining.threshold import parse_threshold
    from lab.report import write_text

    level = parse_threshold(min_utility, "--min-utility")
    if repeat and threshold == "absolute":
        raise TagveilError("--repeat is for the relative threshold. Leave out --threshold absolute.")
    # Whoever mines the result at the same share has a lower threshold, which must not bring a secret back.
    repeat = repeat or (threshold is None and not isinstance(level, int))
    evolution = Evolution(population, generations, weights=_parse_weights(weights))
    settings = Settings(threshold, repeat, seed, time_limit, evolution, max_patterns)
    inputs = [file, sensitive] if sensitive else [file]
    output = Output("hide", inputs=inputs, as_json=as_json, html=html, csv=csv)
    source = spmf.SpmfFile(file)
    methods = choose_methods(
        method or [], SequenceTask if source.holds_sequences() else ItemsetTask, single=bool(out)
    )
    if out:
        check_destination(out, inputs)
        if out.resolve() in [report.resolve() for report in (html, csv) if report]:
            raise TagveilError(f"{out} is named for both the data and a report. Give each its own file.")
        if len(methods) > 1:
            raise TagveilError(
                "--out takes the result of one method. Name one, or leave out --out to compare."
            )

    task: Task[Any, Any]
    lines: dict[Any, int]  # of the sensitive patterns
    if source.holds_sequences():
        lines = spmf.SpmfFile(sensitive).patterns() if sensitive else {}
        task = SequenceTask(source.sequences(), lines or None, level, settings)
    elif sensitive:
        lines = spmf.SpmfFile(sensitive).itemsets()
        task = ItemsetTask(source.database().rows(), lines, level, settings)
    else:
        raise TagveilError(
            "Name the itemsets to hide: give --sensitive a file with one a line, such as 3 5 6."
        )
    low = [number for pattern, number in lines.items() if pattern not in task.high]
    warnings = [
        f"{sensitive}, line {number}: this pattern is below the threshold already." for number in low[:5]
    ]
    if low[5:]:
        warnings.append(f"So are the patterns on {len(low) - 5:,} more lines.")
    if not any(pattern in task.high for pattern in task.sensitive):
        warnings.append("There is nothing to hide at this threshold, so the data is unchanged.")
    outcomes = _run_all(task, methods, warnings)
    if out:
        rows = [row for row in outcomes[0].rows if row]
        write_text(out, spmf.as_text([*source.header, *map(task.line, rows)]))
        warn(f"Wrote {out}")
    result: dict[str, Any] = {
        "file": file.name,
        "kind": task.kind,
        "min_utility": task.min_utility,
        "total_utility": task.total,
        "high_patterns": len(task.high),
        "sensitive": len(task.sensitive),
        "rows": [outcome.figures for outcome in outcomes],
        "warnings": warnings,
    }
    if len(methods) == 1:
        result["edits"] = [
            {"row": edit.row + 1, "item": edit.item, "before": edit.before, "after": edit.after}
            for edit in outcomes[0].edits
        ]

    def summary() -> None:
        say(reports.hiding_headline(result))
        print_table(*reports.hiding_table(result))
        say("\n".join(reports.HIDING_KEY))

    if as_json or html or csv:
        output.deliver(result, page=lambda: reports.hiding_page(result), summary=summary)
    else:
        summary()  # `deliver` would advise --out DIR, but here --out takes the data
    for warning in warnings:
        warn(f"Warning: {warning}")


def _run_all(task: "Task[Any, Any]", methods: list[str], warnings: list[str]) -> "list[Outcome[Any]]":
    """One method's refusal does not spoil a comparison."""
    from lab.mining.hiding import genetic

    outcomes, refusals = [], []
    for name in methods:
        try:
            with progress_bar(name) as progress:
                outcome = task.run(name, progress)
        except TagveilError as error:
            refusals.append(f"{name} gave no result. {error}")
            continue
        outcomes.append(outcome)
        if outcome.note:
            warnings.append(f"{name}: {outcome.note}")
        if failed := outcome.figures["hf_count"]:
            advice = (
                "Raise the first of --weights, or use ilp." if name in genetic.METHODS else "Add --repeat."
            )
            if name == "ga-insertion":
                advice = "Insertion hides only under the relative threshold."
            warnings.append(f"{name} left {failed:,} of the sensitive patterns high. {advice}")
    if not outcomes:
        raise TagveilError(" ".join(refusals))
    warnings += refusals
    return outcomes


def _parse_weights(text: str) -> tuple[float, float, float]:
    try:
        failed, missing, artificial = map(float, text.replace(",", " ").split())
        if all(0 <= weight < 1e12 for weight in (failed, missing, artificial)):
            return failed, missing, artificial
    except ValueError:
        pass
    raise TagveilError(f"--weights takes three numbers from 0, such as 0.8,0.1,0.1, and not {text!r}.")
