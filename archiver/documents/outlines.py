"""The outline of a page: what it shares with other pages of its template, whatever they say."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from archiver.documents.nesting import is_too_deep, without_formatting
from archiver.regexes import regex

Outline = frozenset[str]

DEEPEST = 5
LEAST_SHARE = 0.75
# Authors choose these as they write, so they say nothing of the template.
PROSE = frozenset(
    {"p", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "dl", "pre", "blockquote", "table", "figure", "hr", "br"}
    | {"a", "span", "img", "svg", "code", "script", "style", "link", "noscript", "template"}
)
STEM = regex(r"[A-Za-z_]*")


def tree_of(markup: str) -> LexborHTMLParser:
    return LexborHTMLParser("" if is_too_deep(markup) else without_formatting(markup))


def outline(tree: LexborHTMLParser) -> Outline:
    """The outer elements of the body, and the names of the script files without their versions."""
    sources = (script.attributes.get("src") or "" for script in tree.css("script[src]"))
    names = (source.partition("?")[0].rpartition("/")[2] for source in sources)
    # A name with a digit in its first word is a number or a hash, which changes with each build.
    stems = (word for name in names if (word := re.split(r"[-.]", name)[0]) and STEM.fullmatch(word))
    return frozenset({*(_elements(tree.body, 0) if tree.body else ()), *(f"script {stem}" for stem in stems)})


def are_alike(one: Outline, other: Outline) -> bool:
    # Headers and footers outweigh the rest, but many themes name the template in the body's first class.
    is_same_body = not any(part.startswith("0 ") for part in one ^ other)
    return is_same_body and len(one & other) >= LEAST_SHARE * len(one | other)


def _elements(element: LexborNode, depth: int) -> Iterator[str]:
    first_class = next(iter((element.attributes.get("class") or "").split()), "")
    name = re.split(r"[0-9]" if depth else r"[-_0-9]", first_class)[0][:40]
    yield f"{depth} {element.tag}.{name}"
    if depth < DEEPEST:
        for child in element.iter():
            if child.is_element_node and child.tag not in PROSE:
                yield from _elements(child, depth + 1)
