"""`tagveil lab protect`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from profiles.errors import TagveilError
from tagveil.lab_output import CsvOption, HtmlOption, OutOption, Output, SeedOption
from tagveil.terminal import JsonFlag, print_table, progress_bar, say, warn

app = typer.Typer()


@app.command()
def protect(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A folder with facts.tsv and bookmarks.tsv.")],
    histories: Annotated[
        list[Path] | None,
        typer.Option(
            "--history",
            metavar="FILE",
            help="An export to mix the accounts into. May be repeated. Default: the histories beside DATA.",
        ),
    ] = None,
    size: Annotated[int, typer.Option(min=0, help="How many bookmarks to take from a history.")] = 1000,
    repeats: Annotated[
        int, typer.Option(min=1, help="How many of the histories each account is tried in.")
    ] = 1,
    half: Annotated[
        Literal["even", "odd"] | None,
        typer.Option(help="Only the accounts at these positions, from 0. The ranking was tuned on the even."),
    ] = None,
    seed: SeedOption = 0,
    out: OutOption = None,
    html: HtmlOption = None,
    csv: CsvOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure how many clues to a private matter a review and its margin hide."""
    from lab.protect import accounts, experiment
    from lab.protect.page import build_page
    from lab.simulation.histories import load_history
    from tagveil.tagging import load_categoriser

    folder = accounts.folder_of(data)
    paths = (histories or accounts.histories_beside(folder)) if size else []
    output = Output(
        "protect", inputs=[*folder.glob("*.tsv"), *paths], as_json=as_json, out=out, html=html, csv=csv
    )
    people = accounts.load_people(folder)
    tested = list(people) if half is None else list(people)[half == "odd" :: 2]
    if not tested:
        raise TagveilError("There is only one account, so its odd half is empty. Leave out --half.")
    if size and not paths:
        warn("With no --history, the clues stand among the accounts' harmless rows alone.")
    fillers = [experiment.sampled(load_history(path), size, seed) for path in paths]
    with progress_bar("Reading bookmarks") as progress:
        trials = list(
            experiment.make_trials(people, tested, fillers, repeats, load_categoriser().embed, progress)
        )
    with progress_bar("Reviewing") as progress:
        result = {"data": folder.resolve().name, "histories": [path.name for path in paths]}
        result |= experiment.run(trials, seed, progress)
    output.deliver(result, page=lambda: build_page(result), summary=lambda: _summary(result))


def _summary(result: dict[str, Any]) -> None:
    from lab.protect import page
    from lab.protect.experiment import USUAL_LOOKS

    say(f"{page.subtitle(result)}\n")
    shown = [
        row for row in result["rows"] if row["looks"] == USUAL_LOOKS or (row["looks"] and not row["margin"])
    ]
    print_table(page.HEADINGS, map(page.cells, shown))
    say("\n".join(["", *page.remarks(result), page.CAVEAT]))
