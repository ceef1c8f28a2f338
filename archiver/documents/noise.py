"""Comparing two versions of a document, to tell an edit from what the server makes anew for each response.

The versions are walked side by side. They must agree everywhere but in values that `volatile.py` explains,
so whatever is not understood counts as a change.
"""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from archiver.documents import volatile
from archiver.documents.fingerprints import PROXY_NOISE, ROCKET_LOADER_KEY
from archiver.documents.html_scanner import Tag
from archiver.documents.tag_patterns import ATTRIBUTES, NAME
from archiver.regexes import regex

# Every branch may end at the end of the text, so that nothing unclosed is scanned twice.
PIECE = regex(
    rf"(?P<comment><!--.*?(?:-->\s*|\Z))"
    rf"|(?P<opening><(?P<holder>script|style|textarea)(?=[\s>]){ATTRIBUTES}>?)(?P<content>.*?)(?=</(?P=holder)|\Z)"
    rf"|(?P<tag><{NAME}{ATTRIBUTES}>?)|[^<]+|<",
    re.DOTALL | re.IGNORECASE,
)
# Only where a statement may start, because a string can hold the same signs.
CODE_COMMENT = regex(r"(?:^|(?<=[;{}]))[ \t]*+(?:/\*(?s:.*?)(?:\*/|\Z)|//.*)", re.MULTILINE)
SIGNED_WITH_A_TIME = regex(r"\d:\d\d|\d{4}[-/]\d\d[-/]\d\d|\d{10}|(?i:generated|built|cached)\D{0,80}\d")
WORD = regex(rf"{volatile.ISO_TIME}|{volatile.UUID}|\d{{10}}\.\d++|[0-9A-Za-z]++|[^0-9A-Za-z]++")
NAME_START, NAME_END = regex(r"[\w-]*\Z"), regex(r"[\w-]{0,200}")
CONTEXT = 200
SHOWN_ATTRIBUTES = frozenset({"alt", "title", "placeholder", "label", "aria-label", "aria-description"})
ID_ATTRIBUTES = regex(r"id|for|form|list|headers|name|class|aria-(?!value).*|.*(target|controls|parent)")
NAMES_AN_ELEMENT = regex(r"""(#|ById\(\s*["'`])[\w-]*\Z""")


class _Piece(NamedTuple):
    kind: str  # "tag", "text", "script" or "style"
    source: str


class _Place(NamedTuple):
    """Where in a document some code or an attribute's value stands."""

    attribute: str = ""
    key: str = ""  # what names the value: the attribute, or a field's name
    is_link: bool = False


class _Difference(NamedTuple):
    """A word that differs between the versions, with the text around the old one."""

    old: str
    new: str
    before: str
    after: str
    place: _Place

    @property
    def names(self) -> tuple[str, str]:
        """The word with what is joined to it, such as `menu-12`. The new name may differ in further words."""
        start, end = NAME_START.findall(self.before)[0], NAME_END.findall(self.after)[0]
        return start + self.old + end, self.new


class _Changed(Exception):
    """The versions differ in more than single words."""


def same_page(old: str, new: str, now: float) -> bool:
    """Whether two pages differ only in tokens, unique ids, time stamps and generated-at comments."""
    try:
        differences = list(_page_differences(old, new))
    except _Changed:
        return False
    renamed = {found.names for found in differences if _renames_an_element(found)}
    random = {
        (found.old, found.new) for found in differences if found.names in renamed and len(found.old) >= 8
    }
    return all(
        _uses_an_id(found, renamed, random) or _is_unique_id(found) or _is_time_stamp(found, now)
        for found in differences
    )


def same_code(old: str, new: str, now: float) -> bool:
    """Whether two scripts or stylesheets differ only in the time at which they were generated."""
    try:
        differences = _differences(_without_stamps(old), _without_stamps(new), _Place())
        return all(_is_time_stamp(found, now) for found in differences)
    except _Changed:
        return False


def _pieces(markup: str) -> Iterator[_Piece]:
    source = markup.rstrip().encode(errors="replace")
    if key := ROCKET_LOADER_KEY.search(source):
        source = source.replace(key[1], b"")
    for noise in PROXY_NOISE:
        source = noise.sub(b"", source)
    for found in PIECE.finditer(source.decode()):
        if found["opening"]:
            yield _Piece("tag", found["opening"])
            yield _Piece(found["holder"].lower().replace("textarea", "text"), found["content"])
        elif found["tag"]:
            yield _Piece("tag", found[0])
        elif not found["comment"] or found[0].startswith("<!--[if") or not re.search(r"\d", found[0]):
            # Other comments are left out: caches and profilers sign their work with a date or a duration.
            yield _Piece("text", found[0])


def _page_differences(old: str, new: str) -> Iterator[_Difference]:
    blank = _Piece("text", "")
    for one, other in zip_longest(_pieces(old), _pieces(new), fillvalue=blank):
        if one == other or not (one.source + other.source).strip():
            continue
        if one.kind != other.kind or one.kind == "text":
            raise _Changed
        if one.kind == "tag":
            yield from _tag_differences(one.source, other.source)
        else:
            first, second = (volatile.without_tokens(_without_stamps(p.source)) for p in (one, other))
            yield from _differences(first, second, _Place())


def _tag_differences(old: str, new: str) -> Iterator[_Difference]:
    one, other = (Tag(re.split(r"[\s/>]", s[1:], maxsplit=1)[0].lower(), s, 0, 0, False) for s in (old, new))
    if one.name != other.name or one.attributes.keys() != other.attributes.keys():
        raise _Changed
    for name, value in one.attributes.items():
        if value == other.get(name):
            continue
        key = name
        if (name == "value" and one.get("type").lower() == "hidden") or (name, one.name) == (
            "content",
            "meta",
        ):
            key = one.get("name") or one.get("property") or one.get("itemprop") or one.get("id")
        elif name in SHOWN_ATTRIBUTES or name == "value":
            raise _Changed
        if not (volatile.is_token(key, value) and volatile.is_token(key, other.get(name))):
            place = _Place(name, key, one.name in ("a", "area", "iframe", "frame", "form"))
            yield from _differences(
                volatile.without_tokens(value), volatile.without_tokens(other.get(name)), place
            )


def _without_stamps(code: str) -> str:
    return CODE_COMMENT.sub(lambda comment: "" if SIGNED_WITH_A_TIME.search(comment[0]) else comment[0], code)


def _differences(old: str, new: str, place: _Place) -> Iterator[_Difference]:
    for one, other in zip_longest(WORD.finditer(old), WORD.finditer(new)):
        if not (one and other):
            raise _Changed
        if one[0] != other[0]:
            if not volatile.may_be_generated(one[0], other[0]):
                raise _Changed
            start, end = one.span()
            yield _Difference(
                one[0], other[0], old[max(0, start - CONTEXT) : start], old[end : end + CONTEXT], place
            )


def _renames_an_element(found: _Difference) -> bool:
    return found.place.attribute == "id"


def _uses_an_id(found: _Difference, renamed: set[tuple[str, str]], random: set[tuple[str, str]]) -> bool:
    """Whether the word changed just as an element's id did, as in a label's `for` or a script's selector."""
    if NAMES_AN_ELEMENT.search(found.before) and found.names in renamed:
        return True
    if volatile.is_in_address(found.before, found.after, found.place.attribute):
        return False
    # A bare number may agree with an id by chance, and be a price.
    may_be_id = ID_ATTRIBUTES.fullmatch(found.place.attribute) or not found.names[0].isdigit()
    return bool(may_be_id and found.names in renamed) or (found.old, found.new) in random


def _is_unique_id(found: _Difference) -> bool:
    if volatile.is_in_address(found.before, found.after, found.place.attribute):
        return False
    return volatile.are_unique_ids(found.old, found.new, volatile.key_before(found.before) or found.place.key)


def _is_time_stamp(found: _Difference, now: float) -> bool:
    if volatile.is_in_address(found.before, found.after, found.place.attribute):
        return not found.place.is_link and volatile.are_cache_busters(found.old, found.new, found.before, now)
    key = volatile.key_before(found.before) or found.place.key
    return volatile.are_clock_readings(found.old, found.new, key, now)
