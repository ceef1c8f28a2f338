"""The course of a check: try the samples, mend, and try again until nothing new turns up."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from archiver.check.controls import Controls
from archiver.check.judging import Finding
from archiver.check.live import LiveSite
from archiver.check.mending import Mender
from archiver.check.misses import TRY_AGAIN, Misses
from archiver.check.model import PAGE, PREFETCH, Miss, Why, Width
from archiver.check.places import Copy
from archiver.check.reader import Readers
from archiver.check.sampling import Templates
from archiver.check.sweeping import sweep
from archiver.check.trials import Report, Trials
from archiver.documents.scriptless import Scriptless
from archiver.mirror.mirror import saved_scriptless
from archiver.model.checks import Fault, FaultKind, Place
from archiver.model.site import Site
from archiver.store import observed
from archiver.store.checks import MOST_PICTURED_PAGES
from archiver.store.metadata import Key
from archiver.store.pages import SavedPage
from archiver.store.store import Store

logger = logging.getLogger(__name__)
MOST_MENDINGS = 4
MOST_REMOVALS = 3
OPENING = "opening it"


@dataclass(frozen=True, slots=True)
class Means:
    """What a check works with. Offline it has no live site and no mender."""

    readers: Readers
    tabs: int
    misses: Misses
    controls: Controls
    live: LiveSite | None
    mender: Mender | None
    progress: Callable[[int, int], None]


class Rounds:
    """The rounds of one check. Its reports are those of each page's last trial."""

    def __init__(
        self, store: Store, site: Site, templates: Templates, samples: list[SavedPage], means: Means
    ):
        self._store, self._site, self._templates, self._samples, self._means = (
            store,
            site,
            templates,
            samples,
            means,
        )
        self._pictured = {page.url for page in samples[:MOST_PICTURED_PAGES]}
        self._first_of_their_templates = {templates.of(page.url): page.url for page in reversed(samples)}
        self._done, self._total = (
            0,
            len(samples),
        )  # the trials away from the server are counted from the start
        self.served: dict[str, Report] = {}
        self.away: dict[str, Report] = {}
        self.swept: list[Report] = []
        self.mended: dict[str, None] = {}
        self.lost_scripts = Scriptless()

    async def run(self) -> None:
        await self._try_and_mend()
        await self._stop_departures()
        self._total -= len(self._samples)
        await self._try_away(self._samples)
        await self._remove_ruinous_scripts()

    def _trials(self) -> Trials:
        """Trials of the archive as it is now. A store caches the archive's metadata, so this one is new."""
        means, store = self._means, Store(self._store.db, self._store.folder)
        return Trials(means.readers, Copy(store, self._site), means.misses, means.controls, means.live)

    async def _each(
        self, pages: Sequence[SavedPage], attempt: Callable[[SavedPage], Awaitable[Report]]
    ) -> list[Report]:
        self._total += len(pages)
        waiting, reports = iter(pages), dict[str, Report]()

        async def work() -> None:
            for page in waiting:
                self._means.progress(self._done, self._total)
                reports[page.url] = await attempt(page)
                self._done += 1
                self._means.progress(self._done, self._total)

        workers = [asyncio.create_task(work()) for _ in range(self._means.tabs)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
        return [reports[page.url] for page in pages]

    async def _try_served(self, pages: Sequence[SavedPage]) -> list[Report]:
        trials, firsts = self._trials(), set(self._first_of_their_templates.values())

        def attempt(page: SavedPage) -> Awaitable[Report]:
            widths = list(Width) if page.url in firsts else [Width.DESKTOP]
            return trials.in_serve(page.url, widths, keeps_pictures=page.url in self._pictured)

        reports = await self._each(pages, attempt)
        self.served |= {report.page: report for report in reports}
        return reports

    async def _try_away(self, pages: Sequence[SavedPage]) -> None:
        trials = self._trials()
        reports = await self._each(pages, lambda page: trials.away(page.url, self.served[page.url].baseline))
        self.away |= {report.page: report for report in reports}

    async def _try_and_mend(self) -> None:
        means = self._means
        reports = await self._try_served(self._samples)
        if means.mender is None:
            return
        self.swept = await sweep(self._store, self._templates, self._trials(), reports, self._each)
        reports += self.swept
        for number in range(1, MOST_MENDINGS + 1):
            misses = [miss for report in reports for _, miss in report.misses if miss.link]
            if not misses:
                break
            lacked = [miss.url for miss in misses if not self._has_copy(miss.url)]
            if not await means.mender.fetch(misses) or number == MOST_MENDINGS:
                means.misses.obstacle = TRY_AGAIN
            means.misses.note_fetched(misses)
            self.mended |= dict.fromkeys(filter(self._has_copy, lacked))
            reports = await self._try_served([page for page in self._samples if self.served[page.url].wanted])
        means.misses.obstacle = TRY_AGAIN  # whatever turns up from now on is a fault
        await self._confirm_swept()

    def _has_copy(self, url: str) -> bool:
        record = observed.record_of(self._store, url)
        return bool(record and record.has_copy)

    async def _confirm_swept(self) -> None:
        """Ask the copy again for what the swept pages lacked, which is quicker than opening them again."""
        served = self._trials().served
        for report in self.swept:
            answers = [await served.answer(miss.request) for miss in report.wanted]
            kept = [miss for _, miss in report.misses if miss.why is not Why.WANTED]
            misses = [*kept, *(answer.miss for answer in answers if answer.miss)]
            report.misses = [(Place.SERVE, miss) for miss in misses]
            report.findings = [
                Finding(_lacking(miss), miss.why is Why.SITE_LACKS_IT)
                for miss in misses
                if miss.why in (Why.LACKING, Why.SITE_LACKS_IT) and miss.request.type not in (PAGE, PREFETCH)
            ]

    async def _stop_departures(self) -> None:
        """A page that insists on its own host cannot be read with its scripts anywhere, even in `serve`."""
        leaving = [
            page
            for page in self._samples
            if any(f.kind is FaultKind.LEAVES and f.action == OPENING for f in self.served[page.url].faults)
        ]
        if leaving:
            await self._remove_scripts(leaving, Key.SCRIPTLESS_EVERYWHERE)

    async def _remove_ruinous_scripts(self) -> None:
        """Pages that ruin themselves go first, because a link to one of them looks broken too."""
        tried: set[str] = set()
        for _ in range(MOST_REMOVALS):
            faulty = [page for page in self._samples if self.away[page.url].faults and page.url not in tried]
            on_opening = [p for p in faulty if any(f.action == OPENING for f in self.away[p.url].faults)]
            if not faulty:
                return
            tried.update(page.url for page in on_opening or faulty)
            await self._remove_scripts(on_opening or faulty, Key.SCRIPTLESS)

    async def _remove_scripts(self, pages: list[SavedPage], key: Key) -> None:
        """Write pages without their scripts, and undo that for those which it does not help."""
        mender, store = self._means.mender, Store(self._store.db, self._store.folder)
        copy = Copy(store, self._site)
        pages = [page for page in pages if copy.plain(page.url).has_scripts]
        if mender is None or not pages:
            return
        reports = self.away if key is Key.SCRIPTLESS else self.served
        before = saved_scriptless(store, key)

        async def apply(ruined: list[SavedPage], tried_again: list[SavedPage]) -> None:
            logger.info("Writing %d pages and their like without scripts", len(ruined))
            await mender.set_scriptless(key, before | self._rule_for(ruined))
            await (self._try_away if key is Key.SCRIPTLESS else self._try_served)(tried_again)

        had = {page.url: _kinds(reports[page.url].faults) for page in pages}
        changed = {self._templates.of(page.url) for page in pages}
        affected = [p for p in self._samples if reports[p.url].faults or self._templates.of(p.url) in changed]
        await apply(pages, affected)
        helped = [page for page in pages if _is_better(_kinds(reports[page.url].faults), had[page.url])]
        if self._rule_for(helped) != self._rule_for(pages):
            await apply(helped, affected)
        self.lost_scripts |= self._rule_for(helped)

    def _rule_for(self, ruined: list[SavedPage]) -> Scriptless:
        """A whole template loses its scripts, unless only one of its several samples is ruined."""
        counts = Counter(self._templates.of(page.url) for page in ruined)
        sampled = Counter(self._templates.of(page.url) for page in self._samples)
        whole = {template for template, count in counts.items() if count > 1 or sampled[template] == 1}
        alone = (page.url for page in ruined if self._templates.of(page.url) not in whole)
        return Scriptless(frozenset(template.outline for template in whole), frozenset(alone))


def _kinds(faults: list[Fault]) -> set[tuple[FaultKind, Place, str]]:
    return {(fault.kind, fault.place, fault.action) for fault in faults}


def _is_better(now: set[tuple[FaultKind, Place, str]], before: set[tuple[FaultKind, Place, str]]) -> bool:
    """Whether a fault has gone, and the page has not lost its text for it."""
    return bool(before - now) and all(
        kind is not FaultKind.LOST_TEXT or action != OPENING for kind, _, action in now - before
    )


def _lacking(miss: Miss) -> Fault:
    seen = f"the file {miss.url} did not load: {miss.reason}"
    return Fault(FaultKind.MISSING_FILE, miss.request.page, Place.SERVE, OPENING, seen, miss.remedy, miss.url)
