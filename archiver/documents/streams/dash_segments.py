"""The segments that a DASH template stands for."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from archiver.documents.streams.addresses import UnreadableList
from archiver.regexes import regex

MOST_SEGMENTS = 100_000  # two days, in segments of two seconds
IDENTIFIER = regex(r"\$(\w*+)(?:%0?(\d{0,2})([diuxXo]))?\$")
NUMBER = r"(\d{1,12}(?:\.\d{1,20})?)"
DURATION = regex(rf"P(?:0+Y)?(?:0+M)?(?:{NUMBER}D)?(?:T(?:{NUMBER}H)?(?:{NUMBER}M)?(?:{NUMBER}S)?)?")
Attributes = Mapping[str, str]


class Segment(NamedTuple):
    number: int
    time: int  # in the template's timescale, as is its length
    length: int

    @property
    def values(self) -> dict[str, int | str]:
        return {"Number": self.number, "Time": self.time}


def seconds(duration: str) -> Fraction | None:
    """The length of an ISO 8601 duration, such as PT1M3.5S."""
    if not (parts := DURATION.fullmatch(duration.strip())):
        return None
    units = zip(parts.groups("0"), (86_400, 3_600, 60, 1), strict=True)
    return sum((Fraction(amount) * unit for amount, unit in units), Fraction())


def whole_number(attributes: Attributes, name: str, default: int = 0) -> int:
    try:
        return int(float(text) if "." in (text := attributes.get(name, str(default))) else text)
    except (ValueError, OverflowError):
        raise UnreadableList(f"its {name} is no number") from None


def filled(template: str, values: Mapping[str, int | str]) -> str:
    def fill(identifier: re.Match[str]) -> str:
        name, width, style = identifier.groups("")
        value = values.get(name, identifier[0]) if name else "$"
        if isinstance(value, str):
            return value
        return format(value, f"0{width or 1}{style if style in ('x', 'X', 'o') else 'd'}")

    return IDENTIFIER.sub(fill, template)


def template_for(addresses: Sequence[str], found: Sequence[Segment], original: str) -> str | None:
    """A template that gives these addresses to the segments, with one of the original's identifiers."""
    last = addresses[-1].replace("$", "$$")
    for identifier in (match[0] for match in IDENTIFIER.finditer(original) if match[1] in ("Number", "Time")):
        value = filled(identifier, found[len(addresses) - 1].values)
        places = [match.start() for match in re.finditer(f"(?={re.escape(value)})", last)]
        for template in (last[:at] + identifier + last[at + len(value) :] for at in places):
            pairs = zip(addresses, found, strict=False)
            if all(filled(template, segment.values) == address for address, segment in pairs):
                return template
    return None


def segments(template: Attributes, timeline: Sequence[Attributes], length: Fraction | None) -> list[Segment]:
    """`timeline` has the template's S elements, and `length` is the period's in seconds, if it has one."""
    start = whole_number(template, "presentationTimeOffset")
    end = None if length is None else start + length * whole_number(template, "timescale", 1)
    first = whole_number(template, "startNumber", 1)
    last = whole_number(template, "endNumber", first + MOST_SEGMENTS)
    if not timeline:
        if "duration" not in template:
            return [Segment(first, start, 0)]
        repeats = last - first if "endNumber" in template else -1
        timeline = [{"t": str(start), "d": template["duration"], "r": str(repeats)}]
    found = list(islice(_spread(timeline, first, end), MOST_SEGMENTS + 1))
    if len(found) > MOST_SEGMENTS:
        raise UnreadableList(f"it has more than {MOST_SEGMENTS:,} segments")
    return [segment for segment in found if "endNumber" not in template or segment.number <= last]


def _spread(timeline: Sequence[Attributes], number: int, end: Fraction | None) -> Iterator[Segment]:
    time = 0
    for entry, following in zip(timeline, [*timeline[1:], {}], strict=True):
        time, number = whole_number(entry, "t", time), whole_number(entry, "n", number)
        length, count = whole_number(entry, "d"), whole_number(entry, "r") + 1
        if length <= 0:
            raise UnreadableList("its segments have no length")
        if count <= 0:  # it repeats until the next entry, or the end of the period
            until = Fraction(whole_number(following, "t")) if "t" in following else end
            if until is None:
                raise UnreadableList("it is a live stream that lists no segments")
            count = math.ceil((until - time) / length)
        for _ in range(count):
            yield Segment(number, time, length)
            number, time = number + 1, time + length
