"""The status, in words."""

from collections.abc import Iterator
from typing import Any

from profiles.phrases import counted, span, when
from tagveil.terminal import say

_STATES = {"adopted": "kept as yours", "dropped": "never stored"}


def show_status(status: dict[str, Any]) -> None:
    for name, site in status["sites"].items():
        say(f"{name}: {site['label']} at {site['url']}")
        for label, text in _lines(name, site, status):
            say(f"  {label:<9} {text}")
        say()
    if not status["sites"]:
        say("No sites yet. Add one with `tagveil site add links --url ADDRESS`.")
    for line in _feeds(status["feeds"]):
        say(line)
    # A running Tagveil lists a failed download among its problems.
    if status["model"]["state"] != "ready" and not (
        status["running"] and status["model"]["state"] == "failed"
    ):
        say(status["model"]["text"])
    if status["running"]:
        say(f"Tagveil is running, with its proxy on 127.0.0.1:{status['ports']['proxy']}.")
    else:
        say("Tagveil is not running, so nothing is being watched. Start it with `tagveil run`.")
    for problem in status["problems"]:
        say(f"Problem: {problem}")


def _feeds(feeds: list[dict[str, Any]]) -> Iterator[str]:
    yield from (f"Your feed {feed['name']}: {feed['outcome']}." for feed in feeds if feed["added"])
    if stock := [feed["pages"] for feed in feeds if not feed["added"]]:
        empty = f"; {stock.count(0)} gave none" if 0 in stock else ""
        giving = counted(len(stock) - stock.count(0), "feed")
        yield f"Decoys can draw on {counted(sum(stock), 'page')} from {giving}{empty}."


def _lines(name: str, site: dict[str, Any], status: dict[str, Any]) -> list[tuple[str, str]]:
    problems = [("Problem", problem) for problem in site["problems"] if problem != site["paused"]]
    notes = [(label.capitalize(), site[label]) for label in ("activity", "paused") if site[label]]
    if not site["own"]:
        seen = f"{site['mode']}, for the population: {site['population_posts_seen']} posts seen"
        return [("Mode", seen), *notes, *problems]
    viewer = (
        "visitors" if site["audience"] == "public" else "whoever runs the site, private bookmarks included"
    )
    return [
        *problems,
        *_verdict(site),
        *_risk(site, status["threshold_bits"]),
        ("Mode", f"{site['mode']}; findings and risk are as seen by {viewer}"),
        ("Counted", _counted(site)),
        *_hiding(name, site),
        *_decoys(site),
        ("Health", _health(site, status["running"])),
        *notes,
        *_next_steps(site),
    ]


def _verdict(site: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Verdict", f"{site['verdict']['headline']}."
    yield "", site["verdict"]["text"]
    findings = site["findings"]
    if findings["topics"]:
        yield "Findings", ", ".join(f"{each['label']} {each['count']:,}" for each in findings["topics"])
    if site["coverage"] and (findings["unscanned"] or not findings["topics"]):
        yield "Read", " ".join(site["coverage"])


def _next_steps(site: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for number, step in enumerate(site["advice"]):
        yield "" if number else "Next", step["text"]
        yield from (("", f"  `{command}`") for command in step["commands"])


def _counted(site: dict[str, Any]) -> str:
    bookmarks, tags = counted(site["all_bookmarks"], "bookmark"), counted(site["all_tags"], "tag")
    if site["audience"] == "public":
        bookmarks, tags = (
            f"{site['bookmarks']:,} public of {bookmarks}",
            counted(site["all_tags"], "public tag"),
        )
    decoys = f"; {counted(site['decoy_tags'], 'decoy tag')}" if site["decoy_tags"] else ""
    return f"{bookmarks}; {tags}, {site['real_tags']:,} of them with a category{decoys}"


def _hiding(name: str, site: dict[str, Any]) -> Iterator[tuple[str, str]]:
    hiding = site["hiding"]
    noun, done = ("post", "taken down") if hiding["takes_down"] else ("bookmark", "made private")
    parts = [
        hiding["hidden"] and f"{counted(hiding['hidden'], noun)} {done}",
        hiding["pending"] and f"{counted(hiding['pending'], 'change')} still to be made",
    ]
    if any(parts):
        yield "Hidden", "; ".join(filter(None, parts))
    if rules := list(_rules(site)):
        state = "Not in force now: " if site["unchecked"] else "Kept private: "
        yield "New saves", state + "; ".join(rules)
    if hiding["caught"]:
        caught = counted(hiding["caught"], "new bookmark")
        yield (
            "Caught",
            f"{caught} kept private. See `tagveil hidden {name}`.",
        )


def _rules(site: dict[str, Any]) -> Iterator[str]:
    if site["keep_private"]:
        yield f"those about {', '.join(site['keep_private'])}"
    if site["guarded_matters"]:
        yield f"those close to {counted(site['guarded_matters'], 'hidden matter')}"
    if site["only_public"] is not None:
        yield f"all but those tagged {' or '.join(site['only_public'])}" if site["only_public"] else "all"


def _health(site: dict[str, Any], running: bool) -> str:
    parts = [
        f"last save noticed: {when(site['last_bookmark_at'])}",
        f"history read: {when(site['synced_at'])}",
    ]
    if site["has_token"] and site["connected"]:
        parts.insert(0, "connected by token")
    elif running and site["uses_login"]:
        parts.insert(0, "logged in" if site["connected"] else "no login seen")
    return "; ".join(parts)


def _risk(site: dict[str, Any], threshold: float) -> list[tuple[str, str]]:
    if site["collecting"]:
        return [
            (
                "Risk",
                f"still collecting: {site['tags_needed']} more tags are needed for the figure to mean anything",
            )
        ]
    without = f" ({site['actual_risk_bits']:.2f} without decoys)" if site["decoy_tags"] else ""
    text = f"{site['apparent_risk_bits']:.2f} bits{without}, against a threshold of {threshold:g}"
    if site["more_unusual_than"] is not None:
        text += f"; more unusual than {min(site['more_unusual_than'], 0.99):.0%} of reference users"
    lines = [("Risk", text)]
    for category in site["leading_categories"]:
        yours, theirs = site["apparent_profile"][category], site["population"][category]
        crowd = f"{theirs:.0%}" if theirs >= 0.005 else "under 1%"
        shares = f"{yours:.0%} of your tags, against {crowd} of the population's"
        lines.append(("", f"{category} adds {site['risk_terms'][category]:.2f} bits: {shares}"))
    return lines


def _decoys(site: dict[str, Any]) -> Iterator[tuple[str, str]]:
    ahead, owed = site["outlook"], site["owed"]
    if site["decoys"]:
        yield (
            "Decoys",
            ", ".join(f"{count} {_STATES.get(state, state)}" for state, count in site["decoys"].items()),
        )
    if site["mode"] not in ("suggest", "forge"):
        return
    if owed is None:
        yield "To post", f"not drafted yet{_pace(site)}"
        return
    if not site["collecting"]:
        rate = "just enough" if site["rate"] == "auto" else f"a rate of {site['rate'] * 100:g}%"
        yield "Plan", f"{rate}, which ends at {ahead['risk_bits']:.2f} bits"
    if owed["posts"]:
        yield "To post", f"{counted(owed['posts'], 'decoy')}{_pace(site)}"
    elif ahead["end"] != "no_pages":
        yield "To post", "nothing: done for now"


def _pace(site: dict[str, Any]) -> str:
    if not site["daily_cap"]:
        return "; none will be posted, since the daily cap is 0"
    if not site["connected"]:
        return "; none can go out until the proxy has a login or a token"
    days = f", {span(site['owed']['days'])}" if site["owed"] else ""
    due = site["next_decoy_at"] and not site["paused"]
    return days + (f"; the next at about {when(site['next_decoy_at'])}" if due else "")
