"""Calls in both directions over one connection. All that is ready at one moment travels as one batch."""

import asyncio
import itertools
import pickle
import traceback
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, Protocol

from archiver.errors import ArchiverError

CALL, CANCEL, RESULT, ERROR = range(4)
NO_ANSWER = -1
Handler = Callable[..., Awaitable[Any]]
Message = tuple[int, int, Any]


class ClusterError(ArchiverError):
    """The cluster cannot be used, or a worker met something that must end the run."""


class LinkClosed(Exception):
    """The other side has gone."""


class Channel(Protocol):
    """Carries whole messages in order. Raises OSError or EOFError once the other side has gone."""

    async def read(self) -> bytes: ...

    async def write(self, data: bytes) -> None: ...


class RpcConnection:
    def __init__(self, channel: Channel, handlers: Mapping[str, Handler]) -> None:
        self._channel, self._handlers = channel, handlers
        self._numbers = itertools.count()
        self._calls: dict[int, asyncio.Future[Any]] = {}
        self._serving: dict[int, asyncio.Task[None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._outbox: list[Message] = []
        self._has_mail = asyncio.Event()
        self.is_closed = False

    async def run(self) -> None:
        """Carry calls until the other side goes. Then those that are open on either side end."""
        pumps = [asyncio.create_task(self._receive()), asyncio.create_task(self._send())]
        try:
            ended, _ = await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
            with suppress(OSError, EOFError):
                ended.pop().result()
        finally:
            self.is_closed = True
            tasks = [*pumps, *self._tasks]
            for task in tasks:
                task.cancel()
            for answer in self._calls.values():
                if not answer.done():
                    answer.set_exception(LinkClosed())
            await asyncio.gather(*tasks, return_exceptions=True)

    async def call(self, name: str, *arguments: object) -> Any:
        """Cancelling a call cancels its handler too."""
        if self.is_closed:
            raise LinkClosed
        number = next(self._numbers)
        answer = self._calls[number] = asyncio.get_running_loop().create_future()
        self._post(CALL, number, (name, arguments))
        try:
            return await answer
        except asyncio.CancelledError:
            self._post(CANCEL, number, None)
            raise
        finally:
            del self._calls[number]

    def tell(self, name: str, *arguments: object) -> None:
        """A call whose answer nobody waits for."""
        self._post(CALL, NO_ANSWER, (name, arguments))

    def _post(self, kind: int, number: int, content: object) -> None:
        if not self.is_closed:
            self._outbox.append((kind, number, content))
            self._has_mail.set()

    async def _send(self) -> None:
        while True:
            await self._has_mail.wait()
            self._has_mail.clear()
            batch, self._outbox = self._outbox, []
            await self._channel.write(pickle.dumps(batch, 5))

    async def _receive(self) -> None:
        while True:
            for message in pickle.loads(await self._channel.read()):
                self._take(*message)

    def _take(self, kind: int, number: int, content: Any) -> None:
        if kind == CALL:
            task = asyncio.create_task(self._serve(number, *content))
            self._tasks.add(task)
            self._serving[number] = task
            task.add_done_callback(lambda _: self._forget(number, task))
        elif kind == CANCEL:
            if number in self._serving:
                self._serving[number].cancel()
        elif (answer := self._calls.get(number)) and not answer.done():
            if kind == RESULT:
                answer.set_result(content)
            else:
                answer.set_exception(content)

    def _forget(self, number: int, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        self._serving.pop(number, None)

    async def _serve(self, number: int, name: str, arguments: tuple[object, ...]) -> None:
        kind, content = RESULT, None
        try:
            content = await self._handlers[name](*arguments)
        except (ArchiverError, OSError) as error:
            kind, content = ERROR, ClusterError(str(error))
        except Exception:  # not every exception can be pickled
            kind, content = ERROR, RuntimeError(traceback.format_exc())
        if number != NO_ANSWER:
            self._post(kind, number, content)
