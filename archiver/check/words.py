"""Comparing texts as sets of words, and reading a page as it is before any script runs."""

import re
from dataclasses import dataclass

from archiver import documents
from archiver.check.model import Words
from archiver.documents import Document
from archiver.documents.outlines import tree_of
from archiver.documents.page import UNSEEN, UNSPACED
from archiver.mediatypes import HTML

# Numbers are left out: clocks change.
WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
QUOTED_WORDS = 5


def words_of(text: str) -> Words:
    return frozenset(WORD.findall(text.lower()))


def lacks(expected: Words, found: Words, share: float, least: int = 3) -> Words:
    """The expected words that are not found, if they are at least this share and number. Otherwise none."""
    lacking = expected - found
    return lacking if len(lacking) >= max(least, share * len(expected)) else frozenset()


def quoted(words: Words) -> str:
    longest = sorted(words, key=lambda word: (-len(word), word))[:QUOTED_WORDS]
    return ", ".join(f'"{word[:30]}"' for word in longest)


@dataclass(frozen=True, slots=True)
class PlainPage:
    """What a page's markup holds."""

    words: Words = frozenset()
    main_words: Words = frozenset()  # without menus, headers and footers
    link_texts: frozenset[Words] = frozenset()
    images: int = 0
    has_scripts: bool = False


def plain_page(body: bytes, content_type: str | None = None) -> PlainPage:
    document = Document(body, "http://page.invalid/", HTML, content_type)
    tree = tree_of(documents.decode(document))
    has_scripts = tree.css_first("script:not([type*=json])") is not None
    tree.strip_tags(UNSEEN, recursive=True)
    words = words_of(tree.body.text(separator=" ") if tree.body else "")
    texts = frozenset(words_of(link.text(separator=" ")) for link in tree.css("a[href]"))
    main_words = words & words_of(documents.page_text(document).main_text)
    return PlainPage(words, main_words, texts, len(tree.css("img")), has_scripts)
