"""`tagveil lab noisy`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from profiles.errors import TagveilError
from tagveil.lab_output import CsvOption, HtmlOption, OutOption, Output, check_destination
from tagveil.terminal import JsonFlag, print_table, progress_bar, say, warn

app = typer.Typer()


@app.command()
def noisy(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="One transaction a line, with spaces between its items.")
    ],
    min_support: Annotated[
        str, typer.Option(metavar="S", help="A number of rows, such as 120, or a share of them.")
    ] = "0.2%",
    noise: Annotated[float, typer.Option(metavar="W", help="Noisy items for each real one.")] = 1,
    cap: Annotated[
        int | None,
        typer.Option(
            min=1, help="The most noisy items in a row. The default is 100, or less if items are few."
        ),
    ] = None,
    items: Annotated[
        int, typer.Option(min=0, max=1_000_000, metavar="N", help="Also draw noise from the items 1 to N.")
    ] = 0,
    draw: Annotated[
        Literal["queue", "uniform"], typer.Option(help="The queue adds every item about equally often.")
    ] = "queue",
    seed: Annotated[
        int | None,
        typer.Option(min=0, help="Makes the noise repeatable, and removable by whoever knows the seed."),
    ] = None,
    max_patterns: Annotated[
        int, typer.Option(min=1, help="Stop if there are more candidates than this.")
    ] = 100_000,
    noisy_out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the noisy transactions here.")
    ] = None,
    out: OutOption = None,
    html: HtmlOption = None,
    csv: CsvOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Add noisy items, then reconstruct the frequent itemsets."""
    from fractions import Fraction

    import numpy as np

    from lab.mining import reports, spmf
    from lab.mining.noisy import add_noise, evaluate, plan_noise
    from lab.mining.threshold import amount_of, parse_threshold
    from lab.report import write_text

    level = parse_threshold(min_support, "--min-support")
    if not 0 < noise <= 1000:
        raise TagveilError(f"--noise takes a number above 0 and up to 1000, such as 1, and not {noise}.")
    output = Output("noisy", inputs=[file], as_json=as_json, out=out, html=html, csv=csv)
    if noisy_out:
        check_destination(noisy_out, [file])
        others = [html, csv, out, *(out / f"noisy.{kind}" for kind in ("json", "csv", "html") if out)]
        if noisy_out.resolve() in [report.resolve() for report in others if report]:
            raise TagveilError(
                f"{noisy_out} is named for both the data and a report. Give each its own file."
            )
    source = spmf.SpmfFile(file)
    rows = source.transactions()
    plan = plan_noise(rows, Fraction(str(noise)), cap, items)
    with progress_bar("Mining the noisy data") as progress:
        noisy_rows = add_noise(rows, plan, draw, np.random.default_rng(seed))
        figures = evaluate(rows, noisy_rows, plan, amount_of(level, len(rows)), max_patterns, progress)
    result = {"file": file.name, "draw": draw, "seed": seed, **figures}
    if noisy_out:
        write_text(noisy_out, spmf.as_text([*source.header, *map(spmf.itemset_text, noisy_rows)]))
        warn(f"Wrote {noisy_out}")

    def summary() -> None:
        say("\n".join(reports.noise_lines(result)))
        print_table(*reports.exposure_table(result, 5))
        say(reports.NOISE_CAVEAT)

    output.deliver(result, page=lambda: reports.noise_page(result), summary=summary)
