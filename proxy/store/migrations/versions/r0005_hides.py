"""A number for each hide, and what became of a hidden bookmark."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "hides",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("site", sa.Text, nullable=False),
        sa.Column("at", sa.Float, nullable=False),
        sa.Column("keep_private", sa.JSON, nullable=False),
        sqlite_autoincrement=True,
    )
    op.add_column("journal", sa.Column("hide", sa.Integer))
    op.add_column("journal", sa.Column("anyway", sa.Boolean, nullable=False, server_default="0"))
    op.add_column("journal", sa.Column("altered", sa.Text, nullable=False, server_default=""))
    # One that had been changed since it was hidden can now be published all the same.
    op.execute(
        "UPDATE journal SET state = 'hidden' WHERE state = 'released' AND detail LIKE '%changed since%'"
    )
    op.execute("UPDATE journal SET state = 'deleted' WHERE state = 'released'")
