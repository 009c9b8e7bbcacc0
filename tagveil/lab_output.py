"""The options and the output handling that the lab's commands share.

output = Output("detect", inputs=[data], as_json=as_json, out=out, html=html, csv=csv)
...  # the experiment
output.deliver(result, page=lambda: build_page(result), summary=lambda: print_table(...))
"""

from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from profiles.errors import TagveilError
from tagveil.terminal import read_rate, warn

if TYPE_CHECKING:
    from lab.report import Page

DataArgument = Annotated[
    Path,
    typer.Argument(metavar="DATA", help="A CSV or TSV file of user, item, tag and time, or a HetRec folder."),
]
OutOption = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="Write the JSON, CSV and HTML reports here.")
]
HtmlOption = Annotated[Path | None, typer.Option("--html", metavar="FILE", help="Write the HTML report.")]
CsvOption = Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Write the rows as CSV.")]
SeedOption = Annotated[int, typer.Option("--seed", min=0, help="The same seed gives the same result.")]

_KINDS = ("json", "csv", "html")


def require_lab_extra() -> None:
    if find_spec("sklearn") is None:
        raise TagveilError(
            "This command needs scikit-learn. Install Tagveil with its lab extra: "
            "in its source folder, run `uv tool install '.[lab]'` or `pip install '.[lab]'`."
        )


def parse_rates(text: str) -> list[float]:
    """Read a list such as "0.1,0.2" or "10%, 20%" as sorted fractions."""
    try:
        rates = set(map(read_rate, text.replace(",", " ").replace(";", " ").split()))
    except TagveilError:
        rates = set()
    # "0,1" is most likely 0.1 with a decimal comma, and must not pass as the rates 0 and 1.
    if not rates or not all(0 <= rate <= 1 for rate in rates) or text.strip() == "0,1":
        raise TagveilError(f"--rates takes numbers from 0 to 1, such as 0.1,0.2, and not {text!r}.")
    return sorted(rates)


def check_destination(path: Path, inputs: Sequence[Path]) -> None:
    """Refuse a path that cannot take a result, or where one would replace an input."""
    if path.is_dir():
        raise TagveilError(f"{path} is a folder. Name a file to write.")
    if not (parent := next(folder for folder in path.absolute().parents if folder.exists())).is_dir():
        raise TagveilError(f"{parent} is a file, so {path} cannot be written. Choose another place.")
    for source in inputs:
        # A HetRec data set is all the .dat files in one folder.
        folder = source if source.is_dir() else source.parent
        for file in (source, *folder.glob("*.dat")):
            if path.exists() and file.exists() and path.samefile(file):
                raise TagveilError(f"{path} is an input and would be overwritten. Choose another name.")


class Output:
    """Where a result goes. Make it before the experiment, so that a bad path wastes no time."""

    def __init__(
        self,
        name: str,
        *,
        inputs: Sequence[Path],
        as_json: bool = False,
        out: Path | None = None,
        html: Path | None = None,
        csv: Path | None = None,
    ) -> None:
        self._as_json = as_json
        self._files = [(kind, path) for kind, path in (("html", html), ("csv", csv)) if path]
        if out is not None and out.suffix[1:].lower() in _KINDS and not out.is_dir():
            self._files.append((out.suffix[1:].lower(), out))
        elif out is not None:
            self._files += [(kind, out / f"{name}.{kind}") for kind in _KINDS]
        kinds: dict[Path, str] = {}
        for kind, path in self._files:
            check_destination(path, inputs)
            if kinds.setdefault(path.resolve(), kind) != kind:
                raise TagveilError(f"{path} is named for two different reports. Give each its own file.")

    def deliver(
        self, result: Mapping[str, Any], *, page: Callable[[], "Page"], summary: Callable[[], None]
    ) -> None:
        """Write the files, and print the JSON or the summary. The CSV holds `result["rows"]`."""
        from lab.report import csv_text, json_text, write_text

        render = {
            "json": lambda: json_text(result),
            "csv": lambda: csv_text(result["rows"]),
            "html": lambda: page().html(),
        }
        # Neither a full disk nor a closed pipe may cost both copies of a long run's result.
        try:
            for kind, path in self._files:
                write_text(path, render[kind]())
        finally:
            if self._as_json:
                print(json_text(result), end="", flush=True)
            else:
                summary()
        for _, path in self._files:
            warn(f"Wrote {path}")
        if not self._files and not self._as_json:
            warn("Add --out DIR for the full results as JSON, CSV and an HTML report.")
