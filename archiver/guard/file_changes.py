"""Whether a file's new bytes look like damage, judged against the bytes that they would replace."""

import codecs
import json
import re
from enum import StrEnum
from typing import Literal, NamedTuple

from archiver import documents, limits
from archiver.documents.media import SNIFFED_BYTES, Format, binary_type, format_of, xml_root
from archiver.regexes import regex

SAMPLE_BYTES = 4 * limits.MEBIBYTE
END_BYTES = 4096  # editors and servers add a little after a format's end mark
# A text that shrinks to a tenth, and to no more than this, is as short as an error message.
MESSAGE_BYTES = 300
END_MARKS = {
    "image/png": b"IEND",
    "image/jpeg": b"\xff\xd9",
    "image/gif": b"\x00;",
    "application/pdf": b"%%EOF",
    "application/zip": b"PK\x05\x06",
}
# Where a format states its own length, the byte order, and how many bytes that length leaves out.
STATED_LENGTHS: dict[str, tuple[int, Literal["little", "big"], int]] = {
    "image/webp": (4, "little", 8),
    "audio/wav": (4, "little", 8),
    "font/woff": (8, "big", 0),
    "font/woff2": (8, "big", 0),
}
XML_FORMATS = (Format.XML, Format.SVG, Format.DASH)
NOT_XML_ROOTS = (b"html", b"br", b"b", b"p", b"div", b"pre", b"font", b"h1")  # a warning was printed first
MARKUP_START = regex(r"\s*<(?!!--)[a-zA-Z!?%]")
CODE = {Format.CSS: regex(r"\{|@import"), Format.SCRIPT: regex(r"[=;{]|\w\(|\A\s*/[/*]|import\b")}


class Kind(StrEnum):
    """A family of types. A picture may well change its format, but not turn into text."""

    PAGE = "a page"
    STYLESHEET = "a stylesheet"
    SCRIPT = "a script"
    XML = "XML"
    JSON = "JSON"
    TEXT = "text"
    PICTURE = "a picture"
    PDF = "a PDF"
    ARCHIVE = "an archive"
    FONT = "a font"
    MEDIA = "sound or video"
    BINARY = "unknown binary data"


BY_FORMAT: dict[Format | None, Kind] = {
    Format.HTML: Kind.PAGE,
    Format.XHTML: Kind.PAGE,
    Format.CSS: Kind.STYLESHEET,
    Format.SCRIPT: Kind.SCRIPT,
    Format.XML: Kind.XML,
    Format.DASH: Kind.XML,
    Format.SVG: Kind.PICTURE,
}
BY_SNIFFED_TYPE = {
    "image/": Kind.PICTURE,
    "font/": Kind.FONT,
    "application/pdf": Kind.PDF,
    "application/zip": Kind.ARCHIVE,
    "application/gzip": Kind.ARCHIVE,
    "application/octet-stream": Kind.BINARY,
    "": Kind.MEDIA,
}
# Some good files of these kinds have no signature that we know, such as TrueType fonts and untagged MP3s.
SOMETIMES_UNSIGNED = (Kind.FONT, Kind.MEDIA)
WELL_KNOWN = (Kind.PICTURE, Kind.PDF, Kind.ARCHIVE, Kind.FONT, Kind.MEDIA)


class FileSample(NamedTuple):
    """A file's type and bytes. Of a large file that is no document, only the two ends are read."""

    media_type: str
    content_type: str | None  # the header, for its charset
    size: int
    body: bytes

    @property
    def sniffed_type(self) -> str | None:
        is_utf16 = self.body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return None if is_utf16 else binary_type(self.body[:SNIFFED_BYTES].lstrip())

    def document(self, url: str) -> documents.Document:
        return documents.Document(self.body, url, self.media_type, self.content_type)

    @property
    def is_blank(self) -> bool:
        return not self.body.strip(b" \t\r\n\0\xef\xbb\xbf")

    @property
    def kind(self) -> Kind:
        if documents.is_page(self.media_type):
            return Kind.PAGE
        if sniffed := self.sniffed_type:
            return next(kind for start, kind in BY_SNIFFED_TYPE.items() if sniffed.startswith(start))
        if _json_keys(self) is not None:
            return Kind.JSON
        return BY_FORMAT.get(format_of(self.media_type), Kind.TEXT)

    @property
    def fits_its_type(self) -> bool:
        known = format_of(self.media_type)
        if self.sniffed_type or known is Format.FRAGMENT:
            return True
        if known in XML_FORMATS:
            root = xml_root(self.body)
            return root is not None and root.lower() not in NOT_XML_ROOTS
        text = documents.decode(self.document(""))
        return not MARKUP_START.match(text) and (known not in CODE or bool(CODE[known].search(text)))


def doubt_about_file(old: FileSample, new: FileSample) -> str | None:
    """Why the new file should not replace the old one, if there is a reason."""
    if old.is_blank or old.body == new.body:
        return None
    if new.is_blank:
        return "it is now empty"
    if not _is_same_kind(old, new):
        if old.media_type == new.media_type:
            return f"its bytes no longer fit its type, {new.media_type}"
        return f"it is now {new.kind} ({new.media_type}) instead of {old.kind}"
    if _is_cut_short(old, new):
        return "it has lost its end"
    if old.fits_its_type and not new.fits_its_type:
        return f"its bytes no longer fit its type, {new.media_type}"
    return "it has lost nearly all that it held" if _is_only_a_message(old, new) else None


def _is_same_kind(old: FileSample, new: FileSample) -> bool:
    was, now = old.kind, new.kind
    if was in (Kind.TEXT, Kind.BINARY) and now in WELL_KNOWN:
        return (
            was is Kind.BINARY or old.media_type == new.media_type
        )  # the old file may have been the bad one
    if was is Kind.TEXT and now is Kind.JSON:
        return old.media_type == new.media_type
    if was is Kind.TEXT and now in (Kind.STYLESHEET, Kind.SCRIPT, Kind.XML):
        return new.fits_its_type  # the server has learnt the file's type
    return was is now or (was in SOMETIMES_UNSIGNED and now is Kind.BINARY)


def _is_cut_short(old: FileSample, new: FileSample) -> bool:
    if (has_end := _has_its_end(new)) is not None:
        return not has_end and _has_its_end(old) is not False
    is_start_of_old = new.size < old.size and old.body.startswith(new.body[: SAMPLE_BYTES // 2])
    if new.sniffed_type:
        return is_start_of_old
    if new.kind not in (Kind.STYLESHEET, Kind.SCRIPT) or _open_braces(new) <= _open_braces(old):
        return False
    # Strings may hold stray braces, so their count alone proves nothing.
    return is_start_of_old or not new.body.rstrip().endswith((b"}", b";", b")", b"/", b".map"))


def _has_its_end(file: FileSample) -> bool | None:
    """None for a format that does not mark its end."""
    sniffed = file.sniffed_type
    if sniffed in END_MARKS:
        return END_MARKS[sniffed] in file.body[-END_BYTES:]
    if sniffed in STATED_LENGTHS:
        start, byte_order, uncounted = STATED_LENGTHS[sniffed]
        return file.size >= int.from_bytes(file.body[start : start + 4], byte_order) + uncounted
    if format_of(file.media_type) in XML_FORMATS and (root := xml_root(file.body)):
        return b"</" + root in file.body or bool(re.search(rb"<%b[^<>]*/>" % root, file.body))
    return None


def _open_braces(file: FileSample) -> int:
    return file.body.count(b"{") - file.body.count(b"}")


def _is_only_a_message(old: FileSample, new: FileSample) -> bool:
    if new.size > MESSAGE_BYTES or new.size * 10 > old.size:
        return False
    if new.kind is Kind.JSON:
        keys = _json_keys(new)
        return bool(keys) and not (keys or set()) & (_json_keys(old) or set())
    return new.kind is Kind.TEXT or (new.kind is Kind.XML and xml_root(old.body) != xml_root(new.body))


def _json_keys(file: FileSample) -> set[str] | None:
    """The keys of a JSON object, no keys for a list, and None for anything else."""
    if file.size > len(file.body):  # too large to parse, so its label is believed
        return set() if file.media_type.endswith("json") else None
    try:
        value = json.loads(file.body)
    except (ValueError, RecursionError):
        return None
    return set(value) if isinstance(value, dict) else set() if isinstance(value, list) else None
