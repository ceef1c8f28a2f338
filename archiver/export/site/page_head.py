"""What a page tells search engines about itself."""

import re
from typing import NamedTuple

from archiver.documents.html_scanner import scan
from archiver.model.records import Headers

NOINDEX = re.compile(r"(?:^|[\s,])(?:noindex|none)(?:$|[\s,])", re.IGNORECASE)
# A directive after a crawler's name is for that crawler alone.
FOR_ONE_CRAWLER = re.compile(r"\s*(?!max-|unavailable_after)[\w-]+\s*:", re.IGNORECASE)
SITEMAP_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:Z|[+-]\d\d:\d\d))?", re.ASCII)


class PageHead(NamedTuple):
    is_noindex: bool
    canonical: str
    modified: str  # in a sitemap's format, or empty


def read_head(body: bytes, headers: Headers) -> PageHead:
    """Read an exported page, which is UTF-8, and the headers that it first came with."""
    sent = (value for name, value in headers if name.lower() == "x-robots-tag")
    directives = [value for value in sent if not FOR_ONE_CRAWLER.match(value)]
    canonical = modified = ""
    for tag in scan(body.partition(b"<body")[0].decode(errors="replace")):
        if tag.name == "link" and "canonical" in tag.words("rel"):
            canonical = canonical or tag.get("href").strip()
        elif tag.name == "meta" and tag.get("name").lower() == "robots":
            directives.append(tag.get("content"))
        elif tag.name == "meta" and tag.get("property") == "article:modified_time":
            modified = "".join(SITEMAP_DATE.findall(tag.get("content"))[:1])
    return PageHead(any(map(NOINDEX.search, directives)), canonical, modified)
