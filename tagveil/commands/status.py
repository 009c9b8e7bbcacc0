"""`tagveil status`."""

import typer

from tagveil.status_text import show_status
from tagveil.terminal import JsonFlag, print_json

app = typer.Typer()


@app.command()
def status(as_json: JsonFlag = False) -> None:
    """Show each site's risk, warnings and health."""
    from tagveil.control import call

    (print_json if as_json else show_status)(call("GET", "/status"))
