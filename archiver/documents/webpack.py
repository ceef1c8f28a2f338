"""The files that a webpack runtime loads by building their names from tables."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from archiver.documents import guesses
from archiver.documents.html_scanner import Splice
from archiver.documents.js_strings import escape_like, unescape
from archiver.documents.linker import Linker
from archiver.model.records import FOLDER_MARK, NamedValue, Role, UrlTemplate
from archiver.regexes import regex

NAME = r"[A-Za-z_$][\w$]{0,40}+"
STRING = r""""[^"\\\n]{0,300}+"|'[^'\\\n]{0,300}+'"""
LOOKUP = rf"\{{(?P<table>[^{{}}]*+)\}}\s*+\)?\[{NAME}\](?P<fallback>\s*+\|\|\s*+{NAME})?"
ONE_NAME = rf"(?<=\()(?P<id>\d[\de]*+)==={NAME}\?(?P<named>{STRING}):{NAME}"  # a table of one entry, minified
TERM = regex(rf"[\s(]*+(?:(?P<string>{STRING})|{LOOKUP}|{ONE_NAME}|{NAME}(?![.(\[]))[\s)]*+")
TEMPLATE = regex(r"`((?:[^`\\\n]){1,200000}+)`")
SUBSTITUTION = regex(r"\$\{((?:[^{}]|\{[^{}]*+\})*+)\}")
EXPONENT = regex(r"(\d{1,9})e(\d)")
ENTRY = regex(rf"({STRING}|[\w$]++)\s*+:\s*+({STRING})")
# `u` names script chunks and `miniCssF` stylesheets; webpack 4 appends the name to the public path `p`.
NAMER = regex(rf"\.(?:u|miniCssF)\s*=\s*(?:function\s*\({NAME}\)|\(?{NAME}\)?\s*=>)|\.p\s*\+(?=\s*[\"'])")
NEXT_DEFINITION = regex(rf"[,;]\s*(?:/\*+/\s*)*{NAME}\.\w+\s*=[^=]|\}}\s*\)\s*\(\)")
CASE = regex(
    rf"(?P<id>\d+(?:e\d)?|{STRING})\s*===?\s*{NAME}\s*[?)]|===?\s*(?P<late_id>\d+(?:e\d)?|{STRING})\s*[?)]"
)
EXPRESSION_START = regex(r"\A|\breturn\b|[?:]")
REQUESTED_CHUNK = regex(r"""\.e\((?:/\*[^*]*\*/\s*)?(\d+(?:e\d)?|"[\w~-]+"|'[\w~-]+')\)""")
CHUNK_ID = "#chunk"  # the name under which other files' ids are kept
ANY_CHUNK = "any-chunk-id"  # stands in a file's name for those ids
BUILD_NAME = regex(r"webpack(?:Chunk|Jsonp)([\w@/-]{0,80})")
PUBLIC_PATH = regex(r"""\.p\s*=\s*(?P<literal>["'](?P<path>[^"'\n]*/)["'])(?=\s*[,;})])""")
COMPUTED_PATH = regex(rf"""\.p\s*=\s*{NAME}\s*\+\s*["']((?:\.\./)+)["']""")
LONGEST_NAMER = 200_000
MOST_NAMERS = 20
MOST_CHUNKS = 5_000

Term = str | dict[str, str] | None  # text, a table by chunk id, or the id itself


def runtime_edit(code: str, linker: Linker, is_inline: bool) -> Splice | None:
    """Offer the chunks' URLs to the linker, and return the edit that the public path needs, if any."""
    requested = list(dict.fromkeys(map(_chunk_id, REQUESTED_CHUNK.findall(code)))) if ".e(" in code else []
    if requested:
        name = _ids_name(code)
        linker.notes.named_values |= dict.fromkeys(NamedValue(name, chunk) for chunk in requested)
    if "webpack" not in code and "ChunkLoadError" not in code:
        return None
    names = dict.fromkeys(islice(_chunk_names(code, requested), MOST_CHUNKS))
    if not names:
        return None
    public, computed = PUBLIC_PATH.search(code), COMPUTED_PATH.search(code)
    folder = unescape(public["path"]) if public else computed[1] if computed else ""
    _note_public_path(code, folder, names, linker)
    for name in names:
        address = _under(folder, name, linker.base)
        if ANY_CHUNK not in name:
            linker.link(address, Role.GUESS | Role.BESIDE, may_be_relative=False)
        elif name.count(ANY_CHUNK) == 1 and (url := linker.resolve(address)):
            before, _, after = url.partition(ANY_CHUNK)
            for ids in (_ids_name(code), CHUNK_ID):
                linker.notes.templates[UrlTemplate(ids, before, after, 0)] = None
    if public is None or not guesses.is_rooted(folder):
        return None
    relocated = linker.relocate(folder, Role.FOLDER)
    if relocated is None:
        return None
    if is_inline:
        return *public.span("literal"), f'"{escape_like("", relocated)}"'
    # Only the running script knows where the copy is, so let it work the folder out.
    beside = f'new URL("{escape_like("", relocated)}",document.currentScript.src).href'
    path = f"(self.document&&document.currentScript?{beside}:{public['literal']})"
    return *public.span("literal"), path


def _note_public_path(code: str, folder: str, names: Iterable[str], linker: Linker) -> None:
    """Note the runtime's public path, or else a chunk's files, which the store joins to that path."""
    public_path = _ids_name(code) + FOLDER_MARK
    if folder:
        linker.notes.named_values |= {NamedValue(public_path, url): None for url in linker.meanings(folder)}
    else:
        files = (name for name in names if ANY_CHUNK not in name)
        linker.notes.templates |= {UrlTemplate(public_path, "", name, 0): None for name in files}


def _ids_name(code: str) -> str:
    """A site may have many builds, as a blog's plugins do. The files of one share a global's name."""
    build = BUILD_NAME.search(code)
    return CHUNK_ID + (build[1] if build else "")


def _under(folder: str, name: str, runtime: str) -> str:
    """With no known folder, `js/7.js` from a runtime that is itself in `js/` is beside it."""
    own_folder = runtime.partition("?")[0].rpartition("/")[0]
    subfolder, _, file = name.rpartition("/")
    if not folder and subfolder and own_folder.endswith(f"/{subfolder}"):
        return file
    return folder + name


def _chunk_names(code: str, requested: list[str]) -> Iterator[str]:
    for namer in islice(NAMER.finditer(code), MOST_NAMERS):
        body = code[namer.end() : namer.end() + LONGEST_NAMER]
        if following := NEXT_DEFINITION.search(body):
            body = body[: following.start()]
        body = TEMPLATE.sub(_as_concatenation, body)
        position = 0
        for start in islice(EXPRESSION_START.finditer(body), MOST_CHUNKS):
            if start.end() < position:
                continue
            terms, position = _concatenation(body, start.end())
            case = CASE.search(body[max(0, start.start() - 60) : start.end()].rpartition(":")[2])
            ids = [_chunk_id(case["id"] or case["late_id"])] if case else [*requested, ANY_CHUNK]
            for name in _names(terms, ids):
                if guesses.is_address(name) and guesses.names_file(name):
                    yield name


def _chunk_id(written: str) -> str:
    """Minifiers write 1000 as 1e3."""
    number = EXPONENT.fullmatch(written)
    return number[1] + "0" * int(number[2]) if number else written.strip("\"'")


def _as_concatenation(template: re.Match[str]) -> str:
    return '"' + SUBSTITUTION.sub(r'"+(\1)+"', template[1]) + '"'


def _concatenation(body: str, position: int) -> tuple[list[Term], int]:
    terms: list[Term] = []
    while term := TERM.match(body, position):
        if term["table"] is not None:
            table = {_chunk_id(key): value[1:-1] for key, value in ENTRY.findall(term["table"])}
            terms.append(table | {"": ""} if term["fallback"] else table)
        elif term["named"]:
            terms.append({_chunk_id(term["id"]): term["named"][1:-1], "": ""})
        else:
            terms.append(term["string"][1:-1] if term["string"] else None)
        position = term.end()
        if not body.startswith("+", position):
            break
        position += 1
    return terms, position


def _names(terms: list[Term], known_ids: list[str]) -> Iterator[str]:
    """The file names that a concatenation gives.

    A table with the key "" falls back on the chunk id. Any other table lists every chunk.
    """
    if not any(isinstance(term, str) for term in terms):
        return
    tables = [term for term in terms if isinstance(term, dict)]
    complete = [table for table in tables if "" not in table]
    ids = list(complete[-1]) if complete else [*known_ids, *(key for table in tables for key in table if key)]
    if all(isinstance(term, str) for term in terms):
        ids = [""]
    for chunk in ids:
        yield "".join(
            term if isinstance(term, str) else chunk if term is None else term.get(chunk, chunk)
            for term in terms
        )
