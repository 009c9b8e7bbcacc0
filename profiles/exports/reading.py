"""Turns an export file into one post per URL, and accounts for every other entry."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from profiles.errors import TagveilError
from profiles.exports.entries import Entry
from profiles.exports.files import UNKNOWN_FORMAT, naming, read_parts
from profiles.posts import Post, tag_key

MAX_ENTRIES = 500_000

_LIKE_A_URL = re.compile(r"[.:/?]")
_NOT_FOLDERS = frozenset({"unlabeled", "unsorted"})  # what Google and Raindrop call having none
_ARCHIVED = ("linkding:bookmarks.archived", "linkding:archived")  # a flag that linkding exports as a tag


@dataclass(frozen=True, slots=True)
class Export:
    posts: list[Post]
    format: str
    skip_reasons: dict[str, int]
    merged: int  # entries that repeated an earlier one's URL
    remarks: list[str]  # sentences on anything else that the user should know about the reading

    @property
    def skipped(self) -> int:
        return sum(self.skip_reasons.values())


def read_export(
    path: Path, *, progress: Callable[[int, int], None] | None = None, folder_tags: bool = False
) -> Export:
    """Read any known format. With `folder_tags`, each folder's name is a tag of the bookmarks within it."""
    copies: dict[str, list[Post]] = {}
    skipped: Counter[str] = Counter()
    formats: list[str] = []
    remarks: list[str] = []
    bad_dates: list[str] = []
    for entry in _entries(path, formats, remarks, progress or (lambda done, total: None)):
        post = _tidy(entry, folder_tags)
        if post.url.startswith("place:"):
            skipped["a browser's saved search"] += 1
        elif not _LIKE_A_URL.search(post.url):
            skipped["no URL"] += 1
        else:
            copies.setdefault(post.url, []).append(post)
            if post.saved_at is None and entry.written_date.strip() not in ("", "0"):
                bad_dates.append(entry.written_date[:40])
    if not copies:
        why = "".join(f" Skipped {count}: {reason}." for reason, count in skipped.items())
        raise TagveilError(f"{path}: no bookmarks found ({formats[0]}).{why} Export your bookmarks again.")
    if bad_dates:
        remarks.append(
            f"Dates left out as unreadable or ambiguous: {len(bad_dates):,}, such as {bad_dates[0]!r}. "
            "Write them as 2024-01-31."
        )
    return Export(
        posts=[_unite(posts) for posts in copies.values()],
        format=" and ".join(dict.fromkeys(formats)),
        skip_reasons=dict(skipped),
        merged=sum(len(posts) - 1 for posts in copies.values()),
        remarks=list(dict.fromkeys(remarks)),
    )


def _entries(
    path: Path, formats: list[str], remarks: list[str], progress: Callable[[int, int], None]
) -> Iterator[Entry]:
    parts = read_parts(path)
    # Counting the entries first would mean reading twice, so the bar runs on the URLs in sight.
    expected = sum(part.data.count(b"http") for part in parts)
    count = 0
    for part in parts:
        with naming(path, part):
            opened = part.open()
            if opened is None:
                continue
            _, document = opened
            formats.append(document.format + (" in a ZIP" if part.member else ""))
            remarks.extend(filter(None, [document.remark]))
            for entry in document.entries:
                count += 1
                if count > MAX_ENTRIES:
                    raise TagveilError(f"over the limit of {MAX_ENTRIES:,} entries. Export fewer bookmarks.")
                if count % 1000 == 0:
                    progress(count, max(count + 1, expected))
                yield entry
    if not formats:
        raise TagveilError(f"{path}: {UNKNOWN_FORMAT}")
    progress(count, count)


def _tidy(entry: Entry, folder_tags: bool) -> Post:
    post = entry.post
    folders = [name for name in entry.folders if name.lower() not in _NOT_FOLDERS] if folder_tags else []
    return Post(
        url=post.url.strip(),
        title=_unix_lines(post.title),
        tags=tuple(tag for tag in (*post.tags, *folders) if tag not in _ARCHIVED),
        notes=_unix_lines(post.notes),
        public=post.public,
        saved_at=post.saved_at,
    )


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def _unite(copies: list[Post]) -> Post:
    """One post with every copy's tags, the earliest date and the widest audience."""
    spellings: dict[str, str] = {}
    for post in copies:
        for tag in post.tags:
            spellings.setdefault(tag_key(tag), tag)
    if len(copies) == 1 and len(spellings) == len(copies[0].tags):
        return copies[0]
    return replace(
        copies[0],
        title=next((post.title for post in copies if post.title), ""),
        tags=tuple(spellings.values()),
        notes=next((post.notes for post in copies if post.notes), ""),
        public=any(post.public for post in copies),
        saved_at=min((post.saved_at for post in copies if post.saved_at is not None), default=None),
    )
