"""`tagveil matter`."""

from typing import Annotated, Any

import typer

from profiles.phrases import counted
from tagveil.terminal import JsonFlag, print_json, print_table, say, warn

app, matter = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(matter, name="matter", help="Say what you want kept private, on all your sites.")

Words = Annotated[
    list[str], typer.Argument(metavar="WORDS", help='In your own words and language, such as "my diabetes".')
]


@matter.command()
def add(words: Words, as_json: JsonFlag = False) -> None:
    """Add a matter. It is kept in Tagveil's database, and nowhere else."""
    from tagveil.control import call
    from tagveil.matters import quoted

    added = call("POST", "/matters", {"words": " ".join(words)})
    if as_json:
        print_json(added)
        return
    say(f"Tagveil will look for “{added['words']}”. Nothing is hidden yet.")
    for name in added["sites"]:
        warn(f"Next: `tagveil review {name} --matter {quoted(added['words'])}`")
    if not added["sites"]:
        warn("Next, add a site: `tagveil site add links --url ADDRESS`.")


@matter.command()
def remove(words: Words, as_json: JsonFlag = False) -> None:
    """Erase a matter and your answers about it. What was hidden for it stays private."""
    from tagveil.control import call
    from tagveil.matters import find

    [found] = find([" ".join(words)])
    others = call("DELETE", f"/matters/{found['id']}")
    if as_json:
        print_json(others)
    else:
        say("Erased the matter, and your answers about it.")
    for name, site in found["sites"].items():
        if site["hidden"]:
            warn(
                f"New saves on {name} are no longer checked for it. What was hidden there stays private: "
                f"see `tagveil hidden {name}`."
            )


@matter.command("list")
def list_matters(as_json: JsonFlag = False) -> None:
    """List your matters, and how far each has got on each site."""
    from tagveil.control import call

    matters = call("GET", "/matters")
    if as_json:
        print_json(matters)
    elif matters:
        rows = [
            (each["words"], name, _progress(site))
            for each in matters
            for name, site in each["sites"].items() or [("", None)]
        ]
        print_table(["Matter", "Site", "So far"], rows)
    else:
        say('No matters yet. Add one in your own words: `tagveil matter add "my diabetes"`.')


def _progress(site: dict[str, Any] | None) -> str:
    if site is None:
        return ""
    parts = [
        f"{counted(site['looked'], 'look')}, {site['about']:,} ticked" if site["looked"] else "not reviewed"
    ]
    if site["exposed"]:
        parts.append(f"{site['exposed']:,} still public")
    parts.append("hidden, and new saves are checked" if site["hidden"] else "not hidden")
    return "; ".join(parts)
