"""References in JavaScript and JSON. Only string literals ever change."""

import re

from archiver.documents import actions, amd, guesses, rooting
from archiver.documents.flash_vars import relink_flash_vars
from archiver.documents.html_scanner import Splice, spliced
from archiver.documents.js_concatenation import Concatenations
from archiver.documents.js_context import Script
from archiver.documents.js_embedded import embedded_edits
from archiver.documents.js_folders import offer_files_in_folders
from archiver.documents.js_literals import Literal
from archiver.documents.js_strings import escape_like, literal_spans, unescape
from archiver.documents.named_values import note_literal, note_words
from archiver.documents.page_relative import PageRelativeLinker
from archiver.documents.webpack import runtime_edit
from archiver.model.records import Role
from archiver.regexes import regex

# Gives a relative URL as an absolute one. Old scripts have their own variables named URL.
RESOLVING = 'Object.assign(document.createElement("a"),{{href:{}}}).href'
ROOTING = f" {rooting.FUNCTION}({{}})"  # the space parts it from a minified `return`
# jQuery's `load` takes a selector after the address.
WITH_SELECTOR = regex(r"(\S+)( [#.\w].*)")
HAS_PATH = regex(r"[/\\=]")
PROMISING = regex(rf"{HAS_PATH.pattern}|\.(?i:{guesses.FILE_EXTENSIONS}|{guesses.PAGE_EXTENSIONS})\b")
FLASH_VARS = regex(r"""flashvars["']?\s*[,:=]\s*["']\Z""", re.IGNORECASE)
PAIRS = regex(r"&?[\w.]++=[^{}]*+")
BEFORE_AN_ITEM = (",", "[", "{", ":")
SPACED_OR_NOT = (*BEFORE_AN_ITEM, ", ", ": ")
LONGEST_WITH_SPACES = 200
LONGEST_WITH_BARE_NAMES = 1_000_000  # in longer code, an item such as "cgitb.html" is a word of an index


def relink_script(code: str, script: Script) -> str:
    splices: list[Splice] = []
    concatenations = Concatenations(code, script)
    addresses: list[Literal] = []
    key, last_end = None, 0
    is_long = len(code) >= LONGEST_WITH_BARE_NAMES
    promising, before_an_item = (HAS_PATH, SPACED_OR_NOT) if is_long else (PROMISING, BEFORE_AN_ITEM)
    for start, end in literal_spans(code, passes_words=True):
        source = code[start:end]
        if "/" not in source and "." not in source and "\\u002" not in source:
            continue
        # A search index or a table of names has thousands of strings with a dot.
        if code.endswith(before_an_item, 0, start - 1) and not promising.search(source):
            continue
        concatenations.offer(start, end)
        value, rest = unescape(source), ""
        if code.endswith(").load(", 0, start - 1) and (parts := WITH_SELECTOR.fullmatch(value)):
            value, rest = parts.groups()
        if PAIRS.fullmatch(value) and FLASH_VARS.search(code, max(0, start - 30), start):
            relinked = relink_flash_vars(value, script.linker, script.tag)
            splices += [(start, end, escape_like(source, relinked))] if relinked != value else []
        elif _is_one_address(value, script):
            literal = Literal(code, start, end, value)
            if _may_be_address(literal):
                # The later items of a list have the key of its first.
                key = key if code[last_end + 1 : start - 1].strip() == "," else literal.key
                last_end = end
                note_literal(literal, key, script)
                addresses.append(literal)
                concatenations.offer_uses(literal)
                splices += _edit(literal, rest, script)
        elif "/" in source or "=" in source:
            concatenations.offer_filled_in(value, start)
            splices += embedded_edits(source, start, script)
    note_words(code, script)
    offer_files_in_folders(addresses, script)
    if script.is_run:
        amd.note_modules(code, script)
    if not script.is_data_file and (public_path := runtime_edit(code, script.own_linker, bool(script.tag))):
        splices = sorted([*(s for s in splices if not public_path[0] <= s[0] < public_path[1]), public_path])
    return spliced(code, splices)


def _is_one_address(value: str, script: Script) -> bool:
    if " " in value:
        is_address = len(value) < LONGEST_WITH_SPACES and (
            guesses.is_media_with_spaces(value, may_be_bare=script.is_data_file)
            or (not script.is_data_file and guesses.is_page_with_spaces(value))
        )
    else:
        is_address = guesses.is_address(value)
    return is_address and "url(" not in value and "src=" not in value.partition("?")[0]


def _may_be_address(literal: Literal) -> bool:
    """A quick test that most selectors and names of events fail."""
    value = literal.value
    return (
        "/" in value
        or guesses.names_file(value)
        or guesses.names_page(value)
        or literal.is_gone_to
        or literal.is_beside_its_script
    )


def _edit(literal: Literal, rest: str, script: Script) -> list[Splice]:
    value, code, start, end = literal.value, literal.code, literal.start, literal.end
    if not literal.is_prefix and literal.is_import:
        url = script.module(value)
    elif not literal.is_prefix and literal.is_beside_its_script:
        role = Role.FOLDER if value.endswith("/") else Role.ASSET
        url = script.own_linker.relocate(value, role, script.tag, script.attribute)
    else:
        url = _relinked(literal, script)
        form = _expression_for(literal, url, script) if url is not None and script.is_run else None
        if url is not None and form:
            quoted = code[end] + escape_like(code[start:end], url + rest) + code[end]
            return [(start - 1, end + 1, form.format(quoted))]
    return [] if url is None or url == value else [(start, end, escape_like(code[start:end], url + rest))]


def _expression_for(literal: Literal, url: str, script: Script) -> str | None:
    """The code that must stand in the string's place, where the new string alone would not do."""
    address = literal.value
    if not literal.is_whole or guesses.is_absolute(url):
        return None
    if url and not url.startswith("/"):
        return RESOLVING if script.tag and _may_be_parsed(literal) else None
    if guesses.is_absolute(address):
        form = ROOTING.format("{},true")
    elif literal.is_gone_to or not (guesses.names_file(address) or literal.is_fetched or _is_folder(literal)):
        form = ROOTING  # `rooting.js` cannot watch `location`, where a page's address may end up
    else:
        return None
    return form if script.linker.notes.needs_rooting and script.linker.way_to_top() else None


def _may_be_parsed(literal: Literal) -> bool:
    """Whether this is a page's address in a setting, which another script may hand to `new URL()`."""
    address = literal.value
    if not guesses.is_absolute(address) or guesses.names_file(address):
        return False
    return literal.is_setting and not (_is_folder(literal) or literal.is_gone_to)


def _is_folder(literal: Literal) -> bool:
    return guesses.holds_assets(literal.value) or literal.has_folder_key


def _relinked(literal: Literal, script: Script) -> str | None:
    address = literal.value
    is_absolute, is_compared = guesses.is_absolute(address), literal.is_compared
    if not is_absolute and (literal.is_appended or is_compared):
        # A table of captions has its pictures for keys, which must stay as they are.
        if address.startswith("/") and literal.after.startswith(":") and guesses.names_media(address):
            script.relocate(address, Role.GUESS | Role.BESIDE, may_be_relative=False)
            script.linker.notes.needs_rooting = True
        return None
    if not literal.is_prefix:
        return _whole(address, literal, script, may_be_relative=not is_compared)
    if stamped := literal.without_stamp():
        # A saved file ignores its query.
        url = _whole(stamped[0], literal, script, may_be_relative=not is_compared)
        return url and (url if "?" not in address else f"{url}{'&' if '?' in url else '?'}{stamped[1]}")
    if guesses.names_file(address):
        return _file(address, literal, script, not is_compared)
    return _folder(address, literal, script, not is_compared)


def _whole(address: str, literal: Literal, script: Script, may_be_relative: bool) -> str | None:
    is_handler = bool(script.attribute)
    if actions.is_action_address(address, literal):
        return script.relocate(address, Role.MENTION, may_be_relative)
    if script.tag and (
        literal.is_gone_to or (is_handler and literal.opens_a_window and guesses.names_page(address))
    ):
        return script.link(address, Role.LINK)
    if isinstance(script.linker, PageRelativeLinker) and script.is_run and literal.is_fetched:
        script.linker.note_fetched(address)
    if guesses.names_file(address):
        return _file(address, literal, script, may_be_relative)
    is_own = guesses.may_be_own(address, script.linker.origin)
    if is_own and (literal.is_fetched or script.names_a_fragment):
        return script.relocate(address, Role.DATA | (Role.INSERTED if literal.is_inserted else 0))
    if not (is_own and may_be_relative and _seems_a_page(address, literal, script)):
        return _folder(address, literal, script, may_be_relative)
    if guesses.is_absolute(address):
        return script.relocate(address, Role.PAGE_GUESS, not script.tag or "new URL(" not in literal.code)
    if script.tag == "script" and address.startswith("/"):
        # A router may know the page by this very path.
        return script.linker.link_from_top(address, Role.PAGE_GUESS, script.tag)
    return script.relocate(address, Role.PAGE_GUESS)


def _seems_a_page(address: str, literal: Literal, script: Script) -> bool:
    if literal.is_gone_to:
        return True
    is_a_message = " " in address and not (
        literal.has_page_key or (literal.is_listed and not literal.is_only_argument)
    )
    if literal.is_posted or literal.is_only_counted or is_a_message:
        return False
    is_rooted = guesses.is_rooted(address)
    if guesses.names_static_page(address):
        if "/" not in address and address.partition("?")[0].count(".") > 1:
            return literal.has_page_key or not script.is_run  # more often an event, as "view.render.html" is
        # A setting that a program prints on every page would be tried again in each page's folder.
        is_printed = (
            script.tag and literal.before.endswith(":") and not _is_written_for_its_page(literal, script)
        )
        return is_rooted or literal.has_page_key or not is_printed
    is_program = guesses.names_page(address)
    if not is_program and (_is_folder(literal) or not guesses.is_page_path(address)):
        return False
    if literal.has_page_key or (literal.is_listed and bool(script.attribute)):
        return True
    is_item = literal.is_listed and not literal.before.endswith("(") and not literal.after.startswith(")")
    return is_item and (is_program or address.endswith("/"))


def _is_written_for_its_page(literal: Literal, script: Script) -> bool:
    """Whether it is a setting that may name a file beside the page, and not one that every page repeats."""
    return bool(script.tag) and literal.has_bare_key and not script.linker.notes.has_made_up_folder


def _file(address: str, literal: Literal, script: Script, may_be_relative: bool) -> str | None:
    if not guesses.names_media(address) and literal.is_surely_posted:
        return script.relocate(address, Role.MENTION, may_be_relative)
    if address.endswith(".wasm") and not (script.tag or guesses.is_rooted(address)):
        # Compilers' glue code looks for it in its own folder.
        script.own_linker.relocate(address, Role.GUESS | Role.BESIDE)
    is_likely = guesses.is_rooted(address) or script.is_data_file or literal.is_loaded or literal.is_gone_to
    if "/" in address:
        # In a script file, most relative names of code are those of its modules.
        is_likely = is_likely or bool(script.tag) or guesses.names_media(address)
        is_likely = is_likely or (guesses.names_data(address) and not address.startswith("."))
    elif (guesses.names_media(address) or guesses.names_data(address)) and not literal.names_a_component:
        is_handler = script.attribute.startswith(("on", "href"))
        is_likely = is_likely or is_handler or literal.is_listed
        # Under other keys, such as "icon", libraries have scores of names for folders of their own.
        is_likely = is_likely or (not script.tag and (literal.has_file_key or literal.before.endswith("=")))
        # A player's or a gallery's settings in a page, as in `{file: "talk.mp4"}` or `{list: "june.xml"}`.
        is_likely = is_likely or (
            _is_written_for_its_page(literal, script)
            and (literal.has_file_key or guesses.names_data(address))
        )
    if is_likely:
        return script.relocate(address, Role.GUESS, may_be_relative)
    if literal.code.startswith(("const __vite__", "function __vite__")):
        saved = script.own_linker.relocate(address.rpartition("/")[2], Role.GUESS | Role.BESIDE)
        script.linker.notes.needs_rooting |= saved is not None  # Vite puts a slash before the name
    return None


def _folder(url: str, literal: Literal, script: Script, may_be_relative: bool) -> str | None:
    """A folder that the script appends to, or a URL that it only mentions."""
    if not guesses.is_absolute(url):
        is_assets = url.startswith("/") and url.endswith("/") and guesses.holds_assets(url)
        return script.relocate(url, Role.FOLDER) if is_assets else None
    # A script file's folder becomes an expression that stays absolute.
    may_be_relative = may_be_relative and (not script.tag or "new URL(" not in literal.code)
    is_prefix, holds_assets = literal.is_prefix, _is_folder(literal)
    is_plain = "?" not in url and "#" not in url
    is_host = url.count("/") < 3
    is_page = url.count("/") > 3 and not is_prefix and not holds_assets and literal.has_page_key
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
