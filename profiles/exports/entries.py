"""What every format's reader yields, and the field parsing that they share."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from profiles.posts import Post


class Edit(NamedTuple):
    """Replace the characters from `start` up to `end` with `text`."""

    start: int
    end: int
    text: str


type Retag = Callable[[Sequence[str]], Edit]
"""Gives the edit that leaves an entry with just these of its tags."""


@dataclass(frozen=True, slots=True)
class Entry:
    post: Post
    written_date: str
    retag: Retag | None  # None where the entry has no tags field
    folders: tuple[str, ...] = ()
    unclear_visibility: str = ""
    skip: str = ""  # why it is no bookmark, where the format says so
    tags_in_text: bool = False  # so its text changes with them


@dataclass(frozen=True, slots=True)
class Document:
    format: str
    entries: Iterator[Entry]
    remark: str = ""  # a choice made in reading it that the user should know of
    unjudged: str = ""  # for an account of posts: what else of it is public, and is not read
    hidden_prefix: str | None = None  # of the tags that the file's site keeps from visitors


# Each entry carries its folder path, so unbounded nesting would take quadratic time.
MAX_FOLDER_DEPTH = 32

LIKE_A_URL = re.compile(r"[.:/?]")  # loose enough for example.org, and for Shaarli's notes such as ?Ab1

# Names of columns and of JSON keys, most telling first, without case, spaces or punctuation.
DATE_NAMES = (
    "timeadded", "importdate", "created", "createdat", "creationdate", "savedat", "saveddate", "date",
    "dateadded", "adddate", "added", "time", "timestamp",
)  # fmt: skip
MEANS_PUBLIC = {
    "private": False,
    "isprivate": False,
    "shared": True,
    "public": True,
    "ispublic": True,
    "visibility": True,  # LinkAce writes 1 for public, 2 for members only and 3 for private
}

_AUDIENCES = {"public": True, "shared": True, "unlisted": True, "private": False, "internal": False}
_ANSWERS = dict.fromkeys(("1", "1.0", "true", "yes", "y", "t", "on", "x"), True) | dict.fromkeys(
    ("0", "0.0", "2", "2.0", "3", "3.0", "false", "no", "n", "f", "off"), False
)


def clean_tags(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, tags)))


def plain_name(name: str) -> str:
    """What `Created at`, `created_at` and `createdAt` share."""
    return re.sub(r"[\W_]", "", name.lower())


def visibility(field: Callable[[str], str | None], *, unstated: bool) -> tuple[bool, str]:
    """Whether an entry is public, and the value if it was not understood. Public is then the safe guess."""
    for name, means_public in MEANS_PUBLIC.items():
        if value := (field(name) or "").strip().lower():
            if value in _ANSWERS:
                return _ANSWERS[value] == means_public, ""
            return (_AUDIENCES[value], "") if value in _AUDIENCES else (True, value)
    return unstated, ""


def split_words(text: str) -> tuple[str, ...]:
    """Split as Pinboard does, where no tag holds a space or a comma."""
    return clean_tags(re.split(r"[\s,]", text))
