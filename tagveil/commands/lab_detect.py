"""`tagveil lab detect`."""

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from profiles.errors import TagveilError
from tagveil.lab_output import (
    CsvOption,
    HtmlOption,
    OutOption,
    Output,
    SeedOption,
    require_lab_extra,
)
from tagveil.terminal import JsonFlag, print_table, progress_bar, say, warn

app = typer.Typer()


@app.command()
def detect(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="One table of user, item, tag and time; or real histories, such as exports.",
        ),
    ],
    web: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="TSV files of date, url and title, to stand in for feeds."),
    ] = None,
    rate: Annotated[float, typer.Option(help="The forgery rate, such as 0.2.")] = 0.2,
    users: Annotated[int, typer.Option(min=6, help="The most users to replay.")] = 300,
    login: Annotated[
        Literal["cookie", "token", "stored"],
        typer.Option(help="How long a login outlasts a save: an hour, a day, or for good."),
    ] = "cookie",
    group: Annotated[
        Literal["held-out", "tuning"],
        typer.Option(help="Use the tuning users while changing the controller."),
    ] = "held-out",
    generators: Annotated[
        str,
        typer.Option(
            metavar="LIST", help="Some of: tagveil, tagveil-bundled, naive, borrowed, poisson, hiding."
        ),
    ] = "all",
    attackers: Annotated[
        str,
        typer.Option(
            metavar="LIST",
            help="Some of: page, page-feeds, language, form, timing, account, history, informed.",
        ),
    ] = "all",
    seed: SeedOption = 0,
    out: OutOption = None,
    html: HtmlOption = None,
    csv: CsvOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure how well attackers can tell decoys from real posts."""
    if not 0 < rate < 1:
        raise TagveilError(f"--rate must be above 0 and below 1, such as 0.2 for 20%, and not {rate}.")
    require_lab_extra()
    from lab.detect import experiment
    from lab.detect.attackers import ATTACKERS
    from lab.detect.histories import is_history, load_histories
    from lab.detect.page import build_page
    from lab.folksonomy import load_folksonomy
    from lab.simulation.web import Web
    from tagveil.tagging import load_categoriser

    options = experiment.Options(
        rate=rate,
        users=users,
        login=login,
        group=group,
        seed=seed,
        generators=_chosen(generators, experiment.GENERATORS, "--generators"),
        attackers=_chosen(attackers, ATTACKERS, "--attackers"),
    )
    output = Output("detect", inputs=files, as_json=as_json, out=out, html=html, csv=csv)
    histories = web is not None or len(files) > 1 or is_history(files[0])
    data = load_histories(files) if histories else load_folksonomy(files[0])
    with _progress() as progress:
        if histories:
            links = Web(web) if web else None
            result = experiment.detect_on_web(data, links, load_categoriser, options, progress)
        else:
            result = experiment.detect(data, load_categoriser, options, progress)
    output.deliver(result, page=lambda: build_page(result), summary=lambda: _summary(result))


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """It runs for minutes, so a log gets a line now and then where a terminal gets the bar."""
    label, told = "Replaying and attacking", set[int]()

    def tell(done: int, total: int) -> None:
        if (tenth := 10 * done // total) not in told:
            told.add(tenth)
            warn(f"{label}: {done / total:.0%}")

    with progress_bar(label) as bar:
        yield bar if sys.stderr.isatty() else tell


def _chosen(text: str, known: Collection[str], option: str) -> tuple[str, ...]:
    names = set(known) if text == "all" else set(text.lower().replace(",", " ").split())
    if not names or not names <= set(known):
        raise TagveilError(f"{option} takes some of {', '.join(known)}, and not {text!r}.")
    return tuple(name for name in known if name in names)


def _summary(result: dict[str, Any]) -> None:
    from lab.detect import page

    say(page.setting(result) + "\n")
    print_table(page.GENERATOR_HEADINGS, page.generator_cells(result))
    say()
    print_table(page.ATTACK_HEADINGS, page.attack_cells(result))
    say("\nAn AUC of 0.5 is a coin toss, and 1 finds every decoy.")
    say("\n".join(page.remarks(result)))
