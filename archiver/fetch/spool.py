"""Where bodies wait: in memory, in `tmp/`, or in `partial/` while a download could be resumed."""

import asyncio
import hashlib
import json
import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from archiver import limits, open_files
from archiver.model.records import Body, Headers, header
from archiver.regexes import regex

CONTENT_RANGE = regex(r"bytes[ =]*(\d{1,19})-(\d{1,19})/(\d{1,19})", re.IGNORECASE)
ABANDONED_AFTER_SECONDS = 30 * 24 * 3600


def content_length(headers: Headers) -> int | None:
    value = header(headers, "content-length") or ""
    return int(value) if value.isdecimal() and len(value) < 20 else None


def content_range(headers: Headers) -> tuple[int, int] | None:
    """Where a 206 starts, and the size of the whole."""
    match = CONTENT_RANGE.fullmatch(header(headers, "content-range") or "")
    return (int(match[1]), int(match[3])) if match else None


def range_validator(headers: Headers) -> str | None:
    """What If-Range can use to tell that the file is still the same. A weak ETag cannot."""
    etag = header(headers, "etag")
    validator = etag if etag and not etag.startswith("W/") else header(headers, "last-modified")
    return validator if validator and validator.isascii() else None


class Partial:
    """The first `size` bytes of one URL's body, and the headers that they came with."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder = folder
        self._name = name
        self.headers: Headers = ()
        self.size = 0

    @property
    def file(self) -> Path:
        return self._folder / f"{self._name}.part"

    @property
    def _note(self) -> Path:
        return self._folder / f"{self._name}.json"

    def load(self) -> None:
        try:
            self.headers = tuple(
                (str(name), str(value)) for name, value in json.loads(self._note.read_bytes())
            )
            self.size = self.file.stat().st_size
        except (OSError, ValueError, TypeError):
            self.size = 0
        if total := content_length(self.headers):
            self.size = min(self.size, total - 1)  # a range cannot be empty
        if not self.size or not range_validator(self.headers):
            self.remove()

    def begin(self, headers: Headers) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        self.remove()
        self.headers = headers
        self._note.write_text(json.dumps(headers))

    def remove(self) -> None:
        open_files.remove(self.file)
        open_files.remove(self._note)
        self.headers, self.size = (), 0

    def range_request(self) -> Headers:
        if not self.size:
            return ()
        validator = range_validator(self.headers) or ""
        return ("Range", f"bytes={self.size}-"), ("If-Range", validator), ("Accept-Encoding", "identity")

    def is_continued_by(self, headers: Headers) -> bool:
        """Whether a 206 holds the next bytes of the same file. Some servers ignore If-Range."""
        start, total = content_range(headers) or (None, None)
        return (
            start == self.size
            and content_length(self.headers) in (None, total)
            and all(
                header(headers, name) in (None, header(self.headers, name))
                for name in ("etag", "last-modified", "content-encoding")
            )
        )


class Spool:
    """The folder that holds large bodies while they are downloaded."""

    def __init__(self, folder: Path) -> None:
        self.temporary = folder / "tmp"  # every run empties it
        self._partials = folder / "partial"
        self._kept: set[str] = set()  # names of the partials on disk, so that a request need not look there
        self._in_use: set[str] = set()

    def tidy(self) -> None:
        """Remove what a killed run left behind, and learn which downloads can go on."""
        shutil.rmtree(self.temporary, ignore_errors=True)
        for path in self._partials.glob("*"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                    path.unlink()
                self._kept.add(path.stem)

    def new_file(self) -> Path:
        self.temporary.mkdir(parents=True, exist_ok=True)
        return self.temporary / uuid.uuid4().hex

    @contextmanager
    def partial(self, url: str) -> Iterator[Partial | None]:
        """The URL's partial download, which may be empty; None while another attempt has it."""
        name = hashlib.sha256(url.encode(errors="replace")).hexdigest()[:32]
        if name in self._in_use:
            yield None
            return
        partial = Partial(self._partials, name)
        if name in self._kept:
            partial.load()
        self._in_use.add(name)
        try:
            yield partial
        finally:
            self._in_use.remove(name)
            if partial.headers:
                self._kept.add(name)
            else:
                self._kept.discard(name)


class BodyWriter:
    """A body that is being collected and hashed. Closing it unfinished leaves only a resumable partial."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._hash = hashlib.sha256()
        self._pieces: list[bytes] = []
        self._stream: BinaryIO | None = None
        self._temporary: Path | None = None
        self._partial: Partial | None = None
        self.size = 0

    @property
    def needs_disk(self) -> bool:
        return self._stream is None and self.size > limits.BODY_IN_MEMORY

    def write(self, piece: bytes) -> None:
        self._hash.update(piece)
        self.size += len(piece)
        if self._stream:
            self._stream.write(piece)
        else:
            self._pieces.append(piece)

    def move_to_disk(self, partial: Partial | None) -> None:
        if partial:
            self._partial, path = partial, partial.file
        else:
            self._temporary = path = self._spool.new_file()
        self._stream = path.open("wb")
        self._stream.writelines(self._pieces)
        self._pieces.clear()

    async def resume(self, partial: Partial) -> None:
        self._partial = partial
        self._stream = partial.file.open("r+b")
        self._stream.truncate(partial.size)
        while block := self._stream.read(limits.MEBIBYTE):
            self._hash.update(block)
            self.size += len(block)
            await asyncio.sleep(0)  # gigabytes take seconds, and other requests must go on

    def finish(self) -> Body:
        if self._stream is None:
            return Body(self._hash.hexdigest(), self.size, data=b"".join(self._pieces))
        self._stream.close()
        if self._partial:
            self._temporary = open_files.patiently(Path.replace, self._partial.file, self._spool.new_file())
            self._partial.remove()
        file, self._temporary, self._partial = self._temporary, None, None
        return Body(self._hash.hexdigest(), self.size, file=file)

    def close(self) -> None:
        try:
            if self._stream:
                self._stream.close()
        finally:
            if self._temporary:
                open_files.discard(self._temporary)
        if self._partial:
            self._partial.size = self.size
