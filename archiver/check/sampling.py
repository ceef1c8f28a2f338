"""Grouping the saved pages by template, and choosing the pages to try."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from typing import TypeVar

from selectolax.lexbor import LexborHTMLParser

from archiver import documents
from archiver.documents.outlines import Outline, are_alike, outline, tree_of
from archiver.offline.damage import naming_damage
from archiver.processing.rewrite import stored_document
from archiver.store.pages import SavedPage, contents, saved_pages
from archiver.store.store import Store
from archiver.urls import split

T = TypeVar("T")

MOST_READ = 600  # pages, to find the templates; the others are read only when they are needed
MOST_TEMPLATES = 10
MOST_UNUSUAL = 6
MOST_OUTLINES = 300
WORKING_PARTS = "button, select, details, video, audio, iframe, canvas, object, input[type=search], [onclick]"


@dataclass(eq=False)
class Template:
    """Pages that have much the same outline."""

    outline: Outline
    pages: list[SavedPage] = field(default_factory=list)


class Templates:
    """The templates of an archive's pages."""

    def __init__(self, store: Store, front_page: str | None) -> None:
        self._store = store
        by_path: dict[str, SavedPage] = {}  # URLs with equal bodies, such as / and /index.html, share a file
        for page in saved_pages(store):
            if page.path and not page.is_gone and (page.path not in by_path or page.url == front_page):
                by_path[page.path] = page
        self._front = next((page for page in by_path.values() if page.url == front_page), None)
        self._unread = _varied(list(by_path.values()), self._front)
        self._parts: dict[str, frozenset[str]] = {}
        self._of: dict[str, Template] = {}
        self.all: list[Template] = []
        self._read(islice(self._unread, MOST_READ))

    def of(self, url: str) -> Template:
        return self._of[url]

    def read_the_rest(self) -> None:
        self._read(self._unread, keeps_parts=False)

    def samples(self, each: int | None) -> list[SavedPage]:
        """The front page, `each` pages of the largest templates, and pages with parts that those lack."""
        if each is None:
            self.read_the_rest()
        largest = sorted(
            self.all, key=lambda template: (self._front not in template.pages[:1], -len(template.pages))
        )
        if each is None:
            return [page for template in largest for page in template.pages]
        chosen: list[SavedPage] = []
        covered: set[str] = set()

        def take(page: SavedPage) -> None:
            chosen.append(page)
            covered.update(self._parts[page.url])

        def new_parts(page: SavedPage) -> int:
            return len(self._parts[page.url] - covered)

        for turn in range(each):
            for template in largest[:MOST_TEMPLATES]:
                # Among equals the newest is taken, as an update may have added it since the last check.
                rest = sorted(set(template.pages) - set(chosen), key=lambda page: -page.id)
                if self._front in rest:
                    take(template.pages[0])
                elif rest and turn == (self._front in template.pages[:1]):
                    take(self._most_usual(rest))
                elif rest:
                    take(max(rest, key=new_parts))
        for _ in range(MOST_UNUSUAL):
            unusual = max(
                (page for template in largest for page in template.pages), key=new_parts, default=None
            )
            if unusual and new_parts(unusual):
                take(unusual)
        return chosen

    def _most_usual(self, pages: list[SavedPage]) -> SavedPage:
        counts = Counter(self._parts[page.url] for page in pages)
        return max(pages, key=lambda page: counts[self._parts[page.url]])

    def _read(self, pages: Iterable[SavedPage], *, keeps_parts: bool = True) -> None:
        for page in pages:
            with naming_damage(self._store):
                markup = documents.decode(stored_document(contents(self._store, [page.id])[0]))
            tree = tree_of(markup)
            own = outline(tree)
            template = next((t for t in self.all[:MOST_OUTLINES] if are_alike(own, t.outline)), None)
            if template is None:
                self.all.append(template := Template(own))
            template.pages.append(page)
            self._of[page.url] = template
            if keeps_parts:
                self._parts[page.url] = _parts(tree)


def spread(items: Sequence[T]) -> list[T]:
    """The items in an order whose every beginning is spread over them all: last, first, middle, and so on."""
    bits = len(items).bit_length()
    order = sorted(range(len(items) - 1), key=lambda index: f"{index:0{bits}b}"[::-1])
    return [*items[-1:], *(items[index] for index in order)]


def _varied(pages: list[SavedPage], front: SavedPage | None) -> Iterator[SavedPage]:
    """The pages, taking turns among the shapes of their addresses, so that rare templates come early."""
    by_shape: defaultdict[object, list[SavedPage]] = defaultdict(list)
    for page in pages:
        if page is not front:
            parts = split(page.url)
            folders = re.sub(r"\d+", "0", parts.path).strip("/").split("/")[:-1]
            keys = re.sub(r"=[^&]*", "", parts.query)
            by_shape[parts.host, len(folders), *folders[:1], parts.extension, keys].append(page)
    turns = zip_longest(*map(spread, by_shape.values()))
    return filter(None, chain([front], chain.from_iterable(turns)))


def _parts(tree: LexborHTMLParser) -> frozenset[str]:
    """What in a page can go wrong in ways of its own: its scripts, its controls and its players."""
    scripts = (s.attributes.get("src") or s.text().strip()[:30] for s in tree.css("script:not([type*=json])"))
    parts = (
        f"{e.tag}.{(e.attributes.get('class') or '').partition(' ')[0]}" for e in tree.css(WORKING_PARTS)
    )
    names = (name.partition("?")[0].rpartition("/")[2] for name in scripts)
    return frozenset(re.sub(r"\d+", "", part) for part in chain(names, parts))
