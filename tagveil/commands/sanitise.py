"""`tagveil sanitise`: find an export's revealing tag combinations, and hide them in a copy."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from profiles.errors import TagveilError
from tagveil.lab_output import check_destination
from tagveil.terminal import JsonFlag, print_json, progress_bar, warn

app = typer.Typer()


@app.command()
def sanitise(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Bookmarks exported from a site or a browser.")
    ],
    hide: Annotated[
        list[str] | None,
        typer.Option(metavar="A+B", help="A combination of tags to hide. Repeat it for more."),
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=1000, help="Hide the N most identifying combinations."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the copy here. Without it, nothing is written.")
    ] = None,
    threshold: Annotated[
        int, typer.Option(metavar="SCORE", min=1, help="Take each score below this. At 1, none is left.")
    ] = 1,
    period: Annotated[
        Literal["bookmark", "day", "week", "month"],
        typer.Option(case_sensitive=False, help="Tags used within one of these count as combined."),
    ] = "day",
    size: Annotated[int, typer.Option(metavar="N", min=1, max=4, help="Tags in a listed combination.")] = 2,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=1000, help="Combinations to list.")] = 15,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier file at --out.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List an export's most identifying tag combinations, or hide some in a copy."""
    from lab.sanitise.history import History
    from lab.sanitise.ranking import most_identifying
    from lab.sanitise.requests import parse_combination
    from profiles.exports.reading import read_source
    from tagveil.report import sanitising

    if out:
        _check_out(out, file, has_targets=bool(hide or top), force=force)
    with progress_bar("Reading") as progress:
        source = read_source(file, progress=progress)
    export = source.export()
    for remark in export.remarks:
        warn(remark)
    history = History(source.posts, period)

    if not (hide or top):
        with progress_bar("Weighing combinations"):
            findings = most_identifying(history, limit, size)
        if as_json:
            print_json(sanitising.listing_json(export, history, findings))
        else:
            sanitising.print_listing(export, history, findings)
        return

    from lab.sanitise.job import sanitise_copy
    from profiles.files import write_private

    targets = [parse_combination(text, history.entries_with) for text in hide or ()]
    with progress_bar("Choosing tags to remove"):
        if top:
            targets += [finding.tags for finding in most_identifying(history, top, size)]
        if not targets:
            raise TagveilError(f"{file} has no combination of {size} tags to hide. Try a smaller --size.")
        result = sanitise_copy(source, history, list(dict.fromkeys(targets)), threshold)
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        write_private(out, result.data)
    if as_json:
        print_json(sanitising.result_json(export, history, result, out))
    else:
        sanitising.print_result(export, history, result)
    warn(f"Wrote {out}" if out else "Nothing was written. Add --out FILE to write this copy.")


def _check_out(out: Path, file: Path, *, has_targets: bool, force: bool) -> None:
    check_destination(out, [file])
    if not has_targets:
        raise TagveilError('Nothing is chosen to hide. Add --hide "a+b" or --top N.')
    if out.exists() and not out.is_file():
        raise TagveilError(f"{out} is a device or a pipe. Name a file to write.")
    if out.is_file() and out.stat().st_size and not force:
        raise TagveilError(f"{out} already exists. Choose another name, or add --force to replace it.")
