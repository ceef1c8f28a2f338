"""Recognising endless descents. Many look-alike pages are no trap; a long line of them is."""

import re
import struct
import zlib
from collections import Counter
from datetime import UTC, datetime
from typing import NamedTuple

from archiver.regexes import regex
from archiver.urls import Parts, split

SAME_TEXT_GENERATIONS = 5
SAME_SHAPE_GENERATIONS = 200
# A trap that branches would make millions of pages before it got that deep.
WIDE_SAME_TEXT = (2, 500)  # from this generation on, this many pages
WIDE_SAME_SHAPE = (20, 1000)
REPEATED_SEGMENTS = 8
# Calendars take turns between their day, week and month views, so more than the parent is compared.
ANCESTORS = 4
# In any language, a month's page is like that of a year before, and a day's like that of a week before.
SHAPE_ANCESTORS = 12
NEW_SHAPE_SETBACK = 2  # not back to the start, because each new month brings a week of new shapes
DATED_GENERATIONS = 200
YEAR_AND_MONTH = regex(r"(?<!\d)([12]\d{3})(?:[-/](?:0[1-9]|1[0-2])(?!\d)|&month=\d)")
EARLIEST_YEAR, YEARS_AHEAD = 1800, 10
FILTER_COMBINATIONS = 200
CHOICE_SEPARATOR = regex(r"[,|]|%2C|%7C", re.IGNORECASE)
FILTER_KEY = regex(r"filter|facet|f(\[|%5B)", re.IGNORECASE)
COUNTED_KINDS = 10_000
PACKING = struct.Struct(f"<3H{ANCESTORS + SHAPE_ANCESTORS}I")
ESCAPED_FOUR_TIMES = "%252525"  # a return address inside a return address, and so on


class Descent(NamedTuple):
    """What a page inherits from the pages that led to it."""

    same_text: int = 0  # generations in a row that looked like a near ancestor
    same_shape: int = 0
    dated: int = 0  # generations in a row with a year and month in the URL
    texts: tuple[int, ...] = (0,) * ANCESTORS
    shapes: tuple[int, ...] = (0,) * SHAPE_ANCESTORS

    @classmethod
    def unpack(cls, packed: bytes | None) -> "Descent":
        if packed is None or len(packed) != PACKING.size:
            return cls()
        same_text, same_shape, dated, *hashes = PACKING.unpack(packed)
        return cls(same_text, same_shape, dated, tuple(hashes[:ANCESTORS]), tuple(hashes[ANCESTORS:]))

    def pack(self) -> bytes:
        counts = (min(count, 0xFFFF) for count in (self.same_text, self.same_shape, self.dated))
        return PACKING.pack(*counts, *self.texts, *self.shapes)

    def through(self, text_hash: str, shape_hash: str, url: str = "") -> "Descent":
        """What the links of a page with these hashes inherit."""
        text, shape = zlib.crc32(text_hash.encode()), zlib.crc32(shape_hash.encode())
        return Descent(
            self.same_text + 1 if text in self.texts else 0,
            self.same_shape + 1 if shape in self.shapes else max(0, self.same_shape - NEW_SHAPE_SETBACK),
            self.dated + 1 if YEAR_AND_MONTH.search(url) else 0,
            (text, *self.texts[:-1]),
            (shape, *self.shapes[:-1]),
        )


class TrapGuard:
    """A counter of look-alike pages, which says when to stop following their links."""

    def __init__(self) -> None:
        self._deep_texts: Counter[int] = Counter()
        self._deep_shapes: Counter[int] = Counter()
        self._choices: set[int] = set()
        self._combinations: Counter[str] = Counter()

    def reason_to_cut(self, descent: Descent, url: str = "") -> str | None:
        """Why the links of the page that ends this descent are not followed, if they are not."""
        if descent.same_text >= SAME_TEXT_GENERATIONS:
            return f"{SAME_TEXT_GENERATIONS} pages in a row led here with the same text and images"
        if descent.same_shape >= SAME_SHAPE_GENERATIONS:
            return f"{SAME_SHAPE_GENERATIONS} pages in a row led here that differ only in numbers"
        if _is_wide(self._deep_texts, descent.texts[0], descent.same_text, *WIDE_SAME_TEXT):
            return f"over {WIDE_SAME_TEXT[1]} pages that lead to one another have the same text and images"
        if _is_wide(self._deep_shapes, descent.shapes[0], descent.same_shape, *WIDE_SAME_SHAPE):
            return f"over {WIDE_SAME_SHAPE[1]} pages deep in one descent differ only in numbers"
        if descent.dated >= DATED_GENERATIONS and _is_far_off(url):
            return f"{DATED_GENERATIONS} dated pages in a row led to a year that is far off"
        if "?" in url and self._recombines_filters(split(url)):
            return f"over {FILTER_COMBINATIONS} pages only combine the same filters in other ways"
        return None

    def _recombines_filters(self, parts: Parts) -> bool:
        """Pages with one filter are always followed, and they list whatever the combinations do."""
        choices = _filter_choices(parts.query)
        if not choices:
            return False
        if len(self._choices) > 10 * COUNTED_KINDS:
            self._choices.clear()
            self._combinations.clear()
        marks = {hash((parts.path, choice)) for choice in choices}
        if not marks <= self._choices:
            self._choices |= marks
            return False
        self._combinations[parts.path] += 1
        return self._combinations[parts.path] > FILTER_COMBINATIONS


def _filter_choices(query: str) -> list[tuple[str, str]]:
    """Each key and value, if the query combines filters. A forum's topic and page are no filters."""
    pairs = [pair.partition("=") for pair in query.split("&")]
    choices = [(key, choice) for key, _, value in pairs for choice in CHOICE_SEPARATOR.split(value)]
    keys = {key for key, _ in choices}
    is_combined = len(keys) < len(choices) or sum(bool(FILTER_KEY.match(key)) for key in keys) > 1
    return choices if is_combined else []


def _is_far_off(url: str) -> bool:
    date = YEAR_AND_MONTH.search(url)
    return date is not None and not EARLIEST_YEAR <= int(date[1]) <= datetime.now(UTC).year + YEARS_AHEAD


def _is_wide(counts: Counter[int], kind: int, generation: int, least_generation: int, most: int) -> bool:
    if generation < least_generation:
        return False
    if len(counts) > COUNTED_KINDS:
        kept = counts.most_common(COUNTED_KINDS // 10)
        counts.clear()
        counts.update(dict(kept))
    counts[kind] += 1
    return counts[kind] > most


def repeats_itself(parts: Parts) -> bool:
    """Whether a URL has grown by the same step again and again."""
    if ESCAPED_FOUR_TIMES in parts.query:
        return True
    if parts.path.count("/") + parts.query.count("&") < REPEATED_SEGMENTS:
        return False
    steps = Counter(step for step in (*parts.path.split("/"), *parts.query.split("&")) if step)
    return any(count > REPEATED_SEGMENTS and len(step) > 1 for step, count in steps.items()) or (
        max(steps.values(), default=0) > 4 * REPEATED_SEGMENTS or "/" * REPEATED_SEGMENTS in parts.path
    )
