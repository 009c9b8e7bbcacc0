"""Makes a copy of an export that lacks some tags and differs in nothing else."""

import copy
import io
import zipfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from profiles.errors import TagveilError
from profiles.exports.entries import Edit, Entry
from profiles.exports.files import Part, unpack
from profiles.exports.reading import Source
from profiles.posts import Post, tag_key


def without_tags(source: Source, removals: Mapping[int, Collection[str]]) -> tuple[bytes, Source]:
    """The copy's bytes, and the copy as read back from them. `removals` gives tag keys by entry."""
    expected = [_lacking(entry.post, removals.get(at, ())) for at, entry in enumerate(source.entries)]
    # A plain table's separator is told from its cells. If the last ones went, keep them as in "jazz,".
    for least_items in (0, 2):
        parts = list(_edited_parts(source, expected, least_items))
        data = _zipped(parts) if parts[0].member else parts[0].data
        result = Source.parse(source.path, unpack(data))
        if len(result.entries) == len(expected) and all(map(_reads_as, result.entries, expected)):
            return data, result
    raise TagveilError(
        f"{source.path}: a copy would not read back as it should, so none was written. "
        "Export the bookmarks as HTML, and sanitise that."
    )


def _reads_as(entry: Entry, post: Post) -> bool:
    return post == (
        replace(entry.post, title=post.title, notes=post.notes) if entry.tags_in_text else entry.post
    )


def _lacking(post: Post, keys: Collection[str]) -> Post:
    return replace(post, tags=tuple(tag for tag in post.tags if tag_key(tag) not in keys)) if keys else post


def _edited_parts(source: Source, expected: Sequence[Post], least_items: int) -> Iterator[Part]:
    posts = iter(expected)
    for part, entries in source.parts:
        changed = [(entry, post) for entry, post in zip(entries, posts, strict=False) if post != entry.post]
        edits = [
            _edit(source.path, entry, post.tags + ("",) * (least_items - len(post.tags)))
            for entry, post in changed
        ]
        yield part.with_text(_apply(part.text(), edits)) if edits else part


def _edit(path: Path, entry: Entry, tags: Sequence[str]) -> Edit:
    if entry.retag is None:
        raise TagveilError(
            f"{path} keeps its tags as folders, or in a form that Tagveil cannot edit. "
            "If they are bookmarks, export them as HTML and sanitise that."
        )
    return entry.retag(tags)


def _apply(text: str, edits: Sequence[Edit]) -> str:
    pieces, position = [], 0
    for edit in sorted(edits):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:]])


def _zipped(parts: Sequence[Part]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for part in parts:
            assert part.member is not None
            archive.writestr(copy.copy(part.member), part.data)
    return buffer.getvalue()
