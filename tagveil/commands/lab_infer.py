"""`tagveil lab infer`."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import typer

from profiles.errors import TagveilError
from tagveil.lab_output import CsvOption, DataArgument, HtmlOption, OutOption, Output, SeedOption, parse_rates
from tagveil.terminal import JsonFlag, print_table, progress_bar, say, warn

app = typer.Typer()

_MOST_KNOWN = 200


@app.command()
def infer(
    data: DataArgument,
    known: Annotated[
        str, typer.Option(metavar="LIST", help="How many of a target's items the attacker knows.")
    ] = "4,8,16,32",
    targets: Annotated[int, typer.Option(min=1, help="The most users to attack.")] = 100,
    period: Annotated[
        Literal["day", "week", "month"] | None,
        typer.Option(help="How often the site publishes. Default: weekly, if the dates allow."),
    ] = None,
    periods: Annotated[
        int | None, typer.Option(min=1, max=1000, help="How many to watch. Default: 26, or 12 months.")
    ] = None,
    start: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="When to begin. Default: the busiest time."),
    ] = None,
    list_length: Annotated[int, typer.Option(min=1, help="The length of the site's lists.")] = 50,
    neighbours: Annotated[int, typer.Option(min=2, max=200, help="The k of k nearest neighbours.")] = 10,
    rates: Annotated[
        str, typer.Option(metavar="LIST", help="Decoy rates to try; 0 for none.")
    ] = "0.1,0.2,0.4",
    strategy: Annotated[
        Literal["optimised", "tmn", "uniform"], typer.Option(help="How decoys are spread over categories.")
    ] = "optimised",
    short_lists: Annotated[int, typer.Option(min=1, help="Defence: lists of this length.")] = 10,
    slow_updates: Annotated[int, typer.Option(min=1, help="Defence: periods between updates.")] = 4,
    rare_items: Annotated[int, typer.Option(min=1, help="Defence: hide items with fewer users.")] = 5,
    chunks: Annotated[int, typer.Option(min=2, max=30, help="Defence: covariances in this many chunks.")] = 3,
    seed: SeedOption = 0,
    out: OutOption = None,
    html: HtmlOption = None,
    csv: CsvOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure what a site's recommendations give away, and whether decoys help."""
    import numpy as np

    from lab.folksonomy import load_folksonomy
    from lab.infer import experiment
    from lab.infer.decoys import Forger
    from lab.infer.page import build_page
    from lab.infer.site import Rules
    from lab.infer.timeline import lay_out
    from tagveil.tagging import load_categoriser

    amounts, decoy_rates = _amounts(known), [rate for rate in parse_rates(rates) if rate]
    if 1 in decoy_rates:
        raise TagveilError("A rate of 1 would need endless decoys. Give --rates below 1, such as 0.2,0.5.")
    output = Output("infer", inputs=[data], as_json=as_json, out=out, html=html, csv=csv)
    folksonomy = load_folksonomy(data)
    timeline = lay_out(
        folksonomy,
        np.random.default_rng(seed),
        known=amounts,
        targets=targets,
        periods=periods,
        period=period,
        start=start and start.replace(tzinfo=UTC),
    )
    if timeline.known != amounts:
        warn(
            f"Too few users have longer histories, so the attacker knows at most {timeline.known[-1]} items."
        )
    with progress_bar("Publishing and inferring") as progress:
        forger = None
        if decoy_rates:
            model = load_categoriser()
            forger = Forger(
                folksonomy, timeline, categorise=model, embed=model.embed, strategy=strategy, seed=seed
            )
        result = {"data": folksonomy.name, "strategy": strategy} | experiment.run(
            timeline,
            forger,
            rules=Rules(list_length=list_length, neighbours=neighbours),
            defences=experiment.Defences(decoy_rates, short_lists, slow_updates, rare_items, chunks),
            seed=seed,
            progress=progress,
        )
    output.deliver(result, page=lambda: build_page(result), summary=lambda: _summary(result))


def _amounts(text: str) -> list[int]:
    parts = text.replace(",", " ").split()
    if not parts or not all(part.isdecimal() and 2 <= int(part) <= _MOST_KNOWN for part in parts):
        raise TagveilError(f"--known takes counts from 2 to {_MOST_KNOWN}, such as 4,8,16, and not {text!r}.")
    return sorted(set(map(int, parts)))


def _summary(result: dict[str, Any]) -> None:
    from lab.infer.page import HEADINGS, affected, cells, describe, select, verdict

    rows = select(result["rows"], known=result["known"][-1])
    defended = [row for row in affected(rows) if row["defence"] != "none"]
    say(describe(result) + "\n")
    print_table(HEADINGS, map(cells, [*select(rows, defence="none"), *defended]))
    say("\n" + verdict(result))
