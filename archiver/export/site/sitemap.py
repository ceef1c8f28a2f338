"""The sitemap and robots.txt of an exported site."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from html import escape
from itertools import chain, count, islice
from pathlib import Path
from urllib.parse import unquote

from archiver import documents, pathmap
from archiver.export.addresses import Addresses
from archiver.export.base import Base
from archiver.export.contents import Contents
from archiver.export.hosts.host import NOT_FOUND_PAGE, StaticHost
from archiver.export.redirect_pages import is_safe
from archiver.export.redirect_rules import RulePlanner
from archiver.export.site.page_head import read_head
from archiver.export.tokens import Tokens
from archiver.export.unlinked import old_sitemaps
from archiver.model.outcome import Capture
from archiver.model.records import decoded_headers
from archiver.model.site import Site
from archiver.offline.atomic import new_file, write_lines
from archiver.store import forwards, probes
from archiver.store.site_plan import HostRule
from archiver.store.store import Store
from archiver.urls import join, split

SITEMAP, ROBOTS = "sitemap.xml", "robots.txt"
MOST_URLS = 50_000  # in one sitemap, by its protocol
LISTED, LASTMOD = "listed", "lastmod"  # topics of the plan's notes: a page's own date, and its old sitemap's
LATEST_DATE = datetime(9999, 1, 1, tzinfo=UTC).timestamp()
OLD_NAME = re.compile(r"(?!sitemap-part-).*\.xml")
NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
ROBOTS_RULE = re.compile(r"\s*(user-agent|allow|disallow|crawl-delay)\s*:\s*([^#]*)", re.IGNORECASE)


class NewSitemap:
    """The sitemap of an exported site. It is shown each page as that is written."""

    def __init__(self, store: Store, site: Site, contents: Contents, addresses: Addresses) -> None:
        self._store, self._site, self._contents, self._addresses = store, site, contents, addresses
        self._plan, self._base = addresses.plan, addresses.base
        self._pointers: list[str] = []  # the files that stand in for old sitemaps
        self._listed = self._left_out = 0

    def keep_old_addresses(self, planner: RulePlanner, host: StaticHost) -> None:
        """Give each a rule or, as search engines follow no forwarding page, a file that names the new one."""
        for target in old_sitemaps(self._store, self._site, self._contents):
            path, _, query = (self._base.path + target[1:]).partition("?")
            rule, name = HostRule(path, query, self._base.path + SITEMAP), self._base.file_at(path)
            if not query and self._plan.holder(name):
                continue
            may_be_file = (
                not query and OLD_NAME.fullmatch(name) and is_safe(name) and self._plan.is_free(name)
            )
            if may_be_file and not host.can_hold(rule):
                self._plan.claim(name)
                self._pointers.append(name)
            else:
                planner.add(rule)

    def offer(self, path: str, capture: Capture, body: bytes) -> None:
        """List an exported page, unless it asks search engines to pass it over."""
        if not self._site.owns(capture.url) or path == NOT_FOUND_PAGE:
            return
        url = self._base.origin + self._addresses.of_file(path)
        head = read_head(body, decoded_headers(capture.headers))
        canonical = head.canonical and join(url, head.canonical)
        if head.is_noindex or (canonical and _spelling(canonical) != _spelling(url)):
            self._left_out += 1
        else:
            self._listed += 1
            self._plan.note(LISTED, path, head.modified)

    def write(self, folder: Path) -> None:
        """One sitemap or, for a large site, an index of several."""
        self._note_old_dates()
        entries = self._entries()
        parts: list[str] = []
        for number in count(1):
            first = list(islice(entries, 1))
            if parts and not first:
                break
            parts.append(f"sitemap-part-{number}.xml")
            write_lines(
                folder / parts[-1], _listing("urlset", "url", chain(first, islice(entries, MOST_URLS - 1)))
            )
        if len(parts) == 1:
            (folder / parts[0]).replace(folder / SITEMAP)
        names = parts if len(parts) > 1 else [SITEMAP]
        for index in (*self._pointers, *([SITEMAP] if len(parts) > 1 else [])):
            listed = ((self._base.url + name, "") for name in names)
            write_lines(new_file(folder, index), _listing("sitemapindex", "sitemap", listed))

    def notices(self) -> Iterator[str]:
        if self._left_out and not self._listed:
            yield "The sitemap is empty: every page says noindex, or names another address as canonical."

    def _entries(self) -> Iterator[tuple[str, str]]:
        for path, *_ in self._contents.files():
            if (modified := self._plan.noted(LISTED, path)) is not None:
                lastmod = self._plan.noted(LASTMOD, pathmap.href(path)) or modified
                yield self._base.origin + self._addresses.of_file(path), lastmod

    def _note_old_dates(self) -> None:
        for url in self._store.probes.sitemap_urls():
            probe = self._store.probes.get(probes.SITEMAP + url)
            for page, seconds in documents.read_sitemap(probe.body, probe.url).pages if probe else ():
                file = seconds and forwards.link_target_of(self._store.db, self._site.canonical(page))
                if file and seconds and 0 < seconds < LATEST_DATE:
                    date = (
                        datetime.fromtimestamp(int(seconds), UTC).isoformat().removesuffix("T00:00:00+00:00")
                    )
                    self._plan.note(LASTMOD, self._contents.link_target(file), date)


def _spelling(url: str) -> str:
    """The same text for the ways in which one page's address is written."""
    parts = split(url)
    return unquote(f"{parts.host}{parts.path.removesuffix(pathmap.FRONT_PAGE).rstrip('/')}?{parts.query}")


def write_robots(store: Store, base: Base, tokens: Tokens, folder: Path) -> None:
    """Write robots.txt with the old site's rules, so that what was closed to crawlers stays closed."""
    # Without its token, a rule would be about other pages.
    rules = [rule for rule in _old_rules(store, base) if tokens.out_of(rule.encode()) == rule.encode()]
    rules = rules or ["User-agent: *", "Disallow:"]
    write_lines(folder / ROBOTS, [*rules, "", f"Sitemap: {base.url}{SITEMAP}"])


def _listing(root: str, item: str, entries: Iterator[tuple[str, str]]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield f'<{root} xmlns="{NAMESPACE}">'
    for url, date in entries:
        lastmod = date and f"<lastmod>{date}</lastmod>"
        yield f"<{item}><loc>{escape(url)}</loc>{lastmod}</{item}>"
    yield f"</{root}>"


def _old_rules(store: Store, base: Base) -> Iterator[str]:
    probe = store.probes.get(probes.ROBOTS)
    text = probe.body.decode("utf-8-sig", errors="replace") if probe and probe.status == 200 else ""
    for line in text.splitlines():
        if rule := ROBOTS_RULE.match(line):
            value = rule[2].strip()
            moved = base.path + value[1:] if value.startswith("/") else value
            yield f"{rule[1].capitalize()}: {moved}".rstrip()
