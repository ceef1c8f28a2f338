"""Finds the start tags of HTML and XML source, with their positions, so that edits leave the rest as it was.

Tree builders and streaming rewriters write an edited tag afresh: its quotes, letter case and entities.
"""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from html.entities import html5

from archiver.documents.tag_patterns import (
    ATTRIBUTE,
    HTML_TOKEN,
    HTML_TOKEN_BUT_PLAIN_LINKS,
    INLINE_SVG_TOKEN,
    RAW_TEXT,
    TAG_OPENING,
    XML_TOKEN,
)
from archiver.regexes import regex

Splice = tuple[int, int, str]  # start, end, and what goes there instead

COMMENT, CDATA, INSTRUCTION = "!--", "![CDATA[", "?"
IGNORED = "!"  # a doctype, an odd end tag, or a tag that the text ends in
NAMES_BY_GROUP: dict[str | None, str] = {"comment": COMMENT, "cdata": CDATA, "instruction": INSTRUCTION}
SCRIPT_LANDMARK = regex(r"<!(?=--)|-->|</?script(?=[\t\n\f\r />])", re.IGNORECASE)
ENTITY = regex(r"&(?:#[0-9]{1,20};?|#[xX][0-9a-fA-F]{1,20};?|[a-zA-Z0-9]++[;=]?)")
LONGEST_CACHED = 400
NEEDS_QUOTES = regex(r"""[\s"'=<>`]|/$|^$""")


class Tag:
    """A start tag, or a comment, CDATA section or processing instruction (named by how it opens)."""

    __slots__ = ("_attributes", "content_end", "end", "is_xml", "name", "source", "start")

    def __init__(self, name: str, source: str, start: int, end: int, is_xml: bool) -> None:
        self.name, self.source, self.start, self.end, self.is_xml = name, source, start, end, is_xml
        self.content_end = end  # past `end` only for elements whose content is text, such as scripts
        self._attributes: Mapping[str, str] | None = None

    @property
    def attributes(self) -> Mapping[str, str]:
        """By lower-case name, with entities decoded. Of two with one name the first counts."""
        if self._attributes is None:
            parse = _cached_attributes if len(self.source) <= LONGEST_CACHED else _attributes
            self._attributes = parse(self.source)
        return self._attributes

    def moved(self, distance: int) -> "Tag":
        moved = Tag(self.name, self.source, self.start + distance, self.end + distance, self.is_xml)
        moved.content_end, moved._attributes = self.content_end + distance, self._attributes
        return moved

    def get(self, name: str) -> str:
        return self.attributes.get(name, "")

    def words(self, name: str) -> list[str]:
        return self.get(name).lower().split()

    def edited(self, changes: Mapping[str, str | None]) -> Splice:
        """The tag with these attributes set, added or (for None) removed."""

        def change(attribute: re.Match[str]) -> str:
            space, name, equals, old = attribute.groups("")
            if name.lower() not in changes:
                return attribute[0]
            value = changes[name.lower()]
            return "" if value is None else f"{space}{name}{equals or '='}{_quoted(value, old[:1])}"

        added = "".join(
            f" {name}={_quoted(value)}"
            for name, value in changes.items()
            if value is not None and name not in self.attributes
        )
        opening = _name_end(self.source)
        return (
            self.start,
            self.end,
            self.source[:opening] + added + ATTRIBUTE.sub(change, self.source[opening:]),
        )


def _name_end(source: str) -> int:
    name = TAG_OPENING.match(source)
    return name.end() if name else len(source)


def _attributes(source: str) -> Mapping[str, str]:
    attributes: dict[str, str] = {}
    for _, name, _, value in ATTRIBUTE.findall(source, _name_end(source)):
        attributes.setdefault(name.lower(), unescape(value[1:-1] if value.startswith(('"', "'")) else value))
    return attributes


# A site's pages share most of their tags.
_cached_attributes = lru_cache(maxsize=2048)(_attributes)


def _quoted(value: str, old_quote: str = '"') -> str:
    value = value.replace("&", "&amp;").replace("<", "&lt;")
    if old_quote == "'":
        return "'" + value.replace("'", "&#39;") + "'"
    if old_quote != '"' and not NEEDS_QUOTES.search(value):
        return value
    return '"' + value.replace('"', "&quot;") + '"'


def unescape(value: str) -> str:
    """Decode entities as in an attribute, where `?a=1&copy=2` holds none."""
    return ENTITY.sub(_character, value) if "&" in value else value


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0]) if entity[0][1] == "#" else html5.get(entity[0][1:], entity[0])


def scan(text: str, is_xml: bool = False, plain_links: bool = True) -> Iterator[Tag]:
    """The tags in order. HTML tags that can hold no URL may be skipped.

    With `plain_links=False`, so are the links that `PLAIN_LINK` matches.
    """
    position = 0
    xml_until = len(text) if is_xml else 0
    html_token = HTML_TOKEN if plain_links else HTML_TOKEN_BUT_PLAIN_LINKS
    xml_token = XML_TOKEN if is_xml else INLINE_SVG_TOKEN
    while token := (html_token if position >= xml_until else xml_token).search(text, position):
        start, position = token.span()
        in_xml = start < xml_until
        kind = token.lastgroup
        if kind == "closed":
            tag = Tag(token["name"].lower(), token[0], start, position, in_xml)
            if tag.name in RAW_TEXT:
                position = tag.content_end = _content_end(text, tag, xml_until)
            elif tag.name == "svg" and not in_xml and not tag.source.endswith("/>"):
                xml_until = closing_tag(text, "svg", position)[0]
            elif tag.name == "plaintext" and not in_xml:
                position = tag.content_end = len(text)
            yield tag
        else:
            yield Tag(NAMES_BY_GROUP.get(kind, IGNORED), token[0], start, position, in_xml)


def prescan(text: str) -> Iterator[Tag]:
    """The start tags as a browser's first look for an encoding finds them, which is in scripts too."""
    for token in HTML_TOKEN.finditer(text):
        if token.lastgroup == "closed":
            yield Tag(token["name"].lower(), token[0], *token.span(), is_xml=False)


def _content_end(text: str, tag: Tag, xml_until: int) -> int:
    if tag.is_xml and (tag.source.endswith("/>") or tag.name not in ("script", "style")):
        return tag.end
    if tag.name != "script" or tag.is_xml:
        end = closing_tag(text, tag.name, tag.end)[0]
        return min(end, xml_until) if tag.is_xml else end
    # After "<!--", a "<script" in the code takes the next "</script" for itself.
    in_comment = in_inner_script = False
    for landmark in SCRIPT_LANDMARK.finditer(text, tag.end):
        if landmark[0] == "<!":
            in_comment = True
        elif landmark[0] == "-->":
            in_comment = in_inner_script = False
        elif landmark[0][1] != "/":
            in_inner_script = in_comment
        elif in_inner_script:
            in_inner_script = False
        else:
            return landmark.start()
    return len(text)


@cache  # bounded, because the names come from our code and not from pages
def _closing_pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"</{name}(?=[\t\n\f\r />])[^>]*+>?", re.IGNORECASE | re.ASCII)


def closing_tag(text: str, name: str, position: int) -> tuple[int, int]:
    """Where the next such end tag starts and ends; both are the end of the text if there is none."""
    found = _closing_pattern(name).search(text, position)
    return found.span() if found else (len(text), len(text))


def script_removal(text: str, script: Tag) -> Splice:
    return script.start, closing_tag(text, "script", script.content_end)[1], ""


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """The text with splices applied. They come in order; one that overlaps an earlier one is dropped."""
    pieces = []
    position = 0
    for start, end, replacement in splices:
        if start >= position:
            pieces += [text[position:start], replacement]
            position = end
    return "".join([*pieces, text[position:]]) if pieces else text
