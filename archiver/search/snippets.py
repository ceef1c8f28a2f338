"""The passage of a page that best shows why it matched."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from archiver.search.folding import fold

LENGTH = 200
LEAD = 50  # characters before the first match
LONGEST_WORD = 20  # how far a cut may move to fall between words
MATCHES_WEIGHED = 200

Span = tuple[int, int]


class Snippet(NamedTuple):
    text: str
    highlights: tuple[Span, ...]


class _Match(NamedTuple):
    start: int
    end: int
    term: int


def snippet(texts: Sequence[str], patterns: Sequence[re.Pattern[str]]) -> Snippet:
    """A passage from the first of `texts` that has a match, or else the start of the first."""
    for text in texts:
        folded = fold(text)
        if matches := _matches(folded, patterns, MATCHES_WEIGHED):
            best = max(matches, key=lambda match: _score(match, matches))
            return _passage(text, _Origins(text, folded).of(best.start), patterns)
    return _passage(next(filter(None, texts), ""), 0, patterns)


def _matches(folded: str, patterns: Sequence[re.Pattern[str]], most: int) -> list[_Match]:
    return sorted(
        _Match(*match.span(), term)
        for term, pattern in enumerate(patterns)
        for match, _ in zip(pattern.finditer(folded), range(most), strict=False)
    )


def _score(first: _Match, matches: list[_Match]) -> tuple[int, int]:
    """How many different terms a passage from this match would show, and how close together."""
    near = matches[bisect_left(matches, first) : bisect_left(matches, (first.start + LENGTH - LEAD,))]
    earliest = {match.term: match.start for match in reversed(near)}
    return len(earliest), first.start - max(earliest.values())


def _passage(text: str, at: int, patterns: Sequence[re.Pattern[str]]) -> Snippet:
    start = max(at - LEAD, text.rfind("\n", 0, at) + 1)
    is_cut = start > 0 and text[start - 1] != "\n"
    if is_cut:
        start = text.find(" ", start, min(at, start + LONGEST_WORD)) + 1 or start
    shown = text[start : start + LENGTH + 1].replace("\n", " ")
    if len(shown) > LENGTH:
        space = shown.rfind(" ", LENGTH - LONGEST_WORD)
        shown = shown[: space if space > 0 else LENGTH] + "…"
    shown = "…" * is_cut + shown
    return Snippet(shown, _highlights(shown, patterns))


def _highlights(text: str, patterns: Sequence[re.Pattern[str]]) -> tuple[Span, ...]:
    folded = fold(text)
    origins = _Origins(text, folded)
    spans: list[Span] = []
    for match in _matches(folded, patterns, LENGTH):
        start, end = origins.of(match.start), origins.of(match.end - 1) + 1
        if spans and start <= spans[-1][1]:
            start, earlier_end = spans.pop()
            end = max(end, earlier_end)
        spans.append((start, end))
    return tuple(spans)


class _Origins:
    """A map from positions in a folded text to positions in the original."""

    def __init__(self, text: str, folded: str) -> None:
        self._lines, self._folded = text.split("\n"), folded

    def of(self, position: int) -> int:
        # Folding keeps line ends, so only one line has to be traced.
        number = self._folded.count("\n", 0, position)
        column = position - self._folded.rfind("\n", 0, position) - 1
        ends = list(accumulate(map(_folded_length, self._lines[number])))
        return sum(map(len, self._lines[:number])) + number + bisect_right(ends, column)


@cache
def _folded_length(character: str) -> int:
    return len(fold(character))
