"""`tagveil sync`, `import` and `forget`."""

from pathlib import Path
from typing import Any

import typer

from tagveil.terminal import JsonFlag, SiteName, YesFlag, confirm, print_json, progress_bar, say, warn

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
    from proxy.home import Home
    from proxy.importing import import_posts
    from tagveil.control import call, site_path

    home = Home()
    with progress_bar("Reading") as progress:
        export = read_export(file, progress=progress)
    with progress_bar("Importing") as progress:
        changes = import_posts(home, name, export.posts, file.stat().st_mtime, progress)
    if home.running():
        call("POST", site_path(name, "/refresh"))
    result = asdict(changes) | {"skipped": export.skipped}
    print_json(result) if as_json else say(f"{_summary(result)}, {export.skipped:,} skipped.")


@app.command()
def forget(name: SiteName, yes: YesFlag = False) -> None:
    """Erase all that Tagveil has stored about a site. The site itself is not touched."""
    from proxy.sites import site_class
    from proxy.tokens import keep_token
    from tagveil.control import call, site_path, site_status

    site = site_status(name)
    if on_site := sum(site["decoys"].get(state, 0) for state in ("posted", "sending")):
        warn(
            f"Warning: {on_site} decoys are still on {name}, and can no longer be purged once it is forgotten. "
            f"First run `tagveil decoys purge {name}`, or `tagveil decoys export {name} FILE`."
        )
    if not yes:
        confirm(f"Erase the local data of {name}?")
    if site_class(site["kind"]).takes_token:
        keep_token(name, site["url"], None)
    call("POST", site_path(name, "/forget"), query={"strand_decoys": bool(on_site)})
    say(
        f"Erased. {name} is still in config.toml, and unless it is off, your next login reads its history again."
    )
