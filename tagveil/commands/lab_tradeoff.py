"""`tagveil lab tradeoff`."""

from typing import Annotated, Any

import typer

from tagveil.lab_output import CsvOption, DataArgument, HtmlOption, OutOption, Output, SeedOption, parse_rates
from tagveil.terminal import JsonFlag, print_table, progress_bar, say

app = typer.Typer()

_SUMMARY_RATES = (0.05, 0.1, 0.2, 0.5, 1.0)


@app.command()
def tradeoff(
    data: DataArgument,
    rates: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="Forgery rates, such as 0.1,0.2. Default: 0 to 1 by 0.05."),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=1000, help="How many random splits to average.")] = 5,
    seed: SeedOption = 0,
    shortlist: Annotated[int, typer.Option(min=50, help="How many items the user fetches to re-rank.")] = 500,
    user: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose curve to draw. Default: a user of median risk.")
    ] = None,
    out: OutOption = None,
    html: HtmlOption = None,
    csv: CsvOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure what forgery and hiding gain in privacy and cost in recommendation quality."""
    from functools import partial

    from lab.folksonomy import load_folksonomy
    from lab.tradeoff import experiment
    from lab.tradeoff.corpus import Corpus
    from lab.tradeoff.page import build_page
    from tagveil.tagging import load_categoriser

    chosen = experiment.RATES if rates is None else parse_rates(rates)
    output = Output("tradeoff", inputs=[data], as_json=as_json, out=out, html=html, csv=csv)
    folksonomy = load_folksonomy(data)
    with progress_bar("Categorising tags") as progress:
        corpus = Corpus.of(folksonomy, partial(load_categoriser(), progress=progress))
    with progress_bar("Forging and recommending") as progress:
        result = {"data": folksonomy.name} | experiment.run(
            corpus,
            rates=chosen,
            seeds=range(seed, seed + seeds),
            shortlist=shortlist,
            user=user,
            progress=progress,
        )
    output.deliver(result, page=lambda: build_page(result), summary=lambda: _summary(result, rates is None))


def _summary(result: dict[str, Any], brief: bool) -> None:
    from lab.tradeoff.page import CURE_HEADINGS, HEADINGS, HIDING_NOTE, cells, cure_cells, cure_title

    baseline = result["baseline"]
    say(
        f"{result['data']}: {result['users_tested']:,} users. With no forgery, mean risk is "
        f"{baseline['mean_risk_bits']:.2f} bits and P@50 is {baseline['precision_at_50']:.4f}.\n"
    )
    print_table(
        HEADINGS, [cells(row) for row in result["rows"] if not brief or row["rate"] in _SUMMARY_RATES]
    )
    say(f"\nreranked: optimised, with the site's top {result['shortlist']} sorted again by the real profile.")
    say(f"{HIDING_NOTE}\n\n{cure_title(result['cure'])}")
    if result["cure"]["rows"]:
        print_table(CURE_HEADINGS, map(cure_cells, result["cure"]["rows"]))
