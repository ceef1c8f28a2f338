"""An FTP folder's entries, and the index page that links to them."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple
from urllib.parse import quote

from archiver.regexes import regex

UNIX_LINE = regex(r"(?P<kind>[-dl])\S{9,}\s.*?\s\w{3}\s+\d{1,2}\s+(?:\d{1,2}:\d\d|\d{4}) +(?P<name>.+)")
DOS_LINE = regex(r"[\d-]{8,10}\s+\d\d:\d\d(?:[AP]M)?\s+(?P<kind><DIR>|[\d,]+)\s+(?P<name>.+)")


class Entry(NamedTuple):
    name: str  # the server's bytes, as Latin-1
    is_folder: bool = False


def entry_in_mlsd(line: str) -> Entry | None:
    facts, _, name = line.partition(" ")
    kinds = {"type=dir", "type=cdir", "type=pdir"}.intersection(facts.lower().split(";"))
    return None if kinds - {"type=dir"} else Entry(name, is_folder=bool(kinds))


def entry_in_list(line: str) -> Entry | None:
    """A link counts as a file; if it leads to a folder, fetching it gives a redirect."""
    match = UNIX_LINE.fullmatch(line) or DOS_LINE.fullmatch(line)
    if not match:
        return None
    name = match["name"].partition(" -> ")[0] if match["kind"] == "l" else match["name"]
    return Entry(name, is_folder=match["kind"] in ("d", "<DIR>"))


def _readable(name: str) -> str:
    try:
        return name.encode("latin-1").decode()
    except UnicodeDecodeError:
        return name


def index_page(path: str, entries: Iterable[Entry]) -> bytes:
    """It holds no dates or sizes, so it changes only when the entries do."""
    title = f"Index of {escape(_readable(path))}"
    lines = [
        "<!DOCTYPE html>",
        '<meta charset="utf-8">',
        f"<title>{title}</title>",
        f"<h1>{title}</h1>",
        "<ul>",
    ]
    for name, is_folder in sorted(set(entries)):
        if name.strip(".") and "/" not in name:
            slash = "/" if is_folder else ""
            address = quote(name, safe="", encoding="latin-1")
            lines.append(f'<li><a href="{address}{slash}">{escape(_readable(name))}{slash}</a></li>')
    return "\n".join([*lines, "</ul>", ""]).encode()
