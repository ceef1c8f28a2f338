"""Taking over every request of a tab, through the DevTools protocol."""

import asyncio
from abc import ABC, abstractmethod
from typing import Any

from playwright.async_api import CDPSession

Event = dict[str, Any]


class Interceptor(ABC):
    """The base of what responds to a tab's requests. Each request gets a task of its own."""

    def __init__(self, session: CDPSession) -> None:
        self._session = session
        self._tasks: set[asyncio.Task[None]] = set()
        self._is_open = True
        self.error: BaseException | None = None  # one that must end the run, such as a full disk

    async def start(self) -> None:
        self._session.on("Fetch.requestPaused", self._paused)
        await self._session.send("Fetch.enable")

    async def close(self) -> None:
        self._is_open = False
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    @abstractmethod
    async def _respond(self, event: Event) -> None: ...

    def _paused(self, event: Event) -> None:
        if self._is_open:
            task = asyncio.create_task(self._respond(event))
            self._tasks.add(task)
            task.add_done_callback(self._ended)

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            self.error = self.error or task.exception()
