"""A worker's part in one run. It lasts as long as the connection to the coordinator."""

import asyncio
import tempfile
from collections import OrderedDict
from collections.abc import Callable
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from archiver import limits
from archiver.cluster.remote_fetch import Attempted, Credentials, WorkersFetcher
from archiver.cluster.rpc import Channel, RpcConnection
from archiver.fetch import Robots
from archiver.fetch.robots_cache import REMEMBERED_ORIGINS
from archiver.model.outcome import Outcome, QueuedUrl
from archiver.model.records import Failure, Response
from archiver.plugins.hooks import NO_HOOKS
from archiver.processing.extract import ExtractOptions
from archiver.processing.pool import INLINE_BYTES, ProcessPool
from archiver.render.browser import find_browser
from archiver.render.model import Loaded, ResourceRequest
from archiver.scope.rules import Scope
from archiver.settings import Settings
from archiver.urls import split
from archiver.visit.visitor import HttpVisitor, Visitor

T = TypeVar("T")
TABS = 4
CHUNK_BYTES = limits.MEBIBYTE
REMEMBERED_BYTES = 64 * limits.MEBIBYTE
COST_OF_AN_ANSWER = 2_000


@dataclass(frozen=True, slots=True)
class WorkerConfig:
    settings: Settings
    rules: ExtractOptions
    credentials: Credentials
    renders: bool


async def work(channel: Channel, scratch: str | None = None) -> None:
    """Serve a coordinator until it goes, and leave nothing behind."""
    with tempfile.TemporaryDirectory(prefix="archiver-", dir=scratch) as folder:
        async with AsyncExitStack() as stack:
            await _Shift(channel, Path(folder), stack).link.run()


class _Shift:
    _fetcher: WorkersFetcher
    _plain: HttpVisitor
    _visitor: Visitor

    def __init__(self, channel: Channel, folder: Path, stack: AsyncExitStack) -> None:
        self._folder, self._stack = folder, stack
        handlers = (self.begin, self.visit, self.attempt, self.stop_waiting_for, self.chunk, self.discard)
        self.link = RpcConnection(channel, {handler.__name__: handler for handler in handlers})

    async def begin(self, config: WorkerConfig) -> None:
        settings, rules, link = config.settings, config.rules, self.link
        self._fetcher = WorkersFetcher(link, settings, config.credentials, self._folder)
        await self._stack.enter_async_context(aclosing(self._fetcher))
        parsers = _Parsers()
        self._stack.push_async_callback(parsers.close)
        robots = _RemoteRobots(link, obeys=settings.politeness.robots)
        is_inside = Scope(settings, rules.site, (), 1).is_inside
        self._plain = HttpVisitor(settings, rules, self._fetcher, robots, parsers, NO_HOOKS, is_inside)
        self._visitor = self._plain
        if config.renders:
            find_browser(settings.render.browser)
            from archiver.render.visitor import rendering

            loader = _CoordinatorsLoader(link)
            self._visitor = await self._stack.enter_async_context(
                rendering(settings, rules, NO_HOOKS, self._plain, loader, self._notice, TABS)
            )

    async def visit(self, queued: QueuedUrl, prefetched: Response | None) -> Outcome:
        if prefetched:
            self._plain.prefetched[queued.url] = prefetched
        return await self._visitor.visit(queued)

    async def attempt(self, number: int, cookies: str) -> Attempted:
        return await self._fetcher.attempt(number, cookies)

    async def stop_waiting_for(self, host: str) -> None:
        self._fetcher.stop_waiting_for(host)

    async def chunk(self, file: Path, offset: int) -> bytes:
        with file.open("rb") as stream:
            stream.seek(offset)
            return stream.read(CHUNK_BYTES)

    async def discard(self, file: Path) -> None:
        file.unlink(missing_ok=True)

    def _notice(self, text: str) -> None:
        self.link.tell("notice", text)


class _Parsers(ProcessPool):
    """The cluster already has a process for each core. Only a large document is read in another."""

    def __init__(self) -> None:
        super().__init__()
        self.count = 1

    async def run(self, size: int, function: Callable[..., T], *arguments: object) -> T:
        if size > INLINE_BYTES:
            return await super().run(size, function, *arguments)
        await asyncio.sleep(0)  # requests whose turn has come go first
        return function(*arguments)


class _RemoteRobots:
    """The coordinator fetches each robots.txt, once for everyone."""

    def __init__(self, link: RpcConnection, *, obeys: bool) -> None:
        self._link, self._obeys = link, obeys
        self._rules: OrderedDict[str, Robots | Failure] = OrderedDict()

    async def allows(self, url: str) -> bool | Failure:
        if not self._obeys:
            return True
        origin = split(url).origin
        rules = self._rules.get(origin)
        if rules is None:
            rules = self._rules[origin] = await self._link.call("robots", origin)
            if len(self._rules) > REMEMBERED_ORIGINS:
                self._rules.popitem(last=False)
        return rules if isinstance(rules, Failure) else rules.allows(url)


class _CoordinatorsLoader:
    """What tabs load is fetched by the coordinator, once for everyone. The latest of it is kept here."""

    def __init__(self, link: RpcConnection) -> None:
        self._link = link
        self._kept: OrderedDict[tuple[object, ...], Loaded] = OrderedDict()
        self._room = REMEMBERED_BYTES

    async def load(self, resource: ResourceRequest) -> Loaded:
        key = (resource.url, resource.kind, resource.headers, split(resource.page).origin)
        if key in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key]
        loaded: Loaded = await self._link.call("load", resource)
        if loaded.status == 200 and key not in self._kept:
            self._kept[key] = loaded
            self._room -= len(loaded.body) + COST_OF_AN_ANSWER
            while self._room < 0:
                self._room += len(self._kept.popitem(last=False)[1].body) + COST_OF_AN_ANSWER
        return loaded
