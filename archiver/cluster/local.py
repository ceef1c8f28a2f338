"""`--cluster local:N`: workers as child processes. They talk over pipes, so no port is opened."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import BinaryIO

from archiver.cluster.coordinator import Coordinator
from archiver.cluster.rpc import ClusterError
from archiver.cluster.worker import work
from archiver.processing.pool_process import LENGTH

LEAVING_SECONDS = 15.0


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
            async with _process() as channel:
                serving = await coordinator.add_worker(name, channel)
                if not started.done():
                    started.set_result(None)
                await serving
    except Exception as error:
        if started.done():
            coordinator.notice(str(error))
        else:
            started.set_result(error)


@asynccontextmanager
async def _process() -> AsyncIterator["_ParentsEnd"]:
    try:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", __spec__.name),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # Ctrl-C is for the coordinator
            limit=1 << 22,
        )
    except OSError as error:
        raise ClusterError(f"A worker cannot be started: {error.strerror}. Try fewer.") from None
    assert process.stdin and process.stdout
    try:
        yield _ParentsEnd(process.stdout, process.stdin)
    finally:
        process.stdin.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(process.stdout.read(), LEAVING_SECONDS)
        if not process.stdout.at_eof():
            with suppress(ProcessLookupError):
                process.kill()
        await process.wait()


class _ParentsEnd:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def read(self) -> bytes:
        return await self._reader.readexactly(*LENGTH.unpack(await self._reader.readexactly(LENGTH.size)))

    async def write(self, data: bytes) -> None:
        self._writer.write(LENGTH.pack(len(data)) + data)
        await self._writer.drain()


class _ChildsEnd:
    """Threads do the waiting, because Windows cannot watch standard streams in an event loop."""

    def __init__(self, reader: BinaryIO, writer: BinaryIO) -> None:
        self._reader, self._writer = reader, writer

    async def read(self) -> bytes:
        return await asyncio.to_thread(lambda: self._exactly(*LENGTH.unpack(self._exactly(LENGTH.size))))

    async def write(self, data: bytes) -> None:
        await asyncio.to_thread(self._write, LENGTH.pack(len(data)) + data)

    def _exactly(self, size: int) -> bytes:
        data = self._reader.read(size)
        if len(data) < size:
            raise EOFError
        return data

    def _write(self, data: bytes) -> None:
        self._writer.write(data)
        self._writer.flush()


def _main() -> None:
    channel = _ChildsEnd(sys.stdin.buffer, sys.stdout.buffer)
    sys.stdout = sys.stderr
    asyncio.run(work(channel))
    os._exit(0)  # flushing to a coordinator that was killed would only print an error


if __name__ == "__main__":
    _main()
