"""The coordinator's side of a cluster."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from archiver.cluster.remote_fetch import RemoteAttempter
from archiver.cluster.rpc import Channel, ClusterError, ConnectionClosed, Handler, RpcConnection
from archiver.cluster.worker import WorkerConfig
from archiver.errors import SiteError
from archiver.fetch import Fetcher
from archiver.fetch.robots_cache import RobotsCache
from archiver.model.records import Failure, Request
from archiver.render.model import Loading

logger = logging.getLogger(__name__)
PATIENCE_SECONDS = 60.0


class WorkersGone(SiteError):
    """The error of a cluster without workers. The run stops as in an outage, and can be resumed."""


@dataclass(eq=False)
class RemoteWorker:
    """A connected worker, and how many visits it has under way."""

    name: str
    rpc: RpcConnection
    visits: int = 0


class Coordinator:
    """The list of connected workers. It serves their calls for fetches, cookies, robots.txt and resources."""

    def __init__(
        self,
        config: WorkerConfig,
        fetcher: Fetcher,
        robots: RobotsCache,
        loader: Loading | None,
        notice: Callable[[str], None],
    ) -> None:
        self._config, self._fetcher, self.notice = config, fetcher, notice
        self._services: dict[str, Handler] = {
            "robots": robots.rules,
            "learn_cookies": fetcher.session.learn,
            "count_cookies_set_aside": fetcher.session.count_set_aside,
            "notice": notice,
        }
        if fetcher.bandwidth:
            self._services["use_bandwidth"] = fetcher.bandwidth
        if loader:
            self._services["load"] = loader.load
        self.workers: list[RemoteWorker] = []
        self._has_workers = asyncio.Event()

    async def add_worker(self, name: str, channel: Channel) -> asyncio.Task[None]:
        """Make a worker ready for visits. The task ends when the worker goes; cancel it to dismiss it."""

        async def fetch(number: int, request: Request) -> tuple[Failure | None, int]:
            attempter = RemoteAttempter(
                self._fetcher, partial(rpc.call, "attempt", number), self._stop_waiting_for
            )
            result = await self._fetcher.fetch(request, attempter=attempter)
            return result if isinstance(result, Failure) else None, self._fetcher.cookie_changes

        rpc = RpcConnection(channel, self._services | {"fetch": fetch})
        worker = RemoteWorker(name, rpc)
        serving = asyncio.create_task(self._serve(worker))
        try:
            await rpc.call("begin", self._config)
        except BaseException as error:
            serving.cancel()
            await asyncio.gather(serving, return_exceptions=True)
            if isinstance(error, ClusterError | ConnectionClosed):
                raise ClusterError(f"The worker {name} cannot start: {str(error) or 'it hung up.'}") from None
            raise
        if not rpc.is_closed:
            logger.info("The worker %s has joined", name)
            self.workers.append(worker)
            self._has_workers.set()
        return serving

    async def least_busy(self) -> RemoteWorker:
        while not (present := [worker for worker in self.workers if not worker.rpc.is_closed]):
            self._has_workers.clear()
            try:
                await asyncio.wait_for(self._has_workers.wait(), PATIENCE_SECONDS)
            except TimeoutError:
                message = f"The cluster has had no workers for {PATIENCE_SECONDS:g} s. Start some, and go on."
                raise WorkersGone(message) from None
        return min(present, key=lambda worker: worker.visits)

    async def _serve(self, worker: RemoteWorker) -> None:
        await worker.rpc.run()
        if worker in self.workers:
            self.workers.remove(worker)
            fate = "Its visits go to the others." if self.workers else "Waiting for another."
            self.notice(f"The worker {worker.name} has gone. {fate}")

    def _stop_waiting_for(self, host: str) -> None:
        self._fetcher.attempter.stop_waiting_for(host)
        for worker in self.workers:
            worker.rpc.tell("stop_waiting_for", host)
