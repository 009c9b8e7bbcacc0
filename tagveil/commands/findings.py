"""`tagveil findings`."""

from typing import Annotated, Any

import typer

from profiles.errors import TagveilError
from profiles.phrases import short
from tagveil.terminal import JsonFlag, SiteName, print_json, say, warn

app = typer.Typer()

_SHOWN = 5  # bookmarks of each topic


def _many(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text)


@app.command()
def findings(
    name: SiteName,
    topic: Annotated[str | None, typer.Option(help="List every bookmark of this one topic.")] = None,
    every: Annotated[bool, typer.Option("--all", help="List every bookmark, and what is dismissed.")] = False,
    urls: Annotated[list[str] | None, _many("--dismiss", "URL", "This bookmark is not sensitive.")] = None,
    words: Annotated[list[str] | None, _many("--dismiss-word", "WORD", "Nor is this word.")] = None,
    topics: Annotated[list[str] | None, _many("--dismiss-topic", "TOPIC", "Nor is this topic.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take those dismissals back.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the bookmarks that may give you away, and why."""
    from profiles.findings.topics import topic_named
    from tagveil.control import call, site_path, site_status

    wanted = topic and topic_named(topic)
    if urls or words or topics:
        these = {"urls": urls or [], "words": words or [], "topics": topics or []}
        call("POST", site_path(name, "/findings/restore" if undo else "/findings/dismiss"), these)
        warn(
            "That counts again." if undo else "Dismissed. Run the same command with --undo to take that back."
        )
    elif undo:
        raise TagveilError("Say what to take back, with --dismiss, --dismiss-word or --dismiss-topic.")
    site = site_status(name)
    if unscanned := site["findings"]["unscanned"]:
        warn(f"Reading {unscanned:,} bookmarks first...")
    found = call("POST", site_path(name, "/findings/scan"))
    found["findings"] = [each for each in found["findings"] if wanted in (None, each["topic"])]
    if as_json:
        print_json(found)
    else:
        _show(name, site, found, None if every or wanted else _SHOWN)


def _show(name: str, site: dict[str, Any], found: dict[str, Any], most: int | None) -> None:
    onlooker = (
        "a visitor" if site["audience"] == "public" else "whoever runs the site, private bookmarks included"
    )
    say(f"{found['verdict']['text']} This is as seen by {onlooker}.")
    marked = site["audience"] != "public"
    for finding in found["findings"]:
        bookmarks = finding["bookmarks"]
        say(f"\n{finding['label']} ({finding['topic']}): {len(bookmarks):,}")
        say(f"  {finding['inference']} {finding['pattern']}".rstrip())
        for each in bookmarks[:most]:
            title = short(each["title"], 200) or "(no title)"
            seen = " (visitors can see it)" if each["public"] else " (private)"
            say(f"  - {title}{seen if marked else ''}\n    {each['url']}\n    Why: {each['why']}.")
        if most and len(bookmarks) > most:
            say(f"  and {len(bookmarks) - most:,} more: `tagveil findings {name} --topic {finding['topic']}`")
    if most is None and any(found["dismissed"].values()):
        say("\nDismissed:")
        for kind, dismissed in found["dismissed"].items():
            for each in dismissed:
                say(f"  {kind.removesuffix('s')} {each}")
    say(f"\n{' '.join(found['coverage'])}".rstrip())
    for step in found["advice"]:
        commands = [f"`{each}`" for each in step["commands"] if each != f"tagveil findings {name}"]
        say("\n  ".join([f"\n{step['text']}", *commands]))
    if found["findings"]:
        say(f"\nIf a finding is not sensitive: `tagveil findings {name} --dismiss URL`.")
