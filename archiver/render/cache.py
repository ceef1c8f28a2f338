"""Responses that tabs and visits share, so that each URL is fetched once."""

import asyncio
import uuid
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

from archiver import documents, limits
from archiver.model.outcome import NO_TRAIL, QueuedUrl, Trail
from archiver.model.records import Failure, Headers, Response
from archiver.scope.rules import PAGE_ROLES
from archiver.visit.requester import FetchResult, Requester, declared_type

MOST_BYTES = 1024 * limits.MEBIBYTE
MOST_RESPONSES = 20_000
LARGEST_BODY = 32 * limits.MEBIBYTE
MISSING = (404, 410)


class _Entry(NamedTuple):
    """A cached response or failure, and the conditions under which it was fetched."""

    response: Response | Failure  # a body's file belongs to the cache
    headers: Headers  # those that a script set
    cookie_changes: int

    @property
    def size(self) -> int:
        return self.response.body.size if isinstance(self.response, Response) and self.response.body else 0


class Cache:
    """A cache of responses, with their bodies on disk. When it is full, the least recently used one goes."""

    def __init__(
        self,
        requester: Requester,
        folder: Path,
        cookie_changes: Callable[[], int],
        most_bytes: int = MOST_BYTES,
    ) -> None:
        self._requester, self._folder, self._cookie_changes = requester, folder, cookie_changes
        self._room = most_bytes
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        folder.mkdir(parents=True, exist_ok=True)

    async def fetch(self, queued: QueuedUrl, url: str) -> FetchResult:
        """The response for a visit."""
        async with self._locks.setdefault(url, asyncio.Lock()):
            if kept := self.kept_for(queued, url):
                return kept
            cookie_changes = self._cookie_changes()
            response = await self._requester.fetch(queued, url)
            # Pages are many, and a tab seldom loads one.
            if isinstance(response, Response) and not (
                queued.roles & PAGE_ROLES and documents.is_page(declared_type(response.headers))
            ):
                self._keep(url, _Entry(response, (), cookie_changes))
            return response

    async def load(self, url: str, headers: Headers, roles: int = 0, trail: Trail = NO_TRAIL) -> FetchResult:
        """The response for a tab."""
        async with self._locks.setdefault(url, asyncio.Lock()):
            entry = self._fresh(url)
            if entry and entry.headers == headers:
                return entry.response if isinstance(entry.response, Failure) else self._lent(entry.response)
            cookie_changes = self._cookie_changes()
            queued = QueuedUrl(0, url, roles, max_size=LARGEST_BODY, trail=trail)
            response = await self._requester.fetch(queued, url, headers)
            if isinstance(response, Response | Failure):
                self._keep(url, _Entry(response, headers, cookie_changes))
            return response

    def kept_for(self, queued: QueuedUrl, url: str) -> Response | None:
        """A response that this visit can use. After a failure in a tab, the visit makes its own request."""
        entry = self._fresh(url)
        if entry is None or isinstance(entry.response, Failure):
            return None
        # Frameworks send data in place of a page when a script's request has their own header.
        return None if entry.headers and queued.roles & PAGE_ROLES else self._lent(entry.response)

    def close(self) -> None:
        for url in list(self._entries):
            self._drop(url)

    def _fresh(self, url: str) -> _Entry | None:
        entry = self._entries.get(url)
        if entry is None:
            return None
        status = entry.response.status or 0
        may_depend_on_cookies = 300 <= status < 500 and status not in MISSING
        if may_depend_on_cookies and entry.cookie_changes != self._cookie_changes():
            return None
        self._entries.move_to_end(url)
        return entry

    def _keep(self, url: str, entry: _Entry) -> None:
        response = entry.response
        if isinstance(response, Response):
            if entry.size > LARGEST_BODY or not (response.body or response.location):
                return
            entry = entry._replace(response=self._on_disk(response))
        self._drop(url)
        self._entries[url] = entry
        self._room -= entry.size
        while self._room < 0 or len(self._entries) > MOST_RESPONSES:
            self._drop(next(iter(self._entries)))

    def _drop(self, url: str) -> None:
        if entry := self._entries.pop(url, None):
            self._room += entry.size
            if isinstance(entry.response, Response) and entry.response.body:
                entry.response.body.discard()

    def _lent(self, kept: Response) -> Response:
        """A copy that the receiver may move or remove, like any response."""
        if kept.body and kept.body.size <= limits.BODY_IN_MEMORY:
            return replace(kept, body=replace(kept.body, data=kept.body.read(), file=None))
        return self._on_disk(kept)

    def _on_disk(self, response: Response) -> Response:
        if response.body is None:
            return response
        file = self._folder / uuid.uuid4().hex
        file.write_bytes(response.body.read())
        return replace(response, body=replace(response.body, data=None, file=file))
