"""References in JavaScript and JSON. Only string literals ever change."""

import re
from dataclasses import dataclass

from archiver.documents import guesses
from archiver.documents.html_scanner import Splice, spliced
from archiver.documents.js_concatenation import offer_joined
from archiver.documents.js_strings import ESCAPED_SLASH, escape_like, literal_spans, unescape
from archiver.documents.linker import Linker
from archiver.documents.webpack import runtime_edit
from archiver.model.records import Role
from archiver.urls import SCHEMES

IMPORT = "import"  # the attribute of a reference to a module
LOOK_BACK = 80
COMMENTS = r"(?:\s|/\*.*?\*/)*+"
STATIC_IMPORT = re.compile(rf"(?<![\w$.])(?:import|from){COMMENTS}\Z")
DYNAMIC_IMPORT = re.compile(rf"(?<![\w$.])import(?:\.meta\.resolve)?\s*\({COMMENTS}\Z")
IMPORT_SCRIPTS = re.compile(r"\bimportScripts\((?:[^()]*,)?\s*\Z")
BESIDE_MODULE = re.compile(r"\s*,\s*import\.meta\.url")
NAVIGATION = re.compile(
    r"\blocation(?:\.href)?\s*=\s*\Z|\b(?:location\.(?:assign|replace)|window\.open)\(\s*\Z"
)
LOADING = re.compile(r"(?:\.src\s*=|\b(?:fetch|Worker|Audio|getJSON|getScript)\()\s*\Z")
# A relative URL would throw in these places, or no longer match what it is compared with.
NEEDS_ABSOLUTE = re.compile(
    r"(?:[=!]=|\bcase|\b(?:URL|postMessage)\((?:[^()]*,)?"
    r"|\b(?:indexOf|includes|startsWith|endsWith|replace|replaceAll|split|match|test|RegExp)\()\s*\Z"
)
PAGE_KEY = re.compile(
    r"""(?:href|link|redirect\w*|\b(?:page_?|post_?)?url)["']?\s*[:=]\s*\Z""", re.IGNORECASE
)
FOLDER_KEY = re.compile(r"""(?:base|root|path|dir|prefix|folder|assets)\w*["']?\s*[:=]\s*\Z""", re.IGNORECASE)
ASSET_FOLDER = re.compile(r"/(?:wp-content|wp-includes|assets|static|dist|js|css|img|images|fonts)(?:/|\Z)")
EMBEDDED_URL = re.compile(
    r"""(?:(?<=["'(])|(?<=, )|\A)https?:(?:\\{0,3}/){2}(?:[^\s"'()<>\\]|\\{1,3}/)++(?=["')\s\\])"""
)
PATH = r"""(?:[^\s"'()<>\\:]|\\{1,3}/)++"""
# A path with the wrong terminator is skipped whole, so that it is not scanned again from inside.
EMBEDDED_PATH = re.compile(
    rf"""(?:\b(?:src|href)=|\burl\()(?:\\?["'])?+(?:({PATH})(?=\\?["']|[ )>])|{PATH})"""
    rf"""|(?:\A|, )(?=\\?/)({PATH})(?= [\d.]++[wx]\b)"""
)
POP_UP = re.compile(r"(?:pop|open|win)\w*\(\s*\Z", re.IGNORECASE)
# Gives a relative URL as an absolute one. Old scripts have their own variables named URL.
RESOLVING = 'Object.assign(document.createElement("a"),{{href:{}}}).href'

IMPORT_MAP_INTEGRITY = re.compile(r'("integrity"\s*:\s*)\{[^{}]*\}')
MODULE_PREFIXES = ("./", "../", "/", *SCHEMES)
AFTER = re.compile(r"\s*+(.{0,2})", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Script:
    """The context of a piece of code: its linker, and the tag and attribute that hold it."""

    linker: Linker
    tag: str = ""  # empty for a file of its own, whose strings resolve against whichever page loads it
    attribute: str = ""
    is_run: bool = False  # the page runs it as code, so a string may be replaced by an expression

    def relocate(self, address: str, role: Role, may_be_relative: bool = True) -> str | None:
        return self.linker.relocate(address, role, self.tag, self.attribute, may_be_relative)

    def module(self, specifier: str, role: Role = Role.ASSET) -> str | None:
        if not specifier.startswith(MODULE_PREFIXES):
            self._offer_mapped(specifier)
            return None
        url = self.linker.link(specifier, role, self.tag, self.attribute or IMPORT)
        return url if url is None or url.startswith(MODULE_PREFIXES) else f"./{url}"

    def _offer_mapped(self, specifier: str) -> None:
        """The longest prefix in the import map says where a bare specifier's file is."""
        prefix = specifier
        while prefix := prefix.rpartition("/")[0]:
            if folder := self.linker.module_folders.get(f"{prefix}/"):
                file = folder + specifier[len(prefix) + 1 :]
                self.linker.link(file, Role.ASSET | Role.BESIDE, self.tag, IMPORT, may_be_relative=False)
                return


def relink_script(code: str, script: Script) -> str:
    splices: list[Splice] = []
    for start, end in literal_spans(code):
        literal = code[start:end]
        if "/" not in literal and "." not in literal and "\\u002" not in literal:
            continue
        value = unescape(literal)
        if guesses.is_address(value) and "url(" not in value:
            url = _relinked(value, code, start, end, script)
            if url and url != value:
                written = escape_like(literal, url)
                if script.is_run and _may_be_parsed(value, url, code, start, end):
                    quote = code[end]
                    splices.append((start - 1, end + 1, RESOLVING.format(quote + written + quote)))
                else:
                    splices.append((start, end, written))
        elif "/" in literal or "src=" in literal:
            splices += _embedded(literal, start, script)
    offer_joined(code, script.linker, is_inline=bool(script.tag))
    if public_path := runtime_edit(code, script.linker, is_inline=bool(script.tag)):
        splices = sorted([*splices, public_path])
    return spliced(code, splices)


def _may_be_parsed(address: str, url: str, code: str, start: int, end: int) -> bool:
    """Whether this is a page's address in a setting, which another script may hand to `new URL()`."""
    if not guesses.is_absolute(address) or guesses.is_rooted(url) or guesses.names_file(address):
        return False
    before = code[max(0, start - 1 - LOOK_BACK) : start - 1].rstrip()
    if ASSET_FOLDER.search(address) or FOLDER_KEY.search(before) or NAVIGATION.search(before):
        return False
    return before.endswith((":", "=")) and _after(code, end)[:1] in ("", ",", ";", "}")


def _after(code: str, end: int) -> str:
    """The first two characters, past any space, after the string literal that ends at `end`."""
    following = AFTER.match(code, end + 1)
    return following[1] if following else ""


def _relinked(address: str, code: str, start: int, end: int, script: Script) -> str | None:
    before = code[max(0, start - 1 - LOOK_BACK) : start - 1]
    after = _after(code, end)
    is_prefix = after.startswith("+") or code.startswith("${", end)
    if not is_prefix:
        if ("import" in before or "from" in before) and _is_import(before, after):
            return script.module(address)
        if BESIDE_MODULE.match(code, end + 1):
            return script.relocate(address, Role.FOLDER if address.endswith("/") else Role.ASSET)
        if "importScripts" in before and IMPORT_SCRIPTS.search(before):
            return script.relocate(address, Role.ASSET)
    if before.rstrip().endswith(("+", "+=", ".concat(")) and not guesses.is_absolute(address):
        return None
    if script.attribute and not is_prefix and POP_UP.search(before) and guesses.names_page(address):
        return script.linker.link(address, Role.LINK, script.tag, script.attribute)
    if not (
        guesses.is_rooted(address) or guesses.names_file(address) or "loca" in before or "open" in before
    ):
        return None
    is_key = after.startswith(":") and before.rstrip().endswith(("{", ","))
    if script.tag and not is_prefix and NAVIGATION.search(before):
        return script.linker.link(address, Role.LINK, script.tag, script.attribute)
    is_compared = is_key or after in ("==", "!=") or bool(NEEDS_ABSOLUTE.search(before))
    if is_compared and not guesses.is_absolute(address):
        return None
    may_be_relative = bool(script.tag) and not is_compared
    if guesses.names_file(address):
        # Whatever is appended to a file's address is a query, which a saved file ignores.
        if is_prefix and "?" in address:
            return None
        return _file(address, before, code, script, may_be_relative)
    if not guesses.is_absolute(address):
        if address.endswith("/") and ASSET_FOLDER.search(address) and script.tag:
            return script.relocate(address, Role.FOLDER)
        return None
    return _page_or_folder(address, before, is_prefix, script, may_be_relative and "new URL(" not in code)


def _is_import(before: str, after: str) -> bool:
    return bool(STATIC_IMPORT.search(before) or (after[:1] in (")", ",") and DYNAMIC_IMPORT.search(before)))


def _file(address: str, before: str, code: str, script: Script, may_be_relative: bool) -> str | None:
    if guesses.is_rooted(address):
        return script.relocate(address, Role.GUESS, may_be_relative)
    is_loaded = bool(LOADING.search(before))
    if script.tag:
        is_rollover = script.attribute.startswith("on") and guesses.names_image(address)
        return script.relocate(address, Role.GUESS) if is_loaded or is_rollover or "/" in address else None
    # The page that this file's strings resolve against is unknown; the front page is the best guess.
    if is_loaded or ("/" in address and guesses.names_image(address)):
        script.relocate(f"/{address}", Role.GUESS | Role.BESIDE, may_be_relative=False)
    elif code.startswith(("const __vite__", "function __vite__")):
        script.relocate(address.rpartition("/")[2], Role.GUESS | Role.BESIDE)
    return None


def _page_or_folder(
    url: str, before: str, is_prefix: bool, script: Script, may_be_relative: bool
) -> str | None:
    is_plain = "?" not in url and "#" not in url
    is_host = url.count("/") < 3
    holds_assets = bool(ASSET_FOLDER.search(url) or FOLDER_KEY.search(before))
    is_page = url.count("/") > 3 and not is_prefix and not holds_assets and PAGE_KEY.search(before)
    if is_plain and url.endswith("/") and not is_page:
        return script.relocate(url, Role.FOLDER, may_be_relative)
    if is_plain and (is_host or (holds_assets and "." not in url.rpartition("/")[2] and not is_prefix)):
        # A bare origin is more often compared or parsed than appended to.
        folder = script.relocate(f"{url}/", Role.FOLDER, may_be_relative and (is_prefix or not is_host))
        return folder and folder.removesuffix("/")
    if is_prefix:
        if is_plain:
            folder, _, stem = url.rpartition("/")
            relocated = script.relocate(f"{folder}/", Role.FOLDER, may_be_relative)
            return relocated and relocated + stem
        return None
    return script.relocate(url, Role.MENTION, may_be_relative)


def _embedded(literal: str, offset: int, script: Script) -> list[Splice]:
    """Files named inside a string of markup, CSS or srcset."""
    spans = [found.span() for found in EMBEDDED_URL.finditer(literal)] if "http" in literal else []
    spans += [found.span(found.lastindex) for found in EMBEDDED_PATH.finditer(literal) if found.lastindex]
    splices = []
    for start, end in sorted(spans):
        address = unescape(ESCAPED_SLASH.sub("/", literal[start:end]))
        is_placed = guesses.is_rooted(address) or (script.tag and guesses.names_file(address))
        if is_placed and guesses.is_address(address) and "&" not in address:
            role = Role.GUESS if guesses.names_file(address) else Role.MENTION
            if url := script.relocate(address, role, may_be_relative=bool(script.tag)):
                splices.append((offset + start, offset + end, escape_like(literal[start:end], url)))
    return splices


def relink_import_map(code: str, script: Script) -> str:
    code = IMPORT_MAP_INTEGRITY.sub(r"\1{}", code)
    splices = []
    key = ""
    for start, end in literal_spans(code):
        specifier = unescape(code[start:end])
        is_key = _after(code, end).startswith(":")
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
