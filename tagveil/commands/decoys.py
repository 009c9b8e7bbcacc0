"""`tagveil decoys`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from profiles.errors import TagveilError
from profiles.phrases import counted
from tagveil.terminal import JsonFlag, SiteName, YesFlag, confirm, print_json, print_table, say, warn

app = typer.Typer()
decoys = typer.Typer(help="See, send and take back a site's decoys.", no_args_is_help=True)
app.add_typer(decoys, name="decoys")

Chosen = Annotated[
    list[str] | None, typer.Argument(metavar="[ID]...", help="Ids or URLs from `decoys list`.")
]
AllFlag = Annotated[bool, typer.Option("--all", help="Every suggestion that is waiting.")]


def _call(method: str, name: str, action: str = "", body: object = None) -> Any:
    from tagveil.control import call, site_path

    return call(method, site_path(name, f"/decoys{action}"), body)


def _wait_for(name: str, action: str, verb: str, as_json: bool, body: object = None) -> Any:
    from tagveil.control import showing_activity

    with showing_activity(name):
        outcome = _call("POST", name, action, body)
    if as_json:
        print_json(outcome)
    else:
        decoys = counted(outcome["done"], "decoy")
        say(f"{verb} {decoys}. {'' if outcome['failed'] else outcome['message']}".strip())
        for entry in outcome["skipped"]:
            say(f"Skipped {entry['url']} (id {entry['id']}): {entry['detail']}")
        _offer_deletion(name, outcome["skipped"])
    if outcome["failed"]:
        raise TagveilError(outcome["message"])
    return outcome


def _offer_deletion(name: str, entries: list[dict[str, Any]]) -> None:
    if any(entry["state"] == "changed" for entry in entries):
        say(f"To delete the changed decoys: `tagveil decoys purge {name} --changed`.")
        say(f"To keep one as your own bookmark: `tagveil decoys keep {name} ID`.")
    if kept := [str(entry["id"]) for entry in entries if entry["state"] == "adopted"]:
        say(f"To delete what is kept as yours: `tagveil decoys delete {name} {' '.join(kept)} --yes`.")


def _choice(chosen: list[str] | None, every: bool) -> dict[str, object]:
    if bool(chosen) == every:
        raise TagveilError("Give either ids from `tagveil decoys list`, or --all.")
    return {"all": True} if every else {"decoys": chosen}


def _row(entry: dict[str, Any]) -> list[object]:
    shown = entry | {"public": "anyone" if entry["public"] else "you", "tags": " ".join(entry["tags"])}
    return [
        shown[key] for key in ("id", "state", "source", "public", "title", "tags", "url", "notes", "detail")
    ]


@decoys.command("list")
def list_decoys(name: SiteName, as_json: JsonFlag = False) -> None:
    """List every decoy and suggestion, with its source and state."""
    entries = _call("GET", name)
    if as_json:
        print_json(entries)
    elif entries:
        print_table(
            ["Id", "State", "Source", "Seen by", "Title", "Tags", "URL", "Notes", "Remark"],
            map(_row, entries),
        )
        _offer_deletion(name, entries)
    else:
        say(f"{name} has no decoys.")


@decoys.command()
def accept(name: SiteName, chosen: Chosen = None, every: AllFlag = False, as_json: JsonFlag = False) -> None:
    """Accept suggestions, and post them."""
    from tagveil.control import site_status

    accepted = _call("POST", name, "/accept", _choice(chosen, every))
    if site_status(name)["connected"]:
        _wait_for(name, "/send", "Posted", as_json)
    elif as_json:
        print_json({"done": 0, "skipped": [], "message": "They wait for a login.", "failed": False})
    else:
        say(
            f"Accepted {len(accepted)}. They go out once the proxy is running and you have logged in through it."
        )


@decoys.command()
def reject(name: SiteName, chosen: Chosen = None, every: AllFlag = False, as_json: JsonFlag = False) -> None:
    """Reject suggestions. Their pages are not proposed again."""
    rejected = _call("POST", name, "/reject", _choice(chosen, every))
    print_json(rejected) if as_json else say(f"Rejected {len(rejected)}.")


@decoys.command()
def send(name: SiteName, as_json: JsonFlag = False) -> None:
    """Post what is owed now, within the limits, and wait."""
    warn("Decoys that are sent in one go are easy to pick out by their times.")
    _wait_for(name, "/send", "Posted", as_json)


@decoys.command()
def delete(
    name: SiteName,
    chosen: Annotated[list[str], typer.Argument(metavar="ID...", help="Ids or URLs from `decoys list`.")],
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Also one that has been changed, or kept as yours.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Delete some decoys from the site."""
    _wait_for(name, "/delete", "Deleted", as_json, {"decoys": chosen, "kept": yes})


@decoys.command()
def keep(
    name: SiteName,
    chosen: Chosen = None,
    every: Annotated[bool, typer.Option("--all", help="Every changed decoy.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Keep changed decoys as your own bookmarks."""
    kept = _call("POST", name, "/keep", _choice(chosen, every))
    print_json(kept) if as_json else say(f"Kept {len(kept)} as yours.")


@decoys.command()
def purge(
    name: SiteName,
    changed: Annotated[
        bool,
        typer.Option(
            "--changed", help="Also delete the decoys that have been changed since they were posted."
        ),
    ] = False,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Switch the site to watch mode, and delete its decoys. It asks separately about any that have been changed."""
    from tagveil.control import site_status

    at_once = changed and (yes or as_json)
    if not yes:
        posted = site_status(name)["decoys"].get("posted", 0)
        confirm(f"Switch {name} to watch and delete its {posted} decoys{', and any changed ones' * at_once}?")
    # Only a purge finds every change, so the question about those comes after it.
    outcome = _wait_for(name, "/purge", "Deleted", as_json, {"changed": at_once})
    left = [entry["id"] for entry in outcome["skipped"] if entry["state"] == "changed"]
    asking = left and not (yes or as_json) and (changed or sys.stdin.isatty())
    if asking and typer.confirm("Delete the changed decoys above too?", err=True):
        _wait_for(name, "/delete", "Deleted", as_json, {"decoys": left, "kept": True})


@decoys.command("export")
def export_ledger(name: SiteName, file: Path) -> None:
    """Save the ledger, the journal and the vault, which let decoys be purged and hiding be undone."""
    from tagveil import ledger_file

    ledger = _call("GET", name, "/ledger")
    if posts := ledger_file.write(file, ledger):
        say(f"Saved the vault's {counted(posts, 'post')}, with all media, to {file}. Keep it private.")
    else:
        entries = len(ledger["decoys"]) + len(ledger["hidden"])
        say(f"Saved {entries} entries to {file}. Keep it private: it tells decoys from real bookmarks.")


@decoys.command("import")
def import_ledger(name: SiteName, file: Path) -> None:
    """Load a ledger from another installation. Only one of them should go on forging."""
    from tagveil import ledger_file
    from tagveil.control import call, site_path

    result = _call("POST", name, "/ledger", ledger_file.read(file))
    if posts := ledger_file.load_vault(file):
        call("POST", site_path(name, "/refresh"))
        say(f"The vault has the file's {counted(posts, 'post')}, checked against their hashes.")
    else:
        added = f"Added {result['added']} of {result['in_file']} entries."
        say(f"{added} Only one installation should forge for {name}.")
