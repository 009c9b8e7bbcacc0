"""`tagveil review`."""

import re
import sys
from typing import Annotated, Any, Literal

import typer

from profiles.errors import TagveilError
from profiles.phrases import counted, short
from tagveil.terminal import JsonFlag, SiteName, print_json, repeatable, say, warn

app = typer.Typer()

type Round = dict[str, Any]

_PROMPT = "Which give it away? Numbers (1 3 5-7), a for all, n for none, b to go back, q to stop"


@app.command()
def review(
    name: SiteName,
    matter: Annotated[
        str | None,
        typer.Option(metavar="WORDS", help="What to look for. Left out: your most personal bookmarks."),
    ] = None,
    about: Annotated[list[str] | None, repeatable("--about", "URL", "This bookmark gives it away.")] = None,
    unrelated: Annotated[
        list[str] | None, repeatable("--unrelated", "URL", "This one does not, and stays public.")
    ] = None,
    forget: Annotated[
        list[str] | None, repeatable("--forget", "URL", "Take back the answer for this one.")
    ] = None,
    start_again: Annotated[
        bool, typer.Option("--start-again", help="Erase this review's earlier answers first.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Go through the bookmarks that may give a private matter away, ten at a time."""
    from tagveil import matters
    from tagveil.control import call, showing_activity, site_path

    if unread := call("GET", site_path(name, "/unread")):
        warn(f"The language model must read {counted(unread, 'bookmark')} first. It reads each only once.")
    id = matters.UNNAMED if matter is None else matters.find([matter], adding=True)[0]["id"]
    path = site_path(name, f"/review/{id}")
    answers = {"about": about or [], "unrelated": unrelated or [], "forget": forget or []}
    with showing_activity(name):
        if start_again:
            call("DELETE", path)
        state = _send(path, answers)
    if as_json:
        print_json(state)
        return
    flag = f"--matter {matters.quoted(state['words'])}" if state["words"] else ""
    command = f"tagveil review {name} {flag}".strip()
    if sys.stdin.isatty() and not any(answers.values()):
        state = _ask_in_rounds(path, state)
        if state["worth_going_on"]:
            say(f"\nYour answers are kept. To go on: `{command}`")
    else:
        _show(state)
        if state["next"]:
            say(f"\nTo answer: `{command} --about URL --unrelated URL`")
    exposed = sum(each["public"] for each in state["about"])
    say(f"You have ticked {len(state['about']):,} of {state['looked']:,}. Of those, {exposed:,} are public.")
    if exposed or (state["looked"] and not state["hidden"]):
        say(f"To hide them, with a margin: `tagveil hide {name} {flag or '--reviewed'}`")


def _send(path: str, answers: dict[str, list[str]]) -> Round:
    from tagveil.control import call

    state: Round = call("POST", path, answers, query={"wait": True})
    return state


def _show(state: Round) -> None:
    say(f"\n{state['advice']}\n")
    for number, each in enumerate(state["next"], 1):
        tags = f"  [{short(', '.join(each['tags']), 60)}]" if each["tags"] else ""
        say(f"{number:>3}. {short(each['title'], 300) or '(no title)'}{tags}\n     {each['url']}")


def _ask_in_rounds(path: str, state: Round) -> Round:
    earlier: list[list[str]] = []
    while state["next"]:
        _show(state)
        urls = [each["url"] for each in state["next"]]
        reply = _ask(len(urls), may_go_back=bool(earlier))
        if reply == "stop":
            return state
        if reply == "back":
            state = _send(path, {"forget": earlier.pop()})
            continue
        earlier.append(urls)
        about = [url for number, url in enumerate(urls, 1) if number in reply]
        state = _send(path, {"about": about, "unrelated": [url for url in urls if url not in about]})
        if state["next"] and not state["worth_going_on"]:
            say(f"\n{state['advice']}")
            if not _go_on():
                return state
    say(f"\n{state['advice']}")
    return state


def _go_on() -> bool:
    try:
        return typer.confirm("Look at ten more all the same?", err=True)
    except typer.Abort:
        return False


def _ask(count: int, *, may_go_back: bool) -> set[int] | Literal["stop", "back"]:
    """Enter alone is no answer, since a second press by mistake would pass over ten unread."""
    while True:
        try:
            typed = typer.prompt(f"\n{_PROMPT}", err=True).strip().lower()
        except typer.Abort:
            return "stop"
        if typed in ("q", "quit", "stop"):
            return "stop"
        if typed not in ("b", "back"):
            try:
                return numbers_in(typed, count)
            except TagveilError as error:
                warn(str(error))
        elif may_go_back:
            return "back"
        else:
            warn("This is the first round of this sitting. `--forget URL` takes back an earlier answer.")


def numbers_in(typed: str, count: int) -> set[int]:
    if typed in ("n", "none", "0"):
        return set()
    if typed in ("a", "all"):
        return set(range(1, count + 1))
    numbers: set[int] = set()
    for part in re.split(r"[\s,;]+", re.sub(r"\s*-\s*", "-", typed).strip(" ,;")):
        span = re.fullmatch(r"(\d{1,2})(?:-(\d{1,2}))?", part)
        first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
        if not 1 <= first <= last <= count:
            raise TagveilError(f"Give numbers from 1 to {count} with spaces between them, and not {part!r}.")
        numbers.update(range(first, last + 1))
    return numbers
