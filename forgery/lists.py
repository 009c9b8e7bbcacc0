"""Reads the bundled lists."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from profiles.posts import Post

DATA = Path(__file__).parent / "data"


def lines(name: str) -> list[str]:
    """A list's lines without its comments. A missing list is empty, which stops all decoys."""
    try:
        text = (DATA / name).read_text(encoding="utf-8")
    except (OSError, UnicodeError):
        return []
    return [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(word for line in lines(name) for word in line.split())


@cache
def translations(language: str) -> dict[str, str]:
    """Our tags in that language, where they differ from the English."""
    header, *rows = [line.split() for line in lines("translations.txt")] or [[]]
    if language not in header:
        return {}
    column = header.index(language)
    return {row[0]: row[column] for row in rows if row[column] != "-"}


@cache
def starter_list() -> dict[str, tuple[Post, ...]]:
    """The starter pages by category. A page has its own tags, then those of its interest."""
    pages: dict[str, list[Post]] = {}
    category, shared = "", ""
    for line in lines("starter.txt"):
        if line.startswith("="):
            category, shared = line[1:].strip().split(":")
        else:
            url, title, own = line.split(" | ")
            tags = tuple(dict.fromkeys(f"{own} {shared}".split()))
            pages.setdefault(category, []).append(Post(url, title, tags))
    return {category: tuple(posts) for category, posts in pages.items()}


def starter_posts() -> list[Post]:
    return [post for posts in starter_list().values() for post in posts]


@dataclass(frozen=True, slots=True)
class Subject:
    category: str  # empty for a subject that no decoy may have
    tags: tuple[str, ...]
    subreddits: tuple[str, ...]
    description: str


@cache
def subjects() -> tuple[Subject, ...]:
    rows = (map(str.strip, line.split("|")) for line in lines("subjects.txt"))
    return tuple(
        Subject(category, tuple(tags.split()), tuple(subreddits.split()), text)
        for category, tags, subreddits, text in rows
    )


@cache
def category_of(subject: str) -> str | None:
    """A subject goes by its first tag."""
    return next((each.category for each in subjects() if each.tags[:1] == (subject,)), None)
