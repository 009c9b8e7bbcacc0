"""The tables. Any change here needs a migration, and a new REVISION."""

from typing import Any

from sqlalchemy import JSON, Boolean, Column, Float, Index, Integer, LargeBinary, MetaData, Table, Text

REVISION = "0006"

metadata = MetaData()


def _post_columns() -> list[Column[Any]]:
    return [
        Column("id", Integer, primary_key=True),
        Column("site", Text, nullable=False),
        Column("page", Text, nullable=False),  # page_key(url)
        Column("url", Text, nullable=False),
        Column("title", Text, nullable=False),
        Column("tags", JSON, nullable=False),
        Column("notes", Text, nullable=False),
        Column("public", Boolean, nullable=False),
        Column("saved_at", Float),
    ]


bookmarks = Table(
    "bookmarks",
    metadata,
    *_post_columns(),
    Column("remote_id", Text),
    Column("changed_at", Float, nullable=False),
    Column("scan", Text, nullable=False, server_default="due"),  # see `signs.Scan`
    Column("signs", JSON, nullable=False, server_default="{}"),  # by audience
    Column("note_signs", JSON, nullable=False, server_default="[]"),
    Column("notes_read", Boolean, nullable=False, server_default="0"),  # by the present detector
    Column("notes_sum", Text),  # of their real words; null until a sync has shown them
    Column("arrived", Boolean, nullable=False, server_default="0"),  # new, and not yet warned of
    Column("gist", LargeBinary),  # see `profiles.matters.gists`; null until the model has read it
    Index("bookmarks_by_scan", "site", "scan", "public"),
    Index("bookmarks_by_arrival", "site", "arrived"),
    Index("bookmarks_by_page", "site", "page"),
    Index("bookmarks_by_remote_id", "site", "remote_id"),
    Index("bookmarks_by_date", "site", "saved_at"),
)

decoys = Table(
    "decoys",
    metadata,
    *_post_columns(),
    Column("remote_id", Text),
    Column("source", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("sent_at", Float),
    Column("modified_at", Float),
    Column("place", Text),
    Column("earlier", JSON, nullable=False, server_default="[]"),
    Column("chosen", Boolean, nullable=False, server_default="0"),
    Index("decoys_by_page", "site", "page"),
    Index("decoys_by_state", "site", "state"),
    Index("decoys_by_sending", "site", "sent_at"),
    sqlite_autoincrement=True,  # an id that the user has been shown must never name another decoy
)

journal = Table(
    "journal",
    metadata,
    *_post_columns(),
    Column("remote_id", Text),
    Column("state", Text, nullable=False),
    Column("cause", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("topics", JSON, nullable=False),
    Column("place", Text),
    Column("digest", Text),
    Column("modified_at", Float),
    Column("answered", Boolean, nullable=False),
    Column("at", Float, nullable=False),
    Column("hide", Integer),
    Column("anyway", Boolean, nullable=False, server_default="0"),
    Column("altered", Text, nullable=False, server_default=""),
    Index("journal_by_page", "site", "page"),
    Index("journal_by_state", "site", "state"),
)

hides = Table(
    "hides",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site", Text, nullable=False),
    Column("at", Float, nullable=False),
    Column("keep_private", JSON, nullable=False),
    sqlite_autoincrement=True,  # an undo command that the user has been shown must never undo another
)

matters = Table(
    "matters",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("words", Text, nullable=False),
    Column("gist", LargeBinary),
    sqlite_autoincrement=True,  # a page that is still open must never name another matter
)


def _of_matter(name: str, *columns: Column[Any]) -> Table:
    site, matter = Column("site", Text, primary_key=True), Column("matter", Integer, primary_key=True)
    return Table(name, metadata, site, matter, *columns)


matter_answers = _of_matter(
    "matter_answers",
    Column("url", Text, primary_key=True),
    Column("page", Text, nullable=False),
    Column("about", Boolean, nullable=False),
    Column("position", Integer, nullable=False),
)
matter_guards = _of_matter("matter_guards")  # a row for each site where the matter is hidden
matter_pages = _of_matter("matter_pages", Column("url", Text, primary_key=True))  # made private for it

seen = Table(
    "seen",
    metadata,
    *_post_columns(),
    Column("author", Text, nullable=False),  # a digest: we need to tell people apart, not to know them
    Index("seen_by_page", "site", "page"),
    Index("seen_by_author", "site", "author"),
)

tags = Table(
    "tags",
    metadata,
    Column("tag", Text, primary_key=True),
    Column("category", Text),
)

corrections = Table(
    "corrections",
    metadata,
    Column("tag", Text, primary_key=True),
    Column("category", Text),
)


def _tally(name: str) -> Table:
    """Running totals, so that reading a profile costs the same however large the account is."""
    return Table(
        name,
        metadata,
        Column("site", Text, primary_key=True),
        Column("kind", Text, primary_key=True),
        Column("name", Text, primary_key=True),
        Column("operator", Integer, nullable=False),  # what each audience can see
        Column("public", Integer, nullable=False),
    )


tag_counts = _tally("tag_counts")
category_counts = _tally("category_counts")

facts = Table(
    "facts",
    metadata,
    Column("site", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

risk_points = Table(
    "risk_points",
    metadata,
    Column("site", Text, primary_key=True),
    Column("at", Float, primary_key=True),
    Column("actual", Float, nullable=False),
    Column("apparent", Float, nullable=False),
)
