"""Sitemaps: XML, indexes, feeds and plain lists, gzipped or not.

They are scanned, not parsed: real ones often hold a stray `&` or a PHP warning, which would stop an XML
parser, and a scanner has no entities to expand.
"""

import gzip
import io
import re
import zlib
from datetime import UTC, datetime

from archiver import limits
from archiver.documents.charset import decode
from archiver.documents.html_scanner import unescape
from archiver.documents.model import Document, Sitemap
from archiver.regexes import regex
from archiver.urls import SCHEMES, join

ROOT = regex(r"<((?:[\w-]{1,30}:)?)(urlset|sitemapindex|rss|feed)[\s>]")
CONTENT = r"(?:\s*+<!\[CDATA\[([^<]*?)\]\]>|([^<]*+))"
FEED_LINK = regex(rf"""<link>{CONTENT}|<link(?![^<>]*\brel=["'](?!alternate))[^<>]*\bhref=["']([^"'<]*)""")
UNKNOWN_ENTITY = regex(r"&(?!(?:amp|lt|gt|quot|apos);)[\w.-]+;")
PARTIAL_DATE = regex(r"\d{4}(-\d\d)?")
TOO_LARGE = f"larger than {limits.SITEMAP_BYTES // limits.MEBIBYTE} MiB"
CUT_SHORT = "it is cut short"
MOST_ENTRIES = 500_000  # ten times what the protocol allows


def read_sitemap(body: bytes, url: str) -> Sitemap:
    if body.startswith(b"\x1f\x8b"):
        try:
            with gzip.GzipFile(fileobj=io.BytesIO(body)) as stream:
                body = stream.read(limits.SITEMAP_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            return Sitemap(unparsed="damaged gzip data")
    if len(body) > limits.SITEMAP_BYTES:
        return Sitemap(unparsed=TOO_LARGE)
    text = decode(Document(body, url, "application/xml"))
    root = ROOT.search(text)
    if root is None:
        if text.lstrip().startswith("<"):
            return Sitemap(unparsed="not a sitemap")
        entries = _listed(text)
    elif root[2] in ("rss", "feed"):
        entries = {address_in(link[1], link[2] or link[3]): None for link in FEED_LINK.finditer(text)}
    else:
        entries = _located(text, root[1])
    unparsed = f"more than {MOST_ENTRIES:,} entries" if len(entries) >= MOST_ENTRIES else None
    if root and _is_cut(text, root):
        unparsed = unparsed or CUT_SHORT
    if root and "<!ENTITY" in text[: root.start()]:
        unparsed = "it declares XML entities, which are not expanded"
    pages = {
        found.partition("#")[0]: date
        for address, date in entries.items()
        if address and (found := join(url, address))
    }
    if root and root[2] == "sitemapindex":
        return Sitemap(sitemaps=tuple(pages), unparsed=unparsed)
    return Sitemap(tuple(pages.items()), unparsed=unparsed)


def _is_cut(text: str, root: re.Match[str]) -> bool:
    is_empty_element = text[root.start() :].partition(">")[0].endswith("/")
    return not is_empty_element and f"</{root[1]}{root[2]}" not in text


def _listed(text: str) -> dict[str, float | None]:
    entries: dict[str, float | None] = {}
    for line in io.StringIO(text, newline=None):
        if line.strip().lower().startswith(SCHEMES) and len(entries) < MOST_ENTRIES:
            entries[line.strip()] = None
    return entries


def _located(text: str, prefix: str) -> dict[str, float | None]:
    """Only elements with the root's prefix count: `image:loc` names no page."""
    element = re.compile(
        rf"<!--.*?(?:-->|\Z)|<{prefix}(url|sitemap|loc|lastmod)(?:\s[^<>]*+)?>{CONTENT}", re.S
    )
    entries: dict[str, float | None] = {}
    address, date = "", None
    for found in element.finditer(text):
        if found[1] == "loc":
            address = address_in(found[2], found[3])
        elif found[1] == "lastmod":
            date = timestamp((found[2] or found[3] or "").strip())
        elif found[1]:
            address, date = "", None
        if address:
            entries[address] = date
        if len(entries) >= MOST_ENTRIES:
            break
    return entries


def address_in(cdata: str | None, text: str | None) -> str:
    if cdata is not None:
        return cdata.strip()
    return "" if not text or UNKNOWN_ENTITY.search(text) else unescape(text.strip())


def timestamp(text: str) -> float | None:
    if PARTIAL_DATE.fullmatch(text):
        text = f"{text}-01-01"[:10]
    try:
        moment = datetime.fromisoformat(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None
