"""The journal of changes of visibility."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    texts = ("site", "page", "url", "title", "notes", "state", "cause", "detail")
    op.create_table(
        "journal",
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in texts),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("tags", "topics")),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("public", "answered")),
        *(sa.Column(name, sa.Text) for name in ("remote_id", "place", "digest")),
        *(sa.Column(name, sa.Float) for name in ("saved_at", "modified_at")),
        sa.Column("at", sa.Float, nullable=False),
    )
    for column in ("page", "state"):
        op.create_index(f"journal_by_{column}", "journal", ["site", column])
