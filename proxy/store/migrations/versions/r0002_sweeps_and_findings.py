"""Decoys get lasting ids and what tells a sweep from an edit. Bookmarks get the signs behind findings."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    with op.batch_alter_table(
        "decoys", recreate="always", table_kwargs={"sqlite_autoincrement": True}
    ) as table:
        table.add_column(sa.Column("modified_at", sa.Float))
        table.add_column(sa.Column("place", sa.Text))
        table.add_column(sa.Column("earlier", sa.JSON, nullable=False, server_default="[]"))
        table.add_column(sa.Column("chosen", sa.Boolean, nullable=False, server_default="0"))
    op.execute("UPDATE decoys SET chosen = 1 WHERE state = 'accepted'")
    for name, kind, default in (
        ("scan", sa.Text, "due"),
        ("signs", sa.JSON, "{}"),
        ("note_signs", sa.JSON, "[]"),
        ("notes_read", sa.Boolean, "0"),
        ("arrived", sa.Boolean, "0"),
    ):
        op.add_column("bookmarks", sa.Column(name, kind, nullable=False, server_default=default))
    op.create_index("bookmarks_by_scan", "bookmarks", ["site", "scan", "public"])
    op.create_index("bookmarks_by_arrival", "bookmarks", ["site", "arrived"])
    sql = op.get_bind()
    for site, edits in sql.execute(sa.text("SELECT site, value FROM facts WHERE name = 'blind_edits'")).all():
        changes = []
        for edit in json.loads(edits):
            changes += [f"+{tag.lower()}" for tag in edit["add"]] + [
                f"-{tag.lower()}" for tag in edit["remove"]
            ]
            changes += ["-"] * edit["clear"] + {True: ["public"], False: ["private"], None: []}[
                edit["public"]
            ]
        sql.execute(
            sa.text(
                "UPDATE facts SET name = 'swept', value = :value WHERE name = 'blind_edits' AND site = :site"
            ),
            {"value": json.dumps(changes), "site": site},
        )
