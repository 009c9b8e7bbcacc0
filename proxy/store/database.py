"""Opens the database, brings it up to date, and turns its failures into advice."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from profiles.categories import Categorise
from profiles.errors import TagveilError
from profiles.findings.signs import Sign
from profiles.posts import Post, page_key
from proxy.problems import Alert
from proxy.store import schema

type Connection = sa.Connection

_BUSY_SECONDS = 5


class StoreError(TagveilError):
    pass


@dataclass(frozen=True, slots=True)
class Transaction:
    """One transaction, about one site."""

    sql: sa.Connection
    site: str
    categorise: Categorise
    now: float
    hidden_prefix: str | None = None
    read_notes: Callable[[str], Sequence[Sign]] = lambda notes: ()
    alerts: list[str | Alert] = field(default_factory=list)  # for the user, once it has been committed

    @property
    def rows_changed(self) -> int:
        """Ever, on this connection."""
        return int(self.sql.exec_driver_sql("SELECT total_changes()").scalar_one())


def storable(text: str) -> str:
    """JSON can carry half a surrogate pair, and SQLite cannot."""
    return text.encode(errors="replace").decode()


def post_row(site: str, post: Post) -> dict[str, Any]:
    return {
        "site": site,
        "page": storable(page_key(post.url)),
        "url": storable(post.url),
        "title": storable(post.title),
        "tags": list(map(storable, post.tags)),
        "notes": storable(post.notes),
        "public": post.public,
        "saved_at": post.saved_at,
    }


def row_post(row: Any) -> Post:
    return Post(row.url, row.title, tuple(row.tags), row.notes, row.public, row.saved_at)


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.exists():
            path.touch(mode=0o600)  # SQLite gives its journal files the same mode
        self._file = path.stat().st_ino
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _BUSY_SECONDS},
            hide_parameters=True,
        )
        sa.event.listen(self._engine, "connect", _configure)
        self._migrate()

    @contextmanager
    def connect(self, *, write: bool = False) -> Iterator[sa.Connection]:
        self._check_file()
        with self._advising(), self._engine.connect() as connection:
            # A writer takes its lock at once: one that upgrades from reading fails without waiting.
            connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.commit()

    def scrub(self) -> None:
        """Leave no trace of deleted rows in the file or its journal."""
        with self._advising(), self._engine.connect() as connection:
            connection.exec_driver_sql("VACUUM")
            held_up = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        if held_up:
            raise StoreError(
                f"It was removed, but traces of it stay in {self.path} while another program is reading that "
                "file. Close the program, and stop Tagveil once."
            )

    def close(self) -> None:
        self._engine.dispose()

    def _check_file(self) -> None:
        """SQLite would go on writing to a deleted file, and the decoys recorded there could never be purged."""
        with suppress(FileNotFoundError):
            if self.path.stat().st_ino == self._file:
                return
        raise StoreError(
            f"The database {self.path} has been deleted or replaced, so Tagveil has stopped posting and recording. "
            "Put it back if you can, then restart Tagveil. Without it, purging needs `tagveil decoys import`."
        )

    def _migrate(self) -> None:
        with self.connect() as sql:
            known = sa.inspect(sql).has_table("alembic_version")
            if known and sql.scalar(sa.text("SELECT version_num FROM alembic_version")) == schema.REVISION:
                return
        # Alembic is slow to load, and is needed once for each release at most.
        from alembic import command, config, util

        options = config.Config()
        options.set_main_option("script_location", "proxy.store:migrations")
        with self.connect(write=True) as sql:
            options.attributes["connection"] = sql
            try:
                command.upgrade(options, schema.REVISION)
            except util.CommandError:
                raise StoreError(f"{self.path} was written by a newer Tagveil. Upgrade to open it.") from None

    @contextmanager
    def _advising(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.DatabaseError, sqlite3.DatabaseError) as error:
            name = getattr(getattr(error, "orig", error), "sqlite_errorname", "")
            if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                advice = "is locked by another program. Close that program."
            elif name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                advice = "cannot be written: the disk is full or failing. Free some space."
            elif name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")):
                advice = "cannot be opened for writing. Check its permissions and those of its folder."
            else:
                advice = (
                    "is damaged, or is not Tagveil's, and has been left as it is. Restore it from a backup, or "
                    "move it aside to start afresh; purging the decoys that it lists then needs "
                    "`tagveil decoys import`."
                )
            raise StoreError(f"The database {self.path} {advice}") from None


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")  # the ledger must outlast a power cut
