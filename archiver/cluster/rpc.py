"""Remote calls in both directions over one connection. Messages that are ready together go as one batch."""

import asyncio
import inspect
import itertools
import pickle
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Protocol

from archiver.errors import ArchiverError

CALL, CANCEL, RESULT, ERROR = range(4)
Handler = Callable[..., Any]  # a function or a coroutine function
Message = tuple[int, int, Any]


class ClusterError(ArchiverError):
    """The error of a cluster that cannot be used, or of a worker that met something that must end the run."""


class ConnectionClosed(Exception):
    """The error of a call whose other side has gone."""


class Channel(Protocol):
    """A carrier of whole messages, in order. It raises OSError or EOFError once the other side has gone."""

    async def read(self) -> bytes: ...

    async def write(self, data: bytes, /) -> None: ...


class RpcConnection:
    """One end of a connection. It calls the other end, and serves its calls with `handlers`."""

    def __init__(self, channel: Channel, handlers: Mapping[str, Handler]) -> None:
        self._channel, self._handlers = channel, handlers
        self._numbers = itertools.count()
        self._calls: dict[int, asyncio.Future[Any]] = {}
        self._serving: dict[int, asyncio.Task[None]] = {}
        self._outbox: list[Message] = []
        self._has_messages = asyncio.Event()
        self.is_closed = False

    async def run(self) -> None:
        """Carry calls until the other side goes, and then end those that are still open."""
        pumps = [asyncio.create_task(self._receive()), asyncio.create_task(self._send())]
        try:
            ended, _ = await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
            with suppress(OSError, EOFError):
                ended.pop().result()
        finally:
            self.is_closed = True
            tasks = [*pumps, *self._serving.values()]
            for task in tasks:
                task.cancel()
            for result in self._calls.values():
                if not result.done():
                    result.set_exception(ConnectionClosed())
            await asyncio.gather(*tasks, return_exceptions=True)

    async def call(self, name: str, *arguments: object) -> Any:
        """Cancelling a call cancels its handler too."""
        if self.is_closed:
            raise ConnectionClosed
        number = next(self._numbers)
        result = self._calls[number] = asyncio.get_running_loop().create_future()
        self._post(CALL, number, (name, arguments))
        try:
            return await result
        except asyncio.CancelledError:
            self._post(CANCEL, number, None)
            raise
        finally:
            del self._calls[number]

    def tell(self, name: str, *arguments: object) -> None:
        """A call whose result nobody waits for."""
        self._post(CALL, next(self._numbers), (name, arguments))

    def _post(self, kind: int, number: int, content: object) -> None:
        if not self.is_closed:
            self._outbox.append((kind, number, content))
            self._has_messages.set()

    async def _send(self) -> None:
        while True:
            await self._has_messages.wait()
            self._has_messages.clear()
            batch, self._outbox = self._outbox, []
            await self._channel.write(pickle.dumps(batch, 5))

    async def _receive(self) -> None:
        while True:
            for message in pickle.loads(await self._channel.read()):
                self._take(*message)

    def _take(self, kind: int, number: int, content: Any) -> None:
        if kind == CALL:
            task = self._serving[number] = asyncio.create_task(self._serve(number, *content))
            task.add_done_callback(lambda _: self._serving.pop(number))
        elif kind == CANCEL:
            if number in self._serving:
                self._serving[number].cancel()
        elif (result := self._calls.get(number)) and not result.done():
            if kind == RESULT:
                result.set_result(content)
            else:
                result.set_exception(content)

    async def _serve(self, number: int, name: str, arguments: tuple[object, ...]) -> None:
        kind = RESULT
        try:
            content = self._handlers[name](*arguments)
            if inspect.isawaitable(content):
                content = await content
        except (ArchiverError, OSError) as error:
            kind, content = ERROR, ClusterError(str(error))
        except Exception:  # not every exception can be pickled
            kind, content = ERROR, RuntimeError(traceback.format_exc())
        self._post(kind, number, content)
