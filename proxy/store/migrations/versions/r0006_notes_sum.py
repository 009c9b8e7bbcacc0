"""A checksum of each bookmark's notes."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("bookmarks", sa.Column("notes_sum", sa.Text))
    op.execute("UPDATE bookmarks SET notes_read = 0")  # so that the next sync fills it in
