"""Our copy of the user's real bookmarks."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import batched

import sqlalchemy as sa

from profiles.posts import Post, page_key
from proxy.events import Bookmark
from proxy.store import counts
from proxy.store.database import Transaction, post_row, row_post
from proxy.store.schema import bookmarks

_LONGEST_NOTES = 1000


@dataclass(frozen=True, slots=True)
class Row:
    key: int
    bookmark: Bookmark
    changed_at: float


def without_words(post: Post) -> Post:
    """Decoys imitate how long the user's notes are. What they say is none of our business."""
    return replace(post, notes=" ".join("x" * len(word) for word in post.notes[:_LONGEST_NOTES].split()))


def _rows(tx: Transaction, query: sa.Select) -> list[Row]:  # type: ignore[type-arg]
    found = tx.sql.execute(query.where(bookmarks.c.site == tx.site))
    return [Row(row.id, Bookmark(row_post(row), row.remote_id), row.changed_at) for row in found]


def everything(tx: Transaction) -> list[Row]:
    return _rows(tx, bookmarks.select())


def newest(tx: Transaction, most: int) -> list[Post]:
    """Oldest first."""
    query = bookmarks.select().order_by(bookmarks.c.saved_at.desc(), bookmarks.c.id.desc()).limit(most)
    return [row.bookmark.post for row in reversed(_rows(tx, query))]


def with_id(tx: Transaction, remote_id: str) -> list[Row]:
    return _rows(tx, bookmarks.select().where(bookmarks.c.remote_id == remote_id))


def on_pages(tx: Transaction, urls: Collection[str]) -> list[Row]:
    """Those that are, by any spelling, one of these URLs."""
    return _rows(tx, bookmarks.select().where(bookmarks.c.page.in_({page_key(url) for url in urls})))


def add(tx: Transaction, items: Sequence[Bookmark]) -> None:
    for batch in batched(items, 2000):
        rows = [
            post_row(tx.site, without_words(item.post)) | {"remote_id": item.id, "changed_at": tx.now}
            for item in batch
        ]
        tx.sql.execute(bookmarks.insert(), rows)
        counts.change(tx, "real", added=(item.post for item in batch))


def remove(tx: Transaction, rows: Sequence[Row]) -> None:
    for batch in batched(rows, 2000):
        tx.sql.execute(bookmarks.delete().where(bookmarks.c.id.in_([row.key for row in batch])))
        counts.change(tx, "real", removed=(row.bookmark.post for row in batch))


def update(tx: Transaction, changes: Sequence[tuple[Row, Bookmark]]) -> None:
    """What the new version does not say, its id or its date, is kept from the old."""
    remove(tx, [row for row, _ in changes])
    add(tx, [filled_in(new, row.bookmark) for row, new in changes])


def filled_in(new: Bookmark, old: Bookmark) -> Bookmark:
    return Bookmark(replace(new.post, saved_at=new.post.saved_at or old.post.saved_at), new.id or old.id)
