"""Real histories, with their addresses and titles: one file for each account."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

from forgery.account import host_of
from forgery.safety import LONGEST_NOTES
from forgery.supply.sources import is_shunned
from lab.folksonomy import Folksonomy
from lab.simulation.tables import columns_of, rows_of
from profiles.errors import TagveilError
from profiles.exports import read_export
from profiles.exports.entries import clean_tags
from profiles.findings.detector import LEAST_WORDS
from profiles.posts import Post
from profiles.spelling import words_of

NEWEST = 400
FEWEST = 40


def load_histories(paths: Sequence[Path]) -> Folksonomy:
    """The newest tagged and dated bookmarks of each. Their times choose the pages, and are not attacked."""
    if len({path.name for path in paths}) < max(2, len(paths)):
        raise TagveilError(
            "Give two or more histories, with different names: the attacker is scored on accounts that it never saw."
        )
    accounts = {}
    for path in paths:
        is_table = ".tsv" in path.suffixes and "notes_length" in columns_of(path)
        posts = _table(path) if is_table else read_export(path).posts
        usable = [post for post in posts if post.tag_keys and post.saved_at and host_of(post.url)]
        if len(usable) < FEWEST:
            raise TagveilError(f"{path} has {len(usable)} bookmarks with tags and a date. It needs {FEWEST}.")
        accounts[path.name] = sorted(usable, key=lambda post: post.saved_at or 0.0)[-NEWEST:]
    return Folksonomy(", ".join(accounts), accounts, dated=True)


def beyond_decoys(posts: Sequence[Post]) -> float:
    """The share of these bookmarks that the safety rules keep nearly all decoys from resembling."""
    return fmean(
        "?" in post.url
        or is_shunned(host_of(post.url))
        or len(words_of(post.title)) < LEAST_WORDS
        or len(post.notes) > LONGEST_NOTES
        for post in posts
    )


def _table(path: Path) -> list[Post]:
    posts = []
    for number, row in rows_of(path):
        try:
            time = datetime.fromisoformat(row["time"])
            saved_at = time.replace(tzinfo=time.tzinfo or UTC).timestamp()
            notes = "x" * min(int(row["notes_length"]), 100_000)
            posts.append(
                Post(row["url"], row["title"], clean_tags(row["tags"].split(",")), notes, True, saved_at)
            )
        except (KeyError, ValueError):
            raise TagveilError(
                f"{path}, line {number}: a row needs a url, title, tags, time (2024-12-31T12:00:00Z) and notes_length."
            ) from None
    return posts
