"""Record each URL and its file in `files.db`, in the working folder: archiver --plugin record_files.py ..."""

import sqlite3


class RecordFiles:
    def __init__(self, path: str) -> None:
        self._db = sqlite3.connect(path, check_same_thread=False)
        self._db.execute("CREATE TABLE IF NOT EXISTS files (url TEXT PRIMARY KEY, path TEXT)")

    def save_file(self, url: str, path: str) -> None:
        with self._db:
            self._db.execute("REPLACE INTO files VALUES (?, ?)", (url, path))

    def end(self) -> None:
        self._db.close()


def register() -> RecordFiles:
    return RecordFiles("files.db")
