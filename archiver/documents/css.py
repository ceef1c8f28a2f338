"""References in stylesheets and style attributes."""

import re
from collections.abc import Iterator

from archiver.documents.html_scanner import Splice, spliced
from archiver.documents.linker import Linker
from archiver.model.records import Role

STRING = r""""(?:[^"\\\n]++|\\\r\n|\\.)*+"?|'(?:[^'\\\n]++|\\\r\n|\\.)*+'?"""
ESCAPE = r"\\(?:[0-9a-f]{1,6}(?:\r\n|\s)?|.)"
URL_FUNCTION = r"(?:u|\\0{0,4}[57]5\s?|\\u)(?:r|\\0{0,4}[57]2\s?|\\r)(?:l|\\0{0,4}[46]c\s?|\\l)\("
# The look-ahead lets the engine pass quickly over everything else.
TOKEN = re.compile(
    rf"""(?=[/"'@ui\\])(?:/\*.*?(?:\*/|\Z)|@namespace[^;{{]*+|(?P<string>{STRING})
    |(?<![\w-]){URL_FUNCTION}\s*+(?:(?P<quoted>{STRING})|(?P<bare>(?:[^\s"'()\\]++|{ESCAPE})*+)(?=\s*+(?:\)|\Z))
        |(?:[^)\\]++|\\.)*+)
    |@import(?:\s++|/\*.*?\*/)*+(?P<imported>{STRING})?|(?P<image_set>image-set\()|\\.)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE | re.ASCII,
)
MAY_REFER = re.compile(r"\(|@import", re.IGNORECASE)
BRACKET = re.compile(r"[()]|[;{}]")
NEEDS_ESCAPE = re.compile(r"""[\0-\x20"'()\\<]""")


def relink_css(text: str, linker: Linker, tag: str = "", attribute: str = "") -> str:
    if not MAY_REFER.search(text):
        return text
    splices: list[Splice] = []
    for start, end in _url_spans(text):
        quote = text[start] if text.startswith(("'", '"'), start) else ""
        if quote and (end - start < 2 or text[end - 1] != quote):
            continue
        start, end = start + len(quote), end - len(quote)
        written = _unescaped(text[start:end], quote)
        url = linker.link(written, Role.ASSET, tag, attribute)
        if url and url != written:
            splices.append((start, end, NEEDS_ESCAPE.sub(_escape, url)))
    return spliced(text, splices)


def _escape(unsafe: re.Match[str]) -> str:
    return f"\\{unsafe[0]}" if unsafe[0] in "()" else f"\\{ord(unsafe[0]):06x}"


def _url_spans(text: str) -> Iterator[tuple[int, int]]:
    depth = position = 0  # of brackets, counted inside image-set() only
    for token in TOKEN.finditer(text):
        if depth:
            depth = _depth_after(text[position : token.start()], depth)
        kind, position = token.lastgroup, token.end()
        if kind == "image_set":
            depth = 1
        elif kind in ("quoted", "bare"):
            depth += bool(depth)
            yield token.span(kind)
        # Deeper strings are the arguments of type().
        elif kind == "imported" or (kind == "string" and depth == 1):
            yield token.span(kind)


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
