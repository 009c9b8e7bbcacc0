"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _posts(name: str, *columns: sa.Column[str] | sa.Column[float], **indexes: str) -> None:
    op.create_table(
        name,
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(text, sa.Text, nullable=False) for text in ("site", "page", "url", "title", "notes")),
        sa.Column("tags", sa.JSON, nullable=False),
        sa.Column("public", sa.Boolean, nullable=False),
        sa.Column("saved_at", sa.Float),
        *columns,
    )
    for index, column in {"page": "page", **indexes}.items():
        op.create_index(f"{name}_by_{index}", name, ["site", column])


def _keys(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, primary_key=True) for name in names]


def upgrade() -> None:
    _posts(
        "bookmarks",
        sa.Column("remote_id", sa.Text),
        sa.Column("changed_at", sa.Float, nullable=False),
        remote_id="remote_id",
        date="saved_at",
    )
    _posts(
        "decoys",
        sa.Column("remote_id", sa.Text),
        *(sa.Column(text, sa.Text, nullable=False) for text in ("source", "state", "detail")),
        sa.Column("sent_at", sa.Float),
        state="state",
        sending="sent_at",
    )
    _posts("seen", sa.Column("author", sa.Text, nullable=False), author="author")
    for name in ("tags", "corrections"):
        op.create_table(name, *_keys("tag"), sa.Column("category", sa.Text))
    for name in ("tag_counts", "category_counts"):
        counts = (sa.Column(audience, sa.Integer, nullable=False) for audience in ("operator", "public"))
        op.create_table(name, *_keys("site", "kind", "name"), *counts)
    op.create_table("facts", *_keys("site", "name"), sa.Column("value", sa.JSON, nullable=False))
    op.create_table(
        "risk_points",
        *_keys("site"),
        sa.Column("at", sa.Float, primary_key=True),
        *(sa.Column(risk, sa.Float, nullable=False) for risk in ("actual", "apparent")),
    )
