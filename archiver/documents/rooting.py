"""Adding `rooting.js` to the pages and scripts that ask for paths from the top of the host.

No relative URL is right for a string in a script file or in data, because it is resolved against whichever
page uses it. Such strings stay rooted, and that script leads them into the copy wherever the copy lies.
"""

import json
from functools import cache
from html import escape
from importlib.resources import files

from archiver.documents.additions import before_scripts
from archiver.documents.linker import Linker
from archiver.regexes import regex
from archiver.urls import split

FUNCTION = "archiverPath"  # which `rooting.js` defines for the strings of a site's code
# "use strict" counts only at the start of a file.
PROLOGUE = regex(
    r"""(?:#![^\r\n]*+[\r\n])?+"""
    r"""(?:\s*+(?://[^\r\n]*+[\r\n]|/\*(?s:.*?)\*/|(["'])use [a-z]++\1[ \t]*+[;\r\n]))*+"""
)
STEM = regex(r"[A-Za-z0-9_-]*")


def rooted_script(code: str, linker: Linker) -> str:
    stem = STEM.match(split(linker.base).path.rpartition("/")[2])
    call = _call(linker, [stem[0] if stem else ""])
    prologue = PROLOGUE.match(code) if call else None
    return f"{code[: prologue.end()]}{call}{code[prologue.end() :]}" if prologue else code


def rooted_page(text: str, linker: Linker, is_xml: bool) -> str:
    call = _call(linker, [])
    if call is None:
        return text
    return before_scripts(text, f"<script>{escape(call, quote=False) if is_xml else call}</script>", is_xml)


def _call(linker: Linker, arguments: list[str]) -> str | None:
    up = linker.way_to_top() if linker.notes.needs_rooting else None
    return up and f";{_function()}({json.dumps([up, *arguments])[1:-1]});"


@cache
def _function() -> str:
    """The function on one line, so that the line numbers of a script stay right."""
    lines = files(__package__).joinpath("rooting.js").read_text("utf-8").splitlines()
    return "".join(line for line in map(str.strip, lines) if not line.startswith("//"))
