"""Recognising endless descents. Many look-alike pages are no trap; a long line of them is."""

import struct
import zlib
from collections import Counter
from typing import NamedTuple

from archiver.urls import Parts

SAME_TEXT_GENERATIONS = 5
SAME_SHAPE_GENERATIONS = 200
# A trap that branches would make millions of pages before it got that deep.
WIDE_SAME_TEXT = (2, 500)  # from this generation on, this many pages
WIDE_SAME_SHAPE = (20, 1000)
REPEATED_SEGMENTS = 8
# Calendars take turns between their day, week and month views, so more than the parent is compared.
ANCESTORS = 4
COUNTED_KINDS = 10_000
PACKING = struct.Struct(f"<2H{2 * ANCESTORS}I")


class Descent(NamedTuple):
    """What a page inherits from the pages that led to it."""

    same_text: int = 0  # generations in a row that looked like a near ancestor
    same_shape: int = 0
    texts: tuple[int, ...] = (0,) * ANCESTORS
    shapes: tuple[int, ...] = (0,) * ANCESTORS

    @classmethod
    def unpack(cls, packed: bytes | None) -> "Descent":
        if packed is None:
            return cls()
        same_text, same_shape, *hashes = PACKING.unpack(packed)
        return cls(same_text, same_shape, tuple(hashes[:ANCESTORS]), tuple(hashes[ANCESTORS:]))

    def pack(self) -> bytes:
        counts = (min(self.same_text, 0xFFFF), min(self.same_shape, 0xFFFF))
        return PACKING.pack(*counts, *self.texts, *self.shapes)

    def through(self, text_hash: str, shape_hash: str) -> "Descent":
        """What the links of a page with these hashes inherit."""
        text, shape = zlib.crc32(text_hash.encode()), zlib.crc32(shape_hash.encode())
        return Descent(
            self.same_text + 1 if text in self.texts else 0,
            self.same_shape + 1 if shape in self.shapes else 0,
            (text, *self.texts[:-1]),
            (shape, *self.shapes[:-1]),
        )


class TrapGuard:
    def __init__(self) -> None:
        self._deep_texts: Counter[int] = Counter()
        self._deep_shapes: Counter[int] = Counter()

    def reason_to_cut(self, descent: Descent) -> str | None:
        """Why the links of the page that ends this descent are not followed, if they are not."""
        if descent.same_text >= SAME_TEXT_GENERATIONS:
            return f"{SAME_TEXT_GENERATIONS} pages in a row led here with the same text and images"
        if descent.same_shape >= SAME_SHAPE_GENERATIONS:
            return f"{SAME_SHAPE_GENERATIONS} pages in a row led here that differ only in numbers"
        if _is_wide(self._deep_texts, descent.texts[0], descent.same_text, *WIDE_SAME_TEXT):
            return f"over {WIDE_SAME_TEXT[1]} pages that lead to one another have the same text and images"
        if _is_wide(self._deep_shapes, descent.shapes[0], descent.same_shape, *WIDE_SAME_SHAPE):
            return f"over {WIDE_SAME_SHAPE[1]} pages deep in one descent differ only in numbers"
        return None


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
    if parts.path.count("/") + parts.query.count("&") < REPEATED_SEGMENTS:
        return False
    steps = Counter(step for step in (*parts.path.split("/"), *parts.query.split("&")) if step)
    return any(count > REPEATED_SEGMENTS and len(step) > 1 for step, count in steps.items()) or (
        max(steps.values(), default=0) > 4 * REPEATED_SEGMENTS or "/" * REPEATED_SEGMENTS in parts.path
    )
