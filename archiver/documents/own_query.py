"""Giving a page its query back, which its file's address lacks and its scripts may read.

The page does this itself, so it works however the reader came: by a link, in a frame or through a redirect.
"""

import re
from html import escape
from urllib.parse import quote, unquote_plus

from archiver.documents import guesses
from archiver.documents.additions import before_scripts
from archiver.documents.linker import Linker
from archiver.model.records import Role
from archiver.regexes import regex
from archiver.urls import split

SCRIPT = regex(r"<script\b(?![^<>]*json)", re.IGNORECASE)
READS_QUERY = ("location.search", "searchParams", "SearchParams")
# It holds no `<` or `&`, so it is XHTML too.
RESTORER = (
    '<script data-query="?{query}" data-was="?{was}">(function(own){{'
    "if(!location.search||location.search==own.was)"
    'history.replaceState(history.state,"",location.pathname+own.query+location.hash)'
    "}})(document.currentScript.dataset)</script>"
)


def with_own_query(text: str, linker: Linker, *, is_xml: bool, has_server: bool) -> str:
    """The page with a script that restores its query. `has_server` says that known software answered it."""
    page = split(linker.base)
    if not page.query or not SCRIPT.search(text):
        return text
    # No server reads the query of a plain file, so the page must.
    is_read = page.extension in ("html", "htm", "xhtml") or any(map(text.__contains__, READS_QUERY))
    if has_server and not is_read and not names_rooted_file(page.query):
        return text
    query = "&".join(_relinked(pair, linker, is_read) for pair in page.query.split("&"))
    return before_scripts(text, RESTORER.format(query=escape(query), was=escape(page.query)), is_xml)


def names_rooted_file(query: str) -> bool:
    """Whether a query names a file by an address that changes when the site moves."""
    values = (unquote_plus(pair.split("=", 1)[-1]) for pair in query.split("&"))
    return any(guesses.is_rooted(value) and guesses.names_file(value) for value in values)


def _relinked(pair: str, linker: Linker, is_read: bool) -> str:
    """A pair such as a viewer's `file=/a.pdf`, leading to the copy of its file."""
    written = pair.split("=", 1)[-1]
    value = unquote_plus(written)
    if not guesses.names_file(value) or not (is_read or "/" in value or value.lower().endswith(".pdf")):
        return pair
    address = linker.relocate(value, Role.GUESS)
    return pair.removesuffix(written) + quote(address) if address and address != value else pair
