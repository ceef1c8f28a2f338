"""Noting what a script in another document may put into an address: folders, file names and ids."""

import re
from itertools import islice

from archiver.documents import guesses
from archiver.documents.js_context import Script
from archiver.documents.js_expressions import shared_name
from archiver.documents.js_literals import Literal
from archiver.documents.linker import Linker
from archiver.model.records import FOLDER_MARK, NamedValue
from archiver.regexes import regex

WORD = r"[\w-]{1,80}"
HANDLER_CALL = regex(
    rf"""(?:javascript:|return|\s)*+([\w$]{{3,}})\(\s*["']?((?<=["']){WORD}|\d+)["']?\s*[,)]"""
)
ID_IN_DATA = regex(rf'"(id|slug|name|code|key|file|image|photo)"\s*:\s*"?((?<="){WORD}(?=")|\d+)')
FOLDER_NAME = regex(r"base|root|path|dir|prefix|folder|assets|.(?:url|uri)\Z", re.IGNORECASE)
MOST_VALUES = 2000  # from one document


def note(name: str, value: str, linker: Linker) -> None:
    """Note a value if it is a folder or a file's relative address."""
    if len(name) < 3 or len(linker.notes.named_values) >= MOST_VALUES:
        return
    if guesses.names_file(value) or guesses.names_static_page(value):
        if not guesses.is_rooted(value):
            linker.notes.named_values[NamedValue(shared_name(name), value)] = None
    elif "?" not in value and (FOLDER_NAME.search(name) or guesses.holds_assets(value)):
        for folder in linker.meanings(value) if not guesses.names_page(value) else ():
            linker.notes.named_values[NamedValue(shared_name(name) + FOLDER_MARK, folder)] = None


def note_literal(literal: Literal, key: str | None, script: Script) -> None:
    if key and not literal.is_prefix:
        note(key, literal.value, script.linker)


def note_words(code: str, script: Script) -> None:
    """Note the ids in data, and the word that a handler passes to a function."""
    if script.is_data_file:
        found = list(islice(ID_IN_DATA.finditer(code), MOST_VALUES))
    else:
        found = list(filter(None, [HANDLER_CALL.match(code) if script.attribute else None]))
    for name, word in (match.groups() for match in found):
        script.linker.notes.named_values[NamedValue(shared_name(name), word)] = None
