"""What a response really is, whatever its Content-Type says."""

import codecs
import re
from enum import Enum, auto

from archiver.documents.stream_types import DASH, HLS, is_hls, segment_type
from archiver.mediatypes import FRAGMENT, HTML, XHTML
from archiver.model.records import Role
from archiver.pathmap import expected_type
from archiver.regexes import regex
from archiver.urls import split

SVG = "image/svg+xml"
CSS = "text/css"
SCRIPT = "text/javascript"
MANIFEST = "application/manifest+json"
JSON = "application/json"
GLTF = "model/gltf+json"
XSPF = "application/xspf+xml"
TEXT = "text/plain"
BINARY = "application/octet-stream"
SNIFFED_BYTES = 1024


class Format(Enum):
    """A kind of document that can hold references."""

    HTML = auto()
    FRAGMENT = auto()
    JSON = auto()
    XHTML = auto()
    SVG = auto()
    XML = auto()
    CSS = auto()
    SCRIPT = auto()
    MANIFEST = auto()
    HLS = auto()
    DASH = auto()


FORMATS = {
    HTML: Format.HTML,
    FRAGMENT: Format.FRAGMENT,
    **dict.fromkeys(("application/json", "text/json", "application/geo+json", GLTF), Format.JSON),
    XHTML: Format.XHTML,
    SVG: Format.SVG,
    CSS: Format.CSS,
    MANIFEST: Format.MANIFEST,
    HLS: Format.HLS,
    DASH: Format.DASH,
    **dict.fromkeys(("text/xml", "application/xml", "text/xsl", "application/xslt+xml", XSPF), Format.XML),
    **dict.fromkeys(("application/rss+xml", "application/atom+xml", "application/rdf+xml"), Format.XML),
    **{
        f"{family}/{name}": Format.SCRIPT
        for family in ("text", "application")
        for name in ("javascript", "x-javascript", "ecmascript", "x-ecmascript", "jscript")
    },
}
ESSENCE = regex(r"[\w.+-]+/[\w.+-]+", re.ASCII)
UNKNOWN = frozenset({"", "unknown/unknown", "application/unknown"})
VAGUE = frozenset({"", TEXT, BINARY, "binary/octet-stream"})
BY_EXTENSION = {
    "css": CSS,
    "js": SCRIPT,
    "mjs": SCRIPT,
    "json": JSON,
    "gltf": GLTF,
    "xspf": XSPF,
    "webmanifest": MANIFEST,
}
SIGNATURES = {
    rb"\x89PNG\r\n": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8[79]a": "image/gif",
    rb"RIFF....WEBP": "image/webp",
    rb"\0...ftypavi[fs]": "image/avif",
    rb"\0\0\x01\0": "image/x-icon",
    rb"%PDF-": "application/pdf",
    rb"PK\x03\x04": "application/zip",
    rb"\x1f\x8b\x08": "application/gzip",
    rb"wOFF": "font/woff",
    rb"wOF2": "font/woff2",
    rb"ID3[\x02-\x04]": "audio/mpeg",
    rb"OggS\0": "application/ogg",
    rb"RIFF....WAVE": "audio/wav",
    rb"\0...ftyp": "video/mp4",
    rb"\x1a\x45\xdf\xa3": "video/webm",
}
SIGNATURE = regex(b"|".join(b"(%b)" % signature for signature in SIGNATURES), re.DOTALL)
CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\f\r\x1b"))
HTML_START = regex(
    rb"\s*<(!doctype\s+html|!--|(html|head|body|script|iframe|frameset|h[1-6]|div|font|table|a|style|title"
    rb"|b|br|p|meta|link|img|ul|center)[\s>/])",
    re.IGNORECASE,
)
WHOLE_PAGE = regex(rb"<(?:!doctype|html|head|body|title|frameset)[\s>]", re.IGNORECASE)
JSON_START = regex(rb'\{\s*"|\[\s*[{"]')
XML_ROOT = regex(rb"(?:\s|<\?[^>]*+>|<!--.*?-->|<!DOCTYPE[^>]*+>)*+<([\w:]+)([^>]*)", re.DOTALL)
BY_XML_ROOT = {
    b"svg": SVG,
    b"MPD": DASH,
    b"rss": "application/rss+xml",
    b"feed": "application/atom+xml",
    b"rdf:RDF": "application/rdf+xml",
    b"urlset": "application/xml",
    b"sitemapindex": "application/xml",
}


def format_of(media_type: str) -> Format | None:
    return FORMATS.get(media_type)


def is_page(media_type: str) -> bool:
    return media_type in (HTML, XHTML)


def is_document(media_type: str) -> bool:
    """Whether files of this type can hold references."""
    return media_type in FORMATS


def media_type(content_type: str | None, head: bytes, url: str, role: Role) -> str:
    """The lower-case essence of the type that the file should be read and saved as."""
    essence = ESSENCE.match((content_type or "").strip().lower())
    declared = essence[0] if essence and essence[0] not in UNKNOWN else ""
    head = _as_ascii(head[:SNIFFED_BYTES])
    if stream := _stream_type(declared, head, url, role):
        return stream
    if (
        declared in ("", HTML)
        and "utf-16" not in (content_type or "").lower()
        and (binary := binary_type(head))
    ):
        return binary
    if declared == HTML:
        return _labelled_html(head, url, role)
    if declared in VAGUE:
        return _labelled_vaguely(declared, head, url)
    if declared in ("text/xml", "application/xml"):
        return _by_xml_root(head) or declared
    if declared == "application/json" and split(url).path.endswith(("manifest.json", ".webmanifest")):
        return MANIFEST
    return declared


def _stream_type(declared: str, head: bytes, url: str, role: Role) -> str | None:
    """Players ignore the declared type of a list or a segment, but go by the saved file's extension."""
    if is_hls(declared, head):
        return HLS
    if b"<MPD" in head and _by_xml_root(head) == DASH:
        return DASH
    if role & Role.ASSET and (declared in VAGUE or declared == HTML) and (found := segment_type(head)):
        has_extension = expected_type(url, is_page_link=True) != HTML
        return None if has_extension and declared != HTML else found
    return None


def _as_ascii(head: bytes) -> bytes:
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return head.decode("utf-16", "replace").encode()
    return head.removeprefix(codecs.BOM_UTF8)


def binary_type(head: bytes) -> str | None:
    if signature := SIGNATURE.match(head):
        return list(SIGNATURES.values())[(signature.lastindex or 1) - 1]
    # Real pages carry the odd control character; compressed or random data has one in ten.
    controls = len(head) - len(head.translate(None, CONTROL_BYTES))
    return BINARY if controls * 25 > len(head) and not HTML_START.match(head) else None


def xml_root(body: bytes) -> bytes | None:
    """The name of the first element, if only a prologue comes before it."""
    root = XML_ROOT.match(_as_ascii(body))
    return root[1] if root else None


def _by_xml_root(head: bytes) -> str | None:
    root = XML_ROOT.match(head)
    if root is None:
        return None
    if root[1] == b"html" and b"http://www.w3.org/1999/xhtml" in root[2]:
        return XHTML
    return BY_XML_ROOT.get(root[1])


def _labelled_html(head: bytes, url: str, role: Role) -> str:
    """Server-side scripts send text/html unless told otherwise, whatever they print."""
    start = head.lstrip()
    if start.startswith((b"<?xml", b"<rss")) and (found := _by_xml_root(head)) not in (None, XHTML, SVG):
        return found or HTML
    if role & Role.DATA and not role & (Role.LINK | Role.FRAME) and not WHOLE_PAGE.search(head):
        return JSON if JSON_START.match(start) else FRAGMENT
    if start.startswith(b"<") or not role & (Role.ASSET | Role.GUESS):
        return HTML
    return BY_EXTENSION.get(split(url).extension, HTML)


def _labelled_vaguely(declared: str, head: bytes, url: str) -> str:
    extension = split(url).extension
    if extension in BY_EXTENSION and not binary_type(head):
        return BY_EXTENSION[extension]
    if declared:
        return SVG if extension == "svg" and _by_xml_root(head) == SVG else declared
    found = _by_xml_root(head)
    is_xml = head.lstrip().startswith(b"<?xml")
    if found and (found != XHTML or extension == "xhtml"):
        return found
    if found or HTML_START.match(head) or extension in ("html", "htm"):
        return HTML
    return "application/xml" if is_xml else TEXT
