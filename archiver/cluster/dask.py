"""Workers of a Dask scheduler.

The scheduler only lists them. Each then gets a connection of its own, made by Dask and so with its TLS
settings. Neither visits nor files pass through the scheduler, and a visit is not a Dask task.
"""

import asyncio
import logging
import pkgutil
import warnings
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from typing import Any

from archiver.cluster.coordinator import Coordinator
from archiver.cluster.rpc import ClusterError
from archiver.cluster.worker import work
from archiver.errors import MissingExtraError
from archiver.version import VERSION

OPERATION = "archiver_work"
CONNECTING_SECONDS = 10.0
ARRIVING_SECONDS = 10.0
POLL_SECONDS = 1.0


def _dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise MissingExtraError("--cluster", "distributed") from None
    return distributed


@asynccontextmanager
async def _connected(address: str) -> AsyncIterator[Any]:
    """A client of a scheduler that has workers."""
    dask = _dask()
    with _quiet():
        try:
            client = await dask.Client(
                address, asynchronous=True, set_as_default=False, timeout=CONNECTING_SECONDS
            )
        except (OSError, TypeError, ValueError, RuntimeError) as error:
            fix = "its TLS settings" if address.startswith("tls:") else "that it runs"
            raise ClusterError(
                f"No Dask scheduler answers at {address}. Check the address and {fix}."
            ) from error
        try:
            await _wait_for_a_worker(client, address)
            yield client
        finally:
            await client.close()


@asynccontextmanager
async def dask_workers(address: str, coordinator: Coordinator) -> AsyncIterator[None]:
    async with _connected(address) as client, AsyncExitStack() as stack:
        workers = _WorkerList(client, coordinator)
        stack.push_async_callback(workers.close)
        if problems := await workers.refresh():
            raise problems[0]
        workers.watch()
        yield


async def check_scheduler(address: str) -> None:
    async with _connected(address) as client:
        for worker in await client.nthreads():
            await _check_version(client, worker)


async def _check_version(client: Any, worker: str) -> None:
    """The check uses a function of the standard library, which a worker without archiver has too."""
    fix = f"Install archiver {VERSION} there, and restart it."
    try:
        versions = await client.run(pkgutil.resolve_name, "archiver.version:VERSION", workers=[worker])
        version = versions[worker]
    except ImportError:
        raise ClusterError(f"The worker {worker} has no archiver. {fix}") from None
    except (OSError, KeyError):
        raise ClusterError(f"The worker {worker} does not answer its scheduler. Restart it.") from None
    if version != VERSION:
        raise ClusterError(f"The worker {worker} runs archiver {version}. {fix}")


async def _wait_for_a_worker(client: Any, address: str) -> None:
    try:
        await client.wait_for_workers(1, timeout=ARRIVING_SECONDS)
    except TimeoutError:
        raise ClusterError(f"The scheduler has no workers. Start some with: dask worker {address}") from None


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask's own logs and warnings would break up the progress display, and repeat our messages."""
    logger = logging.getLogger("distributed")
    loggers = {each: each.level for each in (logger, logger.getChild("client"))}
    for each in loggers:
        each.setLevel(logging.CRITICAL + 1)
    warnings.filterwarnings("ignore", module=r"distributed\.")
    try:
        yield
    finally:
        for each, level in loggers.items():
            each.setLevel(level)


class _WorkerList:
    """The connections to the scheduler's workers. It polls the scheduler, so that workers may come and go."""

    def __init__(self, client: Any, coordinator: Coordinator) -> None:
        self._client, self._coordinator = client, coordinator
        self._connections: dict[str, tuple[asyncio.Task[None], Any]] = {}
        self._refused: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()

    def watch(self) -> None:
        self._tasks.add(asyncio.create_task(self._watch()))

    async def close(self) -> None:
        tasks = [*self._tasks, *(serving for serving, _ in self._connections.values())]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for _, comm in self._connections.values():
            comm.abort()

    async def refresh(self) -> list[ClusterError]:
        listed = set(await self._client.nthreads())
        self._refused &= listed
        for worker, (serving, comm) in list(self._connections.items()):
            if serving.done():
                del self._connections[worker]
            if serving.done() or worker not in listed:
                comm.abort()
        newcomers = sorted(listed - self._connections.keys() - self._refused)
        return list(filter(None, await asyncio.gather(*map(self._try_to_add, newcomers))))

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            with suppress(OSError, RuntimeError):  # connected workers can go on without their scheduler
                for problem in await self.refresh():
                    self._coordinator.notice(f"{problem} It is not used.")

    async def _try_to_add(self, worker: str) -> ClusterError | None:
        try:
            await _check_version(self._client, worker)
            comm = await self._connect(worker)
            try:
                self._connections[worker] = await self._coordinator.add_worker(worker, comm), comm
            except BaseException:
                comm.abort()
                raise
        except ClusterError as problem:
            self._refused.add(worker)
            return problem
        return None

    async def _connect(self, worker: str) -> Any:
        try:
            await self._client.run(_accept_connections, workers=[worker])
            comm = await _dask().comm.connect(worker, CONNECTING_SECONDS, **self._client.connection_args)
            await comm.write({"op": OPERATION, "reply": False})
        except OSError:
            fix = "Open its port (dask worker --worker-port), or run archiver inside the cluster's network."
            raise ClusterError(f"The worker {worker} cannot be reached from here. {fix}") from None
        return comm


def _accept_connections(dask_worker: Any) -> None:
    """Runs on a worker, where Dask fills in the argument by its name."""

    async def serve(comm: Any) -> None:
        try:
            await work(comm, dask_worker.local_directory)
        finally:
            comm.abort()

    dask_worker.handlers[OPERATION] = serve
