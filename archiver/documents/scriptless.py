"""Writing pages without their scripts, where those would ruin them away from their own address."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from archiver.documents.html_scanner import Splice, closing_tag, scan, script_removal, spliced
from archiver.documents.outlines import Outline, are_alike, outline, tree_of
from archiver.regexes import regex

RUN_TYPE = regex(r"^$|script$|^module$|^importmap$|^speculationrules$")
NOSCRIPT = regex(r"<noscript\b[^<>]*>", re.IGNORECASE)
STAND_IN = regex(r"<(img|style|link)\b", re.IGNORECASE)
# Tracking pixels, and redirects to a page that asks for scripts, stay switched off.
UNWANTED = regex(r"""(src|href)\s*=\s*["']?(https?:)?//|<(meta|iframe)\b""", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Scriptless:
    """The pages that lose their scripts. A template also covers the pages that later updates add."""

    templates: frozenset[Outline] = frozenset()
    urls: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.templates or self.urls)

    def __or__(self, other: "Scriptless") -> "Scriptless":
        return Scriptless(self.templates | other.templates, self.urls | other.urls)

    def covers(self, url: str, markup: str) -> bool:
        if url in self.urls or not self.templates:
            return url in self.urls
        own = outline(tree_of(markup))
        return any(are_alike(own, template) for template in self.templates)

    def to_save(self) -> dict[str, object]:
        return {"templates": sorted(map(sorted, self.templates)), "urls": sorted(self.urls)}

    @classmethod
    def from_saved(cls, saved: Mapping[str, Any]) -> "Scriptless":
        return cls(frozenset(map(frozenset, saved.get("templates", ()))), frozenset(saved.get("urls", ())))


def without_scripts(text: str, is_xml: bool) -> str:
    """The page without code, and with the pictures and styles that it keeps for readers without scripts."""
    text = spliced(text, _removals(text, is_xml))
    return spliced(text, _stand_ins(text))


def _removals(text: str, is_xml: bool) -> Iterator[Splice]:
    for tag in scan(text, is_xml):
        if tag.name == "script" and RUN_TYPE.search(tag.get("type").strip().lower()):
            is_empty = tag.is_xml and tag.source.endswith("/>")
            yield (tag.start, tag.end, "") if is_empty else script_removal(text, tag)
        elif tag.name == "link" and ("modulepreload" in tag.words("rel") or tag.get("as") == "script"):
            yield tag.start, tag.end, ""


def _stand_ins(text: str) -> Iterator[Splice]:
    end = 0
    while opening := NOSCRIPT.search(text, end):
        closing, end = closing_tag(text, "noscript", opening.end())
        content = text[opening.end() : closing]
        if STAND_IN.search(content) and not UNWANTED.search(content):
            yield opening.start(), end, content
