"""What the detector has read in each bookmark. It is kept in the bookmark's row, and so follows it."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any, Literal

import sqlalchemy as sa

from profiles.findings.signs import Sign
from profiles.posts import Audience, Post
from proxy.store import records
from proxy.store.database import Transaction, row_post, storable
from proxy.store.schema import bookmarks

type Scan = Literal["due", "clean", "signs"]

_COLUMNS = bookmarks.c
_NOT_READ = _COLUMNS.scan.not_in(["clean", "signs"])  # put this way so that SQLite takes the arrivals' index


@dataclass(frozen=True, slots=True)
class Unread:
    key: int
    post: Post
    from_notes: list[Sign]


def packed(signs: Iterable[Sign]) -> list[list[Any]]:
    return [[storable(each) if isinstance(each, str) else each for each in astuple(sign)] for sign in signs]


def _unpacked(rows: Iterable[Sequence[Any]]) -> list[Sign]:
    return [Sign(*row) for row in rows]


def _where(tx: Transaction, scan: Scan, audience: Audience = "operator") -> list[sa.ColumnElement[bool]]:
    seen = _COLUMNS.public == sa.true() if audience == "public" else sa.true()
    return [_COLUMNS.site == tx.site, _COLUMNS.scan == scan, seen]


def note_change(tx: Transaction) -> None:
    records.set_fact(tx, "signs_version", secrets.token_hex(8))


def count_due(tx: Transaction, audience: Audience) -> int:
    return tx.sql.scalar(sa.select(sa.func.count()).where(*_where(tx, "due", audience))) or 0


def due(tx: Transaction, most: int) -> list[Unread]:
    """New arrivals first, and then public bookmarks."""
    arrived = bookmarks.select().where(_COLUMNS.site == tx.site, _COLUMNS.arrived == sa.true(), _NOT_READ)
    others = bookmarks.select().where(*_where(tx, "due")).order_by(_COLUMNS.public.desc())
    rows = tx.sql.execute(arrived.limit(most)).all() or tx.sql.execute(others.limit(most)).all()
    return [Unread(row.id, row_post(row), _unpacked(row.note_signs)) for row in rows]


def record(tx: Transaction, read: Iterable[tuple[Unread, Mapping[Audience, Sequence[Sign]]]]) -> None:
    for unread, signs in read:
        here = (_COLUMNS.id == unread.key, *_where(tx, "due"))
        row = tx.sql.execute(bookmarks.select().where(*here)).first()
        if row is None or (row_post(row), _unpacked(row.note_signs)) != (unread.post, unread.from_notes):
            continue  # it was edited meanwhile
        found = {audience: packed(each) for audience, each in signs.items() if each}
        tx.sql.execute(
            bookmarks.update().where(*here).values(scan="signs" if found else "clean", signs=found)
        )
        if found:
            note_change(tx)


def _signs(row: Any, audience: Audience) -> list[Sign]:
    return _unpacked(row.signs.get(audience, ()))


def seen_by(tx: Transaction, audience: Audience) -> list[tuple[Post, list[Sign]]]:
    rows = tx.sql.execute(bookmarks.select().where(*_where(tx, "signs", audience)))
    return [(row_post(row), _signs(row, audience)) for row in rows]


def take_arrivals(tx: Transaction) -> list[tuple[Post, list[Sign], bytes | None]]:
    """The new public bookmarks that have been read, with their signs and gists. Each is given once."""
    rows = tx.sql.execute(bookmarks.select().where(*_read_arrivals(tx), _COLUMNS.public)).all()
    tx.sql.execute(bookmarks.update().where(*_read_arrivals(tx)).values(arrived=False))
    return [(row_post(row), _signs(row, "public"), row.gist) for row in rows]


def has_arrivals(tx: Transaction) -> bool:
    return bool(tx.sql.scalar(sa.select(sa.exists().where(*_read_arrivals(tx)))))


def arrivals_due(tx: Transaction) -> bool:
    here = (_COLUMNS.site == tx.site, _COLUMNS.arrived == sa.true(), _NOT_READ)
    return bool(tx.sql.scalar(sa.select(sa.exists().where(*here))))


def _read_arrivals(tx: Transaction) -> list[sa.ColumnElement[bool]]:
    return [_COLUMNS.site == tx.site, _COLUMNS.arrived == sa.true(), _COLUMNS.scan != "due"]


def start_again(tx: Transaction, fingerprint: str) -> None:
    """For another detector. The notes are not at hand, so their signs stand until the next sync."""
    for row in tx.sql.execute(bookmarks.select().where(*_where(tx, "signs"))).all():
        kept = [sign for sign in _unpacked(row.note_signs) if sign.topic != "watch-words"]
        tx.sql.execute(bookmarks.update().where(_COLUMNS.id == row.id).values(note_signs=packed(kept)))
    tx.sql.execute(
        bookmarks.update().where(_COLUMNS.site == tx.site).values(scan="due", signs={}, notes_read=False)
    )
    records.set_fact(tx, "detector", fingerprint)
    note_change(tx)
