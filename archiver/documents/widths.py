"""Pictures whose address has a placeholder for the width, which a lazy loader fills in."""

import re

from archiver.documents import guesses
from archiver.documents.html_scanner import Tag
from archiver.documents.linker import Linker
from archiver.model.records import Role
from archiver.regexes import regex

PLACEHOLDER = regex(r"(?:\{|%7B){1,2}\s*(\.?)(?:width|w|size)\s*(?:\}|%7D){1,2}", re.IGNORECASE)
WIDTH = regex(r"\b\d{2,4}\b")
USUAL_WIDTH = "1080"
MOST_WIDTHS = 20


def has_width_placeholder(value: str) -> bool:
    filled, count = PLACEHOLDER.subn("0", value)
    return count > 0 and guesses.is_address(filled)


def relink_widths(tag: Tag, name: str, value: str, linker: Linker) -> str | None:
    """Every listed width is saved. If their files' names differ in more than that, the widest is shown."""
    before = PLACEHOLDER.split(value)[0]
    lists = " ".join(text for key, text in tag.attributes.items() if key.endswith(("widths", "data-sizes")))
    listed = sorted(set(WIDTH.findall(lists)), key=int)[-MOST_WIDTHS:]
    widths = listed or WIDTH.findall(tag.get("width"))[:1] or [USUAL_WIDTH]
    if "?" in before:
        widths = widths[-1:]  # a static host ignores the query
    saved = [linker.relocate(_filled(value, width), Role.GUESS, tag.name, name) for width in widths]
    widest = next(filter(None, reversed(saved)), None)
    if widest and len(widths) > 1:
        # The part that holds the placeholder is the same in the copy, if the names were kept.
        path = value.partition("?")[0]
        pattern = path[before.rfind("/") + 1 :]
        folder = widest.removesuffix(_filled(pattern, widths[-1]))
        if saved == [folder + _filled(pattern, width) for width in widths]:
            return folder + pattern
    return widest


def _filled(pattern: str, width: str) -> str:
    """A placeholder such as `{.width}` keeps its dot."""
    return PLACEHOLDER.sub(rf"\g<1>{width}", pattern)
