"""URLs in CSS's custom properties.

A browser resolves such a URL against the stylesheet that uses the variable, which may be any. Only in a
property that is registered as a URL does it resolve it where it is written.
"""

import hashlib
import re
from itertools import islice

from archiver.documents import guesses
from archiver.documents.html_scanner import scan
from archiver.documents.linker import Linker
from archiver.model.records import NamedValue, Role, UrlTemplate
from archiver.regexes import regex

OURS = "--archived-url-"
OUR_NAME = regex(rf"{OURS}[0-9a-f]{{8}}")
REGISTRATION = r'@property {}{{syntax:"\3c url>";inherits:false;initial-value:url()}}'
# Variables are many, so only those in properties that load pictures are noted.
USED_AS_PICTURE = regex(
    r"(?:background(?:-image)?|mask(?:-image)?|border-image[\w-]{0,9}|list-style[\w-]{0,9}|content|cursor)"
    r"\s*+:([^;{}]{0,500})"
)
VARIABLE = regex(r"var\(\s*+(--[\w-]+)")
MOST_FOLDERS = 8
MOST_VARIABLES = 200


def registered_name(url: str) -> str:
    """The name of a property of our own that holds this URL, which means the same on every page."""
    return OURS + hashlib.sha256(url.encode()).hexdigest()[:8]


def registrations(text: str) -> str:
    """The rules that register each property of our own that a document names."""
    return "".join(map(REGISTRATION.format, dict.fromkeys(OUR_NAME.findall(text))))


def note_uses(stylesheet: str, linker: Linker) -> None:
    """Another document may give this stylesheet's variables a relative URL, which then starts from here."""
    values = USED_AS_PICTURE.findall(stylesheet) if "var(" in stylesheet else ()
    for name in islice(dict.fromkeys(VARIABLE.findall(" ".join(values))), MOST_VARIABLES):
        linker.notes.templates[UrlTemplate(name, linker.folder, "", 0)] = None


class Variables:
    """What one document shows of where its custom properties are used."""

    def __init__(self, css: str, linker: Linker) -> None:
        self._linker = linker
        found = re.findall(r"(?:var\(\s*|@property\s+)(--[\w-]+)", linker.page or css, re.IGNORECASE)
        self._used_here = frozenset(found)
        tags = (tag for tag in scan(linker.page) if tag.name == "link" and "stylesheet" in tag.words("rel"))
        sheets = filter(None, (linker.resolve(tag.get("href").partition("#")[0]) for tag in tags))
        folders = dict.fromkeys(url.partition("?")[0].rpartition("/")[0] + "/" for url in sheets)
        self._users = [linker.based_on(folder) for folder in islice(folders, MOST_FOLDERS)]

    def link(self, name: str, written: str, tag: str, attribute: str) -> str | None:
        """What to write for a relative URL in the property `name`."""
        self._linker.notes.named_values[NamedValue(name, written)] = None
        if name in self._used_here:
            return self._linker.link(written, Role.ASSET, tag, attribute)
        # The copy keeps the site's folders, so the URL works unchanged once its file is saved.
        role = Role.GUESS | Role.BESIDE
        beside_sheets = [user.relocate(written, role, tag, attribute) for user in self._users]
        beside_document = self._linker.relocate(written, role, tag, attribute)
        return None if any(beside_sheets) else beside_document


def depends_on_base(url: str) -> bool:
    return not guesses.is_rooted(url) and ":" not in url.partition("/")[0] and url[:1] not in ("", "#")
