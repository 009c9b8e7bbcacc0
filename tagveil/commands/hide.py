"""`tagveil hide`, `unhide` and `hidden`."""

import sys
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import typer

from profiles.errors import TagveilError
from profiles.phrases import counted, short
from tagveil.terminal import JsonFlag, SiteName, YesFlag, confirm, print_json, print_table, say, warn

app = typer.Typer()


def _many(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{text} May be repeated.")


def _date(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="DATE", help=f"{text}, written as 2021, 2021-03 or 2021-03-25.")


Texts = list[str] | None
Topics = Annotated[Texts, _many("--topic", "TOPIC", "The findings of this topic, or of `all` topics.")]
Tags = Annotated[Texts, _many("--tag", "TAG", "Those with this tag.")]
Urls = Annotated[Texts, _many("--url", "URL", "The one with this address.")]
Hosts = Annotated[Texts, _many("--host", "HOST", "Those on this host, or on one below it.")]
Searches = Annotated[
    Texts, _many("--search", "WORDS", "Those with all these words in title, address or tags.")
]
Before = Annotated[str | None, _date("--before", "Only those saved before this date")]
After = Annotated[str | None, _date("--after", "Only those saved on or after this date")]
ExceptTags = Annotated[Texts, _many("--except-tag", "TAG", "Leave alone those with this tag.")]
ExceptHosts = Annotated[Texts, _many("--except-host", "HOST", "Leave alone those on this host.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="List them, and change nothing.")]

type Reply = dict[str, Any]

_STATES = {"waiting": "to be hidden", "hiding": "to be hidden", "restored": "public again"}
_STATES |= {"returning": "to be published", "restoring": "to be published", "released": "yours to change"}
_CAUSES = {
    "chosen": "you",
    "arrived": "keep_private, afterwards",
    "caught": "keep_private",
    "unjudged": "not checked",
}


class _Words(NamedTuple):
    """Each sentence has a place for how many."""

    noun: str
    would: str
    ask: str
    did: str


# By the action, and whether the site's posts are taken down.
_WORDS = {
    ("hide", False): _Words("bookmark", "This would hide {}.", "Make {} private on", "Hid {}."),
    ("hide", True): _Words("post", "This would take down {}.", "Take down {} from", "Took down {}."),
    ("unhide", False): _Words(
        "bookmark", "This would make {} public.", "Make {} public on", "Made {} public."
    ),
    ("unhide", True): _Words("post", "This would put back {}.", "Put {} back on", "Put back {}."),
}


def _call(name: str, action: str, body: object = None) -> Any:
    from tagveil.control import call, site_path

    return call("GET" if body is None else "POST", site_path(name, f"/hiding/{action}"), body)


def _choice(context: typer.Context) -> Reply:
    """The options that `hide` and `unhide` share, as the API takes them."""
    given = context.params
    keys = ("tags", "urls", "hosts", "searches", "before", "after", "except_tags", "except_hosts")
    choice = {key: given[key] for key in keys if given[key] not in (None, (), [])}
    if typed := given["topics"]:
        choice["topics"] = [part for text in typed for part in text.split(",") if part.strip()] or typed
    if given["every"]:
        choice["all"] = True
    return choice


def _chooses(choice: Reply) -> bool:
    return bool(choice.keys() - {"except_tags", "except_hosts"})


def _review(preview: Reply, columns: Sequence[str], *, listing: bool, as_json: bool) -> None:
    """With --json, standard output is for the result alone."""
    shown = (each | {"title": short(each["title"], 200)} for each in preview["bookmarks"])
    rows = [[each[key] for key in columns] for each in shown]
    if listing and as_json:
        warn("\n".join("  ".join(row) for row in rows))
    elif listing and rows:
        print_table([key.upper() if key == "url" else key.title() for key in columns], rows)
    for notice in preview["notices"]:
        warn(notice)
    if (risk := preview.get("risk")) and rows:
        before, after = f"{risk['before_bits']:.2f}", f"{risk['after_bits']:.2f}"
        change = f"stays at {after}" if before == after else f"goes from {before} to {after}"
        warn(f"The risk that visitors see {change} bits.")


def _carry_out(name: str, action: str, preview: Reply, done_as: str) -> Reply:
    from tagveil.control import showing_activity

    if not (urls := [each["url"] for each in preview["bookmarks"]]):
        return {done_as: [], "skipped": preview["skipped"], "left": 0, "message": "", "failed": False}
    try:
        with showing_activity(name):
            outcome: Reply = _call(name, action, {"urls": urls})
    except KeyboardInterrupt:
        _call(name, "stop", {})
        raise TagveilError(f"Stopped. `tagveil hidden {name}` shows how far it got.") from None
    return outcome | {"skipped": preview["skipped"] + outcome["skipped"]}


def _show(outcome: Reply, sentence: str, as_json: bool) -> None:
    if as_json:
        print_json(outcome)
    else:
        say(sentence)
        for skip in outcome["skipped"]:
            say(f"Skipped {skip['url']}: {skip['reason']}")
    if outcome.get("failed"):
        raise TagveilError(outcome["message"])


def _offer(name: str, question: str, change: Reply, flags: str, *, ask: bool) -> None:
    """`--yes` agrees to the hiding, and to no change of settings."""
    from tagveil.control import call, site_path

    if not ask or not sys.stdin.isatty():
        warn(f"{question} Run `tagveil site set {name} {flags}`.")
    elif typer.confirm(question, err=True):
        call("PATCH", site_path(name), change)


def _follow_up(name: str, preview: Reply, *, ask: bool) -> None:
    from tagveil.control import site_status

    if preview["offer_public_audience"]:
        question = "Switch the audience to public, so that findings and risk follow what visitors see?"
        _offer(name, question, {"audience": "public"}, "--audience public", ask=ask)
    if new := preview["offer_keep_private"]:
        topics = [*site_status(name)["keep_private"], *new]
        question = f"Save new bookmarks about {' and '.join(new)} as private from now on?"
        _offer(name, question, {"keep_private": topics}, f"--keep-private {','.join(topics)}", ask=ask)


@app.command()
def hide(
    context: typer.Context,
    name: SiteName,
    topics: Topics = None,
    tags: Tags = None,
    urls: Urls = None,
    hosts: Hosts = None,
    searches: Searches = None,
    every: Annotated[bool, typer.Option("--all", help="Every public bookmark.")] = False,
    to_threshold: Annotated[
        bool,
        typer.Option("--to-threshold", help="The fewest that bring the public risk under the threshold."),
    ] = False,
    before: Before = None,
    after: After = None,
    except_tags: ExceptTags = None,
    except_hosts: ExceptHosts = None,
    dry_run: DryRun = False,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Make bookmarks private on the site, after showing you which. On Bluesky, take posts down."""
    from tagveil.control import showing_activity

    choice = _choice(context)
    if not (_chooses(choice) or to_threshold):
        raise TagveilError(
            "Say what to hide, with --topic, --tag, --url, --host, --search, --to-threshold or --all."
        )
    with showing_activity(name):
        preview = _call(name, "preview", choice | {"to_threshold": to_threshold})
    chosen, words = preview["bookmarks"], _WORDS["hide", preview["takes_down"]]
    asking = bool(chosen) and not (yes or dry_run)
    _review(preview, ("title", "why", "url"), listing=asking or (dry_run and not as_json), as_json=as_json)
    if dry_run:
        result = {"hidden": chosen, "dry_run": True} | {
            key: preview[key] for key in ("skipped", "notices", "risk")
        }
        _show(result, f"{words.would.format(counted(len(chosen), words.noun))} Nothing was changed.", as_json)
        return
    if asking:
        copies = sum(each["copies"] for each in chosen)
        confirm(f"{words.ask.format(counted(copies, words.noun))} {name}?")
    outcome = _carry_out(name, "hide", preview, "hidden")
    done = words.did.format(counted(len(outcome["hidden"]), words.noun))
    undo = f" `tagveil unhide {name} --all` undoes all hiding." if outcome["hidden"] else ""
    outcome["notices"] = preview["notices"]
    _show(
        outcome, done + undo if chosen else "No public bookmark was chosen, so nothing was changed.", as_json
    )
    _follow_up(name, preview, ask=not yes)


@app.command()
def unhide(
    context: typer.Context,
    name: SiteName,
    topics: Topics = None,
    tags: Tags = None,
    urls: Urls = None,
    hosts: Hosts = None,
    searches: Searches = None,
    every: Annotated[
        bool, typer.Option("--all", help="All that were public until Tagveil hid them.")
    ] = False,
    before: Before = None,
    after: After = None,
    except_tags: ExceptTags = None,
    except_hosts: ExceptHosts = None,
    dry_run: DryRun = False,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Make bookmarks that Tagveil hid public again."""
    choice = _choice(context)
    if not _chooses(choice):
        raise TagveilError(
            "Say what to make public again, with --topic, --tag, --url, --host, --search or --all."
        )
    preview = _call(name, "unhide/preview", choice)
    chosen, words = preview["bookmarks"], _WORDS["unhide", preview["takes_down"]]
    asking = bool(chosen) and not (yes or dry_run)
    _review(preview, ("title", "url"), listing=asking or (dry_run and not as_json), as_json=as_json)
    if dry_run:
        result = {"restored": chosen, "skipped": preview["skipped"], "dry_run": True}
        _show(
            result,
            f"{words.would.format(counted(len(chosen), words.noun))} Nothing was changed.",
            as_json,
        )
        return
    if asking:
        confirm(f"{words.ask.format(counted(len(chosen), words.noun))} {name}?")
    outcome = _carry_out(name, "unhide", preview, "restored")
    done = words.did.format(counted(len(outcome["restored"]), words.noun))
    _show(outcome, done if chosen else "There is nothing to undo, so nothing was changed.", as_json)


@app.command()
def hidden(name: SiteName, as_json: JsonFlag = False) -> None:
    """List what Tagveil has made private, newest first."""
    entries = _call(name, "journal")
    if as_json:
        print_json(entries)
    elif entries:
        print_table(
            ["State", "By", "Title", "URL", "Note"],
            [
                (_STATES.get(e["state"], e["state"]), _CAUSES[e["cause"]], e["title"], e["url"], e["detail"])
                for e in entries
            ],
        )
        warn(f"To publish one, run `tagveil unhide {name} --url URL`.")
    else:
        say(f"Tagveil has hidden nothing on {name}.")
