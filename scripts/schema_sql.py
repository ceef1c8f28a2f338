"""Write migrations/head.sql: what the Alembic revisions leave in an empty database."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from archiver import db

HEADING = "-- What the revisions make of an empty database. Written by scripts/schema_sql.py.\n"


def dump() -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / db.DATABASE_NAME
        with closing(db.Database(path, writable=True)) as database:
            database.run_revisions()
        with closing(sqlite3.connect(path)) as connection:
            lines = "\n".join(connection.iterdump()).splitlines()
    return HEADING + "".join(f"{line.rstrip()}\n" for line in lines)


if __name__ == "__main__":
    (db.migrations_folder() / "head.sql").write_text(dump())
