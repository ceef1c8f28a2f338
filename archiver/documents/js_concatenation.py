"""Files whose address a script joins from a folder's variable and a fixed path."""

import re
from itertools import islice

from archiver.documents import guesses
from archiver.documents.js_strings import unescape
from archiver.documents.linker import Linker
from archiver.model.records import Role

# `folder + "a/b.png"` or `${folder}a/b.png`. A variable before the extension is the usual ".min" switch.
PATH = re.compile(
    r"""(?:\+\s?["']|\})(?P<stem>/?[\w-][\w./-]{0,200}+)(?:\$\{\w{1,40}\}(?P<extension>\.(?:js|css)))?[?"'`]"""
)
VARIABLE = re.compile(r"(\w+)\s?\Z")
FOLDER = re.compile(r"""["']?\s?[:=]\s?["']((?:https?:|\\?/)[^"'\s?#]{0,500}+)["']""")
LOOK_BACK = 40
MOST_PATHS = 500


def offer_joined(code: str, linker: Linker, is_inline: bool) -> None:
    """Offer the linker each URL that the script will join, so that its file is saved under that name."""
    folders: dict[str, str | None] = {}
    paths = (path for path in PATH.finditer(code) if path["extension"] or guesses.names_file(path["stem"]))
    for path in islice(paths, MOST_PATHS):
        variable = VARIABLE.search(code[max(0, path.start() - LOOK_BACK) : path.start()])
        # A minifier gives its short names to many things.
        if variable is None or len(name := variable[1]) < 3:
            continue
        if name not in folders:
            folders[name] = _assigned(name, code) or (None if is_inline else _above(name, linker.base))
        if folder := folders[name]:
            suffixes = [path["extension"], f".min{path['extension']}"] if path["extension"] else [""]
            for suffix in suffixes:
                linker.link(folder + path["stem"] + suffix, Role.GUESS | Role.BESIDE, may_be_relative=False)


def _assigned(name: str, code: str) -> str | None:
    assignment = re.search(rf"{name}(?<!\w{name}){FOLDER.pattern}", code)
    return unescape(assignment[1]) if assignment else None


def _above(name: str, script_url: str) -> str | None:
    """A variable `assets` that is set elsewhere, in a script under `assets/`, means that folder."""
    start, folder, _ = script_url.partition("?")[0].rpartition(f"/{name}/")
    return start + folder if folder else None
