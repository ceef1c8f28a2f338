"""A worker's part in one run. It lasts as long as the connection to the coordinator."""

import math
import tempfile
from collections import OrderedDict
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from archiver import limits
from archiver.cluster.remote_fetch import Credentials, WorkersFetcher
from archiver.cluster.rpc import Channel, Handler, RpcConnection
from archiver.fetch.robots_cache import RobotsRules
from archiver.model.outcome import Outcome, QueuedUrl
from archiver.model.records import Response
from archiver.plugins.hooks import NO_HOOKS
from archiver.processing.extract import ExtractOptions
from archiver.processing.pool import ProcessPool
from archiver.render.browser import find_browser
from archiver.render.model import Loaded, ResourceRequest
from archiver.scope.rules import Scope
from archiver.settings import Settings
from archiver.urls import split
from archiver.visit.visitor import HttpVisitor, Visitor

TABS = 4
CHUNK_BYTES = limits.MEBIBYTE
REMEMBERED_BYTES = 64 * limits.MEBIBYTE
COST_OF_AN_ENTRY = 2_000


@dataclass(frozen=True, slots=True)
class WorkerConfig:
    """What the coordinator sends a worker at the start of a run."""

    settings: Settings
    rules: ExtractOptions
    credentials: Credentials


async def work(channel: Channel, scratch: str | None = None) -> None:
    """Serve a coordinator until it goes, and leave nothing behind."""
    with tempfile.TemporaryDirectory(prefix="archiver-", dir=scratch) as folder:
        async with AsyncExitStack() as stack:
            await _Worker(channel, Path(folder), stack).rpc.run()


class _Worker:
    """A worker's state in one run. The coordinator calls `begin` first."""

    _plain: HttpVisitor
    _visitor: Visitor

    def __init__(self, channel: Channel, folder: Path, stack: AsyncExitStack) -> None:
        self._folder, self._stack = folder, stack
        self._handlers: dict[str, Handler] = {
            "begin": self.begin,
            "visit": self.visit,
            "chunk": _chunk,
            "discard": partial(Path.unlink, missing_ok=True),
        }
        self.rpc = RpcConnection(channel, self._handlers)

    async def begin(self, config: WorkerConfig) -> None:
        settings, rules, rpc, stack = config.settings, config.rules, self.rpc, self._stack
        fetcher = WorkersFetcher(rpc, settings, config.credentials, self._folder)
        await stack.enter_async_context(fetcher.local)
        self._handlers["attempt"] = fetcher.attempt
        self._handlers["stop_waiting_for"] = fetcher.local.attempter.stop_waiting_for
        # A cluster already has a worker for each core, so only a large document starts another process.
        pool = await stack.enter_async_context(ProcessPool(1, inline_seconds=math.inf))
        robots = RobotsRules(partial(rpc.call, "robots"), obeys=settings.politeness.robots)
        stack.push_async_callback(robots.close)
        is_inside = Scope(settings, rules.site, (), 1).is_inside
        self._visitor = self._plain = HttpVisitor(settings, rules, fetcher, robots, pool, NO_HOOKS, is_inside)
        if settings.render.is_on:
            find_browser(settings.render.browser)
            from archiver.render.visitor import Renderer

            notice = partial(rpc.tell, "notice")
            self._visitor = await stack.enter_async_context(
                Renderer(settings, rules, NO_HOOKS, self._plain, _RemoteLoader(rpc), notice, TABS)
            )

    async def visit(self, queued: QueuedUrl, prefetched: Response | None) -> Outcome:
        if prefetched:
            self._plain.prefetched[queued.url] = prefetched
        return await self._visitor.visit(queued)


def _chunk(file: Path, offset: int) -> bytes:
    with file.open("rb") as stream:
        stream.seek(offset)
        return stream.read(CHUNK_BYTES)


class _RemoteLoader:
    """A loader that has the coordinator fetch, once for all workers. It caches recent results."""

    def __init__(self, rpc: RpcConnection) -> None:
        self._rpc = rpc
        self._kept: OrderedDict[tuple[object, ...], Loaded] = OrderedDict()
        self._room = REMEMBERED_BYTES

    async def load(self, resource: ResourceRequest) -> Loaded:
        key = (resource.url, resource.kind, resource.headers, split(resource.page).origin)
        if key in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key]
        loaded: Loaded = await self._rpc.call("load", resource)
        if loaded.status == 200 and key not in self._kept:
            self._kept[key] = loaded
            self._room -= len(loaded.body) + COST_OF_AN_ENTRY
            while self._room < 0:
                self._room += len(self._kept.popitem(last=False)[1].body) + COST_OF_AN_ENTRY
        return loaded
