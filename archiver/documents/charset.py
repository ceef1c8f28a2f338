"""Which encoding a browser would read a document in."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

import webencodings  # type: ignore[import-untyped]

from archiver.documents.html_scanner import Tag, prescan, scan
from archiver.documents.media import Format, format_of
from archiver.documents.model import Document
from archiver.regexes import regex

UTF8 = "utf-8"
WESTERN = "windows-1252"
MARKS = {codecs.BOM_UTF8: UTF8, codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}
NOT_ASCII_COMPATIBLE = frozenset({"utf-16le", "utf-16be", "iso-2022-jp", "replacement"})
# A declaration is read as ASCII, so one that names these is wrong. Browsers use another encoding.
IMPOSSIBLE_DECLARATIONS = {"utf-16le": UTF8, "utf-16be": UTF8, "x-user-defined": WESTERN}
CHARSET_PARAMETER = regex(r"""charset\s*=\s*("[^"]*"|'[^']*'|[^\s;"'][^\s;]*)""", re.IGNORECASE)
CSS_DECLARATION = regex(r'@charset "([^"]*)";')
XML_DECLARATION = regex(r"""\s*<\?xml[^>]*?encoding\s*=\s*["']([^"']*)""")
PRESCAN_BYTES = 1024
GUESSED_BYTES = 1 << 20


def decode(document: Document) -> str:
    """The document's text, less any byte order mark."""
    return decoded(document.body, encoding_of(document))


def decoded(body: bytes, encoding: str) -> str:
    if encoding == UTF8:
        return body.decode("utf-8-sig", "replace")
    if encoding.startswith("utf-16"):
        return body.decode(encoding, "replace").removeprefix("\ufeff")
    if encoding not in NOT_ASCII_COMPATIBLE and body.isascii():
        return body.decode("ascii")
    # Importing this registers the browsers' decoders; Python's own differ in many characters.
    import turbohtml.detect  # noqa: F401

    return body.decode(f"whatwg-{encoding}")


def encoding_of(document: Document) -> str:
    """The lower-case WHATWG name: by byte order mark, header, declaration, linking page, or a guess."""
    return (
        marked_encoding(document.body)
        or _named_in(document.content_type or "")
        or _declared(document)
        or _default(document)
    )


def marked_encoding(body: bytes) -> str | None:
    return MARKS.get(body[:3]) or MARKS.get(body[:2])


def by_label(label: str) -> str | None:
    encoding = webencodings.lookup(label) if label.isascii() else None
    # Browsers show nothing of a page in a "replacement" encoding; an archive should keep what it can.
    return str(encoding.name) if encoding and encoding.name != "replacement" else None


def meta_declarations(tags: Iterable[Tag]) -> Iterator[tuple[Tag, str]]:
    """Each meta tag that declares a known encoding, with that encoding."""
    for tag in tags:
        if tag.name != "meta":
            continue
        encoding = by_label(tag.get("charset"))
        if encoding is None and tag.get("http-equiv").lower() == "content-type":
            encoding = _named_in(tag.get("content"))
        if encoding:
            yield tag, encoding


def _named_in(content_type: str) -> str | None:
    parameter = CHARSET_PARAMETER.search(content_type)
    if parameter is None:
        return None
    return by_label(parameter[1][1:-1] if parameter[1][0] in "\"'" else parameter[1])


def _declared(document: Document) -> str | None:
    kind = format_of(document.media_type)
    if kind in (Format.SCRIPT, Format.JSON, Format.MANIFEST, None):
        return None
    encoding = _declared_in_page(document.body) if kind is Format.HTML else None
    if encoding is None:
        pattern = CSS_DECLARATION if kind is Format.CSS else XML_DECLARATION
        declaration = pattern.match(document.body[:PRESCAN_BYTES].decode("latin-1"))
        encoding = by_label(declaration[1]) if declaration else None
    return IMPOSSIBLE_DECLARATIONS.get(encoding or "", encoding)


def _declared_in_page(body: bytes) -> str | None:
    head = body[:PRESCAN_BYTES].decode("latin-1")
    found = next(meta_declarations(scan(head)), None)
    if found is None and b"charset" in body.lower():
        found = next(meta_declarations(chain(scan(body.decode("latin-1")), prescan(head))), None)
    return found[1] if found else None


def _default(document: Document) -> str:
    kind, body = format_of(document.media_type), document.body
    if kind in (Format.CSS, Format.SCRIPT) and (inherited := by_label(document.inherited_encoding or "")):
        # One page with no declaration must not garble a UTF-8 file that all the others share.
        if inherited == WESTERN and _is_utf8(body):
            return UTF8
        return IMPOSSIBLE_DECLARATIONS.get(inherited, inherited)
    if body.isascii() and b"\x1b$" not in body:
        return WESTERN if kind is Format.HTML else UTF8
    return UTF8 if _is_utf8(body) else _guess(body)


def _is_utf8(body: bytes) -> bool:
    try:
        # Incremental, so that a last character cut in half does not count against UTF-8.
        return not codecs.getincrementaldecoder(UTF8)().decode(body).isascii()
    except UnicodeDecodeError:
        return False


def _guess(body: bytes) -> str:
    from turbohtml.detect import detect

    return by_label(detect(body[:GUESSED_BYTES]).encoding or "") or WESTERN
