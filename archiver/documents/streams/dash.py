"""References in DASH manifests.

A saved segment may have another name than its template gives, as when its address has a query. So each track
gets a new template, or a list if its files' names follow no pattern. The manifest is written from its tree.
"""

import posixpath
from fractions import Fraction
from xml.dom.minidom import Element, parseString
from xml.parsers.expat import ExpatError

from archiver.documents.linker import Linker
from archiver.documents.streams.addresses import UnreadableList, for_players
from archiver.documents.streams.dash_segments import (
    Segment,
    filled,
    seconds,
    segments,
    template_for,
    whole_number,
)
from archiver.documents.streams.dash_tree import add, attributes, children, keep_the_best, remove, text_of
from archiver.model.records import Role
from archiver.urls import SCHEMES, join

ADDRESSING = ("SegmentTemplate", "SegmentList", "SegmentBase")
ASK_THE_SERVER = ("Location", "PatchLocation", "UTCTiming", "ContentSteering")
OF_LIVE_STREAMS = (
    *("availabilityStartTime", "availabilityEndTime", "minimumUpdatePeriod"),
    *("timeShiftBufferDepth", "suggestedPresentationDelay"),
)
# Attributes that a list has no use for. Some players would skip as many files as `startNumber` says.
OF_TEMPLATES = ("media", "initialization", "index", "bitstreamSwitching", "startNumber", "endNumber")
ADDRESS_ATTRIBUTES = {
    "Initialization": "sourceURL",
    "RepresentationIndex": "sourceURL",
    "SegmentURL": "media",
}


def relink_dash(text: str, linker: Linker) -> str:
    if "<!ENTITY" in text:
        raise UnreadableList("it declares XML entities")
    try:
        root = parseString(text.lstrip()).documentElement
    except ExpatError as error:
        raise UnreadableList(f"its XML is malformed in line {error.lineno}") from None
    assert root is not None
    before = root.toxml()
    is_live = root.getAttribute("type") == "dynamic"
    periods = children(root, "Period")
    recorded = Fraction()
    for period, length in zip(periods, _lengths(root, periods), strict=True):
        tracks = [_Track(linker, root, period, *pair) for pair in keep_the_best(period)]
        spans = [span for track in tracks if (span := track.span(length))] if is_live else []
        start = min((span[0] for span in spans), default=None)
        for track in tracks:
            track.relink(length, start)
        remove(element for track in tracks for element in track.replaced)
        if start is not None:
            saved = max(span[1] for span in spans) - start
            period.setAttribute("start", _duration(recorded))
            period.setAttribute("duration", _duration(saved))
            recorded += saved
    remove(children(root, "BaseURL", *ASK_THE_SERVER))
    if is_live:
        _end_live_stream(root, recorded)
    after = root.toxml()
    return text if after == before else f'<?xml version="1.0" encoding="UTF-8"?>\n{after}\n'


def _lengths(root: Element, periods: list[Element]) -> list[Fraction | None]:
    ends = [seconds(period.getAttribute("start")) for period in periods[1:]]
    ends.append(seconds(root.getAttribute("mediaPresentationDuration")))
    lengths, start = [], Fraction()
    for period, end in zip(periods, ends, strict=False):
        start = seconds(period.getAttribute("start")) or start
        length = seconds(period.getAttribute("duration")) or (None if end is None else end - start)
        lengths.append(length)
        start += length or 0
    return lengths


def _duration(length: Fraction) -> str:
    return f"PT{float(length):.3f}S"


def _end_live_stream(root: Element, length: Fraction) -> None:
    root.setAttribute("type", "static")
    if length:
        root.setAttribute("mediaPresentationDuration", _duration(length))
    for name in filter(root.hasAttribute, OF_LIVE_STREAMS):
        root.removeAttribute(name)


class _Track:
    """A representation, with what it inherits. `levels` go from the manifest's root down to it."""

    def __init__(self, linker: Linker, *levels: Element) -> None:
        self._linker, self._representation = linker, levels[-1]
        self._bases = [found[0] for level in levels if (found := children(level, "BaseURL"))]
        self._base = linker.base
        for base in self._bases:
            self._base = join(self._base, text_of(base)) or self._base
        inherited = [element for level in levels for element in children(level, *ADDRESSING)]
        self._kind = str(inherited[-1].localName) if inherited else ""
        self._addressing = [element for element in inherited if element.localName == self._kind]
        self._given = attributes(*self._addressing)
        self._timeline = [
            attributes(s) for found in self._inner("SegmentTimeline") for s in children(found, "S")
        ]
        # What the track's own elements will stand for, once `relink` has written them.
        self.replaced = inherited + [base for level in levels[1:] for base in children(level, "BaseURL")]

    def span(self, length: Fraction | None) -> tuple[Fraction, Fraction] | None:
        """The seconds of its period that a live stream's manifest covers."""
        if self._kind == "SegmentTemplate" or self._timeline:
            found = segments(self._given, self._timeline, length)
        else:
            each = whole_number(self._given, "duration")
            first = whole_number(self._given, "presentationTimeOffset")
            found = [Segment(n, first + n * each, each) for n in range(len(self._inner("SegmentURL")))]
        if not found:
            return None
        offset, scale = whole_number(self._given, "presentationTimeOffset"), self._timescale
        return Fraction(found[0].time - offset, scale), Fraction(
            found[-1].time + found[-1].length - offset, scale
        )

    def relink(self, length: Fraction | None, live_start: Fraction | None) -> None:
        given = dict(self._given)
        if live_start:
            offset = whole_number(given, "presentationTimeOffset") + int(live_start * self._timescale)
            given["presentationTimeOffset"] = str(offset)
        if self._kind == "SegmentTemplate":
            self._relink_template(given, segments(self._given, self._timeline, length))
        else:
            self._relink_files(given)

    @property
    def _timescale(self) -> int:
        return whole_number(self._given, "timescale") or 1

    def _inner(self, name: str) -> list[Element]:
        """The elements of this name on the lowest level that has any."""
        return next(filter(None, (children(each, name) for each in reversed(self._addressing))), [])

    def _linked(self, written: str, role: Role = Role.ASSET) -> str | None:
        url = join(self._base, written)
        relinked = url and self._linker.link(url, role, "dash", "url")
        return for_players(relinked) if relinked else None

    def _address(self, written: str) -> str:
        return self._linked(written) or (self._bases and join(self._base, written)) or written

    def _relink_template(self, given: dict[str, str], found: list[Segment]) -> None:
        own = attributes(self._representation)
        values: dict[str, int | str] = {"RepresentationID": own.get("id", "")}
        values["Bandwidth"] = whole_number(own, "bandwidth")
        pattern = given.get("media", "")
        written = [filled(pattern, values | each.values) for each in found]
        # Lengths are rounded, so a count that is worked out from them may be one too many.
        doubted = written[-1:] if len(written) > 1 and not self._timeline else []
        media = [self._address(each) for each in written[: len(written) - len(doubted)]]
        for last in doubted:
            if (address := self._linked(last, Role.GUESS)) or media[0].startswith(SCHEMES):
                media.append(address or join(self._base, last) or last)
        starts = [attributes(element) for element in self._inner("Initialization")]
        if "initialization" in given:
            starts = [{"sourceURL": filled(given.pop("initialization"), values)}]
        starts = [each | {"sourceURL": self._address(each.get("sourceURL", ""))} for each in starts]
        if template := (template_for(media, found, pattern) if media else pattern):
            given["media"], media = template, []
            if starts and "range" not in starts[0]:
                given["initialization"] = starts.pop(0)["sourceURL"].replace("$", "$$")
            addressing = add(self._representation, "SegmentTemplate", given)
        else:
            kept = {name: value for name, value in given.items() if name not in OF_TEMPLATES}
            addressing = add(self._representation, "SegmentList", kept)
        for each in starts:
            add(addressing, "Initialization", each)
        self._add_timeline(addressing)
        for address in media:
            add(addressing, "SegmentURL", {"media": address})

    def _relink_files(self, given: dict[str, str]) -> None:
        """Relink a list of segments, or one file. An entry without an address is a range of the base URL."""
        entries = [(name, attributes(each)) for name in ADDRESS_ATTRIBUTES for each in self._inner(name)]
        lists_files = any("media" in values for _, values in entries)
        file = "" if lists_files or not self._bases else self._address("")
        if file:
            add(self._representation, "BaseURL", {}, file)
        if not self._kind:
            return
        given.pop("startNumber", None)
        addressing = add(self._representation, self._kind, given)
        for name, values in entries:
            key = ADDRESS_ATTRIBUTES[name]
            if lists_files or key in values:
                values[key] = _seen_from(file, self._address(values.get(key, "")))
            if name == "SegmentURL" and not children(addressing, "SegmentTimeline", name):
                self._add_timeline(addressing)
            add(addressing, name, values)

    def _add_timeline(self, addressing: Element) -> None:
        if self._timeline:
            timeline = add(addressing, "SegmentTimeline", {})
            for entry in self._timeline:
                add(timeline, "S", entry)


def _seen_from(base: str, address: str) -> str:
    """An address that is relative to the manifest, made relative to a base URL that is so too."""
    if not base or any(each.startswith(("/", *SCHEMES)) for each in (base, address)):
        return address
    return posixpath.relpath(address, posixpath.dirname(base) or ".")
