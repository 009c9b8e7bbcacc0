"""The `tagveil` command."""

import argparse
import importlib
import io
import os
import pkgutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from profiles.errors import TagveilError
from tagveil import commands
from tagveil.commands.status import status
from tagveil.terminal import warn


def _root(
    home: Annotated[
        Path | None,
        typer.Option(envvar="TAGVEIL_HOME", metavar="DIR", help="The folder for settings and data."),
    ] = None,
) -> None:
    """See what your bookmarks give away, keep it private, and blend in."""


def build_app() -> typer.Typer:
    """Gather each command module's `app`. Those named lab_* go under `tagveil lab`."""
    root = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    lab = typer.Typer(help="Offline experiments on data files.", no_args_is_help=True)
    for module in pkgutil.iter_modules(commands.__path__):
        parent = lab if module.name.startswith("lab_") else root
        parent.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    root.add_typer(lab, name="lab")
    return root


def main() -> None:
    # --home is taken out first so that it works before or after the command's name.
    parser = argparse.ArgumentParser(prog="tagveil", add_help=False, allow_abbrev=False)
    parser.add_argument("--home")
    options, arguments = parser.parse_known_args()
    if options.home:
        os.environ["TAGVEIL_HOME"] = options.home
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may not be able to show every tag
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if arguments in (["status"], ["status", "--json"]):  # scripts poll it, and the parser is slow to load
            status(as_json="--json" in arguments)
        else:
            build_app()(arguments, prog_name="tagveil")
    except TagveilError as error:
        warn(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        warn(f"Error: {where}{error.strerror or error}. Check the path, its permissions and the free space.")
        sys.exit(1)
