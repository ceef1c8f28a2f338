"""Parsing and rewriting on the other cores, once there is enough of it to pay for starting them."""

import asyncio
import os
import pickle
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from archiver.processing.pool_process import LENGTH, frame

T = TypeVar("T")
PRELOADED = ("archiver.processing.rewrite",)
MOST_PROCESSES = 4
INLINE_SECONDS = 0.04
INLINE_BYTES = 4 << 20  # a larger document would hold up the connections and Ctrl-C
COST_OF_A_CALL = 4000  # in bytes of markup
ENOUGH_TO_DO = 2_000_000
TURNS_TO_SEND_A_REQUEST = 3  # of the event loop


class ProcessDied(Exception):
    """A call ended its process: it ran out of memory, or crashed a parser."""


class _Call(NamedTuple):
    data: bytes
    cost: int
    answer: asyncio.Future[Any]


class _Slot:
    def __init__(self) -> None:
        self.load = 0
        self.is_ready = False
        self.calls: deque[_Call] = deque()
        self.input: asyncio.StreamWriter | None = None

    def send(self, call: _Call) -> None:
        self.calls.append(call)
        self.load += call.cost
        if self.input:
            self.input.write(call.data)


class ProcessPool:
    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.count = max(1, min(cores - 1, MOST_PROCESSES))
        self.enough_to_do = ENOUGH_TO_DO
        self._slots: list[_Slot] = []
        self._tasks: list[asyncio.Task[None]] = []
        self._inline_seconds = 0.0
        self._can_start = bool(sys.executable)

    async def __aenter__(self) -> "ProcessPool":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def start_ahead(self) -> None:
        self._start()
        await asyncio.sleep(0)

    def _start(self) -> None:
        if self._can_start and not self._tasks:
            self._slots = [_Slot() for _ in range(self.count)]
            self._tasks = [asyncio.create_task(self._keep(slot)) for slot in self._slots]

    async def run(self, size: int, function: Callable[..., T], *arguments: object) -> T:
        """Call a module's function on about `size` bytes of markup: here, if the workers are busy."""
        for _ in range(TURNS_TO_SEND_A_REQUEST):  # the connection that brought this document goes first
            await asyncio.sleep(0)
        if size > INLINE_BYTES or self._inline_seconds > INLINE_SECONDS:
            self._start()
        usable = [
            slot
            for slot in self._slots
            if size > INLINE_BYTES or (slot.is_ready and slot.load < self.enough_to_do)
        ]
        if not usable:
            started = time.perf_counter()
            result = function(*arguments)
            self._inline_seconds += time.perf_counter() - started
            return result
        call = _Call(
            frame((function, arguments)), size + COST_OF_A_CALL, asyncio.get_running_loop().create_future()
        )
        min(usable, key=lambda slot: slot.load).send(call)
        try:
            answer: T = await call.answer
        except ChildProcessError:
            return function(*arguments)
        return answer

    async def close(self) -> None:
        self._can_start = False
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _keep(self, slot: _Slot) -> None:
        """Keep a process running. If none can be started, the calls run here."""
        with suppress(OSError, NotImplementedError):
            while await self._serve(slot):
                if slot.calls:
                    _settle(slot, False, ProcessDied())
        self._can_start = False
        self._slots.remove(slot)
        while slot.calls:
            _settle(slot, False, ChildProcessError())

    async def _serve(self, slot: _Slot) -> bool:
        """Run one process until it dies. False if it never became ready."""
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "archiver.processing.pool_process", *PRELOADED),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # Ctrl-C is for us
            limit=1 << 22,
        )
        assert process.stdin and process.stdout
        try:
            await _read(process.stdout)
            slot.input, slot.is_ready = process.stdin, True
            process.stdin.writelines(call.data for call in slot.calls)
            while True:
                _settle(slot, *await _read(process.stdout))
        except asyncio.IncompleteReadError:
            return slot.is_ready
        finally:
            slot.input, slot.is_ready = None, False
            process.stdin.close()
            if not process.stdout.at_eof():
                with suppress(ProcessLookupError):
                    process.kill()
            await process.stdout.read()
            await process.wait()


async def _read(stream: asyncio.StreamReader) -> Any:
    return pickle.loads(await stream.readexactly(*LENGTH.unpack(await stream.readexactly(LENGTH.size))))


def _settle(slot: _Slot, is_result: bool, value: Any) -> None:
    call = slot.calls.popleft()
    slot.load -= call.cost
    if not call.answer.done():
        (call.answer.set_result if is_result else call.answer.set_exception)(value)
