"""The one way in which a run is told to stop early."""

import asyncio
import logging
import os
import signal
import threading
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from archiver.model.progress import Ending

logger = logging.getLogger(__name__)

T = TypeVar("T")


class Stop:
    """A request to end the run early, with its reason."""

    def __init__(self) -> None:
        self.ending: Ending | None = None
        self.reason: str | None = None
        self.at_once = asyncio.Event()  # visits in flight are dropped
        self._interrupted = asyncio.Event()

    @property
    def is_interrupted(self) -> bool:
        return self.ending is Ending.INTERRUPTED

    def request(self, ending: Ending, reason: str, *, finish_visits: bool = False) -> None:
        """Ask the run to stop. If it was asked before, the earlier reason is kept."""
        if self.ending is None:
            self.ending, self.reason = ending, reason
            logger.info("The run stops: %s", reason)
        if not finish_visits:
            self.at_once.set()

    def withdraw(self) -> None:
        """Take the request back, as when a limit was reached with the very last URL."""
        self.ending = self.reason = None
        self.at_once.clear()

    async def unless_stopped(self, work: Coroutine[Any, Any, T]) -> T | None:
        """The work's result, or None if the run is stopped first."""
        return await _unless(self.at_once, work)

    async def unless_interrupted(self, work: Coroutine[Any, Any, T]) -> T | None:
        return await _unless(self._interrupted, work)

    @contextmanager
    def on_signals(self) -> Iterator[None]:
        """Stop in good order at the first Ctrl-C or SIGTERM, and at once at the second."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        loop = asyncio.get_running_loop()

        def handle(number: int, frame: object) -> None:
            if self.is_interrupted:
                os._exit(130)  # as safe as a kill, which every write is built to survive
            self.ending, self.reason = Ending.INTERRUPTED, "Interrupted."
            for event in (self.at_once, self._interrupted):
                loop.call_soon_threadsafe(event.set)

        earlier = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)


async def _unless(event: asyncio.Event, work: Coroutine[Any, Any, T]) -> T | None:
    task, happening = asyncio.create_task(work), asyncio.create_task(event.wait())
    try:
        await asyncio.wait((task, happening), return_when=asyncio.FIRST_COMPLETED)
    finally:
        happening.cancel()
        if task.cancel():
            await asyncio.wait((task,))
    return None if task.cancelled() else task.result()
