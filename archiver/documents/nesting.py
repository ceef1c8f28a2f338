"""Spots markup nested so deeply that building its tree would take minutes."""

import re
from collections import Counter

from archiver import limits

TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(/?)([a-zA-Z][^\s/<>]*+)([^<>]*+)", re.DOTALL)
# Void elements, and those that the next of their kind closes.
NEVER_PILE_UP = frozenset(
    {"area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta", "param", "source"}
    | {"track", "wbr", "a", "dd", "dt", "li", "option", "optgroup", "p", "td", "th", "tr", "nobr", "form"}
)
SELF_CLOSING_IGNORED = frozenset({"div", "span", "section", "b", "i", "ul", "ol", "blockquote", "font"})
CLOSE_INLINE_ELEMENTS = frozenset({"p", "li", "dd", "dt", "td", "th", "tr"})
INLINE_ELEMENTS = frozenset({"font", "span", "b", "i", "u", "em", "strong", "small", "big", "tt", "code"})
STRETCH = 4096
# Below this many tags, even stray end tags that hide the nesting from the estimate cost only a second or so.
ALWAYS_MEASURED = 8 * limits.NESTING_DEPTH


def is_too_deep(text: str) -> bool:
    tags = text.count("<")
    if tags <= limits.NESTING_DEPTH:
        return False
    return (tags > ALWAYS_MEASURED or _may_be_too_deep(text)) and _measures_too_deep(text)


def _may_be_too_deep(text: str) -> bool:
    depth = 0
    for start in range(0, len(text), STRETCH):
        end = start + STRETCH
        depth = max(0, depth + text.count("<", start, end) - 2 * text.count("</", start, end + 1))
        if depth > limits.NESTING_DEPTH - STRETCH // len("<b>"):
            return True
    return False


def _measures_too_deep(text: str) -> bool:
    stack: list[str] = []
    is_open: Counter[str] = Counter()
    for tag in TAG.finditer(text):
        closing, name, rest = tag.groups("")
        name = name.lower()
        if name in CLOSE_INLINE_ELEMENTS:
            while stack and stack[-1] in INLINE_ELEMENTS:
                is_open[stack.pop()] -= 1
        if not name or name in NEVER_PILE_UP:
            continue
        if closing:
            while is_open[name]:
                closed = stack.pop()
                is_open[closed] -= 1
                if closed == name:
                    break
        elif name in SELF_CLOSING_IGNORED or not rest.endswith("/"):
            stack.append(name)
            is_open[name] += 1
            if len(stack) > limits.NESTING_DEPTH:
                return True
    return False
