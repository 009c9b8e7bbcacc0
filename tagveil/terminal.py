"""Writes to the terminal. Users' text passes through here, so that it cannot act as markup or escapes."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from profiles.errors import TagveilError
from proxy.config.command_line import as_typed

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
YesFlag = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
SiteName = Annotated[str, typer.Argument(metavar="SITE", help="The name that you gave the site.")]

_MOST_FOLDED = 500  # rows; folding takes half a millisecond for each
_WIDEST_COLUMN = 70
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def repeatable(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{text} May be repeated.")


def read_rate(text: str, flag: str = "--rate") -> float:
    number = text.strip().replace(",", ".")
    try:
        return float(number[:-1]) / 100 if number.endswith("%") else float(number)
    except ValueError:
        raise TagveilError(f"{flag} takes one share, such as 0.2 or 20%, and not {text!r}.") from None


def plain(text: str) -> str:
    """Make control characters visible instead of active. Line breaks stay."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str = "") -> None:
    print(plain(as_typed(text)), flush=True)


def warn(text: str) -> None:
    print(plain(as_typed(text)), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False), flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [[plain(str(cell).replace("\n", " ")) for cell in row] for row in (headings, *rows)]
    (_print_folded if len(cells) <= _MOST_FOLDED else _print_lines)(cells)


def _print_lines(cells: Sequence[Sequence[str]]) -> None:
    """One line for each row. A rare long cell pushes only its own row along."""
    from rich.cells import cell_len

    widths = [min(max(map(cell_len, column)), _WIDEST_COLUMN) for column in zip(*cells, strict=True)]
    padded = (
        (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        for row in cells
    )
    print("\n".join("   ".join(row).rstrip() for row in padded), flush=True)


def _print_folded(cells: Sequence[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [Column(Text(heading), overflow="fold") for heading in cells[0]]
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in cells[1:]:
        table.add_row(*map(Text, row))
    # A pipe has no width, and folding would break up values that someone means to search.
    Console(width=None if sys.stdout.isatty() else 400).print(table)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a callback that takes (done, total) and draws a bar on standard error."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as progress:
        task = progress.add_task(label, total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total)


def confirm(question: str, way_out: str = "Pass --yes to go ahead.") -> None:
    """Ask on standard error, and stop the command unless the answer is yes."""
    try:
        if typer.confirm(plain(question), err=True):
            return
    except typer.Abort:
        warn("")
    raise TagveilError(f"Nothing was changed. {way_out}")


def show_log(verbose: bool = False) -> None:
    """Send the proxy's own messages to standard error."""
    import logging

    class Plain(logging.Formatter):
        def format(self, record: logging.LogRecord) -> str:
            return plain(as_typed(record.getMessage()))

    handler = logging.StreamHandler()
    handler.setFormatter(Plain())
    logger = logging.getLogger("tagveil")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.DEBUG if verbose else logging.INFO)
