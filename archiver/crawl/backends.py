"""Choosing how a run's visits are made. The browser and the cluster are imported only when they are used."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from archiver.fetch import Fetcher
from archiver.fetch.robots_cache import RobotsCache
from archiver.plugins.hooks import Hooks
from archiver.processing.extract import ExtractOptions
from archiver.processing.pool import ProcessPool
from archiver.scope.rules import Scope
from archiver.settings import Settings
from archiver.visit.requester import Requester
from archiver.visit.visitor import SPARE_VISITS, HttpVisitor, Visitor

if TYPE_CHECKING:
    from archiver.render.cache import Cache
    from archiver.render.loader import Loader

SPARE_VISITS_A_WORKER = 8
TABS_A_CORE = 2
LEAST_TABS = 4
Backend = tuple[Visitor, int]  # the visitor, and how many visits it wants under way at once


@dataclass(frozen=True, slots=True)
class BackendContext:
    """What a run lends to a way of visiting."""

    settings: Settings
    rules: ExtractOptions
    scope: Scope
    hooks: Hooks
    plain: HttpVisitor
    fetcher: Fetcher
    robots: RobotsCache
    pool: ProcessPool
    spool: Path  # its `tmp` folder is emptied by every run
    notice: Callable[[str], None]


async def check(settings: Settings, hooks: Hooks) -> None:
    """Raise now, before anything is fetched, what would keep `open_backend` from starting."""
    cluster = None
    if settings.render.cluster is not None:
        from archiver.cluster.address import chosen

        cluster = chosen(settings.render.cluster, hooks)
    if isinstance(cluster, str):
        from archiver.cluster.dask import check_scheduler

        await check_scheduler(cluster)
    elif settings.render.is_on:
        from archiver.render.browser import find_browser

        find_browser(settings.render.browser)


def advice(before: Settings, now: Settings) -> str | None:
    """What to say when an archive that has copies is given other rendering settings."""
    names = ("render", "render_snapshot", "render_only", "screenshots")
    if now.update.update or all(before.value(name) == now.value(name) for name in names):
        return None
    effect = "renders them" if now.render.is_on else "saves them as the site sends them"
    return f"The pages that are already saved stay as they are. --update {effect}."


@asynccontextmanager
async def open_backend(context: BackendContext) -> AsyncIterator[Backend]:
    settings = context.settings
    if settings.render.cluster is not None:
        async with _in_a_cluster(context, settings.render.cluster) as backend:
            yield backend
    elif settings.render.is_on:
        async with _in_a_browser(context) as backend:
            yield backend
    else:
        yield context.plain, settings.politeness.concurrency + SPARE_VISITS


@asynccontextmanager
async def _in_a_browser(context: BackendContext) -> AsyncIterator[Backend]:
    settings, rules, hooks = context.settings, context.rules, context.hooks
    await check(settings, hooks)
    from archiver.render.visitor import rendering

    tabs = max(LEAST_TABS, TABS_A_CORE * context.pool.count)
    with _shared_with_tabs(context) as (cache, loader):
        plain = context.plain.with_requester(cache)
        async with rendering(settings, rules, hooks, plain, loader, context.notice, tabs) as renderer:
            yield renderer, settings.politeness.concurrency + tabs


@asynccontextmanager
async def _in_a_cluster(context: BackendContext, named: str) -> AsyncIterator[Backend]:
    from archiver.cluster.address import chosen
    from archiver.cluster.coordinator import Coordinator
    from archiver.cluster.dask import dask_workers
    from archiver.cluster.dispatcher import Dispatcher
    from archiver.cluster.local import local_workers
    from archiver.cluster.remote_fetch import credentials_of
    from archiver.cluster.worker import WorkerConfig

    settings, rules, plain = context.settings, context.rules, context.plain
    cluster = chosen(named, context.hooks)
    config = WorkerConfig(
        settings, rules, credentials_of(context.fetcher, settings.access), settings.render.is_on
    )
    async with AsyncExitStack() as stack:
        cache = loader = None
        if config.renders:
            cache, loader = stack.enter_context(_shared_with_tabs(context))
            plain = plain.with_requester(cache)
        coordinator = Coordinator(config, context.fetcher, context.robots, loader, context.notice)
        await stack.enter_async_context(
            local_workers(cluster, coordinator)
            if isinstance(cluster, int)
            else dask_workers(cluster, coordinator)
        )
        window = (
            settings.politeness.concurrency + SPARE_VISITS + SPARE_VISITS_A_WORKER * len(coordinator.members)
        )
        yield Dispatcher(coordinator, plain, rules.site, cache, context.spool / "tmp"), window


@contextmanager
def _shared_with_tabs(context: BackendContext) -> Iterator[tuple["Cache", "Loader"]]:
    from archiver.render.cache import Cache
    from archiver.render.loader import Loader

    settings, fetcher, hooks = context.settings, context.fetcher, context.hooks
    requester = Requester(settings, fetcher, context.robots, hooks)
    with closing(Cache(requester, context.spool / "tmp", lambda: fetcher.cookie_changes)) as cache:
        yield cache, Loader(settings, context.scope, hooks, cache, context.notice)
