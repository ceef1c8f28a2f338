"""Finding and rewriting the references in pages, stylesheets, scripts and feeds. Pure: no I/O.

Each format has one function that offers every reference to a `Linker` and writes what that returns.
Reading runs the same function with a linker that only takes notes, so the two cannot disagree.
"""

from archiver.documents.adapting import Edits
from archiver.documents.charset import decode
from archiver.documents.formats import differ_only_in_noise, read, read_and_rewrite, rewrite
from archiver.documents.forwarding import forwarding_page
from archiver.documents.media import is_document, is_page, media_type
from archiver.documents.model import Document, PageText, Relink, Sitemap
from archiver.documents.page import has_element, page_text
from archiver.documents.removal import check_selector
from archiver.documents.sitemap import read_sitemap

__all__ = [
    "Document",
    "Edits",
    "PageText",
    "Relink",
    "Sitemap",
    "check_selector",
    "decode",
    "differ_only_in_noise",
    "forwarding_page",
    "has_element",
    "is_document",
    "is_page",
    "media_type",
    "page_text",
    "read",
    "read_and_rewrite",
    "read_sitemap",
    "rewrite",
]
