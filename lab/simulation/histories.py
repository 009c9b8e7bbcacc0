"""Reads one real history: an export, or a table of url, title, tags, time and notes_length."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from lab.simulation.tables import columns_of, rows_of
from profiles.errors import TagveilError
from profiles.exports import read_export
from profiles.exports.entries import clean_tags
from profiles.posts import Post


def load_history(path: Path) -> Sequence[Post]:
    is_table = ".tsv" in path.suffixes and "notes_length" in columns_of(path)
    return _table(path) if is_table else read_export(path).posts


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
