"""Undoing Content-Encoding. The label says that there may be a coding; the first bytes say which."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator

from archiver import limits
from archiver.fetch.decompressors import (
    DECOMPRESSION_ERRORS,
    GZIP_MAGIC,
    ZSTD_FRAME_STARTS,
    ZSTD_MAGIC,
    Brotli,
    Decompressor,
    Deflate,
    Members,
    Verbatim,
)
from archiver.fetch.errors import AttemptError, broken_body
from archiver.model.records import Cause
from archiver.regexes import regex

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
CODINGS = ("gzip", "x-gzip", "deflate", "br", "zstd")
MOST_CODINGS = 4
HEAD_BYTES = 1024
DOCUMENT_TYPES = (
    "text/html",
    "application/xhtml+xml",
    "text/css",
    "text/javascript",
    "application/javascript",
)
GZIP_TYPES = ("application/gzip", "application/x-gzip", "application/x-tgz")
GZIP_EXTENSIONS = ("gz", "tgz")
TEXT = regex(rb"(\xef\xbb\xbf|[\t\n\r -~]{3}|[\t\n\r -~]{1,2}\Z)[^\x00-\x08\x0e-\x1a\x1c-\x1f]*")
FILE_SIGNATURE = regex(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF|%PDF|PK\x03\x04|wOF[F2]|\xff\xfe<|....ftyp", re.S)
# These two have no magic number, so they are recognised by trying them.
UNMARKED: dict[str, Callable[[], Decompressor]] = {"br": Brotli, "deflate": lambda: Deflate(-zlib.MAX_WBITS)}


def codings_in(content_encoding: str) -> list[str]:
    """The codings to undo, outermost first. Servers also put charsets and "none" there."""
    labels = (label.strip() for label in reversed(content_encoding.lower().split(",")))
    return [label for label in labels if label in CODINGS][:MOST_CODINGS]


def _trial(decompressor: Decompressor, head: bytes) -> bytes | None:
    """The start of what the head inflates to, or None if it is not in that format."""
    output = b""
    try:
        for piece in decompressor.feed(head):
            output += piece
            if len(output) > HEAD_BYTES:
                break
    except DECOMPRESSION_ERRORS:
        return None
    return output


def _has_zlib_header(head: bytes) -> bool:
    return head[0] & 0x8F == 8 and int.from_bytes(head[:2]) % 31 == 0


def _recognise(label: str, head: bytes) -> Decompressor:
    if head.startswith(GZIP_MAGIC):
        return Members(is_gzip=True)
    if not label:
        return Verbatim()
    if head.startswith(ZSTD_FRAME_STARTS):
        return Members(is_gzip=False)
    if GZIP_MAGIC.startswith(head) or (label == "zstd" and ZSTD_MAGIC.startswith(head)):
        raise broken_body("was cut short")
    is_empty_brotli = label == "br" and head == b";"
    if (TEXT.fullmatch(head) and not is_empty_brotli) or FILE_SIGNATURE.match(head):
        return Verbatim()
    if _has_zlib_header(head) and _trial(Deflate(zlib.MAX_WBITS), head) is not None:
        return Deflate(zlib.MAX_WBITS)
    if label in UNMARKED and _trial(UNMARKED[label](), head) is not None:
        return UNMARKED[label]()
    for make in UNMARKED.values():
        # Overrule the label only if the data grows, because any bytes may pass for an uncompressed block.
        if len(_trial(make(), head) or b"") > len(head):
            return make()
    # With a format that has no magic number, unknown binary data is more likely damaged than mislabelled.
    return UNMARKED[label]() if label in UNMARKED else Verbatim()


class Layer:
    """One coding of a body. It holds the first bytes back until they show what the coding really is."""

    def __init__(self, label: str, *, is_gzip_file: bool) -> None:
        self._label = label
        self._is_gzip_file = is_gzip_file
        self._head = b""
        self.decompressor: Decompressor | None = None

    def decode(self, chunks: Iterable[bytes], *, is_last: bool) -> Iterator[bytes]:
        for chunk in chunks:
            if self.decompressor:
                yield from self.decompressor.feed(chunk)
                continue
            self._head += chunk
            if len(self._head) >= HEAD_BYTES:
                yield from self._begin()
        if is_last and self._head and not self.decompressor:
            yield from self._begin()
        if is_last and self.decompressor and not self.decompressor.is_complete:
            raise broken_body("was cut short")

    def _begin(self) -> Iterator[bytes]:
        head = self._head[:HEAD_BYTES]
        self.decompressor = Verbatim() if self._is_the_file_itself(head) else _recognise(self._label, head)
        return self.decompressor.feed(self._head)

    def _is_the_file_itself(self, head: bytes) -> bool:
        """Some servers call a .gz file's own compression a coding; others compress it once more."""
        if not self._is_gzip_file or not head.startswith(GZIP_MAGIC):
            return False
        return not (_trial(Members(is_gzip=True), head) or b"").startswith(GZIP_MAGIC)


class Decoder:
    """The decoder of one body. It works in bounded pieces, and stops at the limit on inflation."""

    def __init__(self, content_encoding: str, content_type: str, extension: str) -> None:
        media_type = content_type.partition(";")[0].strip().lower()
        is_document = media_type in DOCUMENT_TYPES
        is_gzip_file = media_type in GZIP_TYPES or (
            extension in GZIP_EXTENSIONS and media_type != "text/html"
        )
        # A page that starts like gzip has lost its label.
        labels = codings_in(content_encoding) or (
            [""] if is_document and extension not in GZIP_EXTENSIONS else []
        )
        self._layers = [
            Layer(label, is_gzip_file=is_gzip_file and position == len(labels))
            for position, label in enumerate(labels, 1)
        ]
        self._wire_bytes = self._inflated_bytes = 0

    @property
    def is_verbatim(self) -> bool:
        """Whether an offset in the body is known to be the same offset on the wire."""
        return all(isinstance(layer.decompressor, Verbatim) for layer in self._layers)

    def decode(self, data: bytes, *, is_last: bool = False) -> Iterator[bytes]:
        self._wire_bytes += len(data)
        pieces: Iterable[bytes] = (data,)
        for layer in self._layers:
            pieces = self._capped(layer.decode(pieces, is_last=is_last))
        try:
            yield from filter(None, pieces)
        except DECOMPRESSION_ERRORS:
            raise broken_body("has damaged compression") from None

    def _capped(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        cap = max(limits.INFLATED_BYTES, limits.INFLATION_RATIO * self._wire_bytes)
        for piece in pieces:
            self._inflated_bytes += len(piece)
            if self._inflated_bytes > cap:
                message = f"{self._wire_bytes:,} bytes unpack to more than {cap:,}: a compression bomb."
                raise AttemptError(Cause.BOMB, message)
            yield piece
