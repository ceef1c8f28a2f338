"""Addresses that a script puts together from strings and variables."""

import re
from collections.abc import Iterator
from itertools import islice

from archiver.documents import guesses
from archiver.documents.js_context import Script
from archiver.documents.js_expressions import (
    OWN_FOLDER,
    REACH,
    WAY_UP,
    Evaluator,
    Expression,
    Pieces,
    Term,
    Unknown,
    concatenation_start,
    merged,
    terms_at,
)
from archiver.documents.js_literals import Literal
from archiver.documents.linker import Linker
from archiver.model.records import FOLDER_MARK, Role, UrlTemplate
from archiver.regexes import regex

# A string that ends a file's address, and one that starts an address in a folder.
ENDING = regex(rf"[\w./@\\-]*?\.(?i:{guesses.FILE_EXTENSIONS}|html?)(?![\w.])")
BEGINNING = regex(r"\w\\?/[\w-]*\Z")
CONTINUED = regex(r"""["']\s*(?:\+|\.concat\()|\$\{""")
CONTINUING = regex(r"""(?:\+\s*["'`]|\.concat\((?:[^()]*,)?\s*["']|\}|URL\(\s*["'`])\Z""")
# What ends an address inside markup or CSS.
DELIMITER = regex(r"""["'()<>\s]|\b(?:src|href)=""")
NEW_URL = regex(r"new\s+URL\(\s*\Z")
MODULE_CALL = regex(r"\bimport(?:Scripts)?\(\s*\Z")
OWNERS = regex(r"(?<![\w$.])(?:[\w$]++\.)*+\Z")  # what comes before a name, as in `site.theme.`
PLACEHOLDER = regex(r"\{\{(\w++)\}\}")
# i18next has several settings for each of its placeholders.
SETTINGS = {
    "lng": "settings.lng || settings.fallbackLng || settings.supportedLngs",
    "ns": 'settings.ns || "translation"',
}
LOOK_BACK = 40
MOST_USES = 10
MOST_PLACEHOLDERS = 3
MOST_CONCATENATIONS = 500
MOST_ADDRESSES = 2000


class Concatenations:
    """A finder of the addresses that one piece of code puts together. Their files must keep their names."""

    def __init__(self, code: str, script: Script) -> None:
        self._code, self._script = code, script
        self._evaluator = Evaluator(code)
        self._read_until = 0
        self._count = 0
        self._offered: set[Pieces] = set()
        self._followed: set[str] = set()

    def offer(self, start: int, end: int) -> None:
        """Look at the string between these places, and at what it is joined to."""
        code = self._code
        if start < self._read_until or self._count >= MOST_CONCATENATIONS or self._script.is_data_file:
            return
        is_ending = ENDING.match(code, start, end) and CONTINUING.search(
            code, max(0, start - LOOK_BACK), start
        )
        if not is_ending and not (
            CONTINUED.match(code, end) and BEGINNING.search(code[max(start, end - 80) : end])
        ):
            return
        opening = code.rfind("`", 0, start) if code[start - 1] == "}" else start - 1
        self._read_until = self._read(max(0, opening))

    def offer_uses(self, folder: Literal) -> None:
        """Look at where the variable that holds a folder is joined to another, as in `dir + names[i]`."""
        if self._script.is_data_file or not (folder.value.endswith("/") and folder.is_setting):
            return
        name = folder.key
        if name is None or len(name) < 3 or name in self._followed or self._count >= MOST_CONCATENATIONS:
            return
        self._followed.add(name)
        uses = re.compile(rf"{re.escape(name)}\s*+\+\s*+[A-Za-z_$]")
        for use in islice(uses.finditer(self._code, folder.end, folder.end + REACH), MOST_USES):
            if owners := OWNERS.search(self._code, max(0, use.start() - LOOK_BACK), use.start()):
                self._read(owners.start())

    def offer_filled_in(self, text: str, position: int) -> None:
        """Look at the address of data that a library fills in from its settings, as in `/{{lng}}.json`."""
        if "{{" not in text or self._script.is_data_file or self._count >= MOST_CONCATENATIONS:
            return
        example = PLACEHOLDER.sub("x", text, count=MOST_PLACEHOLDERS)  # with more, it is no address
        if guesses.is_address(example) and guesses.names_data(example):
            self._count += 1
            terms: list[Term] = [
                Expression(SETTINGS.get(part, f"settings.{part}")) if index % 2 else part
                for index, part in enumerate(PLACEHOLDER.split(text))
            ]
            self._offer_terms(terms, position, self._script.linker, is_fetched=True)

    def _read(self, position: int) -> int:
        """Offer the concatenation that has a term at this position, and give its end."""
        self._count += 1
        code = self._code
        first = concatenation_start(code, position)
        before = code[max(0, first - LOOK_BACK) : first]
        if call := NEW_URL.search(before):
            first -= len(call[0])
        terms, end = terms_at(code, first)
        linker = self._script.own_linker if MODULE_CALL.search(before) else self._script.linker
        whole = Literal(code, first + 1, end - 1, "")
        if not whole.is_surely_posted:
            self._offer_terms(terms, first, linker, whole.is_fetched)
        return end

    def _offer_terms(self, terms: list[Term], position: int, linker: Linker, is_fetched: bool) -> None:
        for address in _addresses(terms):
            for pieces in self._evaluator.joined(address, position):
                if pieces not in self._offered and len(self._offered) < MOST_ADDRESSES:
                    self._offered.add(pieces)
                    for variant in _variants(pieces):
                        self._offer(variant, linker, is_fetched)

    def _offer(self, pieces: Pieces, linker: Linker, is_fetched: bool) -> None:
        page_role = Role.DATA if is_fetched else Role.PAGE_GUESS
        own = self._script.own_linker
        match pieces:
            case [str(address)]:
                offer_address(address, linker, page_role)
            case [Unknown() as folder, str(path)] if folder is OWN_FOLDER:
                offer_address(path.lstrip("/"), own, page_role)
            case [Unknown(name), str(path)] if name and guesses.names_file(path) and guesses.is_address(path):
                own.notes.templates[UrlTemplate(name + FOLDER_MARK, "", path, 0)] = None
                if not self._script.tag:
                    own.notes.needs_rooting = True  # the folder may be a rooted path
                    # In a script under `assets/`, a variable `assets` may mean that folder.
                    start, found, _ = own.base.partition("?")[0].rpartition(f"/{name}/")
                    if found:
                        offer_address(start + found + path.lstrip("/"), own, page_role)
                    elif WAY_UP.fullmatch(name):
                        offer_address(guesses.above_assets(own.folder) + path.lstrip("/"), own, page_role)
            case [str(start), Unknown(name), *rest] if name and all(isinstance(text, str) for text in rest):
                _note_template(UrlTemplate(name, start, "".join(map(str, rest)), page_role.value), linker)


def _addresses(terms: list[Term]) -> Iterator[list[Term]]:
    """The stretches that can be one address each, and that hold something besides text."""
    stretches: list[list[Term]] = [[]]
    for term in terms:
        first, *others = DELIMITER.split(term) if isinstance(term, str) else [term]
        stretches[-1].append(first)
        stretches += [[other] for other in others]
    for stretch in stretches:
        is_built = len(stretch) > 1 or any(isinstance(term, Expression) for term in stretch)
        has_text = any(isinstance(term, str) and term for term in stretch)
        if is_built and (has_text or len(stretch) == len(terms)):
            yield stretch


def _variants(pieces: Pieces) -> Iterator[Pieces]:
    """The pieces less an unknown query, which a saved file ignores, and for each side of a `.min` switch."""
    for index, piece in enumerate(pieces):
        if isinstance(piece, str) and "?" in piece and index < len(pieces) - 1:
            pieces = (*pieces[:index], piece.partition("?")[0])
            break
    match pieces:
        case [*start, str(stem), Unknown(), str(ending)] if (
            ending.startswith((".js", ".css")) and stem[-1].isalnum()
        ):
            yield from (merged([(*start, stem), (suffix, ending)]) for suffix in ("", ".min"))
        case _:
            yield pieces


def offer_address(address: str, linker: Linker, page_role: Role) -> None:
    """Report an address that a script puts together. `page_role` is its role if it is no file's."""
    role = guesses.role_of_built(address, page_role)
    if role and guesses.is_address(address):
        saved = linker.link(address, role)
        linker.notes.needs_rooting |= saved is not None and address.startswith("/")


def _note_template(template: UrlTemplate, linker: Linker) -> None:
    """Note a template whose start is still as the script has it."""
    example = f"{template.before}x{template.after or '.png'}"
    if guesses.is_address(example) and guesses.role_of_built(example, Role(template.roles)):
        for url in linker.meanings(f"{template.before}x"):
            linker.notes.templates[template._replace(before=url[:-1])] = None
        linker.notes.needs_rooting |= template.before.startswith("/")
