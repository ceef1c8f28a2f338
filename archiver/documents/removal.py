"""Cuts the elements that match CSS selectors out of a page's source.

A streaming rewriter would be lighter, but it takes everything after an unclosed `<p>` or `<li>` for
that element's content, and knows only some selectors.
"""

import re
from bisect import bisect_left
from typing import TYPE_CHECKING

from archiver.documents.html_scanner import Splice, spliced

if TYPE_CHECKING:
    from turbohtml import Element, Node


def check_selector(selector: str) -> None:
    """Raise ValueError, saying what is wrong, unless this is a CSS selector."""
    import turbohtml

    try:
        turbohtml.parse("").select(selector)
    except (turbohtml.SelectorSyntaxError, RecursionError) as error:
        raise ValueError(str(error)) from None


def without(text: str, selectors: tuple[str, ...]) -> str:
    return spliced(text, cuts(text, selectors))


def cuts(text: str, selectors: tuple[str, ...]) -> list[Splice]:
    """The removal of each matching element, in order."""
    import turbohtml

    tree = turbohtml.parse(text, source_locations=True)
    # The parser's offsets count each CRLF as one character.
    joined = [crlf.start() - earlier for earlier, crlf in enumerate(re.finditer("\r\n", text))]
    spans = []
    for element in tree.select(",".join(selectors)):
        if location := element.source_location:
            end = location.end_tag.end_offset if location.end_tag else _implied_end(element, len(text))
            start, end = location.start_tag.start_offset, max(end, location.start_tag.end_offset)
            spans.append((start + bisect_left(joined, start), end + bisect_left(joined, end), ""))
    return sorted(spans)


def _implied_end(element: "Element", text_end: int) -> int:
    """An element with no end tag lasts until the next one starts, or until its parent ends."""
    import turbohtml

    if not element.children:
        return 0
    node: Node = element
    while node.parent is not None:
        for sibling in node.next_siblings:
            if isinstance(sibling, turbohtml.Element) and sibling.source_location:
                return sibling.source_location.start_tag.start_offset
        node = node.parent
        if node.source_location and node.source_location.end_tag:
            return node.source_location.end_tag.start_offset
    return text_end
