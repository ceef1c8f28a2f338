"""Settings as commented TOML that can be read back. Secrets are never printed."""

import json
import textwrap
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from archiver.settings import OPTIONS, Declaration, Settings

HEADING = "# Use with: archiver --config FILE. An option that is commented out has its default."


def as_tables(settings: Settings) -> dict[str, dict[str, object]]:
    tables: dict[str, dict[str, object]] = {}
    for declared in OPTIONS.values():
        if not declared.option.secret:
            tables.setdefault(declared.section, {})[declared.name] = settings.value(declared.name)
    return tables


def as_toml(settings: Settings) -> str:
    lines = [HEADING]
    for (section, title), declarations in groupby(OPTIONS.values(), lambda each: (each.section, each.title)):
        lines += ["", f"[{section}]  # {title}"]
        for declared in declarations:
            lines += ["", *_entry(declared, settings.value(declared.name))]
    return "\n".join(lines) + "\n"


def _entry(declared: Declaration, value: object) -> Iterator[str]:
    key = declared.flag[2:]
    yield from textwrap.wrap(declared.option.help, 100, initial_indent="# ", subsequent_indent="# ")
    if declared.option.secret and value:
        yield f"# {key} is set, and is left out because it is secret."
    elif value != declared.default:
        yield f"{key} = {_literal(value)}"
    elif value in (None, ()):
        yield f"# {key} = {_example(declared)}  # an example: it is not set"
    else:
        yield f"# {key} = {_literal(value)}"


def _example(declared: Declaration) -> str:
    example = declared.option.example.strip("'")
    if isinstance(declared.default, tuple):
        return _literal(tuple(example.split(",")))
    return example if example.isdigit() else _literal(example)


def _literal(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, Path):
        # Absolute, because a relative path would start wherever this output is saved.
        return _literal(str(value.absolute()))
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").rstrip(".")
    if isinstance(value, str):
        return '"' + "".join(map(_escaped, value)) + '"'
    return json.dumps(value)


def _escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    return character if character.isprintable() else f"\\U{ord(character):08X}"
