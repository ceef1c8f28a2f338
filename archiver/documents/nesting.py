"""Guards against markup whose tree would take minutes, or gigabytes, to build."""

import re
from collections import Counter

from archiver import limits
from archiver.documents.tag_patterns import ATTRIBUTES, NAME
from archiver.regexes import regex

TAG = regex(rf"<!--.*?(?:-->|\Z)|<(/?)({NAME}){ATTRIBUTES}", re.DOTALL)
FORMATTING_NAMES = "b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
# The look-ahead only saves time, on the commonest tags.
FORMATTING_TAG = regex(rf"<(?![/adlp]|sp)(?i:{FORMATTING_NAMES})\s{ATTRIBUTES}>?")
INLINE = frozenset({"span", *FORMATTING_NAMES.split("|")})
BLOCKS = frozenset({"div", "section", "ul", "ol", "blockquote", "table"})
NEVER_PILE_UP = frozenset(
    {"area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta", "param", "source"}
    | {"track", "wbr", "a", "form"}
)
# The open elements that each of these start tags closes.
CLOSES = {
    "p": INLINE | {"p"},
    "li": INLINE | {"p", "li"},
    **dict.fromkeys(("dd", "dt"), INLINE | {"p", "dd", "dt"}),
    **dict.fromkeys(("td", "th"), INLINE | {"p", "div", "center", "td", "th"}),
    "tr": INLINE | {"p", "div", "center", "td", "th", "tr"},
    "option": frozenset({"option"}),
}
STRETCH = 4096
# Below this many tags, even stray end tags that hide the nesting from the estimate cost only a second or so.
ALWAYS_MEASURED = 8 * limits.NESTING_DEPTH
FEW_TAGS = 2_000


def without_formatting(text: str) -> str:
    """A long page without its formatting tags that have attributes. Its text stays the same.

    Each one that is left open is copied into every later paragraph, so the tree grows with their square.
    """
    return FORMATTING_TAG.sub("", text) if text.count("<") > FEW_TAGS else text


def is_too_deep(text: str) -> bool:
    """Whether markup is nested too deeply to build its tree."""
    return (text.count("<") > ALWAYS_MEASURED or _may_be_too_deep(text)) and _measures_too_deep(text)


def _may_be_too_deep(text: str) -> bool:
    """A quick estimate, which stray end tags can fool."""
    if len(text) <= limits.NESTING_DEPTH * len("<b>"):
        return False
    depth = 0
    for start in range(0, len(text), STRETCH):
        end = start + STRETCH
        depth = max(0, depth + text.count("<", start, end) - 2 * text.count("</", start, end + 1))
        if depth > limits.NESTING_DEPTH - STRETCH // len("<b>"):
            return True
    return False


def _measures_too_deep(text: str) -> bool:
    """Follows the tree builder's rules roughly: enough to tell sloppy markup from nested markup."""
    stack = [""]
    is_open: Counter[str] = Counter()
    for tag in TAG.finditer(text):
        closing, name = tag.groups("")
        name = name.lower()
        if not name or name in NEVER_PILE_UP:
            continue
        if not closing:
            while stack[-1] in CLOSES.get(name, ()):
                is_open[stack.pop()] -= 1
            if not (tag[0].endswith("/") and (is_open["svg"] or is_open["math"] or name == "svg")):
                stack.append(name)
                is_open[name] += 1
            if len(stack) > limits.NESTING_DEPTH:
                return True
        elif is_open[name] and not (name in INLINE and stack[-1] in BLOCKS):
            while (closed := stack.pop()) != name:
                is_open[closed] -= 1
            is_open[name] -= 1
    return False
