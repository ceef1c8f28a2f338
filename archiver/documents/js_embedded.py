"""Addresses inside a script's longer strings: markup that it writes, CSS and srcsets."""

import re
from html import escape

from archiver.documents import guesses, html_scanner
from archiver.documents.html_scanner import Splice
from archiver.documents.js_context import Script
from archiver.documents.js_strings import ESCAPED_SLASH, escape_like, unescape
from archiver.model.records import Role
from archiver.regexes import regex

EMBEDDED_URL = regex(
    r"""(?:(?<=["'(])|(?<=, )|\A)https?:(?:\\{0,3}/){2}(?:[^\s"'()<>\\]|\\{1,3}/)++(?=["')\s\\])"""
)
PATH = r"""(?:[^\s"'()<>\\:]|\\{1,3}/)++"""
# A path with the wrong terminator is skipped whole, so that it is not scanned again from inside.
EMBEDDED_PATH = regex(
    rf"""(?:\b(?i:src|srcset|href|poster|background)=|\burl\()(?:\\?["'])?+"""
    rf"""(?:({PATH})(?=\\?["']|[ )>])|{PATH})"""
    rf"""|(?:\A|, )(?=\\?/)({PATH})(?= [\d.]++[wx]\b)"""
)
ATTRIBUTE = regex(r"""\b(?:(href)|src)=(?:\\?["'])?\Z""", re.IGNORECASE)
# A manual's search index holds examples of markup too, and those are escaped.
ESCAPED_TAG = regex(r"&lt;[^<>]*\Z")
LOOK_BACK = 200


def embedded_edits(literal: str, offset: int, script: Script) -> list[Splice]:
    spans = [found.span() for found in EMBEDDED_URL.finditer(literal)] if "http" in literal else []
    spans += [found.span(found.lastindex) for found in EMBEDDED_PATH.finditer(literal) if found.lastindex]
    splices = []
    for start, end in sorted(spans):
        written = literal[start:end]
        address = html_scanner.unescape(unescape(ESCAPED_SLASH.sub("/", written)))
        role = _role(address, literal[max(0, start - LOOK_BACK) : start], script)
        url = script.relocate(address, role) if role else None
        if url and url != address:
            splices.append((offset + start, offset + end, escape_like(written, escape(url, quote=False))))
    return splices


def _role(address: str, before: str, script: Script) -> Role | None:
    is_example = ESCAPED_TAG.search(before)
    if not guesses.is_address(address) or (is_example and not guesses.is_rooted(address)):
        return None
    if guesses.names_file(address):
        return Role.GUESS
    attribute = ATTRIBUTE.search(before)
    # Markup in data is cut from pages in any folder, so its relative links say too little.
    is_placed = guesses.is_rooted(address) or not script.is_data_file
    if attribute and is_placed and guesses.may_be_own(address, script.linker.origin) and not is_example:
        return Role.PAGE_GUESS if attribute[1] else Role.DATA
    return Role.MENTION if guesses.is_rooted(address) else None
