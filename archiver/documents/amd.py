"""The modules that RequireJS loads. Scripts name them by ids, which lack a folder and an extension.

Many libraries name their needs in this way on sites that have no such loader. So an id is only noted as a
template, which gives an address once a page or a configuration shows that the site has one.
"""

import posixpath
from collections.abc import Iterator
from itertools import islice

from archiver.documents import guesses
from archiver.documents.js_concatenation import offer_address
from archiver.documents.js_context import Script
from archiver.documents.linker import Linker
from archiver.model.records import FOLDER_MARK, NamedValue, Role, UrlTemplate
from archiver.regexes import regex

# The names of the values that the templates wait for. No variable can have them.
LOADER = "#amd"  # its value is empty
BASE = f"{LOADER}{FOLDER_MARK}"
STRING = regex(r"""["']([^"'\s]{1,300}+)["']""")
NAMED_MODULE = regex(rf"define\(\s*+{STRING.pattern}")
# One pattern for each function, because a pattern that starts with plain text is far quicker to search for.
REQUIRE, DEFINE = (
    regex(rf"{name}\(\s*+(?:{STRING.pattern}\s*+,\s*+)?\[([^\[\]()]{{0,20000}}+)\]")
    for name in ("require(?:js)?", "define")
)
# A module of this form gets its needs by calling `require` with one id at a time.
CALLS_REQUIRE = regex(r"define\(\s*+function\s*+\(\s*+require\b")
ONE_NEED = regex(rf"require\(\s*+{STRING.pattern}\s*+\)")
CONFIGURATION = regex(r"require(?:js)?(?:\.config\(\s*+[{\w]|\s*+=\s*+\{)")
BASE_URL = regex(rf"""baseUrl["']?\s*+:\s*+{STRING.pattern}\s*+[,}}]""")
PATHS = regex(r"""paths["']?\s*+:\s*+\{([^{}]{0,50000}+)\}""")
PATH = regex(r"""(?<![\w.@/-])([\w.@/-]++)["']?\s*+:\s*+(\[[^\[\]]*+\]|"[^"]*+"|'[^']*+')""")
BUILT_IN = frozenset({"require", "exports", "module"})
MOST_IDS = 1000  # from one script


def relink_main(value: str, linker: Linker) -> str | None:
    """The `data-main` of the loader's tag. It names the first module, whose folder is the others' base."""
    if not guesses.is_address(value):
        return None
    extension = "" if guesses.names_file(value) else ".js"
    for url in linker.meanings(value):
        _note_base(url.partition("?")[0].rpartition("/")[0], linker)
    relinked = linker.relocate(value + extension, Role.GUESS | Role.BESIDE, "script", "data-main")
    return relinked and relinked.removesuffix(extension)


def note_modules(code: str, script: Script) -> None:
    if "require" not in code and "define(" not in code:
        return
    known = {*BUILT_IN, *NAMED_MODULE.findall(code)}
    if CONFIGURATION.search(code):
        paths = list(islice(_paths(code), MOST_IDS))
        _note_configuration(code, paths, script)
        known.update(prefix for prefix, _ in paths)
    for need in islice(_needs(code), MOST_IDS):
        plugin, _, resource = need.rpartition("!")
        if plugin and plugin not in known:
            _note_file(f"{plugin}.js", script)
        if need in known or not resource:
            continue
        if not plugin and not (guesses.is_rooted(need) or need.endswith(".js")):  # those are plain URLs
            _note_file(f"{need}.js", script)
        elif plugin:
            _note_file(f"{resource.removesuffix('.css')}.css" if plugin == "css" else resource, script)


def _needs(code: str) -> Iterator[str]:
    for module, listed in REQUIRE.findall(code) + DEFINE.findall(code):
        for need in STRING.findall(listed.replace("\\/", "/")):
            # In a bundle, a relative id starts from its module's name and not from the file.
            is_by_name = module and need.startswith(".")
            yield posixpath.normpath(posixpath.join(posixpath.dirname(module), need)) if is_by_name else need
    if CALLS_REQUIRE.search(code):
        yield from ONE_NEED.findall(code)


def _note_file(path: str, script: Script) -> None:
    if not guesses.is_address(path) or ":" in path:
        return
    templates, role = script.linker.notes.templates, Role.DATA.value
    if path.startswith(".") and not script.tag:
        if url := script.own_linker.resolve(path):
            templates[UrlTemplate(LOADER, url, "", role)] = None
        return
    templates[UrlTemplate(BASE, "", path, role)] = None
    prefix, _, rest = path.partition("/")
    if rest:
        templates[UrlTemplate(_name_of_prefix(prefix), "", rest, role)] = None


def _note_configuration(code: str, paths: list[tuple[str, str]], script: Script) -> None:
    linker = script.linker
    if given := BASE_URL.search(code):
        base = given[1].replace("\\/", "/").removesuffix("/") + "/"
        bases = linker.meanings(base)
        linker.notes.needs_rooting |= base.startswith("/")
    elif script.tag and ("data-main" in linker.page or "baseUrl" in linker.page):
        bases = []  # the loader's tag or another script gives it
    else:
        bases = [script.own_linker.folder]
    for base in bases:
        _note_base(base, linker)
    for prefix, path in paths:
        if not guesses.is_absolute(path):
            _note_path(prefix, path, bases, script)


def _paths(code: str) -> Iterator[tuple[str, str]]:
    """Each id that a configuration maps, with each of the paths that it tries in turn."""
    for table in PATHS.findall(code):
        for prefix, paths in PATH.findall(table.replace("\\/", "/")):
            yield from ((prefix, path) for path in STRING.findall(paths) if guesses.is_address(path))


def _note_path(prefix: str, path: str, bases: list[str], script: Script) -> None:
    """A path may stand for one module, or for the folder of all whose ids start with its prefix."""
    linker = script.linker
    if path.startswith("/"):
        offer_address(f"{path}.js", linker, Role.DATA)
    else:
        linker.notes.templates[UrlTemplate(BASE, "", f"{path}.js", Role.DATA.value)] = None
    for base in bases:
        if folder := linker.based_on(base).resolve(path):
            linker.notes.named_values[NamedValue(_name_of_prefix(prefix), folder)] = None


def _note_base(folder: str, linker: Linker) -> None:
    linker.notes.named_values[NamedValue(LOADER, "")] = None
    linker.notes.named_values[NamedValue(BASE, folder.removesuffix("/"))] = None


def _name_of_prefix(prefix: str) -> str:
    return f"{LOADER}:{prefix}{FOLDER_MARK}"
