"""One run on an open store: probe the site, plan, visit, and finish the mirror."""

import asyncio
import logging
import time
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial

from archiver import engines
from archiver.crawl import preflight
from archiver.crawl.backends import BackendContext, open_backend
from archiver.crawl.finish import finish
from archiver.crawl.from_source import visit_listing
from archiver.crawl.further_passes import quick_update, revisit_for_cookies
from archiver.crawl.plan import Plan, has_requests_due, make_plan
from archiver.crawl.summary import summarise
from archiver.discovery.log_in import LogInCheck
from archiver.discovery.seeds import Seeds
from archiver.discovery.site_probe import SiteInfo, SiteProbe, fetch_missing_path, open_sessions, with_aliases
from archiver.discovery.sitemap_queue import SitemapQueue
from archiver.errors import PluginError, SiteError
from archiver.fetch import Fetcher
from archiver.fetch.errors import as_outage
from archiver.fetch.robots_cache import RobotsCache
from archiver.guard.budget import Budget
from archiver.guard.comparing import Comparer, ComparingVisitor
from archiver.guard.doubts import Doubts
from archiver.guard.health_check import check_health
from archiver.guard.lost_records import RefetchingVisitor, UnclaimedFileVisitor
from archiver.guard.site_guard import SiteGuard, front_url
from archiver.guard.stop import Stop
from archiver.loop import Loop
from archiver.mirror.mirror import Mirror
from archiver.model.progress import Ending, Summary, Watcher
from archiver.model.records import Failure, State
from archiver.plugins.hooks import HookFailed, Hooks
from archiver.processing.pool import ProcessPool
from archiver.processing.speculative_write import SpeculativeWriter
from archiver.recorder import OutcomeFilter, Recorder
from archiver.settings import Settings
from archiver.sources.source import Source
from archiver.store import lost_originals, probes, status
from archiver.store.captures import CaptureWriter
from archiver.store.metadata import Key
from archiver.store.runs import Run
from archiver.store.store import Store
from archiver.visit.unchanged import UnchangedFilter
from archiver.visit.visitor import HttpVisitor, Visitor

logger = logging.getLogger(__name__)
UNRECORDED_SECONDS = 600


class Crawler:
    """One run of the crawl, from the first request to the summary. It opens and closes the `fetcher`.

    With an `outcome_filter`, each outcome passes through that, and no mirror is written.
    """

    def __init__(
        self,
        store: Store,
        settings: Settings,
        seeds: Seeds,
        fetcher: Fetcher,
        hooks: Hooks,
        watcher: Watcher,
        stop: Stop,
        pool: ProcessPool,
        outcome_filter: OutcomeFilter | None = None,
        source: Source | None = None,
    ) -> None:
        self._store, self._settings, self._seeds, self._hooks = store, settings, seeds, hooks
        self._watcher, self._stop, self._outcome_filter = watcher, stop, outcome_filter
        self._started_at = time.time()
        self._fetcher, self._pool, self._source = fetcher, pool, source
        self._robots = RobotsCache(
            fetcher, settings.politeness, frozenset(fetcher.hosts.site).__contains__, hooks
        )
        self._comparer = None if settings.update.accept_changes else Comparer(store, pool)
        self._mirror: Mirror | None = None
        self._recorder: Recorder | None = None

    async def run(self, settings_to_save: Settings) -> Summary:
        store, stop = self._store, self._stop
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(self._fetcher)
            stack.push_async_callback(self._robots.close)
            stack.push_async_callback(self._pool.close)
            if (seconds := self._settings.limits.time_limit) is not None:
                reached = (Ending.LIMIT, "--time-limit was reached.")
                stack.callback(asyncio.get_running_loop().call_later(seconds, stop.request, *reached).cancel)
            site_info = await self._probe_site()
            if site_info is None:
                return summarise(store, None, stop.ending or Ending.STOPPED, stop.reason)
            if self._source:
                site_info = replace(site_info, site=self._source.adopt(site_info.site))
            to_refetch = self._open_mirror(site_info)
            if self._mirror:
                stack.push_async_callback(self._mirror.halt)
            run = None if stop.ending else await self._plan_and_visit(site_info, to_refetch, settings_to_save)
            if self._mirror:
                await finish(store, self._mirror, self._comparer, self._settings.update, stop, self._watcher)
            else:
                store.metadata.set(Key.LINKS_NOT_FINAL, False)
        logger.info("The run ended: %s", stop.ending or Ending.FINISHED)
        if run:
            store.runs.end(run, stop.ending or Ending.FINISHED, stop.reason)
        store.metadata.set(Key.WRITING_SINCE, None)
        has_pruned = self._settings.update.prune and not stop.ending
        shown_run = run or (store.runs.last() if has_pruned else None)
        return replace(
            summarise(store, shown_run, stop.ending or Ending.FINISHED, stop.reason),
            visited=self._recorder.visits if self._recorder else 0,
            bytes=self._recorder.bytes if self._recorder else 0,
            seconds=time.time() - self._started_at,
            files_written=self._mirror.files_written if self._mirror else 0,
            in_use=self._mirror.in_use if self._mirror else (),
            unused_cookies=self._fetcher.session.unused.listed(),
        )

    @property
    def _log_in(self) -> LogInCheck:
        session, notice = self._fetcher.session, self._watcher.notice
        return LogInCheck(self._store, self._settings, self._seeds, session, self._robots, notice)

    async def _probe_site(self) -> SiteInfo | None:
        """None if the run stops before anything is known of the site."""
        known = self._store.metadata.site
        if known is None or self._settings.update.update or not known.hosts.issuperset(self._seeds.hosts):
            preflight.check_secrets(self._store, self._settings)
            site_probe = SiteProbe(
                self._store, self._settings, self._fetcher, self._robots, self._log_in, self._watcher.notice
            )
            try:
                probing = site_probe.probe(self._seeds)
                if site_info := await self._stop.unless_stopped(probing):
                    return site_info
            except SiteError as error:
                self._stop_for(error)
        if known is None:
            return None
        return SiteInfo(known if self._stop.ending else with_aliases(known, self._settings))

    def _stop_for(self, error: SiteError) -> None:
        if not status.has_copies(self._store):
            raise error
        self._stop.request(Ending.STOPPED, str(error))

    def _open_mirror(self, site_info: SiteInfo) -> list[int]:
        """Check the mirror's files, and give the URLs whose files are lost."""
        if self._outcome_filter:
            return []
        self._mirror = Mirror(
            self._store, site_info.site, self._settings, self._pool, self._hooks, self._watcher
        )
        self._mirror.recognise_earlier_copy(site_info.prefetched)
        is_update = self._settings.update.update
        self._mirror.audit(thoroughly=preflight.reads_every_byte(self._store, is_update=is_update))
        lost_originals.replace_damaged(self._store, thoroughly=False)  # of the files that the audit marked
        return self._mirror.urls_without_blobs()

    async def _plan_and_visit(
        self, site_info: SiteInfo, to_refetch: list[int], to_save: Settings
    ) -> Run | None:
        store, metadata = self._store, self._store.metadata
        try:
            with store.db.transaction():
                preflight.save_settings(store, to_save, self._hooks)
                self._log_in.retry_forms()
                plan = make_plan(store, self._settings, self._seeds, site_info, self._hooks, to_refetch)
                if has_requests_due(store):
                    preflight.check_secrets(store, self._settings)
        except HookFailed as failure:
            raise PluginError(str(failure)) from failure
        if self._mirror and (plan.run or self._settings.update.prune):
            self._mirror.note_foreign_files(self._unrecorded_period())
            metadata.set(Key.WRITING_SINCE, metadata.get(Key.WRITING_SINCE, self._started_at))
        if plan.run and has_requests_due(store):
            sitemaps = SitemapQueue(
                store,
                plan.site,
                plan.rules.engines,
                plan.requeuer,
                self._robots,
                self._pool,
                self._watcher.notice,
            )
            try:
                await self._stop.unless_stopped(
                    self._fetch_before_the_passes(site_info, plan, plan.run, sitemaps)
                )
                if not self._stop.ending:
                    await self._visit(plan, plan.run, site_info, sitemaps)
                if not self._stop.ending:
                    await self._stop.unless_stopped(self._log_in.judge_afterwards(plan.site))
            except SiteError as error:
                self._stop_for(error)
        return plan.run

    def _unrecorded_period(self) -> tuple[float, float] | None:
        """The period in which the last run, if it never ended, may have written files without a record.

        A power cut can keep a file and lose the commit that recorded it. Such a file is not the user's.
        """
        since = self._store.metadata.get(Key.WRITING_SINCE)
        return since and (since, max(since, status.last_checked(self._store)) + UNRECORDED_SECONDS)

    async def _fetch_before_the_passes(
        self, site_info: SiteInfo, plan: Plan, run: Run, sitemaps: SitemapQueue
    ) -> None:
        site = plan.site
        if isinstance(failure := await self._robots.allows(f"{site.live_origin}/"), Failure):
            outage = as_outage(failure.cause, failure.message, failure.status)
            raise SiteError(f"Cannot reach {site.live_origin}: {outage} The copy is unchanged.")
        if (robots := self._robots.first_response) and robots.body and robots.body.data is not None:
            self._store.probes.keep(probes.ROBOTS, robots)
        await open_sessions(self._store, self._robots, site, site_info.prefetched)
        if not site_info.prefetched:
            await self._log_in.judge_again(site)
        fetches = []
        if sitemaps.is_due:
            fetches.append(sitemaps.read(run, plan.first_pass + (not run.is_update)))
        is_time_to_probe = sitemaps.is_due or not self._store.runs.last_pass()
        if is_time_to_probe and self._mirror and not self._store.probes.get(probes.NOT_FOUND):
            fetches.append(fetch_missing_path(self._store, self._robots, site))
        await asyncio.gather(*fetches)

    async def _visit(self, plan: Plan, run: Run, site_info: SiteInfo, sitemaps: SitemapQueue) -> None:
        store, settings, hooks, stop = self._store, self._settings, self._hooks, self._stop
        plain = HttpVisitor(
            settings,
            replace(plan.rules, speculative_writer=self._speculative_writer(run)),
            self._fetcher,
            self._robots,
            self._pool,
            hooks,
            plan.policy.scope.is_inside,
        )
        if "receive_header" not in hooks:
            plain.prefetched = site_info.prefetched
        health_check = partial(check_health, store, self._comparing(plain))
        doubts = Doubts(store, self._comparer, plan.rules, run) if self._comparer else None
        guard = SiteGuard(store, plan.site, None if self._source else health_check, doubts)
        captures = CaptureWriter(store, plan.enqueuer, plan.policy, run)
        self._recorder = Recorder(
            store, captures, run, self._mirror, self._watcher, hooks, self._outcome_filter
        )
        context = BackendContext(
            settings,
            plan.rules,
            plan.policy.scope,
            hooks,
            plain,
            self._fetcher,
            self._robots,
            self._pool,
            self._watcher.notice,
        )
        quick = quick_update(store, settings, plan, run, self._robots, self._watcher.notice)
        async with open_backend(context) as backend:
            loop = Loop(
                store.frontier,
                self._comparing(backend.visitor),
                guard,
                Budget(settings.limits),
                self._recorder,
                stop,
                backend.window,
                backend.connections,
            )
            await loop.run()
            while not stop.ending and sitemaps.is_due:
                await stop.unless_stopped(sitemaps.read(run, loop.next_pass))
                await loop.run()
            if self._source and not stop.ending and store.metadata.get(Key.LISTING_DUE):
                await visit_listing(store, self._source, plan, run, loop)
            if quick:
                await quick.visit(loop, stop)
            await revisit_for_cookies(store.frontier, self._fetcher.session, loop, stop)
        if (
            stop.ending is Ending.LIMIT
            and store.frontier.next_pass() is None
            and (not quick or quick.is_done)
        ):
            stop.withdraw()
        if stop.ending:
            return
        if store.frontier.has_failures() and (
            guard.site_has_answered or (await health_check()).state is not State.FAILED
        ):
            with store.db.transaction():
                store.frontier.count_failures(self._started_at, run.id)
        if quick:
            quick.conclude()

    def _comparing(self, visitor: Visitor) -> Visitor:
        """A visitor whose outcomes say how they differ from the saved copies."""
        visitor = UnchangedFilter(visitor, self._store.blobs, self._pool)
        visitor = RefetchingVisitor(visitor, lost_originals.stand_ins(self._store))
        if self._comparer and self._mirror:
            visitor = UnclaimedFileVisitor(visitor, self._comparer, self._mirror)
        return (
            ComparingVisitor(visitor, self._comparer, self._store.frontier, front_url(self._store))
            if self._comparer
            else visitor
        )

    def _speculative_writer(self, run: Run) -> SpeculativeWriter | None:
        """Only a plain first crawl writes pages speculatively. Any other would throw most of them away."""
        settings = self._settings
        is_shaped = settings.render.is_on or settings.render.cluster or settings.filters.word_filter
        if self._mirror is None or run.is_update or is_shaped or self._hooks.touch_documents:
            return None
        if any(engine.has_router for engine in engines.named(self._store.metadata.engines)):
            return None
        return self._mirror.speculative_writer
