"""Reading and rewriting a document of any format."""

import re
import time
from dataclasses import replace

from archiver import limits
from archiver.documents import noise
from archiver.documents.adapting import Edits, PageEngine
from archiver.documents.charset import UTF8, decoded, encoding_of
from archiver.documents.cloudflare import with_readable_addresses
from archiver.documents.css import relink_css
from archiver.documents.declaration import encoded
from archiver.documents.feeds import relink_feed
from archiver.documents.fingerprints import fingerprint
from archiver.documents.html import relink_markup
from archiver.documents.js_context import IMPORT
from archiver.documents.linker import Linker, Notes
from archiver.documents.loaded_files import relink_loaded_file
from archiver.documents.manifest import relink_manifest
from archiver.documents.media import Format, format_of
from archiver.documents.model import Document, Relink
from archiver.documents.page_info import describe
from archiver.documents.page_steps import edited_page, recognising, relinked_page
from archiver.documents.streams.addresses import UnreadableList
from archiver.documents.streams.hls import relink_hls
from archiver.documents.volatile import ISO_TIME
from archiver.model.records import PageInfo, Reference, Role
from archiver.regexes import regex
from archiver.urls import split, without_tracking

PAGES = (Format.HTML, Format.XHTML)
TOO_LARGE = f"larger than {limits.PARSED_BYTES // limits.MEBIBYTE} MiB"
NO_EDITS = Edits()
TIME_STAMP = regex(r"\d{10,}(\.\d+)?|" + ISO_TIME)
SIGNED_PAIR = regex(r"(nonce|token|srf)[\w-]{0,40}=[^&]*", re.IGNORECASE)


def read(
    document: Document, engines: tuple[PageEngine, ...] = (), *, with_fingerprint: bool = False
) -> PageInfo:
    """The document's references and, for a page, its title, digests and kind."""
    return read_and_rewrite(document, None, engines, with_fingerprint=with_fingerprint)[0]


def read_and_rewrite(
    document: Document,
    relink: Relink | None,
    engines: tuple[PageEngine, ...],
    *,
    with_fingerprint: bool = False,
) -> tuple[PageInfo, bytes | None]:
    """`read` and `rewrite` in one pass, with only the engines' edits.

    The bytes are None past a limit, and for a page with a router, which only `rewrite` guards.
    """
    kind = format_of(document.media_type)
    if kind is None:
        return PageInfo(), None
    if len(document.body) > limits.PARSED_BYTES:
        return PageInfo(unparsed=TOO_LARGE), None
    encoding = encoding_of(document)
    original = decoded(document.body, encoding)
    found: list[Reference] = []
    notes = Notes()

    def note(reference: Reference) -> str | None:
        found.append(reference)
        return relink(reference) if relink else None

    if kind not in PAGES:
        try:
            relinked = _relinked_file(original, kind, document, Linker(document.url, UTF8, note, notes=notes))
        except UnreadableList as error:
            return PageInfo(unparsed=str(error)), None
        body = encoded(relinked, original, document, kind, encoding) if relink else None
        uses_modules = any(reference.attribute == IMPORT for reference in found)
        info = PageInfo(tuple(found), uses_modules=uses_modules, encoding=encoding)
        return replace(info, templates=tuple(notes.templates), named_values=tuple(notes.named_values)), body

    text = with_readable_addresses(original)
    linker = Linker(document.url, encoding, note, text, notes)
    recognised = recognising(engines, text)
    relinked, installations = relinked_page(text, document, linker, recognised)
    mentions = [reference for installation in installations for reference in installation.mentions]
    references = tuple(dict.fromkeys(found + mentions) if installations else found)
    info = describe(text, document.url, references, recognised)
    info = replace(
        info,
        fingerprint=fingerprint(text, info.text_hash) if with_fingerprint else "",
        encoding=encoding,
        templates=tuple(notes.templates),
        named_values=tuple(notes.named_values),
        base_folder=notes.base_folder,
        installations=tuple(installation._replace(mentions=()) for installation in installations),
    )
    if relink is None or any(engine.has_router for engine in recognised):
        return info, None
    return info, encoded(relinked, original, document, kind, encoding)


def differ_only_in_noise(first: Document, second: Document, engines: tuple[PageEngine, ...] = ()) -> bool:
    """Whether `second`, which was just fetched, is `first` but for tokens, unique ids and time stamps."""
    kind = format_of(first.media_type)
    if (
        kind is not format_of(second.media_type)
        or max(len(first.body), len(second.body)) > limits.PARSED_BYTES
    ):
        return False
    old, new = (decoded(document.body, encoding_of(document)) for document in (first, second))
    if kind in PAGES:
        is_same = noise.same_page(with_readable_addresses(old), with_readable_addresses(new), time.time())
    else:
        is_same = kind in (Format.CSS, Format.SCRIPT) and noise.same_code(old, new, time.time())
    return is_same and _links(read(first, engines)) == _links(read(second, engines))


def _links(info: PageInfo) -> set[str]:
    """The URLs that a document leads to. A new one counts as a change even if it looks like noise."""
    links = set()
    for url, role, *_ in info.references:
        if role & (Role.LINK | Role.FRAME | Role.ASSET | Role.GUESS):
            address, _, query = SIGNED_PAIR.sub("", "?".join(without_tracking(split(url))[1:])).rpartition(
                "?"
            )
            links.add(
                address + "?" + (query if role & (Role.LINK | Role.FRAME) else TIME_STAMP.sub("", query))
            )
    return links


def rewrite(document: Document, relink: Relink, edits: Edits = NO_EDITS) -> bytes:
    """The document with each reference replaced as `relink` says; the same bytes if nothing changes."""
    kind = format_of(document.media_type)
    if kind is None or len(document.body) > limits.PARSED_BYTES:
        return document.body
    encoding = encoding_of(document)
    original = decoded(document.body, encoding)
    if kind not in PAGES:
        try:
            text = _relinked_file(original, kind, document, Linker(document.url, UTF8, relink))
        except UnreadableList:
            return document.body
    else:
        text = edited_page(with_readable_addresses(original), document, encoding, relink, edits)
    return encoded(text, original, document, kind, encoding)


def _relinked_file(text: str, kind: Format, document: Document, linker: Linker) -> str:
    match kind:
        case Format.CSS:
            return relink_css(text, linker)
        case Format.SCRIPT | Format.JSON | Format.FRAGMENT:
            return relink_loaded_file(text, kind, document, linker)
        case Format.SVG:
            return relink_markup(text, linker, is_xml=True)
        case Format.HLS:
            return relink_hls(text, linker)
        case Format.DASH:
            from archiver.documents.streams.dash import relink_dash

            return relink_dash(text, linker)
        case Format.MANIFEST:
            return relink_manifest(text, linker)
    return relink_loaded_file(relink_feed(text, linker), kind, document, linker)
