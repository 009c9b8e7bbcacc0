"""Each time that the user asked for hiding, so that it can be undone by itself."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from profiles.errors import TagveilError
from profiles.findings.topics import Topic
from proxy.store.database import Transaction
from proxy.store.schema import hides, journal


@dataclass(frozen=True, slots=True)
class Hide:
    hide: int
    at: float
    keep_private: tuple[Topic, ...]  # the topics that were added to the site's rule with it
    hidden: int  # how many of its bookmarks still are


def begin(tx: Transaction) -> int:
    row = {"site": tx.site, "at": tx.now, "keep_private": []}
    number: int = tx.sql.execute(hides.insert().returning(hides.c.id), row).scalar_one()
    return number


def every(tx: Transaction) -> list[Hide]:
    """Newest first."""
    counting = sa.select(journal.c.hide, sa.func.count()).where(
        journal.c.site == tx.site, journal.c.state == "hidden"
    )
    hidden = {row[0]: row[1] for row in tx.sql.execute(counting.group_by(journal.c.hide))}
    rows = tx.sql.execute(hides.select().where(hides.c.site == tx.site).order_by(hides.c.id.desc()))
    return [Hide(row.id, row.at, tuple(row.keep_private), hidden.get(row.id, 0)) for row in rows]


def numbered(tx: Transaction, number: int) -> Hide:
    for each in every(tx):
        if each.hide == number:
            return each
    raise TagveilError(
        f"{tx.site} has no hide {number}, so nothing was changed. See `tagveil hidden {tx.site}`."
    )


def set_rule(tx: Transaction, number: int, topics: Sequence[Topic]) -> None:
    tx.sql.execute(hides.update().where(hides.c.id == number).values(keep_private=list(topics)))
