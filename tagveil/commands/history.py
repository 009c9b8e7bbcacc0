"""`tagveil sync` and `import`."""

from pathlib import Path
from typing import Any

import typer

from tagveil.terminal import JsonFlag, SiteName, print_json, progress_bar, say, warn

app = typer.Typer()


def _summary(changes: dict[str, Any]) -> str:
    text = "{added:,} added, {changed:,} changed, {removed:,} removed, {unchanged:,} known, {decoys:,} decoys"
    return text.format(**changes)


@app.command()
def sync(name: SiteName, as_json: JsonFlag = False) -> None:
    """Read the account's whole history from the site."""
    from tagveil.control import call, showing_activity, site_path

    with showing_activity(name):
        changes = call("POST", site_path(name, "/sync"))
    print_json(changes) if as_json else say(f"{_summary(changes)}.")


@app.command("import")
def import_export(name: SiteName, file: Path, as_json: JsonFlag = False) -> None:
    """Load the account's history from an export. Nothing is sent to the site."""
    from dataclasses import asdict

    from profiles.exports import read_export
    from proxy.config.home import Home
    from proxy.sync.importing import import_posts
    from tagveil.control import call, site_path

    home = Home()
    with progress_bar("Reading") as progress:
        export = read_export(file, progress=progress)
    for remark in export.remarks:
        warn(remark)
    with progress_bar("Importing") as progress:
        changes = import_posts(home, name, export.posts, file.stat().st_mtime, progress)
    if home.running():
        call("POST", site_path(name, "/refresh"))
    result = asdict(changes) | {"skipped": export.skipped}
    print_json(result) if as_json else say(f"{_summary(result)}, {export.skipped:,} skipped.")
