"""Judging whether a new host's response is the content of an old address."""

import re
from dataclasses import dataclass

from archiver import documents
from archiver.documents import Document

PICTURE_NAME = re.compile(r"""<img\b[^<>]*?\ssrc=["']?[^\s"'<>?]*?([^\s"'<>?/]+)[\s"'>?]""")
LEAST_SHARE = 0.5  # an export may add a banner, and remove elements


@dataclass(frozen=True, slots=True)
class Likeness:
    """What an export leaves as it is of a page."""

    title: str
    main_words: frozenset[str]
    parts: frozenset[str]  # all its words, and the names of its pictures

    @classmethod
    def of(cls, page: Document) -> "Likeness":
        text = documents.page_text(page)
        parts = (*text.text.split(), *PICTURE_NAME.findall(documents.decode(page)))
        return cls(text.title, frozenset(text.main_text.split()), frozenset(parts))


def is_same_page(found: Likeness, expected: Likeness, stand_ins: list[Likeness]) -> bool:
    """`stand_ins` are what a host gives where it lacks a rule. They may be much like the right page."""
    shared = len(found.main_words & expected.main_words)
    fewer = min(len(found.main_words), len(expected.main_words))
    if found.title != expected.title or shared < LEAST_SHARE * fewer or (expected.parts and not found.parts):
        return False
    return all(len(found.parts ^ expected.parts) <= len(found.parts ^ other.parts) for other in stand_ins)
