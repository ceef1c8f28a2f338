"""Streaming decompressors. Each yields bounded pieces and ignores bytes after the end of its data."""

import zlib
from collections.abc import Iterator
from typing import Protocol

import brotli  # type: ignore[import-untyped]

from archiver.limits import MEBIBYTE
from archiver.model.compression import zstd

PIECE_BYTES = MEBIBYTE
GZIP_MAGIC = b"\x1f\x8b\x08"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
ZSTD_FRAME_STARTS = (ZSTD_MAGIC, *(bytes([first]) + b"\x2a\x4d\x18" for first in range(0x50, 0x60)))
DECOMPRESSION_ERRORS = (zlib.error, brotli.error, zstd.ZstdError)


class Decompressor(Protocol):
    """The interface of a streaming decompressor."""

    @property
    def is_complete(self) -> bool:
        """Whether the input so far ends properly."""

    def feed(self, data: bytes) -> Iterator[bytes]: ...


class Verbatim:
    """The decompressor for data that is not compressed."""

    is_complete = True

    def feed(self, data: bytes) -> Iterator[bytes]:
        yield data


class Deflate:
    """A decompressor for deflate data: bare, or with a zlib or gzip wrapper, as `window_bits` says."""

    def __init__(self, window_bits: int) -> None:
        self.stream = zlib.decompressobj(window_bits)

    @property
    def is_complete(self) -> bool:
        return self.stream.eof

    def feed(self, data: bytes) -> Iterator[bytes]:
        while not self.stream.eof:
            piece = self.stream.decompress(data, PIECE_BYTES)
            data = self.stream.unconsumed_tail
            yield piece
            if not data and len(piece) < PIECE_BYTES:
                return


class ZstdFrame:
    """A decompressor for one zstd frame."""

    def __init__(self) -> None:
        self.stream = zstd.ZstdDecompressor()

    def feed(self, data: bytes) -> Iterator[bytes]:
        yield self.stream.decompress(data, PIECE_BYTES)
        while not (self.stream.eof or self.stream.needs_input):
            yield self.stream.decompress(b"", PIECE_BYTES)


class Members:
    """A decompressor for a series of gzip members or zstd frames."""

    def __init__(self, *, is_gzip: bool) -> None:
        self._is_gzip = is_gzip
        self._starts = (GZIP_MAGIC,) if is_gzip else ZSTD_FRAME_STARTS
        self._member: Deflate | ZstdFrame | None = None
        self._unread = b""
        self._has_stray_bytes = False

    @property
    def is_complete(self) -> bool:
        return self._member is None

    def feed(self, data: bytes) -> Iterator[bytes]:
        data, self._unread = self._unread + data, b""
        while data and not self._has_stray_bytes:
            if self._member is None:
                if len(data) < len(self._starts[0]):
                    self._unread = data
                    return
                if not data.startswith(self._starts):
                    self._has_stray_bytes = True
                    return
                self._member = Deflate(16 + zlib.MAX_WBITS) if self._is_gzip else ZstdFrame()
            yield from self._member.feed(data)
            if not self._member.stream.eof:
                return
            data, self._member = self._member.stream.unused_data, None


class Brotli:
    """A decompressor for brotli.

    The library fails on bytes after the end of the data, and drops that call's output. The input is then
    decompressed again, its last part a byte at a time, to find the end.
    """

    REPLAYABLE_BYTES = 4 * MEBIBYTE
    STEP = 16 * 1024

    def __init__(self) -> None:
        self._stream = brotli.Decompressor()
        self._earlier: bytearray | None = bytearray()
        self._given = 0

    @property
    def is_complete(self) -> bool:
        return bool(self._stream.is_finished())

    def feed(self, data: bytes) -> Iterator[bytes]:
        for start in range(0, len(data), self.STEP):
            if self.is_complete:
                return
            step = data[start : start + self.STEP]
            try:
                for piece in self._inflate(step):
                    self._given += len(piece)
                    yield piece
            except brotli.error:
                if self._earlier is None:
                    raise
                yield from self._replay(bytes(self._earlier), step)
            self._remember(step)

    def _remember(self, step: bytes) -> None:
        if self._earlier is not None and len(self._earlier) < self.REPLAYABLE_BYTES:
            self._earlier += step
        else:
            self._earlier = None

    def _inflate(self, data: bytes) -> Iterator[bytes]:
        while True:
            piece = self._stream.process(data, output_buffer_limit=PIECE_BYTES)
            if piece:
                yield piece
            if self.is_complete or (not piece and self._stream.can_accept_more_data()):
                return
            data = b""

    def _replay(self, earlier: bytes, last: bytes) -> Iterator[bytes]:
        self._stream = brotli.Decompressor()
        to_skip = self._given
        for data in (earlier, *(bytes([byte]) for byte in last)):
            for piece in self._inflate(data):
                yield piece[to_skip:]
                to_skip = max(0, to_skip - len(piece))
            if self.is_complete:
                return
