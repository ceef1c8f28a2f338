"""Where the bytes that a site sent are kept, once for each digest.

Documents are compressed in the database. Any other file is in the mirror or, until it has its place there
and after it is replaced, in `.archiver/files`.
"""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import bindparam, delete, select, union

from archiver.db import Database, among, listed
from archiver.model.compression import unpack
from archiver.model.records import Body
from archiver.pathmap import STATE_FOLDER
from archiver.store.schema import bodies, captures, files

_PACKED = select(bodies.c.packed).where(bodies.c.digest == bindparam("digest"))
_IN_MIRROR = select(*files.c["path", "size", "mtime"]).where(
    files.c.is_original, files.c.digest == bindparam("digest")
)


def digest_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


class Blobs:
    """The stored bodies, by their digests."""

    def __init__(self, db: Database, folder: Path) -> None:
        self._db, self._folder = db, folder
        self._blob_folder = folder / STATE_FOLDER / "files"

    def document(self, digest: str) -> bytes | None:
        packed = self._db.value(_PACKED, digest=digest)
        return None if packed is None else unpack(packed)

    def in_blob_folder(self, digest: str, size: int) -> Path | None:
        """The file in `.archiver/files`, unless it is missing or a power cut has shortened it."""
        path = self._blob_folder / digest
        try:
            return path if path.stat().st_size == size else None
        except FileNotFoundError:
            return None

    def file(self, digest: str, size: int) -> Path | None:
        """A file that holds a body which is not a document."""
        return self.in_blob_folder(digest, size) or self._in_mirror(digest)

    def keep(self, body: Body) -> None:
        path = self._blob_folder / body.digest
        if body.file is None:
            path.write_bytes(body.data or b"")
        else:
            body.file.replace(path)

    def keep_mirror_file(self, path: Path, digest: str) -> None:
        """Keep a mirror file that is about to be replaced or removed. It stays in place meanwhile."""
        if self.in_blob_folder(digest, path.stat().st_size):
            return
        (self._blob_folder / digest).unlink(missing_ok=True)
        try:
            os.link(path, self._blob_folder / digest)
        except OSError:  # not every disk has hard links
            shutil.copyfile(path, self._blob_folder / digest)

    def sweep_blob_folder(self) -> None:
        """Remove files that the mirror holds too, or that no capture names."""
        for names in self._blob_names():
            named = select(captures.c.digest).where(captures.c.digest.in_(among("names")))
            needed = {digest for (digest,) in self._db.rows(named, names=listed(names))}
            for name in names:
                if name not in needed or self._in_mirror(name):
                    (self._blob_folder / name).unlink()

    def sweep_documents(self) -> None:
        named = union(
            *(select(c).where(c.is_not(None)) for c in captures.c["digest", "snapshot", "screenshot"])
        )
        self._db.run(delete(bodies).where(bodies.c.digest.not_in(named)))

    def _blob_names(self) -> Iterator[list[str]]:
        names: list[str] = []
        with os.scandir(self._blob_folder) as entries:
            for entry in entries:
                names.append(entry.name)
                if len(names) == 50_000:
                    yield names
                    names = []
        if names:
            yield names

    def _in_mirror(self, digest: str) -> Path | None:
        for name, size, mtime in self._db.rows(_IN_MIRROR, digest=digest):
            path: Path = self._folder / name
            try:
                found = path.lstat()
            except (FileNotFoundError, NotADirectoryError):
                continue
            is_whole = stat.S_ISREG(found.st_mode) and found.st_size == size
            if is_whole and (found.st_mtime_ns == mtime or digest_of(path) == digest):
                return path
        return None
