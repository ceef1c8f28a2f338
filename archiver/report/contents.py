"""What the report on one archive says. Every list has a bound, except the pages of the site tree."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar
from urllib.parse import unquote

from archiver.export.records import Redirect, redirects_in
from archiver.model.progress import Problem
from archiver.model.records import State
from archiver.pathmap import href
from archiver.report import charts
from archiver.report.verdict import Verdict, verdict_on
from archiver.search.links import Orphan, Target, orphans_in, targets
from archiver.store import overview, status
from archiver.store.graph import Graph
from archiver.store.overview import ListedPage, Skipped, TypeTotal
from archiver.store.pages import SavedPage, pages_by_id, saved_pages
from archiver.store.runs import Change, Run
from archiver.store.store import Store

T = TypeVar("T")
MOST_ROWS = 500
MOST_EXAMPLES = 50
PAGES_A_LINK = 5
LONGEST_TITLE = 120
MOST_SCREENSHOTS = 48
SCREENSHOT_BYTES = 6_000_000


@dataclass(frozen=True, slots=True)
class Sample(Generic[T]):
    """The first items of a list."""

    items: Sequence[T]
    total: int


class Screenshot(NamedTuple):
    page: ListedPage
    source: str  # a data: URL


@dataclass(frozen=True, slots=True)
class Contents:
    origin: str  # left off the URLs that begin with it
    verdict: Verdict
    entry: str | None  # the start page's file
    paths: dict[str, str | None]  # each page's file, by its URL
    size: int
    passes: list[charts.Column]
    types: list[TypeTotal]
    answers: list[charts.StatusCount]
    failed: Sample[Target]
    dead: Sample[Target]
    redirects: Sample[Redirect]
    orphans: Sample[Orphan]
    hosts: dict[str, int]
    skipped: dict[str, Sample[Skipped]]
    unread: tuple[Problem, ...]
    locked: tuple[str, ...]
    update: Run | None
    changes: dict[Change, Sample[ListedPage]]
    screenshots: Sample[Screenshot]
    tree: list[tuple[str, str, str]]  # each page's address, title and href


def contents_of(store: Store) -> Contents:
    graph, site = Graph(store), store.metadata.site
    origin = site.origin if site else ""
    broken = targets(graph, graph.broken(), PAGES_A_LINK)
    broken = tuple(sorted(broken, key=lambda target: -target.link_count))
    update = next((run for run in reversed(store.runs.all()) if run.is_update), None)
    pages, start = list(saved_pages(store)), start_page(store, graph)
    return Contents(
        origin=origin,
        verdict=verdict_on(store),
        entry=start.path if start else None,
        paths={page.url: page.path for page in pages},
        size=store.files.total_size(),
        passes=charts.pass_columns(overview.all_passes(store)),
        types=charts.largest_types(overview.type_totals(store)),
        answers=charts.answers(overview.status_counts(store)),
        failed=_sample([target for target in broken if target.state == State.FAILED]),
        dead=_sample([target for target in broken if target.state == State.DEAD]),
        redirects=_sample(redirects_in(graph)),
        orphans=_sample(orphans_in(store, graph)),
        hosts=status.outside_hosts(store),
        skipped=_skipped(store),
        unread=status.refused_as_input(store),
        locked=status.locked_posts(store),
        update=update,
        changes=_changes(store, update) if update else {},
        screenshots=Sample(screenshots_of(store, MOST_SCREENSHOTS), overview.count_screenshots(store)),
        tree=sorted(
            (short(page.url, origin), page.title[:LONGEST_TITLE], href(page.path or "")) for page in pages
        ),
    )


def start_page(store: Store, graph: Graph) -> SavedPage | None:
    return min(pages_by_id(store, graph.starts()).values(), default=None)


def short(url: str, origin: str) -> str:
    """A URL as people read it: decoded, and without the site's own name."""
    return unquote(url.removeprefix(origin) if url.startswith(f"{origin}/") else url)


def screenshots_of(store: Store, most: int, most_bytes: int = SCREENSHOT_BYTES) -> list[Screenshot]:
    shown = []
    for page, picture in overview.screenshots(store, most):
        if len(picture) <= most_bytes:
            most_bytes -= len(picture)
            shown.append(Screenshot(page, f"data:image/jpeg;base64,{base64.b64encode(picture).decode()}"))
    return shown


def _sample(items: Sequence[T]) -> Sample[T]:
    return Sample(items[:MOST_ROWS], len(items))


def _skipped(store: Store) -> dict[str, Sample[Skipped]]:
    counts = sorted(status.skipped_by_rule(store).items(), key=lambda item: -item[1])
    return {rule: Sample(overview.skipped_for(store, rule, MOST_EXAMPLES), total) for rule, total in counts}


def _changes(store: Store, run: Run) -> dict[Change, Sample[ListedPage]]:
    counts = status.change_counts(store, run)
    return {
        kind: Sample(overview.changed_in(store, run, kind, MOST_ROWS), counts[kind])
        for kind in Change
        if counts[kind]
    }
