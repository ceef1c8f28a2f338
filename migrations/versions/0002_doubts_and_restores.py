"""Doubtful responses, versions that `archiver restore` puts back, and which pages have forms and scripts."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("captures", sa.Column("doubt", sa.Text()))
    op.add_column("captures", sa.Column("restored_id", sa.Integer()))
    op.add_column(
        "captures", sa.Column("has_form", sa.Boolean(), server_default=sa.text("0"), nullable=False)
    )
    op.add_column(
        "captures", sa.Column("has_script", sa.Boolean(), server_default=sa.text("0"), nullable=False)
    )
    op.add_column("runs", sa.Column("restored_to", sa.Integer()))
    op.add_column("urls", sa.Column("overruled_id", sa.Integer()))
