"""A browser's snapshot of a page, put in an archive without starting a browser."""

import codecs
import hashlib
import sqlite3
from contextlib import closing

from archiver.model.compression import pack


def add_snapshot(folder, url, html):
    body = codecs.BOM_UTF8 + html.encode()
    digest = hashlib.sha256(body).hexdigest()
    with closing(sqlite3.connect(folder / ".archiver/state.db")) as db, db:
        db.execute("INSERT INTO bodies (digest, packed) VALUES (?, ?)", (digest, pack(body)))
        db.execute(
            "UPDATE captures SET snapshot = ? WHERE id = (SELECT capture_id FROM urls WHERE url = ?)",
            (digest, url),
        )
