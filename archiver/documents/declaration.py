"""Turns rewritten text into bytes that say which encoding they are in.

A saved file has no Content-Type header, and many static hosts label everything as UTF-8. So whatever
is not plain ASCII is saved as UTF-8.
"""

import codecs

from archiver.documents.additions import head_start
from archiver.documents.charset import (
    CHARSET_PARAMETER,
    CSS_DECLARATION,
    NOT_ASCII_COMPATIBLE,
    PRESCAN_BYTES,
    UTF8,
    XML_DECLARATION,
    by_label,
    marked_encoding,
    meta_declarations,
)
from archiver.documents.html_scanner import Splice, Tag, scan, spliced
from archiver.documents.media import Format
from archiver.documents.model import Document

META = '<meta charset="utf-8">'
MARK = "\ufeff"


def encoded(text: str, original: str, document: Document, kind: Format, encoding: str) -> bytes:
    """The bytes to save for `text`: the document's own, if they read the same without their headers."""
    if kind is Format.HTML:
        declared = _declared_page(text, encoding)
    elif kind in (Format.CSS, Format.SCRIPT):
        declared = _declared_asset(text, encoding, document.inherited_encoding)
    else:
        declared = _declared_xml(text)
    same_bytes = encoding == UTF8 or (encoding not in NOT_ASCII_COMPATIBLE and document.body.isascii())
    has_mark = marked_encoding(document.body) == UTF8
    if same_bytes and (text if has_mark else declared) == original:
        return document.body
    if has_mark:
        return codecs.BOM_UTF8 + text.encode(errors="replace")
    return declared.encode(errors="replace")


def _declared_page(text: str, encoding: str) -> str:
    tag, declared = next(meta_declarations(scan(text[:PRESCAN_BYTES])), (None, None))
    if declared == encoding and (
        encoding == UTF8 or (text.isascii() and encoding not in NOT_ASCII_COMPATIBLE)
    ):
        return text
    corrections = [_corrected(meta) for meta, name in meta_declarations(scan(text)) if name != UTF8]
    text = _declared_xml(spliced(text, corrections))
    if tag:
        return text
    head = head_start(text)
    if len(text[:head].encode(errors="replace")) + len(META) > PRESCAN_BYTES:
        return MARK + text
    return text[:head] + META + text[head:]


def _corrected(meta: Tag) -> Splice:
    if "charset" in meta.attributes:
        return meta.edited({"charset": UTF8})
    return meta.edited({"content": CHARSET_PARAMETER.sub(f"charset={UTF8}", meta.get("content"))})


def _declared_asset(text: str, encoding: str, inherited: str | None) -> str:
    if text.isascii():
        return text
    declaration = CSS_DECLARATION.match(text)
    if declaration:
        return text if by_label(declaration[1]) == UTF8 else spliced(text, [(*declaration.span(1), UTF8)])
    return text if encoding == UTF8 and inherited in (None, "", UTF8) else MARK + text


def _declared_xml(text: str) -> str:
    declaration = XML_DECLARATION.match(text)
    if declaration is None or by_label(declaration[1]) == UTF8:
        return text
    return spliced(text, [(*declaration.span(1), "UTF-8")])
