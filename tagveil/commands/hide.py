"""`tagveil hide`, `unhide` and `hidden`."""

import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any, NamedTuple

import typer

from profiles.errors import TagveilError
from profiles.phrases import counted, short
from tagveil.terminal import (
    JsonFlag,
    SiteName,
    YesFlag,
    confirm,
    print_json,
    print_table,
    read_rate,
    repeatable,
    say,
    warn,
)

app = typer.Typer()


def _date(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="DATE", help=f"{text}, written as 2021, 2021-03 or 2021-03-25.")


Texts = list[str] | None
Matters = Annotated[Texts, repeatable("--matter", "WORDS", "Those of this matter: its ticks and its margin.")]
Reviewed = Annotated[bool, typer.Option("--reviewed", help="The same, for the review with no matter.")]
Topics = Annotated[Texts, repeatable("--topic", "TOPIC", "The findings of this topic, or of `all` topics.")]
Tags = Annotated[Texts, repeatable("--tag", "TAG", "Those with this tag.")]
Urls = Annotated[Texts, repeatable("--url", "URL", "The one with this address.")]
Hosts = Annotated[Texts, repeatable("--host", "HOST", "Those on this host, or on one below it.")]
Searches = Annotated[
    Texts, repeatable("--search", "WORDS", "Those with all these words in title, address or tags.")
]
Before = Annotated[str | None, _date("--before", "Only those saved before this date")]
After = Annotated[str | None, _date("--after", "Only those saved on or after this date")]
ExceptTags = Annotated[Texts, repeatable("--except-tag", "TAG", "Leave alone those with this tag.")]
ExceptHosts = Annotated[Texts, repeatable("--except-host", "HOST", "Leave alone those on this host.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="List them, and change nothing.")]

type Reply = dict[str, Any]

_STATES = {"waiting": "to be hidden", "hiding": "to be hidden", "restored": "public again"}
_STATES |= {"returning": "to be published", "restoring": "to be published", "deleted": "deleted on the site"}
_CAUSES = {
    "chosen": "you",
    "arrived": "a rule, afterwards",
    "caught": "a rule",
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
    from tagveil import matters

    given = context.params
    keys = ("tags", "urls", "hosts", "searches", "before", "after", "except_tags", "except_hosts")
    choice = {key: given[key] for key in keys if given[key] not in (None, (), [])}
    if typed := given["topics"]:
        choice["topics"] = [part for text in typed for part in text.split(",") if part.strip()] or typed
    if given["every"]:
        choice["all"] = True
    ids = [each["id"] for each in matters.find(given["matters"] or ())]
    if given["reviewed"]:
        ids.append(matters.UNNAMED)
    if ids:
        choice["matters"] = list(dict.fromkeys(ids))
    return choice


def _margin(typed: str | None, choice: Reply) -> Reply:
    if typed is None:
        return {}
    if "matters" not in choice:
        raise TagveilError("--margin goes with --matter or --reviewed, so nothing was changed.")
    with suppress(TagveilError):
        share = read_rate(typed)
        if 0 <= share <= 1:
            return {"margin": share}
    raise TagveilError(f"--margin takes a share from 0 to 1, such as 0.2 or 20%, and not {typed!r}.")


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


def _carry_out(name: str, action: str, preview: Reply, *, ask: bool, **more: object) -> Reply:
    done_as, urls = (
        "hidden" if action == "hide" else "restored",
        [each["url"] for each in preview["bookmarks"]],
    )
    outcome: Reply = {
        done_as: [],
        "skipped": preview["skipped"],
        "altered": [],
        "unsent": [],
        "left": 0,
        "message": "",
        "failed": False,
    }
    while urls or more.get("matters") or (action == "unhide" and more.get("hide")):
        part = _wait_for(name, action, {"urls": urls} | more)
        outcome = part | {key: outcome[key] + part[key] for key in (done_as, "skipped", "altered")}
        urls = part["unsent"]
        if not (urls and ask and sys.stdin.isatty()):
            break
        if not typer.confirm(f"{part['message']} Carry on with the other {len(urls):,}?", err=True):
            break
        more |= {"hide": part["hide"]} if action == "hide" else {}
    if outcome["unsent"]:
        outcome["message"] += f" To do the other {len(urls):,}, run this command again."
    return outcome


def _wait_for(name: str, action: str, body: Reply) -> Any:
    from tagveil.control import StoppedError, showing_activity

    try:
        with showing_activity(name):
            return _call(name, action, body)
    except KeyboardInterrupt:
        _call(name, "stop", {})
        raise TagveilError(f"Stopped. `tagveil hidden {name}` shows how far it got.") from None
    except StoppedError as error:
        raise TagveilError(
            f"{error} It will then carry on with this by itself: see `tagveil hidden {name}`."
        ) from None


def _password(preview: Reply, *, wanted: bool, ask: bool) -> Reply | None:
    offer = preview["offer_password"]
    if offer and not wanted:
        if not (ask and sys.stdin.isatty()):
            warn(f"{offer} To give it, add --log-in.")
            return None
        wanted = typer.confirm(f"{offer} Log in?", default=True, err=True)
    if not (wanted and preview["bookmarks"]):
        return None
    return {
        "user": typer.prompt("Your name on the site", err=True),
        "password": typer.prompt("Password", hide_input=True, err=True),
    }


def _show(outcome: Reply, sentence: str, as_json: bool) -> None:
    if as_json:
        print_json(outcome)
    else:
        say(sentence)
        if outcome.get("visitor"):
            say(outcome["visitor"]["text"])
        for skip in outcome["skipped"]:
            say(f"Skipped {skip['url']}: {skip['reason']}")
        for each in outcome.get("altered", ()):
            say(f"Check {each['url']}: {each['reason']}")
        if any(skip["changed"] for skip in outcome["skipped"]):
            say("To publish the changed ones as they now stand, run this again with --anyway.")
    if outcome.get("failed"):
        raise TagveilError(outcome["message"])


def _agrees(name: str, question: str, flags: str, *, ask: bool) -> bool:
    """`--yes` agrees to the hiding, and to no change of settings."""
    if ask and sys.stdin.isatty():
        return typer.confirm(question, err=True)
    warn(f"{question} Run `tagveil site set {name} {flags}`.")
    return False


def _follow_up(name: str, preview: Reply, hide: int | None, *, ask: bool) -> None:
    from tagveil.control import call, site_path, site_status

    question = "Switch the audience to public, so that findings and risk follow what visitors see?"
    if preview["offer_public_audience"] and _agrees(name, question, "--audience public", ask=ask):
        call("PATCH", site_path(name), {"audience": "public"})
    if new := preview["offer_keep_private"]:
        topics = [*site_status(name)["keep_private"], *new]
        question = f"Save new bookmarks about {' and '.join(new)} as private from now on?"
        if not _agrees(name, question, f"--keep-private {','.join(topics)}", ask=ask):
            return
        if hide:
            _call(name, "rule", {"hide": hide, "topics": new})
        else:
            call("PATCH", site_path(name), {"keep_private": topics})


@app.command()
def hide(
    context: typer.Context,
    name: SiteName,
    matters: Matters = None,
    reviewed: Reviewed = False,
    margin: Annotated[
        str | None,
        typer.Option(
            metavar="SHARE",
            help="With a matter, the share of your other public bookmarks to hide as well, likeliest first. "
            "Default: 0.2.",
        ),
    ] = None,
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
    log_in: Annotated[
        bool,
        typer.Option(
            "--log-in", help="Ask for your Shaarli password, to hide many in one write. It is not kept."
        ),
    ] = False,
    dry_run: DryRun = False,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Make bookmarks private on the site, after showing you which. On Bluesky, take posts down."""
    from tagveil.control import showing_activity

    choice = _choice(context)
    choice |= _margin(margin, choice)
    if not (_chooses(choice) or to_threshold):
        raise TagveilError(
            "Say what to hide, with --matter, --topic, --tag, --url, --host, --search, --to-threshold or --all."
        )
    with showing_activity(name):
        preview = _call(name, "preview", choice | {"to_threshold": to_threshold})
    chosen, words = preview["bookmarks"], _WORDS["hide", preview["takes_down"]]
    if chosen and preview["cannot"] and not dry_run:
        raise TagveilError(preview["cannot"])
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
    ids = choice.get("matters", [])
    if ids and not (chosen or yes):
        confirm(f"There is nothing to hide just now. Check new saves on {name} for it all the same?")
    password = _password(preview, wanted=log_in, ask=not yes)
    apart = [each["url"] for each in chosen if ids and not each["for_matters"]]
    outcome = _carry_out(name, "hide", preview, ask=not yes, password=password, matters=ids, apart=apart)
    done = words.did.format(counted(len(outcome["hidden"]), words.noun))
    outcome["undo"] = f"tagveil unhide {name} --hide {outcome['hide']}" if outcome["hidden"] else None
    undo = f" To undo just this, run `{outcome['undo']}`." if outcome["undo"] else ""
    outcome["notices"] = preview["notices"]
    nothing = ". New saves are checked for it." if ids else ", so nothing was changed."
    _show(outcome, done + undo if chosen else f"No public bookmark was chosen{nothing}", as_json)
    _follow_up(name, preview, outcome.get("hide"), ask=not yes)


@app.command()
def unhide(
    context: typer.Context,
    name: SiteName,
    matters: Matters = None,
    reviewed: Reviewed = False,
    topics: Topics = None,
    tags: Tags = None,
    urls: Urls = None,
    hosts: Hosts = None,
    searches: Searches = None,
    every: Annotated[
        bool, typer.Option("--all", help="All that you hid, and none that a rule for new saves did.")
    ] = False,
    number: Annotated[
        int | None,
        typer.Option(
            "--hide", metavar="N", min=1, help="Undo that one hide, and any rule that was set with it."
        ),
    ] = None,
    anyway: Annotated[
        bool, typer.Option("--anyway", help="Also those that have changed since they were hidden.")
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
    whole_hide = None if choice else number
    choice |= {"hide": number} if number else {}
    if not _chooses(choice):
        raise TagveilError(
            "Say what to make public again, with --hide, --matter, --topic, --tag, --url, --host, --search or --all."
        )
    preview = _call(name, "unhide/preview", choice | {"anyway": anyway})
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
    # With part of a matter left hidden by an exception or a date, new saves are still checked for it.
    narrowed = choice.keys() & {"before", "after", "except_tags", "except_hosts", "hide"}
    ids = [] if narrowed else choice.get("matters", [])
    outcome = _carry_out(name, "unhide", preview, ask=not yes, hide=whole_hide, anyway=anyway, matters=ids)
    done = words.did.format(counted(len(outcome["restored"]), words.noun))
    if removed := outcome.get("rule_removed"):
        done += f" New bookmarks about {' and '.join(removed)} are no longer kept private."
    if ended := outcome.get("matters_ended"):
        done += f" New saves are no longer checked for {counted(len(ended), 'matter')}."
    changed = chosen or removed or ended
    _show(outcome, done if changed else "There is nothing to undo, so nothing was changed.", as_json)


def _row(entry: Reply, *, still_public: bool) -> list[object]:
    return [
        "STILL PUBLIC" if still_public else _STATES.get(entry["state"], entry["state"]),
        f"you, hide {entry['hide']}" if entry["hide"] else _CAUSES[entry["cause"]],
        ", ".join(entry["topics"]),
        time.strftime("%Y-%m-%d %H:%M", time.localtime(entry["at"])),
        entry["title"],
        entry["url"],
        f"{entry['detail']} {entry['altered']}".strip(),
    ]


@app.command()
def hidden(name: SiteName, as_json: JsonFlag = False) -> None:
    """List what Tagveil has made private, newest first."""
    entries = _call(name, "journal")
    if as_json:
        print_json(entries)
    elif entries:
        public = {each["id"] for each in _call(name, "still-public")}
        rows = (_row(each, still_public=each["id"] in public) for each in entries)
        print_table(["State", "By", "Topic", "When", "Title", "URL", "Note"], rows)
        warn(f"To publish one, run `tagveil unhide {name} --url URL`. To undo a hide, use --hide N.")
    else:
        say(f"Tagveil has hidden nothing on {name}.")
