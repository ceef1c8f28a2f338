"""`--cluster local:N`: workers as child processes. They talk over pipes, so no port is opened."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from archiver.cluster.coordinator import Coordinator
from archiver.cluster.rpc import ClusterError
from archiver.cluster.worker import work
from archiver.processing.child_process import async_child_process, pipes_to_parent

EXITING_SECONDS = 15.0


@asynccontextmanager
async def local_workers(count: int, coordinator: Coordinator) -> AsyncIterator[None]:
    started = [asyncio.get_running_loop().create_future() for _ in range(count)]
    keepers = [
        asyncio.create_task(_keep(f"local:{n}", coordinator, first)) for n, first in enumerate(started, 1)
    ]
    try:
        for problem in await asyncio.gather(*started):
            if problem:
                raise problem
        yield
    finally:
        for keeper in keepers:
            keeper.cancel()
        await asyncio.gather(*keepers, return_exceptions=True)


async def _keep(name: str, coordinator: Coordinator, started: asyncio.Future[Exception | None]) -> None:
    """Keep one worker running: one that dies is replaced."""
    try:
        while True:
            async with async_child_process(__spec__.name, grace=EXITING_SECONDS) as channel:
                serving = await coordinator.add_worker(name, channel)
                if not started.done():
                    started.set_result(None)
                await serving
    except Exception as error:
        if isinstance(error, OSError):
            error = ClusterError(f"A worker cannot be started: {error.strerror}. Try fewer.")
        if started.done():
            coordinator.notice(str(error))
        else:
            started.set_result(error)


class _ChildsChannel:
    """A worker's end of the pipes. Threads wait on them, because an event loop on Windows cannot."""

    def __init__(self) -> None:
        self._pipes = pipes_to_parent()

    async def read(self) -> bytes:
        return await asyncio.to_thread(self._pipes.read)

    async def write(self, data: bytes, /) -> None:
        await asyncio.to_thread(self._pipes.write, data)


if __name__ == "__main__":
    asyncio.run(work(_ChildsChannel()))
    os._exit(0)  # flushing to a coordinator that was killed would only print an error
