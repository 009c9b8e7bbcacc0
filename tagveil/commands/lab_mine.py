"""`tagveil lab mine`."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from tagveil.lab_output import check_destination
from tagveil.terminal import JsonFlag, print_json, progress_bar, warn

app = typer.Typer()


@app.command()
def mine(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="Transactions or sequences with utilities, as SPMF has them."),
    ],
    min_utility: Annotated[
        str, typer.Option(metavar="M", help="An amount, such as 2500, or a share of the total, such as 35%.")
    ],
    max_size: Annotated[int | None, typer.Option(min=1, help="The most items in a pattern.")] = None,
    max_patterns: Annotated[
        int, typer.Option(min=1, help="Stop if there are more patterns than this.")
    ] = 1_000_000,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the patterns here instead.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List high-utility itemsets or sequences, one on each line."""
    from lab.mining import spmf
    from lab.mining.itemsets import mine_itemsets
    from lab.mining.sequences import mine_sequences
    from lab.mining.threshold import amount_of, parse_threshold

    threshold = parse_threshold(min_utility, "--min-utility")
    if out:
        check_destination(out, [file])
    source = spmf.SpmfFile(file)
    with _bar_if_slow() as progress:
        if source.holds_sequences():
            sequences = source.sequences()
            total = sum(sum(event.values()) for sequence in sequences for event in sequence)
            amount = amount_of(threshold, total)
            patterns = mine_sequences(
                sequences, amount, max_size=max_size, limit=max_patterns, progress=progress
            )
            kind, lines = "sequences", spmf.pattern_lines(patterns)
            rows = ({"events": events, "utility": utility} for events, utility in patterns.items())
        else:
            database = source.database()
            total = int(database.utilities.sum())
            amount = amount_of(threshold, total)
            itemsets = mine_itemsets(
                database, amount, max_size=max_size, limit=max_patterns, progress=progress
            )
            kind, lines = "itemsets", spmf.itemset_lines(itemsets)
            rows = ({"items": items, "utility": utility} for items, utility in itemsets.items())
    if out:
        from lab.report import write_text

        write_text(out, spmf.as_text(lines))
    if as_json:
        print_json({"kind": kind, "min_utility": amount, "total_utility": total, "rows": list(rows)})
    elif not out:
        sys.stdout.write(spmf.as_text(lines))  # digits only, so nothing needs escaping
        sys.stdout.flush()
    advice = "" if lines else " Lower --min-utility to find some."
    warn(f"{kind.title()} with a utility of at least {amount:,} out of {total:,}: {len(lines):,}.{advice}")


@contextmanager
def _bar_if_slow() -> Iterator[Callable[[int, int], None]]:
    """Most runs end sooner than a progress bar takes to load."""
    started, bar = time.monotonic(), None
    with ExitStack() as stack:

        def progress(done: int, total: int) -> None:
            nonlocal bar
            if sys.stderr.isatty() and time.monotonic() - started > 1:
                bar = bar or stack.enter_context(progress_bar("Mining"))
                bar(done, total)

        yield progress
