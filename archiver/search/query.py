"""Reading what the user typed. Any text is a search: only quotes and a final star mean something."""

import re
import unicodedata
from typing import NamedTuple

from archiver.search.folding import fold

PHRASE_OR_WORD = re.compile(r'["“„]([^"“”]*)["”“](\*?)|(\S+)')


class Term(NamedTuple):
    """A word or a phrase of a query, folded."""

    words: tuple[str, ...]
    is_prefix: bool

    @property
    def pattern(self) -> re.Pattern[str]:
        """Finds the term in folded text."""
        first, *others = map(re.escape, self.words)
        # The look back comes after the first word, so that `re` can skip ahead to that literal.
        start = rf"{first}(?<!\S{first})"
        return re.compile(r"\s+".join([start, *others]) + (r"\S*" if self.is_prefix else r"(?!\S)"))


def terms_of(query: str) -> list[Term]:
    terms = []
    for phrase, star, word in PHRASE_OR_WORD.findall(unicodedata.normalize("NFC", query)):
        # Other search engines use +word for a required word. Here every word is required, so drop the +.
        text = phrase or word.lstrip("+") or word
        if words := tuple(fold(text).split()):
            terms.append(Term(words, bool(star) or text.endswith("*")))
    return list(dict.fromkeys(terms))


def expression(terms: list[Term]) -> str:
    """The FTS5 query for pages that have all the terms. Folded words hold no quotes."""
    return " ".join(f'"{" ".join(term.words)}"{"*" * term.is_prefix}' for term in terms)
