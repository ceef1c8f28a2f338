"""References in HLS playlists (RFC 8216)."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl

from archiver.documents.linker import Linker
from archiver.documents.streams.addresses import for_players
from archiver.model.records import Role
from archiver.regexes import regex
from archiver.urls import split

LINE_END = regex(r"\r\n?|\n")
ATTRIBUTE = regex(r'([A-Z0-9-]++)=(?:"([^"]*+)"|([^,]*+))')
URI = regex(r'(?<=[:,\s]URI=")[^"]*+')
VARIABLE = regex(r"\{\$([\w-]++)\}")
DIGITS = regex(r"\d{1,12}")
AUDIO_CODECS = regex(r"(?:\s*+(?:mp4a|[ae]c-[34]|opus|flac|alac)[^,]*+,?)++", re.IGNORECASE)
VARIANT, RENDITION, END = "#EXT-X-STREAM-INF", "#EXT-X-MEDIA", "#EXT-X-ENDLIST"
KEYS = ("#EXT-X-KEY", "#EXT-X-SESSION-KEY")
NAME_A_FILE = (*KEYS, RENDITION, "#EXT-X-MAP", "#EXT-X-SESSION-DATA")
# Previews for seeking, other servers, and the early pieces of a live stream's segments.
LEFT_OUT = (
    *("#EXT-X-I-FRAME-STREAM-INF", "#EXT-X-IMAGE-STREAM-INF", "#EXT-X-CONTENT-STEERING"),
    *("#EXT-X-PART", "#EXT-X-PART-INF", "#EXT-X-PRELOAD-HINT", "#EXT-X-RENDITION-REPORT"),
    "#EXT-X-SERVER-CONTROL",
)


class Line(NamedTuple):
    text: str

    @property
    def tag(self) -> str:
        return self.text.partition(":")[0] if self.text.startswith("#") else ""

    @property
    def is_address(self) -> bool:
        return bool(self.text) and not self.tag

    @property
    def attributes(self) -> dict[str, str]:
        return {name: quoted or plain for name, quoted, plain in ATTRIBUTE.findall(self.text)}


class Variant(NamedTuple):
    """One quality of a stream: its tag, and the address of its own playlist."""

    tag: Line
    address: Line


def relink_hls(text: str, linker: Linker) -> str:
    lines = [Line(line.strip()) for line in LINE_END.split(text.strip())]
    if not lines[0].tag.startswith("#EXTM3U"):
        return text
    lines = _with_variables_filled([line for line in lines if line.tag not in LEFT_OUT], linker.base)
    variants = _variants(lines)
    written = _master(lines, variants, linker) if variants else _segments(lines, linker)
    return text if written == text.strip().splitlines() else "\n".join([*written, ""])


def _with_variables_filled(lines: list[Line], url: str) -> list[Line]:
    values: dict[str, str] = {}
    query = dict(parse_qsl(split(url).query))
    filled = []
    for line in lines:
        if line.tag == "#EXT-X-DEFINE":
            given = line.attributes
            if "NAME" in given:
                values[given["NAME"]] = given.get("VALUE", "")
            elif (name := given.get("QUERYPARAM", "")) in query:
                values[name] = query[name]
                continue  # the saved list has no query, and a player would refuse it for that
        filled.append(
            Line(VARIABLE.sub(lambda use: values.get(use[1], use[0]), line.text)) if values else line
        )
    return filled


def _variants(lines: list[Line]) -> list[Variant]:
    variants, tag = [], None
    for line in lines:
        if line.tag == VARIANT:
            tag = line
        elif line.is_address and tag:
            variants.append(Variant(tag, line))
            tag = None
    return variants


def _best(variants: list[Variant]) -> Variant:
    """The largest picture, and then the highest bit rate."""
    videos = [v for v in variants if not AUDIO_CODECS.fullmatch(v.tag.attributes.get("CODECS", ""))]
    all_have_sizes = all("RESOLUTION" in variant.tag.attributes for variant in videos)

    def quality(variant: Variant) -> tuple[list[int], ...]:
        names = ("RESOLUTION", "BANDWIDTH") if all_have_sizes else ("BANDWIDTH",)
        return tuple(list(map(int, DIGITS.findall(variant.tag.attributes.get(name, "")))) for name in names)

    return max(videos or variants, key=quality)


def _master(lines: list[Line], variants: list[Variant], linker: Linker) -> list[str]:
    """The best variant, with the sound and subtitles of its groups."""
    best = _best(variants)
    address = _linked(best.address.text, linker)
    is_saved = not linker.is_live(best.address.text, address)
    groups = best.tag.attributes
    written, kept_kinds, lost_kinds = [], set(), set()
    for line in lines:
        if line.tag == VARIANT or line.is_address:
            continue
        relinked = line.text
        if line.tag != RENDITION:
            relinked = _with_uri_linked(line, linker)
        else:
            own = line.attributes
            kind = own.get("TYPE", "")
            if groups.get(kind) != own.get("GROUP-ID"):
                continue
            relinked = _with_uri_linked(line, linker)
            # A player gives up on the whole stream if one of its lists cannot be reached.
            if is_saved and "URI" in own and linker.is_live(own["URI"], Line(relinked).attributes["URI"]):
                lost_kinds.add(kind)
                continue
            kept_kinds.add(kind)
        written.append(relinked)
    attributes = (
        found[0] for found in ATTRIBUTE.finditer(best.tag.text) if found[1] not in lost_kinds - kept_kinds
    )
    return [*filter(None, written), f"{VARIANT}:{','.join(attributes)}", address]


def _segments(lines: list[Line], linker: Linker) -> list[str]:
    written = []
    has_length = is_gap = False
    for line in lines:
        if line.is_address:
            # An entry of no stated length is a radio station or the like, which never ends.
            written.append(
                _linked(line.text, linker, Role.ASSET if has_length and not is_gap else Role.MENTION)
            )
            has_length = is_gap = False
        else:
            has_length |= line.tag == "#EXTINF" and not line.text.startswith("#EXTINF:-")
            is_gap |= line.tag == "#EXT-X-GAP"
            written.append(_with_uri_linked(line, linker))
    tags = {line.tag for line in lines}
    if "#EXT-X-TARGETDURATION" in tags and END not in tags:
        written.append(END)  # or a player would wait for more of a live stream
    return written


def _with_uri_linked(line: Line, linker: Linker) -> str:
    if line.tag not in NAME_A_FILE:
        return line.text
    # The address of any other format of key is a licence server's.
    if line.tag in KEYS and line.attributes.get("KEYFORMAT", "identity") != "identity":
        return line.text
    return URI.sub(lambda uri: _linked(uri[0], linker), line.text)


def _linked(address: str, linker: Linker, role: Role = Role.ASSET) -> str:
    relinked = None if VARIABLE.search(address) else linker.link(address, role, "hls", "uri")
    return for_players(relinked) if relinked else address
