"""What the detector has read in each bookmark. It is kept in the bookmark's row, and so follows it."""

import json
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import batched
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
    gist: bytes | None  # from an earlier reading of the same title


@dataclass(frozen=True, slots=True)
class Read:
    signs: Mapping[Audience, Sequence[Sign]]
    gist: bytes | None  # None if there was no model


@dataclass(frozen=True, slots=True)
class Arrived:
    key: int
    post: Post
    signs: list[Sign]
    gist: bytes | None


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
    return [Unread(row.id, row_post(row), _unpacked(row.note_signs), row.gist) for row in rows]


def record(tx: Transaction, readings: Sequence[tuple[Unread, Read]]) -> None:
    keys = [unread.key for unread, _ in readings]
    rows = tx.sql.execute(bookmarks.select().where(_COLUMNS.id.in_(keys)))
    still_due = {
        row.id: (row_post(row), _unpacked(row.note_signs))
        for row in rows
        if (row.site, row.scan) == (tx.site, "due")
    }
    changes = []
    for unread, read in readings:
        if still_due.get(unread.key) != (unread.post, unread.from_notes):
            continue  # it was edited meanwhile
        found = {audience: packed(each) for audience, each in read.signs.items() if each}
        scan = "signs" if found else "clean"
        changes.append({"key": unread.key, "scan": scan, "signs": found, "gist": read.gist})
    if changes:
        tx.sql.execute(bookmarks.update().where(_COLUMNS.id == sa.bindparam("key")), changes)
    if any(each["signs"] for each in changes):
        note_change(tx)
    if any(each["gist"] is None for each in changes):
        records.set_fact(tx, "unfinished", True)


def finish(tx: Transaction) -> None:
    """The model has come, so what was read without it is due again."""
    unread = (_COLUMNS.site == tx.site, _COLUMNS.gist.is_(None))
    tx.sql.execute(bookmarks.update().where(*unread).values(scan="due"))
    records.set_fact(tx, "unfinished", False)
    note_change(tx)


def public_in(column: str) -> list[Sign]:
    return _unpacked(json.loads(column).get("public", ()))


def _signs(row: Any, audience: Audience) -> list[Sign]:
    return _unpacked(row.signs.get(audience, ()))


def seen_by(tx: Transaction, audience: Audience) -> list[tuple[Post, list[Sign]]]:
    rows = tx.sql.execute(bookmarks.select().where(*_where(tx, "signs", audience)))
    return [(row_post(row), _signs(row, audience)) for row in rows]


def arrivals(tx: Transaction) -> list[Arrived]:
    """The new bookmarks that have been read, and are not yet settled."""
    rows = tx.sql.execute(bookmarks.select().where(*_read_arrivals(tx)))
    return [Arrived(row.id, row_post(row), _signs(row, "public"), row.gist) for row in rows]


def settle_arrivals(tx: Transaction, keys: Iterable[int]) -> None:
    for some in batched(keys, 2000):
        tx.sql.execute(bookmarks.update().where(_COLUMNS.id.in_(some)).values(arrived=False))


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
