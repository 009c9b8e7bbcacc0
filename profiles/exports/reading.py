"""Turns an export file into one post per URL, and accounts for every other entry."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from profiles.errors import TagveilError
from profiles.exports.entries import LIKE_A_URL, Document, Entry
from profiles.exports.files import UNKNOWN_FORMAT, Part, naming, read_parts
from profiles.posts import Post, tag_key

type Progress = Callable[[int, int], None]

MAX_ENTRIES = 500_000

# What Google, Raindrop and Linkwarden call having none.
_NOT_FOLDERS = frozenset({"unlabeled", "unsorted", "unorganized"})
# linkding exports a flag as a tag, and Diigo marks a bookmark that has none.
_NOT_TAGS = frozenset({"linkding:bookmarks.archived", "linkding:archived", "no_tag"})


@dataclass(frozen=True, slots=True)
class Export:
    posts: list[Post]
    format: str
    skip_reasons: dict[str, int]
    merged: int  # entries that repeated an earlier one's URL
    remarks: list[str]  # sentences on anything else that the user should know about the reading
    hidden_prefix: str | None = None  # of the tags that the file's site keeps from visitors
    unjudged: str = ""  # for an account of posts: what else of it is public, and is not read

    @property
    def posting(self) -> bool:
        """Whether these are posts, whose address leads to the user's own words, and not bookmarks."""
        return bool(self.unjudged)

    @property
    def skipped(self) -> int:
        return sum(self.skip_reasons.values())


@dataclass(frozen=True, slots=True)
class Source:
    """An export's entries as they stand, before any are merged or skipped."""

    path: Path
    parts: list[tuple[Part, list[Entry]]]
    format: str
    remarks: list[str]
    hidden_prefix: str | None
    unjudged: str

    @classmethod
    def parse(cls, path: Path, parts: Sequence[Part], progress: Progress | None = None) -> Self:
        # Counting the entries first would mean reading twice, so the bar runs on the URLs in sight.
        expected = sum(part.data.count(b"http") for part in parts)
        parsed: list[tuple[Part, list[Entry]]] = []
        documents: list[Document] = []
        count = 0
        for part in parts:
            parsed.append((part, entries := []))
            with naming(path, part):
                document = part.open()
                if document is None:
                    continue
                documents.append(document)
                for entry in document.entries:
                    entries.append(entry)
                    count += 1
                    if count > MAX_ENTRIES:
                        raise TagveilError(
                            f"over the limit of {MAX_ENTRIES:,} entries. Export fewer bookmarks."
                        )
                    if progress and count % 1000 == 0:
                        progress(count, max(count + 1, expected))
        if not documents:
            raise TagveilError(f"{path}: {UNKNOWN_FORMAT}")
        if progress:
            progress(count, count)
        packed = " in a ZIP" if parts[0].member else ""
        return cls(
            path,
            parsed,
            format=" and ".join(dict.fromkeys(each.format + packed for each in documents)),
            remarks=list(dict.fromkeys(each.remark for each in documents if each.remark)),
            hidden_prefix=next((each.hidden_prefix for each in documents if each.hidden_prefix), None),
            unjudged=next((each.unjudged for each in documents if each.unjudged), ""),
        )

    @property
    def entries(self) -> list[Entry]:
        return [entry for _, entries in self.parts for entry in entries]

    @property
    def posts(self) -> list[Post]:
        """One for each entry."""
        posts = (entry.post for entry in self.entries)
        return [post if _NOT_TAGS.isdisjoint(post.tags) else _tidy(post) for post in posts]

    def export(self, *, folder_tags: bool = False) -> Export:
        copies: dict[str, list[Post]] = {}
        skipped: Counter[str] = Counter()
        for entry in self.entries:
            post = _tidy(entry.post, entry.folders if folder_tags else ())
            if entry.skip:
                skipped[entry.skip] += 1
            elif post.url.startswith("place:"):
                skipped["a browser's saved search"] += 1
            elif not LIKE_A_URL.search(post.url):
                skipped["no URL"] += 1
            else:
                copies.setdefault(post.url, []).append(post)
        if not copies:
            why = "".join(f" Skipped {count:,}: {reason}." for reason, count in skipped.items())
            raise TagveilError(f"{self.path}: no bookmarks found ({self.format}).{why} Export them again.")
        return Export(
            posts=[_unite(posts) for posts in copies.values()],
            format=self.format,
            skip_reasons=dict(skipped),
            merged=sum(len(posts) - 1 for posts in copies.values()),
            remarks=[*self.remarks, *self._doubts()],
            hidden_prefix=self.hidden_prefix,
            unjudged=self.unjudged,
        )

    def _doubts(self) -> Iterator[str]:
        entries = [entry for entry in self.entries if LIKE_A_URL.search(entry.post.url)]
        undated = [entry.written_date.strip() for entry in entries if entry.post.saved_at is None]
        if bad := [date for date in undated if date not in ("", "0")]:
            yield (
                f"Dates left out as unreadable or ambiguous: {len(bad):,}, such as {bad[0][:40]!r}. "
                "Write them as 2024-01-31."
            )
        if unclear := [entry.unclear_visibility for entry in entries if entry.unclear_visibility]:
            yield (
                f"Taken as public, because their visibility is unclear: {len(unclear):,}, such as "
                f"{unclear[0][:40]!r}. Write it as yes or no."
            )
        tagged = [entry.post.tags for entry in entries if entry.post.tags]
        spaced = [tags[0] for tags in tagged if " " in tags[0]]
        if self.format == "Netscape HTML" and len(spaced) > 1 and all(len(tags) == 1 for tags in tagged):
            yield f"{spaced[0][:40]!r} and the like count as one tag each: this format splits at commas."


def read_source(path: Path, *, progress: Progress | None = None) -> Source:
    """All of the file, from which a copy can be made."""
    return Source.parse(path, read_parts(path, whole=True), progress)


def read_export(path: Path, *, progress: Progress | None = None, folder_tags: bool = False) -> Export:
    """Read any known format. With `folder_tags`, each folder's name is a tag of the bookmarks within it."""
    return Source.parse(path, read_parts(path, whole=False), progress).export(folder_tags=folder_tags)


def _tidy(post: Post, folders: Sequence[str] = ()) -> Post:
    folders = [name for name in folders if name.lower() not in _NOT_FOLDERS]
    return Post(
        url=post.url.strip(),
        title=_unix_lines(post.title),
        tags=tuple(tag for tag in (*post.tags, *folders) if tag not in _NOT_TAGS),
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
