"""Our copy of the user's real bookmarks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from typing import Any

import sqlalchemy as sa

from profiles.posts import Post, page_key
from proxy.events import Bookmark
from proxy.store import counts, following, journal, signs
from proxy.store.database import Transaction, post_row, row_post, storable
from proxy.store.schema import bookmarks

_LONGEST_NOTES = 1000
_READING = ("scan", "signs", "note_signs", "notes_read", "notes_sum", "arrived", "gist")
_STILL_NEW_SECONDS = 86_400
_HERE = bookmarks.select().where(bookmarks.c.site == sa.bindparam("site"))
_LABELS = sa.select(*bookmarks.c["url", "title", "tags", "public", "saved_at"])
_NEWEST_PUBLIC = _LABELS.where(bookmarks.c.public).order_by(
    bookmarks.c.saved_at.desc(), bookmarks.c.id.desc()
)
_ON_PAGES = _HERE.where(bookmarks.c.page.in_(sa.bindparam("pages")))


@dataclass(frozen=True, slots=True)
class Row:
    key: int
    bookmark: Bookmark
    changed_at: float
    reading: Mapping[str, Any]  # the columns that `signs` keeps


def without_words(post: Post) -> Post:
    """Decoys imitate how long the user's notes are. What they say is none of our business."""
    return replace(post, notes=" ".join("x" * len(word) for word in post.notes[:_LONGEST_NOTES].split()))


def _rows(tx: Transaction, query: sa.Select, **values: object) -> list[Row]:  # type: ignore[type-arg]
    found = tx.sql.execute(query, {"site": tx.site, **values})
    return [
        Row(
            row.id,
            Bookmark(row_post(row), row.remote_id),
            row.changed_at,
            {name: getattr(row, name) for name in _READING},
        )
        for row in found
    ]


def everything(tx: Transaction) -> list[Row]:
    return _rows(tx, _HERE)


def labels(tx: Transaction) -> list[Bookmark]:
    """Every bookmark without its notes and id, in a third of the time that `everything` takes."""
    return [Bookmark(post) for post in _labels(tx, _LABELS)]


def public_labels(tx: Transaction, most: int | None = None) -> list[Post]:
    """Newest first."""
    return _labels(tx, _NEWEST_PUBLIC.limit(most))


def public_labels_perhaps_with(tx: Transaction, words: Sequence[str]) -> list[Post]:
    """Narrows a search. SQLite folds only ASCII, so a row with anything else in it is always among them."""
    text = bookmarks.c.title + " " + bookmarks.c.url + " " + sa.cast(bookmarks.c.tags, sa.Text)
    has_all = sa.and_(*(text.contains(word, autoescape=True) for word in words))
    wide = sa.func.length(sa.cast(text, sa.LargeBinary)) != sa.func.length(text)
    escaped = sa.func.instr(bookmarks.c.tags, "\\") > 0  # by JSON
    return _labels(tx, _NEWEST_PUBLIC.where(has_all | wide | escaped))


def _labels(tx: Transaction, query: sa.Select) -> list[Post]:  # type: ignore[type-arg]
    found = tx.sql.execute(query.where(bookmarks.c.site == tx.site)).all()
    return [Post(url, title, tuple(tags), "", public, at) for url, title, tags, public, at in found]


def newest(tx: Transaction, most: int) -> list[Post]:
    """Oldest first."""
    query = _HERE.order_by(bookmarks.c.saved_at.desc(), bookmarks.c.id.desc()).limit(most)
    return [row.bookmark.post for row in reversed(_rows(tx, query))]


def oldest(tx: Transaction, most: int) -> list[Bookmark]:
    """Those with an id come first."""
    query = _HERE.order_by(bookmarks.c.remote_id.is_(None), bookmarks.c.saved_at).limit(most)
    return [row.bookmark for row in _rows(tx, query)]


def with_id(tx: Transaction, remote_id: str) -> list[Row]:
    return _rows(tx, _HERE.where(bookmarks.c.remote_id == remote_id))


def on_pages(tx: Transaction, urls: Collection[str]) -> list[Row]:
    """Those that are, by any spelling, one of these URLs."""
    return _rows(tx, _ON_PAGES, pages=list({page_key(url) for url in urls}))


def add(tx: Transaction, items: Sequence[Bookmark], *, arrived: bool = False) -> None:
    """Those that have `arrived` are news, of which the user is warned if they are findings."""
    _insert(tx, [(item, _unread(tx, item.post) | {"arrived": arrived}) for item in items])
    following.follow(tx, [following.Change(None, item) for item in items])


def _unread(tx: Transaction, post: Post) -> dict[str, Any]:
    """This is the one moment at which the words of the notes are at hand."""
    found = signs.packed(tx.read_notes(post.notes)) if post.notes else []
    notes = {"note_signs": found, "notes_read": True, "notes_sum": _notes_sum(post)}
    return {"scan": "due", "signs": {}, "gist": None, **notes}


def _notes_sum(post: Post) -> str:
    """Shows an edit that keeps the length of every word."""
    return journal.digest(Post("", notes=post.notes))[:4] if post.notes.strip() else ""


def _has_other_notes(row: Row, post: Post) -> bool:
    from_our_copy = post.notes == row.bookmark.post.notes
    return not from_our_copy and row.reading["notes_sum"] not in (None, _notes_sum(post))


def _insert(tx: Transaction, items: Sequence[tuple[Bookmark, Mapping[str, Any]]]) -> None:
    for batch in batched(items, 2000):
        rows = [
            post_row(tx.site, without_words(item.post))
            | {"remote_id": item.id, "changed_at": tx.now, **reading}
            for item, reading in batch
        ]
        tx.sql.execute(bookmarks.insert(), rows)
        counts.change(tx, "real", added=(item.post for item, _ in batch))


def remove(tx: Transaction, rows: Sequence[Row]) -> None:
    _delete(tx, rows)
    following.follow(tx, [following.Change(row.bookmark, None) for row in rows])


def _delete(tx: Transaction, rows: Sequence[Row]) -> None:
    for batch in batched(rows, 2000):
        tx.sql.execute(bookmarks.delete().where(bookmarks.c.id.in_([row.key for row in batch])))
        counts.change(tx, "real", removed=(row.bookmark.post for row in batch))
    if any(row.reading["scan"] == "signs" for row in rows):
        signs.note_change(tx)


def update(tx: Transaction, changes: Sequence[tuple[Row, Bookmark]]) -> None:
    """What the new version does not say, its id or its date, is kept from the old."""
    _delete(tx, [row for row, _ in changes])
    _insert(
        tx,
        [
            (_filled_in(new, row.bookmark), _reading_after(tx, row, new.post) | _debut(row, new))
            for row, new in changes
        ],
    )
    following.follow(
        tx, [following.Change(row.bookmark, new, _is_reworded(row, new.post)) for row, new in changes]
    )


def _debut(row: Row, new: Bookmark) -> dict[str, Any]:
    first_seen = new.filed_later and new.post.public and not row.bookmark.post.public
    return {"arrived": True} if first_seen else {}


def _is_reworded(row: Row, post: Post) -> bool:
    outline_differs = journal.digest(row.bookmark.post) != journal.digest(without_words(post))
    return outline_differs or _has_other_notes(row, post)


def _filled_in(new: Bookmark, old: Bookmark) -> Bookmark:
    return Bookmark(replace(new.post, saved_at=new.post.saved_at or old.post.saved_at), new.id or old.id)


def _reading_after(tx: Transaction, row: Row, post: Post) -> dict[str, Any]:
    old, was, now = row.bookmark.post, row.reading, _unread(tx, post)
    if post.notes and post.notes == old.notes:  # made from our copy, which lacks the words
        now |= {name: was[name] for name in ("note_signs", "notes_read", "notes_sum")}
    if (post.url, post.title) == (old.url, old.title):
        if (post.tags, now["note_signs"]) == (old.tags, was["note_signs"]):
            return {**was, "notes_read": now["notes_read"], "notes_sum": now["notes_sum"]}
        now["gist"] = was["gist"]  # the scan keeps its vector
    # Some apps save the address first, and its title and tags a moment later.
    unwarned = was["scan"] == "clean" or old.title.strip() in ("", old.url)
    still_new = unwarned and tx.now - (old.saved_at or 0) < _STILL_NEW_SECONDS
    return now | {"arrived": was["arrived"] or still_new}


def has_other_words(row: Row, post: Post) -> bool:
    """Whether a listing's version of a bookmark could give other findings."""
    old = row.bookmark.post
    notes_unread = bool(post.notes) and (not row.reading["notes_read"] or _has_other_notes(row, post))
    return notes_unread or (old.title, old.notes) != (storable(post.title), without_words(post).notes)


def forget_ids(tx: Transaction) -> None:
    tx.sql.execute(
        bookmarks.update()
        .where(bookmarks.c.site == tx.site, bookmarks.c.remote_id.is_not(None))
        .values(remote_id=None)
    )
