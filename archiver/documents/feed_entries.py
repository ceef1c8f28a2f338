"""The entries of an RSS or Atom feed, with their dates. Like sitemaps, feeds are scanned and not parsed."""

import re
import zlib
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from archiver.documents.charset import decode
from archiver.documents.model import Document
from archiver.documents.sitemap import FEED_LINK, address_in, timestamp
from archiver.regexes import regex
from archiver.urls import join

FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
ENTRY = regex(r"<(item|entry)[\s>](?:<!\[CDATA\[.*?(?:\]\]>|\Z)|(?!</\1>).)*+", re.DOTALL)
# An entry's text may quote any markup.
QUOTED = regex(
    r"<(content(?::encoded)?|description|summary|source)(?:\s[^<>]*+)?(?<!/)>.*?(?:</\1>|\Z)", re.S
)
UPDATED = regex(r"<(?:atom:|a10:)?updated>([^<]*)|<dcterms:modified>([^<]*)")
PUBLISHED = regex(r"<(?:pubDate|published|dc:date)>([^<]*)")


class FeedEntry(NamedTuple):
    url: str
    published: float | None
    updated: float | None  # plain RSS has no such date, so it cannot tell of edits
    checksum: int  # of all that the feed says of it


def read_entries(feed: Document) -> list[FeedEntry]:
    entries = []
    for entry in ENTRY.finditer(decode(feed)):
        fields = QUOTED.sub("", entry[0])
        link = FEED_LINK.search(fields) or FEED_LINK.search(entry[0])
        address = link and address_in(link[1], link[2] or link[3])
        if address and (url := join(feed.url, address)):
            published, updated = (_date(pattern.search(fields)) for pattern in (PUBLISHED, UPDATED))
            checksum = zlib.crc32(entry[0].encode(errors="replace"))
            entries.append(FeedEntry(url.partition("#")[0], published, updated, checksum))
    return entries


def _date(found: re.Match[str] | None) -> float | None:
    text = "".join(found.groups("")).strip() if found else ""
    return timestamp(text) or mail_date(text)


def mail_date(text: str) -> float | None:
    """The time in a date such as "Fri, 25 Dec 2020 10:00:00 +0100", as RSS and HTTP write it."""
    try:
        moment = parsedate_to_datetime(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None
