"""`--check`: a check at the end of a crawl, whose result joins the crawl's summary."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from archiver.check.checking import check
from archiver.check.options import CHECK_OPTIONS, USUAL_PAGES
from archiver.crawl.summary import summarise
from archiver.errors import UsageError
from archiver.model.progress import Ending, Summary, Watcher
from archiver.render.browser import find_browser
from archiver.settings import Settings
from archiver.store.folder import open_for_reading
from archiver.store.pages import count_pages


def refuse_if_impossible(given: Settings) -> None:
    """Raise before the crawl what would keep its check from starting."""
    if given.update.dry_run:
        raise UsageError("--dry-run writes no copy, so it cannot go with --check.")
    find_browser(given.render.browser, "A check")


async def checked(
    summary: Summary, folder: Path, options: Mapping[str, object], plugins: Sequence[object], watcher: Watcher
) -> Summary:
    if summary.ending not in (Ending.FINISHED, Ending.LIMIT):
        return _unchecked(summary, "the crawl stopped early")
    with open_for_reading(folder) as store:
        if not count_pages(store):
            return _unchecked(summary, "it has no page")
    own = {name: value for name, value in options.items() if name in CHECK_OPTIONS}
    found = await check(
        folder, pages=USUAL_PAGES, offline=False, options=own, plugins=plugins, progress=watcher.checking
    )
    with open_for_reading(folder) as store:
        now = summarise(store, None, summary.ending, summary.reason)
    return replace(
        summary,
        check=found,
        status=now.status,
        outlook=now.outlook,
        failures=now.failures,
        mirror_bytes=now.mirror_bytes,
        state_bytes=now.state_bytes,
    )


def _unchecked(summary: Summary, why: str) -> Summary:
    return replace(summary, notices=(*summary.notices, f"No browser tried the copy, because {why}."))
