"""Matters, and what the model made of each bookmark."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("bookmarks", sa.Column("gist", sa.LargeBinary))
    op.create_table(
        "matters",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("words", sa.Text, nullable=False),
        sa.Column("gist", sa.LargeBinary),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "matter_answers",
        *_site_and_matter(),
        sa.Column("url", sa.Text, primary_key=True),
        sa.Column("page", sa.Text, nullable=False),
        sa.Column("about", sa.Boolean, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
    )
    op.create_table("matter_guards", *_site_and_matter())
    op.create_table("matter_pages", *_site_and_matter(), sa.Column("url", sa.Text, primary_key=True))


def _site_and_matter() -> list[sa.schema.SchemaItem]:
    return [sa.Column("site", sa.Text, primary_key=True), sa.Column("matter", sa.Integer, primary_key=True)]
