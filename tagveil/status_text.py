"""The status, in words."""

import math
import time
from typing import Any

from tagveil.terminal import say


def _when(at: float | None) -> str:
    return "never" if at is None else time.strftime("%Y-%m-%d %H:%M", time.localtime(at))


def show_status(status: dict[str, Any]) -> None:
    if status["running"]:
        say(f"The proxy is running on 127.0.0.1:{status['ports']['proxy']}.")
    else:
        say("The proxy is not running, so nothing is being watched. Start it with `tagveil run`.")
    for problem in status["problems"]:
        say(f"Problem: {problem}")
    if not status["sites"]:
        say("No sites yet. Add one: tagveil site add links --kind shaarli --url https://links.example.org")
    for name, site in status["sites"].items():
        say(f"\n{name}: {site['label']} at {site['url']}")
        for label, text in _lines(site, status):
            say(f"  {label:<9} {text}")


def _lines(site: dict[str, Any], status: dict[str, Any]) -> list[tuple[str, str]]:
    problems = [("Problem", problem) for problem in site["problems"]]
    if not site["own"]:
        return [
            ("Mode", f"{site['mode']}, for the population: {site['population_posts_seen']} posts seen"),
            *problems,
        ]
    hidden_from = "visitors" if site["audience"] == "public" else "the site's operator"
    lines = [
        ("Mode", f"{site['mode']}; the risk is as seen by {hidden_from}"),
        *_risk(site, status["threshold_bits"]),
        (
            "Tags",
            f"{site['real_tags']:,} real and {site['decoy_tags']:,} decoy, from {site['bookmarks']:,} real bookmarks; "
            f"{site['uncategorised_share']:.0%} of your tags have no category and do not count",
        ),
        *_decoys(site),
    ]
    login = (
        ""
        if not (status["running"] and site["uses_login"])
        else "logged in; "
        if site["connected"]
        else "no login seen; "
    )
    lines.append(
        (
            "Health",
            f"{login}last save seen: {_when(site['last_bookmark_at'])}; history read: {_when(site['synced_at'])}",
        )
    )
    lines += [(label.capitalize(), site[label]) for label in ("activity", "paused", "warning") if site[label]]
    return lines + [line for line in problems if line[1] != site["paused"]]


def _risk(site: dict[str, Any], threshold: float) -> list[tuple[str, str]]:
    if site["collecting"]:
        return [
            (
                "Risk",
                f"still collecting: {site['tags_needed']} more tags are needed for the figure to mean anything",
            )
        ]
    without = f" ({site['actual_risk_bits']:.2f} without decoys)" if site["decoy_tags"] else ""
    lines = [
        (
            "Risk",
            f"{site['apparent_risk_bits']:.2f} bits{without}, against a threshold of {threshold:g}; "
            f"more unusual than {min(site['more_unusual_than'], 0.99):.0%} of reference users",
        )
    ]
    for category in site["leading_categories"]:
        yours, theirs = site["apparent_profile"][category], site["population"][category]
        shares = f"{yours:.0%} of your tags, against the population's {theirs:.0%}"
        lines.append(("", f"{category} adds {site['risk_terms'][category]:.2f} bits: {shares}"))
    return lines


def _decoys(site: dict[str, Any]) -> list[tuple[str, str]]:
    lines, plan, owed = [], site["plan"], site["owed"]
    if site["decoys"]:
        lines.append(("Decoys", ", ".join(f"{count} {state}" for state, count in site["decoys"].items())))
    if owed is None:
        return lines
    if plan and not site["collecting"]:
        text = f"{site['strategy']} at a rate of {site['rate']:.0%} can reach {plan['risk_bits']:.2f} bits"
        if site["exclude"]:
            text += f"; excluding {', '.join(site['exclude'])} costs {plan['exclusion_cost_bits']:.2f} bits"
        lines.append(("Plan", plan["warning"] or text))
    if owed["posts"]:
        days = f", over about {math.ceil(owed['days']):,} day(s)" if owed["days"] else ""
        due = f"; the next at about {_when(site['next_decoy_at'])}" if site["next_decoy_at"] else ""
        lines.append(("Owed", f"about {owed['posts']:,} decoys{days}{due}"))
    return lines
