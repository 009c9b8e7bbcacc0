"""`tagveil categorise`."""

from typing import Annotated

import typer

from profiles.errors import TagveilError
from tagveil.terminal import JsonFlag, print_json, print_table

app = typer.Typer()


@app.command()
def categorise(
    tags: Annotated[list[str], typer.Argument(metavar="TAG...")],
    category: Annotated[
        str | None,
        typer.Option("--set", metavar="CATEGORY", help="Correct these tags to a category, or to none."),
    ] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Drop your corrections to these tags.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the category of each tag, or correct it."""
    from tagveil.control import call
    from tagveil.tagging import load_categoriser

    if category is not None and reset:
        raise TagveilError("Give either --set or --reset.")
    if reset:
        categories = call("POST", "/corrections", {"reset": tags})
    elif category is not None:
        chosen = None if category.strip().lower() in ("none", "") else category
        categories = call("POST", "/corrections", {"categories": dict.fromkeys(tags, chosen)})
    else:
        categoriser = load_categoriser()
        categoriser.embedder.files.check_setting()
        categories = categoriser(tags)
    if as_json:
        print_json(categories)
    else:
        print_table(["Tag", "Category"], [(tag, found or "(none)") for tag, found in categories.items()])
