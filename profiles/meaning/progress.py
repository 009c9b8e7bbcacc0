"""Shows the download on standard error: as a bar in a terminal, and as a few lines in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LINES = 4


@contextmanager
def showing(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a callback that takes the bytes done. Nothing shows before its first call."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    console, written = Console(stderr=True), -1
    columns = (label, BarColumn(), DownloadColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty())
    task = bar.add_task(label, total=total)

    def show(done: int) -> None:
        nonlocal written
        if console.is_terminal:
            bar.start()
            bar.update(task, completed=done)
        elif _LINES * done // total > written:
            written = _LINES * done // total
            print(f"{label}: {done / 1e6:.0f} of {total / 1e6:.0f} MB", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if console.is_terminal:
            bar.stop()
