"""What `tagveil sanitise` prints."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from lab.sanitise.history import Combination, History
from lab.sanitise.ranking import Finding
from profiles.exports import Export
from profiles.phrases import counted, listed, short
from profiles.posts import Post
from tagveil.report.prose import heading, paragraph
from tagveil.terminal import print_table, say

if TYPE_CHECKING:  # the solver takes a while to import, and a listing does without it
    from lab.sanitise.job import Sanitised


def _name(tags: Combination) -> str:
    return (" + " if any("+" in tag for tag in tags) else "+").join(tags)


def _summary_json(export: Export, history: History) -> dict[str, object]:
    return {
        "format": export.format,
        "bookmarks": len(export.posts),
        "skipped": export.skipped,
        "period": history.period,
    }


def listing_json(export: Export, history: History, findings: Sequence[Finding]) -> dict[str, object]:
    return _summary_json(export, history) | {"combinations": [asdict(finding) for finding in findings]}


def result_json(export: Export, history: History, result: "Sanitised", out: Path | None) -> dict[str, object]:
    effects = result.effects
    return _summary_json(export, history) | {
        "out": str(out) if out else None,
        "threshold": result.threshold,
        "hidden": [_change_json(*pair) for pair in effects.targets],
        "tags_removed": _removed(result),
        "fewest_possible": result.fewest,
        "changes": [
            {
                "url": change.post.url,
                "title": change.post.title,
                "removed": change.removed,
                "kept": change.kept,
            }
            for change in result.changes
        ],
        "side_effects": {
            "watched": effects.others_watched,
            "weakened": [_change_json(*pair) for pair in effects.others_weakened],
            "untagged_bookmarks": effects.untagged_bookmarks,
            "lost_tags": effects.lost_tags,
        },
        "still_visible": {
            "tag_uses": effects.remaining_uses,
            "text_uses": effects.text_uses,
            "other_spellings": effects.other_spellings,
            "mentions": [{"tags": tags, "urls": urls} for tags, urls in effects.mentions.items() if urls],
            "combinations": [asdict(finding) for finding in effects.highest],
            "private_bookmarks": sum(not post.public for post in export.posts),
            "unread_files": result.unread_members,
        },
    }


def _change_json(before: Finding, after: Finding) -> dict[str, object]:
    return {"tags": before.tags, "score_before": before.score, "score_after": after.score}


def _removed(result: "Sanitised") -> int:
    return sum(len(change.removed) for change in result.changes)


def _introduce(export: Export, history: History) -> None:
    together = "on one bookmark" if history.period == "bookmark" else f"within one {history.period}"
    paragraph(
        f"{counted(len(export.posts), 'bookmark')} ({export.format}). Tags count as combined when they are "
        f"used {together}. A combination's score is its tags' uses there, times their rarity in bits."
    )


def print_listing(export: Export, history: History, findings: Sequence[Finding]) -> None:
    _introduce(export, history)
    say()
    if not findings:
        say("There are no such combinations of tags in this export.")
        return
    print_table(
        ("", "Combination", "Score", "Periods", "Bookmarks with all"),
        [
            (rank, _name(found.tags), f"{found.score:,}", f"{found.periods:,}", f"{found.bookmarks:,}")
            for rank, found in enumerate(findings, start=1)
        ],
    )
    say()
    paragraph('To hide some in a copy, add --hide "a+b" or --top N, and --out FILE.')


def print_result(export: Export, history: History, result: "Sanitised") -> None:
    _introduce(export, history)
    say()
    print_table(
        ("Combination", "Score", "Periods", "Bookmarks with all"),
        [
            (
                _name(old.tags),
                f"{old.score:,} to {new.score:,}",
                f"{old.periods:,} to {new.periods:,}",
                f"{old.bookmarks:,} to {new.bookmarks:,}",
            )
            for old, new in result.effects.targets
        ],
    )
    heading("Changes")
    if result.changes:
        _print_changes(result)
        heading("Side effects")
        for line in _side_effects(result):
            paragraph(line, bullet=True)
    else:
        say("None is needed: every combination is already below the threshold.")
    heading("What an observer can still see")
    for line in _still_visible(export, result):
        paragraph(line, bullet=True)


def _print_changes(result: "Sanitised") -> None:
    claim = (
        "No smaller number will do." if result.fewest else "The search ran out of time, so fewer might do."
    )
    paragraph(
        f"The copy lacks {counted(_removed(result), 'tag')}, on {counted(len(result.changes), 'bookmark')}. "
        + claim
    )
    say()
    print_table(
        ("Saved", "Bookmark", "Removed", "Kept"),
        [
            (_day(change.post), change.post.url, ", ".join(change.removed), ", ".join(change.kept))
            for change in result.changes
        ],
    )


def _day(post: Post) -> str:
    return "" if post.saved_at is None else f"{datetime.fromtimestamp(post.saved_at, UTC):%Y-%m-%d}"


def _side_effects(result: "Sanitised") -> Iterator[str]:
    effects = result.effects
    gone = [_name(old.tags) for old, new in effects.others_weakened if not new.score]
    if effects.others_watched:
        yield (
            f"Other top pairs that score less: {len(effects.others_weakened)} of {effects.others_watched}."
            + (f" Gone altogether: {listed(gone)}." if gone else "")
        )
    yield f"Bookmarks left with no tag: {effects.untagged_bookmarks:,}."
    if effects.lost_tags:
        yield f"Tags that no bookmark has any more: {listed(effects.lost_tags)}."


def _still_visible(export: Export, result: "Sanitised") -> Iterator[str]:
    effects = result.effects
    private = sum(not post.public for post in export.posts)
    yield "Every URL, title, note, folder and date" + (
        f", including those of {counted(private, 'private bookmark')}." if private else "."
    )
    if apart := [f"{tag} ({uses:,})" for tag, uses in effects.remaining_uses.items() if uses]:
        yield f"Each tag's other uses, which show the same interests one by one: {listed(apart)}."
    if words := [f"{tag} ({n:,})" for tag, n in effects.text_uses.items() if n > effects.remaining_uses[tag]]:
        yield f"Each tag as a word anywhere in the file, saved articles and other fields included: {listed(words)}."
    if effects.other_spellings:
        yield f"Other spellings, which you can hide too: {listed(effects.other_spellings)}."
    for tags, urls in effects.mentions.items():
        if urls:
            yield (
                f"The words of {_name(tags)}, in the URL, title, notes, folders and tags of "
                f"{counted(len(urls), 'bookmark')}: {listed([short(url, 100) for url in urls], most=2)}"
            )
    if effects.highest:
        leaders = [f"{_name(found.tags)} ({found.score:,})" for found in effects.highest]
        yield f"The pairs that now score highest: {listed(leaders)}."
    if result.unread_members:
        yield f"Other files in the ZIP, copied as they are: {listed(result.unread_members)}."
    yield "What was removed, if they have the original or can see your account."
