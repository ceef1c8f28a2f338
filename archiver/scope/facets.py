"""Query keys that multiply a site's pages: a shop's filters, or a tool that every page links to."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from archiver.model.records import Role
from archiver.model.site import Link
from archiver.regexes import regex
from archiver.scope.traps import CHOICE_SEPARATOR

FREE_COMBINATIONS = 50  # for each listing
COMBINATIONS_PER_FIND = 200  # more, each time that one shows what no other page of the listing did
REASON = "it only combines filters that are saved one by one"
# These keys choose a page or a part of a list. They do not narrow it.
PAGING_KEY = regex(r"p|pg|page(d|no|num|_?number)?|(limit)?start|offset|from|product-page", re.I)
PLACE_KEY = regex(r"id|title|lang(uage)?|locale|hl", re.I)
PAGING_PATH = regex(r"page/\d+/?$")
QUOTED_ADDRESS = regex(r"[/?]|%2F|%3F|.{40}")  # perhaps encoded, which makes it long
VARIANTS_BEFORE_WARNING = 40
REPEATS_BEFORE_WARNING = 8  # of one value, on different pages; an id has a new value each time
MOST_WARNINGS = 5
MOST_LISTINGS, MOST_CHOICES, MOST_REMEMBERED = 2000, 500, 200_000
LINK = Role.LINK.value

Choice = tuple[str, str]


class Query(NamedTuple):
    """A URL as a listing and the choices that are made in it."""

    listing: str
    choices: tuple[Choice, ...]
    is_paged: bool

    @classmethod
    def of(cls, url: str) -> "Query":
        address, _, query = url.partition("?")
        listing = PAGING_PATH.sub("", address)
        choices, is_paged = [], listing != address
        for key, _, value in (pair.partition("=") for pair in query.split("&")):
            if PAGING_KEY.fullmatch(key):
                is_paged = True
            else:
                choices += [(key, choice) for choice in CHOICE_SEPARATOR.split(value) if choice]
        return cls(listing, tuple(choices), is_paged)


@dataclass(slots=True)
class _Listing:
    allowance: int
    # For each choice, the fewest choices that a page had which offered to add it. Filters are offered side by
    # side, so they share a level. A book's chapters and verses do not.
    levels: dict[Choice, int] = field(default_factory=dict)
    first_with: dict[Choice, tuple[Choice, ...]] = field(default_factory=dict)  # the first query seen
    followed: set[str] = field(default_factory=set)  # the URLs of combinations
    shown: set[int] = field(default_factory=set)  # hashes of the other pages that it links to
    is_paged: bool = False

    def combines(self, choices: Sequence[Choice]) -> bool:
        levels = [self.levels[choice] for choice in set(choices) if choice in self.levels]
        return len(set(levels)) < len(levels)

    def subject_of(self, query: Query) -> tuple[object, ...]:
        """What a link leads to, less the filters and any return address that it carries along."""
        kept = (choice for choice in query.choices if choice not in self.levels)
        return query.listing, *(choice for choice in kept if not QUOTED_ADDRESS.search(choice[1]))


class FacetGuard:
    """The watcher of a run's query keys. It cuts only links that combine filters, never those to products."""

    def __init__(self, *, is_update: bool = False) -> None:
        # An update visits the combinations that are saved. It must not add as many again each night.
        self._allowance = 0 if is_update else FREE_COMBINATIONS
        self._listings: dict[str, _Listing] = {}
        self._remembered = 0
        self._offered: dict[str, Choice] = {}  # by URL, what it adds to the page that links to it
        self._variants: Counter[str] = Counter()
        self._repeats: Counter[Choice] = Counter()
        self._warned: set[str] = set()

    def needless(self, url: str, links: Sequence[Link]) -> set[str]:
        """Take note of a visited page, and give those of its links that are not worth following."""
        queries = {link.url: Query.of(link.url) for link in links if "?" in link.url and link.roles & LINK}
        if not queries:
            return set()
        self._remembered += len(queries)
        self._limit_memory()
        page = Query.of(url)
        self._note_offers(page, queries)
        if listing := self._listings.get(page.listing):
            self._note_finds(listing, page, links, queries)
        return {target for target, query in queries.items() if not self._is_followed(target, query)}

    def warning(self, url: str) -> str | None:
        """What to tell the user, if this visited page is one too many of those that one key makes."""
        choice = self._offered.pop(url, None)
        if choice is None or choice[0] in self._warned or len(self._warned) >= MOST_WARNINGS:
            return None
        key = choice[0]
        self._variants[key] += 1
        self._repeats[choice] += 1
        if self._variants[key] < VARIANTS_BEFORE_WARNING or self._repeats[choice] < REPEATS_BEFORE_WARNING:
            return None
        self._warned.add(key)
        pattern = shlex.quote(f"re:[?&]{re.escape(key)}=")
        return (
            f'The query key "{key}" multiplies the pages: {self._variants[key]} so far, such as {url}. '
            f"If they only repeat others, stop the run and resume it with --exclude {pattern}"
        )

    def _note_offers(self, page: Query, queries: dict[str, Query]) -> None:
        own = set(page.choices)
        for url, query in queries.items():
            if query.listing != page.listing or not own < set(query.choices):
                continue
            # Of two keys that come together, such as `sort` and `order`, the first stands for both.
            added = next(choice for choice in query.choices if choice not in own)
            self._offered.setdefault(url, added)
            if not PLACE_KEY.fullmatch(added[0]):
                levels = self._listings.setdefault(page.listing, _Listing(self._allowance)).levels
                levels[added] = min(len(own), levels.get(added, len(own)))

    def _note_finds(
        self, listing: _Listing, page: Query, links: Sequence[Link], queries: dict[str, Query]
    ) -> None:
        """A list without further pages may show only its first items, and the rest only when narrowed."""
        pages = [queries.get(link.url) or Query.of(link.url) for link in links if link.roles & LINK]
        listing.is_paged |= any(query.is_paged and query.listing == page.listing for query in pages)
        if listing.is_paged:
            return
        finds = {hash(listing.subject_of(query)) for query in pages} - listing.shown
        listing.shown |= finds
        self._remembered += len(finds)
        if finds and listing.combines(page.choices) and self._allowance:
            listing.allowance = len(listing.followed) + COMBINATIONS_PER_FIND

    def _is_followed(self, url: str, query: Query) -> bool:
        listing = self._listings.get(query.listing)
        if listing is None:
            return True
        # A URL that brings a choice of its own, such as an article's number, is more than a combination.
        firsts = [listing.first_with.setdefault(choice, query.choices) for choice in query.choices]
        if query.choices in firsts or not listing.combines(query.choices):
            return True
        if len(listing.followed) < listing.allowance:
            listing.followed.add(url)
        return url in listing.followed

    def _limit_memory(self) -> None:
        if len(self._listings) > MOST_LISTINGS or self._remembered > MOST_REMEMBERED:
            in_use = [(name, listing) for name, listing in self._listings.items() if listing.followed]
            self._listings = dict(in_use[-MOST_LISTINGS // 2 :])
            for listing in self._listings.values():
                listing.shown.clear()
                listing.first_with.clear()
                listing.levels = dict(islice(listing.levels.items(), MOST_CHOICES))
            self._offered.clear()
            self._repeats.clear()
            self._remembered = 0
