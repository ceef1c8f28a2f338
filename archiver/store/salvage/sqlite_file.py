"""Reading the records of a SQLite file page by page, without its schema or its trees.

SQLite reaches a row only from the root of its table, so one bad page hides all those below it, and Python has
no binding to its recovery extension. The format is described at https://www.sqlite.org/fileformat2.html.
"""

import errno
import struct
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, NamedTuple

MAGIC = b"SQLite format 3\0"
HEADER_BYTES = 100
USUAL_PAGE_BYTES = 4096
PAGE_SIZES = [2**power for power in range(9, 16)]
INDEX_INTERIOR, TABLE_INTERIOR, INDEX_LEAF, TABLE_LEAF = 2, 5, 10, 13
LOG_HEADER_BYTES, FRAME_HEADER_BYTES = 32, 24
# By serial type, the bytes of a value that is no text or blob.
FIXED_WIDTHS = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)

Value = int | float | str | bytes | None


class Record(NamedTuple):
    """A row of a table, or an entry of an index."""

    rowid: int | None  # None in an index, and in a table without rowids
    values: list[Value]


def records(path: Path) -> Iterator[Record]:
    """Every readable record of a database and its write-ahead log. Either file may be missing."""
    with ExitStack() as stack:
        files = (stack.enter_context(p.open("rb")) if p.is_file() else None for p in (path, log_of(path)))
        yield from _Pages(*files).records()


def log_of(path: Path) -> Path:
    return Path(f"{path}-wal")


def has_sound_header(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = _read(file, 0, HEADER_BYTES)
    return header.startswith(MAGIC) and {header[18], header[19]} <= {1, 2}  # the journal mode


class _Pages:
    """The pages of a database, as its write-ahead log leaves them."""

    def __init__(self, database: IO[bytes] | None, log: IO[bytes] | None) -> None:
        self._database, self._log = database, log
        header = _read(database, 0, HEADER_BYTES)
        stated = _number(header, 16, 2)
        self._size = stated if header.startswith(MAGIC) and stated in PAGE_SIZES else USUAL_PAGE_BYTES
        self._logged = self._committed_frames()
        self._numbers = sorted({*range(1, -(-_length(database) // self._size) + 1), *self._logged})

    def records(self) -> Iterator[Record]:
        """Those of pages that are still in a tree come first, because other pages may hold deleted rows."""
        used = set(self._numbers) - self._free_pages()
        children = {child for number in used for child in self._children(number)}
        for number in sorted(used, key=lambda number: (number not in children, number)):
            page, kind, cells = self._cells(number)
            for start in cells if kind != TABLE_INTERIOR else ():
                try:
                    yield self._record(page, kind, start)
                except (ValueError, IndexError, struct.error):
                    continue

    def _page(self, number: int) -> bytes:
        if number in self._logged:
            return _read(self._log, self._logged[number], self._size)
        return _read(self._database, (number - 1) * self._size, self._size)

    def _committed_frames(self) -> dict[int, int]:
        """For each page in the log, where its last committed version starts."""
        salt = _read(self._log, 16, 8)
        committed: dict[int, int] = {}
        pending: dict[int, int] = {}
        for start in range(LOG_HEADER_BYTES, _length(self._log), FRAME_HEADER_BYTES + self._size):
            frame = _read(self._log, start, FRAME_HEADER_BYTES)
            if frame[8:16] != salt or not _number(frame, 0):  # left from before the log was last emptied
                break
            pending[_number(frame, 0)] = start + FRAME_HEADER_BYTES
            if _number(frame, 4):
                committed |= pending
                pending = {}
        return committed

    def _free_pages(self) -> set[int]:
        """The pages of the free list, if that is as long as the header says."""
        header, free = self._page(1), set[int]()
        trunk = _number(header, 32)
        while trunk and trunk not in free:
            page = self._page(trunk)
            leaves = range(8, min(self._size, 8 + 4 * _number(page, 4)), 4)
            free |= {trunk, *(_number(page, start) for start in leaves)}
            trunk = _number(page, 0)
        return free if len(free) == _number(header, 36) else set()

    def _cells(self, number: int) -> tuple[bytes, int, list[int]]:
        """A page, its kind, and where its cells start."""
        page, top = self._page(number), HEADER_BYTES if number == 1 else 0
        kind = page[top]
        if kind not in (INDEX_INTERIOR, TABLE_INTERIOR, INDEX_LEAF, TABLE_LEAF):
            return page, kind, []
        first = top + (8 if kind in (INDEX_LEAF, TABLE_LEAF) else 12)
        pointers = range(first, min(self._size, first + 2 * _number(page, top + 3, 2)), 2)
        return page, kind, [_number(page, pointer, 2) for pointer in pointers]

    def _children(self, number: int) -> list[int]:
        page, kind, cells = self._cells(number)
        is_interior = kind in (INDEX_INTERIOR, TABLE_INTERIOR) and number > 1
        return [_number(page, start) for start in (8, *cells)] if is_interior else []

    def _record(self, page: bytes, kind: int, start: int) -> Record:
        size, at = _varint(page, start + (4 if kind == INDEX_INTERIOR else 0))
        rowid, at = _varint(page, at) if kind == TABLE_LEAF else (None, at)
        if size > len(self._numbers) * self._size or (rowid or 0) >= 2**62:
            raise ValueError("the cell is garbled")
        local = self._bytes_in_cell(size, kind)
        payload, following = bytearray(page[at : at + local]), _number(page, at + local)
        while len(payload) < size and following:
            overflow = self._page(following)
            payload += overflow[4 : 4 + size - len(payload)]
            following = _number(overflow, 0)
        return Record(rowid, _values(bytes(payload)))

    def _bytes_in_cell(self, size: int, kind: int) -> int:
        """How much of a payload is on the cell's own page. The rest is on a chain of overflow pages."""
        most = self._size - 35 if kind == TABLE_LEAF else (self._size - 12) * 64 // 255 - 23
        if size <= most:
            return size
        least = (self._size - 12) * 32 // 255 - 23
        fitted = least + (size - least) % (self._size - 4)
        return fitted if fitted <= most else least


def _values(payload: bytes) -> list[Value]:
    header_end, at = _varint(payload, 0)
    values: list[Value] = []
    start = header_end
    while at < header_end:
        serial_type, at = _varint(payload, at)
        width = (serial_type - 12) // 2 if serial_type >= 12 else FIXED_WIDTHS[serial_type]
        values.append(_value(serial_type, payload[start : start + width]))
        start += width
    if start != len(payload):
        raise ValueError("the record does not fill its cell")
    return values


def _value(serial_type: int, data: bytes) -> Value:
    if serial_type >= 12:
        return data.decode() if serial_type % 2 else data
    if serial_type == 7:
        return float(struct.unpack(">d", data)[0])
    if serial_type in (8, 9):
        return serial_type - 8
    return int.from_bytes(data, signed=True) if serial_type else None


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """A number of one to nine bytes, and the position after it."""
    value = 0
    for index in range(at, at + 8):
        value = value << 7 | data[index] & 0x7F
        if data[index] < 0x80:
            return value, index + 1
    return value << 8 | data[at + 8], at + 9


def _number(data: bytes, at: int, width: int = 4) -> int:
    return int.from_bytes(data[at : at + width])


def _length(file: IO[bytes] | None) -> int:
    return file.seek(0, 2) if file else 0


def _read(file: IO[bytes] | None, start: int, size: int) -> bytes:
    """Bytes of a file, with zeros for those that are cut off or that the disk cannot read."""
    data = b""
    if file and start >= 0:
        try:
            file.seek(start)
            data = file.read(size)
        except OSError as error:
            if error.errno not in (errno.EIO, errno.EINVAL):
                raise
    return data.ljust(size, b"\0")
