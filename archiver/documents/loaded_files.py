"""Scripts, data and pieces of HTML: the files whose URLs are resolved against the page that loads them."""

from archiver.documents.html import relink_markup
from archiver.documents.js_context import Script
from archiver.documents.linker import Linker
from archiver.documents.media import SNIFFED_BYTES, Format, xml_root
from archiver.documents.model import Document
from archiver.documents.page_relative import PageRelativeLinker
from archiver.documents.rooting import rooted_script
from archiver.documents.scripts import relink_script
from archiver.documents.xml_data import FEED_ROOTS, relink_xml_data
from archiver.regexes import regex

# Some sites call their JSON a script. Nothing may be added to that.
JSON_START = regex(r'\s*(?:\{\s*"[^"\n]*"\s*:|\[\s*\{\s*")')


def relink_loaded_file(text: str, kind: Format, document: Document, own: Linker) -> str:
    if kind is Format.SCRIPT and not JSON_START.match(text):
        # A worker's strings resolve against its own address, as those of data may.
        is_worker = "importScripts(" in text or ("postMessage(" in text and "document" not in text)
        linker = PageRelativeLinker(own, document, has_own_base=is_worker)
        return rooted_script(relink_script(text, Script(linker, is_run=True, file_linker=own)), own)
    linker = PageRelativeLinker(own, document, has_own_base=kind is not Format.FRAGMENT)
    if kind is Format.FRAGMENT:
        return relink_markup(text, linker)
    if kind is not Format.XML:
        return relink_script(text, Script(linker))
    is_feed = FEED_ROOTS.fullmatch(xml_root(document.body[: 4 * SNIFFED_BYTES]) or b"rss")
    return text if is_feed else relink_xml_data(text, linker)
