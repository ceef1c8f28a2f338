"""The JSON in a page whose meaning a standard fixes: import maps and linked data."""

from archiver.documents import guesses
from archiver.documents.html_scanner import spliced
from archiver.documents.js_context import MODULE_PREFIXES, Script
from archiver.documents.js_literals import following
from archiver.documents.js_strings import escape_like, literal_spans, unescape
from archiver.model.records import Role
from archiver.regexes import regex

IMPORT_MAP_INTEGRITY = regex(r'("integrity"\s*:\s*)\{[^{}]*\}')


def relink_import_map(code: str, script: Script) -> str:
    code = IMPORT_MAP_INTEGRITY.sub(r"\1{}", code)
    splices = []
    key = ""
    for start, end in literal_spans(code):
        specifier = unescape(code[start:end])
        is_key = following(code, end).startswith(":")
        role = Role.FOLDER if specifier.endswith("/") else Role.MENTION if is_key else Role.ASSET
        url = script.module(specifier, role) if specifier.startswith(MODULE_PREFIXES) else None
        if is_key:
            key = specifier
        elif role is Role.FOLDER:
            script.linker.module_folders[key] = specifier
        if url and url != specifier:
            splices.append((start, end, escape_like(code[start:end], url)))
    return spliced(code, splices)


def relink_linked_data(code: str, script: Script) -> str:
    """JSON-LD names things by absolute URL, and no browser loads them."""
    splices = []
    for start, end in literal_spans(code):
        value = unescape(code[start:end])
        if guesses.is_absolute(value) and " " not in value:
            # A search action's URL ends in a template, which must stay as it is.
            address, mark, template = value.partition("?") if "{" in value else (value, "", "")
            role = Role.GUESS if guesses.names_image(address) else Role.MENTION
            if url := script.relocate(address, role, may_be_relative=False):
                splices.append((start, end, escape_like(code[start:end], url + mark + template)))
    return spliced(code, splices)
