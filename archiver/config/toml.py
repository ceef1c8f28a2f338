"""Reading options from TOML. A table is a section of the settings, and may be left out."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path

from archiver.config.project import Project, checked
from archiver.errors import UsageError
from archiver.settings import OPTIONS, Settings

TABLES = [section.name for section in fields(Settings)]
CURLY_QUOTES = "\u2018\u2019\u201c\u201d"


def read_toml(text: str, file: Path) -> Project:
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{file} is not valid TOML: {error}. {_syntax_advice(text, str(error))}") from None
    options: dict[str, object] = {}
    for key, value in _entries(document, file):
        name = _option_name(key, file)
        if name in options:
            raise UsageError(f"In {file}, {key!r} is set twice. Remove one of them.")
        options[name] = value
    return Project(checked(options, file), () if options else (f"{file} sets no options.",))


def _entries(document: Mapping[str, object], file: Path) -> Iterator[tuple[str, object]]:
    for key, value in document.items():
        if not isinstance(value, dict):
            yield key, value
        elif key in TABLES:
            yield from value.items()
        else:
            nearest = get_close_matches(key.lower(), TABLES, n=1, cutoff=0)[0]
            raise UsageError(f"In {file}, there is no table [{key}]. The nearest is [{nearest}].")


def _option_name(key: str, file: Path) -> str:
    name = key.lstrip("-").replace("-", "_")
    if name in OPTIONS:
        return name
    nearest = OPTIONS[get_close_matches(name.lower(), OPTIONS, n=1, cutoff=0)[0]]
    raise UsageError(
        f"In {file}, there is no option {key!r}. The nearest is {nearest.flag[2:]!r}, in [{nearest.section}]."
    )


def _syntax_advice(text: str, error: str) -> str:
    """The likely fix. It never quotes the line, which may hold a password."""
    position = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(position[1]) - 1] if position else text.rstrip().rpartition("\n")[2]
    if any(quote in line for quote in CURLY_QUOTES):
        return "Use straight quotes, not curly ones."
    if "\xa0" in line:
        return "Replace the non-breaking space with a plain one."
    if "\\" in line:
        return "Put text with backslashes in single quotes: 'C:\\sites\\blog'"
    return 'Values look like this: depth = 3, robots = false, delay = "2s", exclude = ["*.zip"]'
