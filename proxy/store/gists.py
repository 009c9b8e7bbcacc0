"""The bookmarks as a review sees them. The scan stores each one's gist in its row, beside its signs."""

from collections.abc import Iterable
from itertools import batched

import sqlalchemy as sa

from profiles.matters.account import Item
from profiles.posts import Audience, page_key
from proxy.store import records, signs
from proxy.store.database import Transaction
from proxy.store.schema import bookmarks, matters

_COLUMNS = bookmarks.c
# Most rows have no signs, and decoding their empty JSON would take longer than all the rest.
_SIGNS = sa.case((_COLUMNS.scan == "signs", sa.cast(_COLUMNS.signs, sa.Text)))
_ITEMS = sa.select(*_COLUMNS["url", "public", "saved_at", "gist"], _SIGNS).where(_COLUMNS.gist.is_not(None))


def _items(tx: Transaction, query: sa.Select) -> list[Item]:  # type: ignore[type-arg]
    rows = tx.sql.execute(query.where(_COLUMNS.site == tx.site)).all()
    return [
        Item(url, public, at, gist, signs.public_in(text) if text else ())
        for url, public, at, gist, text in rows
    ]


def everything(tx: Transaction) -> list[Item]:
    """In an order that an edit does not change, so that a review goes on where it was."""
    return sorted(_items(tx, _ITEMS), key=lambda item: item.url)


def newest_public(tx: Transaction, most: int) -> list[Item]:
    return _items(tx, _ITEMS.where(_COLUMNS.public).order_by(_COLUMNS.saved_at.desc()).limit(most))


def at(tx: Transaction, urls: Iterable[str]) -> list[Item]:
    pages = set(map(page_key, urls))
    return [
        item for some in batched(pages, 2000) for item in _items(tx, _ITEMS.where(_COLUMNS.page.in_(some)))
    ]


def count_unread(tx: Transaction, audience: Audience = "public") -> int:
    """The bookmarks in the audience's sight that the model has yet to read."""
    if not records.fact(tx, "unfinished"):
        return signs.count_due(tx, audience)
    unread = _COLUMNS.gist.is_(None) | (_COLUMNS.scan == "due")
    here = (_COLUMNS.site == tx.site, _COLUMNS.public if audience == "public" else sa.true(), unread)
    return tx.sql.scalar(sa.select(sa.func.count()).where(*here)) or 0


def version(tx: Transaction) -> tuple[object, ...]:
    """Changes whenever `everything` may have."""
    summary = sa.select(sa.func.count(), sa.func.total(_COLUMNS.id)).where(_COLUMNS.site == tx.site)
    # SQLite gives the last id out again, so an edit of the last row shows only in that row.
    last = bookmarks.select().where(_COLUMNS.id == sa.select(sa.func.max(_COLUMNS.id)).scalar_subquery())
    facts = (
        records.fact(tx, "signs_version"),
        signs.count_due(tx, "operator"),
        records.fact(tx, "unfinished"),
    )
    return *tx.sql.execute(summary).one(), tuple(tx.sql.execute(last).first() or ()), *facts


def discard_all(tx: Transaction, version: str) -> None:
    """For another model."""
    tx.sql.execute(bookmarks.update().where(_COLUMNS.site == tx.site).values(gist=None, scan="due"))
    tx.sql.execute(matters.update().values(gist=None))
    records.set_fact(tx, "vectors", version)
