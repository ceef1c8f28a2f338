"""The sitemap and robots.txt of an exported site."""

import re
from collections.abc import Iterator
from html import escape
from itertools import chain, count, islice
from pathlib import Path

from archiver import documents
from archiver.export.addresses import Addresses
from archiver.export.base import Base
from archiver.export.contents import Contents
from archiver.export.tokens import Tokens
from archiver.model.site import Site
from archiver.offline.atomic import write_lines
from archiver.store import probes
from archiver.store.store import Store

SITEMAP, ROBOTS = "sitemap.xml", "robots.txt"
MOST_URLS = 50_000  # in one sitemap, by its protocol
NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
ROBOTS_RULE = re.compile(r"\s*(user-agent|allow|disallow|crawl-delay)\s*:\s*([^#]*)", re.IGNORECASE)


def write_sitemap(contents: Contents, site: Site, addresses: Addresses, folder: Path) -> None:
    """One sitemap or, for a large site, an index of several."""
    base = addresses.base
    pages = (
        base.origin + addresses.of_file(path)
        for path, capture, _ in contents.files()
        if site.owns(capture.url) and documents.is_page(capture.media_type) and path != "404.html"
    )
    parts: list[str] = []
    for number in count(1):
        first = list(islice(pages, 1))
        if parts and not first:
            break
        parts.append(f"sitemap-part-{number}.xml")
        write_lines(folder / parts[-1], _listing("urlset", "url", chain(first, islice(pages, MOST_URLS - 1))))
    if len(parts) == 1:
        (folder / parts[0]).replace(folder / SITEMAP)
    else:
        write_lines(
            folder / SITEMAP, _listing("sitemapindex", "sitemap", (base.url + part for part in parts))
        )


def write_robots(store: Store, base: Base, tokens: Tokens, folder: Path) -> None:
    """Write robots.txt with the old site's rules, so that what was closed to crawlers stays closed."""
    # Without its token, a rule would be about other pages.
    rules = [rule for rule in _old_rules(store, base) if tokens.out_of(rule.encode()) == rule.encode()]
    rules = rules or ["User-agent: *", "Disallow:"]
    write_lines(folder / ROBOTS, [*rules, "", f"Sitemap: {base.url}{SITEMAP}"])


def _listing(root: str, item: str, urls: Iterator[str]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield f'<{root} xmlns="{NAMESPACE}">'
    yield from (f"<{item}><loc>{escape(url)}</loc></{item}>" for url in urls)
    yield f"</{root}>"


def _old_rules(store: Store, base: Base) -> Iterator[str]:
    probe = store.probes.get(probes.ROBOTS)
    text = probe.body.decode("utf-8-sig", errors="replace") if probe and probe.status == 200 else ""
    for line in text.splitlines():
        if rule := ROBOTS_RULE.match(line):
            value = rule[2].strip()
            moved = base.path + value[1:] if value.startswith("/") else value
            yield f"{rule[1].capitalize()}: {moved}".rstrip()
