"""The categoriser with the user's corrections, which are kept in the database."""

import time
from collections.abc import Iterable, Mapping

import sqlalchemy as sa

from profiles.categoriser.categoriser import Categoriser
from profiles.posts import tag_key
from proxy.store import counts, records, schema
from proxy.store.database import Database, Transaction


def stored_corrections(database: Database) -> dict[str, str | None]:
    with database.connect() as sql:
        return {row.tag: row.category for row in sql.execute(schema.corrections.select())}


class Tagging:
    """A `Categorise`."""

    def __init__(self, database: Database, categoriser: Categoriser) -> None:
        self.categoriser = categoriser
        self._database = database
        self._corrections = stored_corrections(database)

    def __call__(self, tags: Iterable[str]) -> dict[str, str | None]:
        keys, corrections = {tag: tag_key(tag) for tag in tags}, self._corrections
        guessed = self.categoriser(key for key in keys.values() if key not in corrections)
        return {tag: corrections[key] if key in corrections else guessed[key] for tag, key in keys.items()}

    def correct(self, categories: Mapping[str, str | None], reset: Iterable[str] = ()) -> None:
        """Set the user's own categories, and drop those of the tags in `reset`."""
        chosen = {tag_key(tag): category for tag, category in categories.items()}
        restored = self.categoriser(map(tag_key, reset))
        table = schema.corrections
        with self._database.connect(write=True) as sql:
            sql.execute(table.delete().where(table.c.tag.in_([*chosen, *restored])))
            if chosen:
                sql.execute(
                    table.insert(), [{"tag": tag, "category": value} for tag, value in chosen.items()]
                )
            counts.recategorise(sql, restored | chosen)
        self._corrections = stored_corrections(self._database)

    def follow_upgrade(self) -> None:
        """Categorise the stored tags again if this release would do it differently."""
        fingerprint = self.categoriser.fingerprint
        with self._database.connect() as sql:
            if records.fact(Transaction(sql, "", self, time.time()), "categoriser") == fingerprint:
                return
            stored = sql.scalars(sa.select(schema.tags.c.tag)).all()
        categories = self(stored)
        with self._database.connect(write=True) as sql:
            counts.recategorise(sql, categories)
            records.set_fact(Transaction(sql, "", self, time.time()), "categoriser", fingerprint)
