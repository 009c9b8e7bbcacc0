"""The categoriser with the user's corrections, which are kept in the database."""

import time
from collections.abc import Iterable, Mapping, Sequence

import sqlalchemy as sa

from profiles.categoriser.categoriser import Categoriser
from profiles.meaning.sources import NoModelError
from profiles.posts import tag_key
from proxy.store import counts, records, schema
from proxy.store.database import Database, Transaction

_UNFINISHED = "without the model"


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
        guessed = self._guess([key for key in keys.values() if key not in corrections])
        return {tag: corrections[key] if key in corrections else guessed[key] for tag, key in keys.items()}

    def correct(self, categories: Mapping[str, str | None], reset: Iterable[str] = ()) -> None:
        """Set the user's own categories, and drop those of the tags in `reset`."""
        chosen = {tag_key(tag): category for tag, category in categories.items()}
        restored = self._guess(list(map(tag_key, reset)))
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
        """Categorise the stored tags again if this release, or a model that has just come, would do it differently.

        Without the model they keep their categories, and are marked for another look.
        """
        ready = self.categoriser.embedder.files.ready()
        fingerprint = self.categoriser.fingerprint if ready else _UNFINISHED
        stale = self._stale(fingerprint)
        if stale is None:
            return
        categories = self(stale) if ready else {}
        with self._database.connect(write=True) as sql:
            counts.recategorise(sql, categories)
            records.set_fact(Transaction(sql, "", self, time.time()), "categoriser", fingerprint)

    def read_ahead(self) -> None:
        """Fill the categoriser's cache, so that `follow_upgrade` takes no time."""
        self(self._stale(self.categoriser.fingerprint) or ())

    def _stale(self, fingerprint: str) -> Sequence[str] | None:
        with self._database.connect() as sql:
            if records.fact(Transaction(sql, "", self, time.time()), "categoriser") == fingerprint:
                return None
            return sql.scalars(sa.select(schema.tags.c.tag)).all()

    def _guess(self, keys: list[str]) -> dict[str, str | None]:
        try:
            return self.categoriser(keys)
        except NoModelError:
            return self.categoriser.by_words(keys)
