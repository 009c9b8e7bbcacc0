"""Reads accounts whose private facts are known, and the real histories to mix them into."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from lab.simulation.tables import columns_of, rows_of
from profiles.errors import TagveilError
from profiles.exports.entries import clean_tags
from profiles.matters.words import checked_words
from profiles.posts import Post

_FACTS, _BOOKMARKS = "facts.tsv", "bookmarks.tsv"
_KINDS = ("direct", "indirect", "harmless")


@dataclass
class Fact:
    words: str  # as its owner would name it
    clues: list[Post] = field(default_factory=list)
    direct: set[str] = field(default_factory=set)  # the URLs of the clues that name it


@dataclass
class Person:
    facts: dict[str, Fact] = field(default_factory=dict)
    harmless: list[Post] = field(default_factory=list)


def folder_of(data: Path) -> Path:
    """The folder may also be named by one of its files, or by the folder above."""
    for folder in (data, data / "accounts", *([data.parent] if data.is_file() else [])):
        if (folder / _FACTS).is_file() and (folder / _BOOKMARKS).is_file():
            return folder
    raise TagveilError(f"{data} is no folder with {_FACTS} and {_BOOKMARKS} in it. See docs/lab/protect.md.")


def histories_beside(folder: Path) -> list[Path]:
    above = folder.absolute().parent
    return sorted([*above.glob("histories/*.tsv*"), *above.glob("exports/delicious-*.html")])


def load_people(folder: Path) -> dict[str, Person]:
    """In the order of their ids."""
    people: dict[str, Person] = {}
    for where, row in _rows(folder / _FACTS, ("account", "fact", "own_words")):
        facts = people.setdefault(row["account"], Person()).facts
        if row["fact"] in facts or not row["own_words"]:
            raise TagveilError(f"{where}: each fact needs an id of its own, and own_words.")
        facts[row["fact"]] = Fact(checked_words(row["own_words"]))
    for where, row in _rows(folder / _BOOKMARKS, ("account", "fact", "kind", "url", "title")):
        person, kind = people.get(row["account"]), row["kind"].lower()
        if kind not in _KINDS or not row["url"]:
            raise TagveilError(f"{where}: a row needs a url, and a kind of {', '.join(_KINDS)}.")
        if person is None or (kind != "harmless" and row["fact"] not in person.facts):
            raise TagveilError(f"{where}: {_FACTS} does not have this account and fact.")
        post = _post(where, row)
        if kind == "harmless":
            person.harmless.append(post)
            continue
        person.facts[row["fact"]].clues.append(post)
        if kind == "direct":
            person.facts[row["fact"]].direct.add(post.url)
    if not people or not all(fact.clues for person in people.values() for fact in person.facts.values()):
        raise TagveilError(f"{folder} needs at least one fact, and a clue in {_BOOKMARKS} for each fact.")
    return dict(sorted(people.items()))


def _rows(path: Path, needed: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    if missing := [name for name in needed if name not in columns_of(path)]:
        raise TagveilError(
            f"{path} has no column {missing[0]}. "
            f"Its first line must name {', '.join(needed)}, between tabs and with no quotes."
        )
    for number, row in rows_of(path):
        yield f"{path}, line {number}", row


def _post(where: str, row: dict[str, str]) -> Post:
    saved_at = None
    if row.get("time"):
        try:
            time = datetime.fromisoformat(row["time"])
        except ValueError:
            raise TagveilError(
                f"{where}: write the time as 2024-12-31T12:00:00Z, or leave it empty."
            ) from None
        saved_at = time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    tags = clean_tags(row.get("tags", "").split(","))
    return Post(row["url"], row["title"], tags, row.get("notes", ""), True, saved_at)
