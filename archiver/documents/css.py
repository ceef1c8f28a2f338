"""References in stylesheets and style attributes."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from archiver.documents.custom_properties import (
    OURS,
    Variables,
    depends_on_base,
    note_uses,
    registered_name,
    registrations,
)
from archiver.documents.html_scanner import Splice, spliced
from archiver.documents.linker import Linker
from archiver.model.records import Role
from archiver.regexes import regex

STRING = r""""(?:[^"\\\n]++|\\\r\n|\\.)*+"?|'(?:[^'\\\n]++|\\\r\n|\\.)*+'?"""
ESCAPE = r"\\(?:[0-9a-f]{1,6}(?:\r\n|\s)?|.)"
URL_FUNCTION = r"(?:u|\\0{0,4}[57]5\s?|\\u)(?:r|\\0{0,4}[57]2\s?|\\r)(?:l|\\0{0,4}[46]c\s?|\\l)\("
# The look-ahead lets the engine pass quickly over everything else.
TOKEN = regex(
    rf"""(?=[/"'@ui\\])(?:/\*.*?(?:\*/|\Z)|@namespace[^;{{]*+|(?P<string>{STRING})
    |(?<![\w-]){URL_FUNCTION}\s*+(?:(?P<quoted>{STRING})|(?P<bare>(?:[^\s"'()\\]++|{ESCAPE})*+)(?=\s*+(?:\)|\Z))
        |(?:[^)\\]++|\\.)*+)
    |@import(?:\s++|/\*.*?\*/)*+(?P<imported>{STRING})?|(?P<image_set>image-set\()|\\.)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE | re.ASCII,
)
MAY_REFER = regex(r"\(|@import", re.IGNORECASE)
SIGNS_OF_A_URL = ("url(", "@import", "image-set(", "\\")  # much quicker to find than the tokens
BRACKET = regex(r"[()]|[;{}]")
# The end of the input closes a string, and a line break spoils it.
STRING_CONTENT = regex(r"""(["'])((?:(?!\1)[^\\\n]|\\\r\n|\\.)*+)(?:\1|\\?\Z)""", re.DOTALL)
LAST_BOUNDARY = regex(r".*[;{}]", re.DOTALL)
CUSTOM_PROPERTY = regex(r"(?:\s|/\*.{0,500}?\*/){0,200}+(--[\w-]{1,200}+)\s*+:", re.DOTALL)
CLOSING = regex(r"\s*+\)")
NEEDS_ESCAPE = regex(r"""[\0-\x20"'()\\<]""")
LONGEST_CACHED = 100_000


class _Url(NamedTuple):
    """Where a URL is written."""

    start: int
    end: int
    quote: str
    token: re.Match[str]
    declaration: int  # where the declaration or rule that holds it starts


def relink_css(text: str, linker: Linker, tag: str = "", attribute: str = "") -> str:
    if not MAY_REFER.search(text):
        return text
    if not tag:
        note_uses(text, linker)
    splices: list[Splice] = []
    variables = None
    for found in _cached_urls(text) if tag and len(text) <= LONGEST_CACHED else _urls(text):
        written = _unescaped(text[found.start : found.end], found.quote)
        custom = CUSTOM_PROPERTY.match(text, found.declaration)
        if custom and depends_on_base(written):
            variables = variables or Variables(text, linker)
            url = variables.link(custom[1], written, tag, attribute)
        else:
            url = linker.link(written, Role.ASSET, tag, attribute)
        if not url or url == written:
            continue
        escaped = NEEDS_ESCAPE.sub(_escape, url)
        if custom and depends_on_base(url) and not depends_on_base(written):
            splices += _through_registered_property(found, registered_name(written), escaped)
        else:
            splices.append((found.start, found.end, escaped))
    relinked = spliced(text, sorted(splices))
    # A page registers those of all its styles at once. After an unclosed value, a rule would join that value.
    if splices and not tag and OURS in relinked and relinked.rstrip().endswith(("}", "*/")):
        return relinked + registrations(relinked)
    return relinked


def _through_registered_property(found: _Url, name: str, url: str) -> Iterator[Splice]:
    """Move a URL that has become relative into a property that resolves it here."""
    token = found.token
    closing = CLOSING.match(token.string, token.end()) if token.lastgroup != "string" else None
    yield found.declaration, found.declaration, f"{name}:url({url});"
    yield token.start(), (closing or token).end(), f"var({name})"


def _escape(unsafe: re.Match[str]) -> str:
    return f"\\{unsafe[0]}" if unsafe[0] in "()" else f"\\{ord(unsafe[0]):06x}"


@lru_cache(maxsize=64)
def _cached_urls(text: str) -> tuple[_Url, ...]:
    """A site's pages share most of their inline styles."""
    return tuple(_urls(text))


def _urls(text: str) -> Iterator[_Url]:
    if not any(map(text.lower().__contains__, SIGNS_OF_A_URL)):
        return
    depth = position = declaration = 0  # the depth is of brackets, counted inside image-set() only
    for token in TOKEN.finditer(text):
        if depth:
            depth = _depth_after(text[position : token.start()], depth)
        if boundary := LAST_BOUNDARY.match(text, position, token.start()):
            declaration = boundary.end()
        kind, position = token.lastgroup or "", token.end()
        if kind == "image_set":
            depth = 1
        elif kind in ("quoted", "bare"):
            depth += bool(depth)
        # Deeper strings are the arguments of type().
        elif kind != "imported" and (kind != "string" or depth != 1):
            continue
        if kind == "bare":
            yield _Url(*token.span(kind), "", token, declaration)
        elif kind != "image_set" and (content := STRING_CONTENT.match(text, token.start(kind))):
            yield _Url(*content.span(2), content[1], token, declaration)


def _depth_after(text: str, depth: int) -> int:
    for bracket in BRACKET.findall(text):
        depth += {"(": 1, ")": -1}.get(bracket, -depth)
        if not depth:
            break
    return depth


def _unescaped(value: str, quote: str) -> str:
    if "\\" not in value:
        return value
    from tinycss2 import parse_one_component_value  # type: ignore[import-untyped]

    quote = quote or '"'
    token = parse_one_component_value(quote + value + quote)
    # tinycss2 lets an escape name half of a surrogate pair, which no URL can hold.
    return str(getattr(token, "value", "")).encode(errors="replace").decode()
