"""Going through a template's other pages, where each turns out to need a file of its own."""

import logging
from collections.abc import Awaitable, Callable, Collection, Sequence

from archiver.check.model import PREFETCH, Miss
from archiver.check.sampling import Templates, spread
from archiver.check.trials import Report, Trials
from archiver.store import observed
from archiver.store.pages import SavedPage
from archiver.store.store import Store
from archiver.urls import split

logger = logging.getLogger(__name__)
PROBED_AT_ONCE = 6
ENOUGH = 2  # pages with files of their own, to go through all

EachPage = Callable[[Sequence[SavedPage], Callable[[SavedPage], Awaitable[Report]]], Awaitable[list[Report]]]


async def sweep(
    store: Store, templates: Templates, trials: Trials, samples: Collection[Report], each: EachPage
) -> list[Report]:
    """The reports of further pages. Call it before mending, while every page still lacks its files."""
    seen = {miss.url for report in samples for miss in report.wanted}
    # A router loads a page's file while another page is showing, which may be of another template.
    has_router = any(report.has_router for report in samples)
    tried = {report.page for report in samples}
    suspects = {
        template
        for template in templates.all
        if _may_need_own_files([report for report in samples if templates.of(report.page) is template])
    }
    reports: list[Report] = []

    async def count_own(pages: Sequence[SavedPage]) -> int:
        linking = observed.linking_pages(store, [page.id for page in pages]) if has_router and pages else {}
        tried.update(page.url for page in pages)
        own = 0
        for report in await each(pages, lambda page: trials.for_its_files(page.url, linking.get(page.id))):
            own += any(miss.url not in seen or _is_named_after(miss, report.page) for miss in report.wanted)
            seen.update(miss.url for miss in report.wanted)
            reports.append(report)
        return own

    for template in templates.all:  # reading the rest may add to these
        if template not in suspects and not (has_router and suspects):
            continue
        own, found = 0, 1
        while found and own < ENOUGH:
            untried = spread([page for page in template.pages if page.url not in tried])
            found = await count_own(untried[:PROBED_AT_ONCE])
            own += found
        if own >= ENOUGH:
            logger.info("Pages like %s each need a file of their own", template.pages[0].url)
            templates.read_the_rest()
            await count_own([page for page in template.pages if page.url not in tried])
    return reports


def _may_need_own_files(reports: Sequence[Report]) -> bool:
    """False if a template's samples lack the same files, and none of those is loaded for another page."""
    wanted = [frozenset(miss.url for miss in report.wanted) for report in reports]
    is_ahead = any(miss.request.type == PREFETCH for report in reports for miss in report.wanted)
    return any(wanted) and (len(wanted) == 1 or len(set(wanted)) > 1 or is_ahead)


def _is_named_after(miss: Miss, page: str) -> bool:
    """Such a file is the page's own, even if another page has already asked for it ahead of time."""
    names = split(page).path.removesuffix("index.html").strip("/").rpartition("/")[2].partition(".")[0]
    return len(names) > 2 and names.lower() in split(miss.url).target.lower()
