"""Files that an object names apart from their folder, as in `{path: "photos/", first: "harbour.jpg"}`."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import attrgetter

from archiver.documents import guesses
from archiver.documents.js_concatenation import offer_address
from archiver.documents.js_context import Script
from archiver.documents.js_literals import Literal
from archiver.model.records import Role
from archiver.regexes import regex

BRACE = regex(r"[{}]")
LOOK_BACK, LOOK_AHEAD = 2000, 50_000
MOST_BRACES = 2000
MOST_FOLDERS = 200
MOST_ADDRESSES = 2000


def offer_files_in_folders(literals: list[Literal], script: Script) -> None:
    """Try each file's name in every folder that an object around it names. `literals` are in order."""
    linker = script.linker
    for address in islice(_addresses(literals, script), MOST_ADDRESSES):
        if guesses.is_rooted(address) or not linker.notes.has_made_up_folder:
            offer_address(address, linker, Role.GUESS)


def _addresses(literals: list[Literal], script: Script) -> Iterator[str]:
    folders = list(islice(filter(_is_folder, literals), MOST_FOLDERS))
    names = list(filter(_is_file_name, literals)) if folders else []
    for folder in folders if names else ():
        # Data that names only one folder means it for all its files.
        span = (0, len(folder.code)) if script.is_data_file and len(folders) == 1 else _object_around(folder)
        first, last = (bisect_left(names, place, key=attrgetter("start")) for place in span)
        for name in names[first:last]:
            yield f"{folder.value.removesuffix('/')}/{name.value}"


def _is_folder(literal: Literal) -> bool:
    value = literal.value
    if not (literal.before.endswith(":") and literal.is_setting) or value == "/" or "?" in value:
        return False
    holds_assets = guesses.holds_assets(f"/{value}") and not guesses.names_file(value)
    # One sign is too few: a router has paths too, and a page's address may end in a slash.
    return value.endswith("/") + holds_assets + literal.has_folder_key >= 2


def _is_file_name(literal: Literal) -> bool:
    value = literal.value
    is_file = guesses.names_media(value) or guesses.names_data(value)
    return is_file and not guesses.is_rooted(value) and not (literal.is_prefix or literal.is_appended)


def _object_around(literal: Literal) -> tuple[int, int]:
    earlier = list(BRACE.finditer(literal.code, max(0, literal.start - LOOK_BACK), literal.start))
    later = BRACE.finditer(literal.code, literal.end, literal.end + LOOK_AHEAD)
    start, end = _unmatched(reversed(earlier), "{"), _unmatched(later, "}")
    return (
        literal.start - LOOK_BACK if start is None else start,
        literal.end + LOOK_AHEAD if end is None else end,
    )


def _unmatched(braces: Iterable[re.Match[str]], wanted: str) -> int | None:
    depth = 0
    for brace in islice(braces, MOST_BRACES):
        depth += -1 if brace[0] == wanted else 1
        if depth < 0:
            return brace.start()
    return None
