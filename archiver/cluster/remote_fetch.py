"""Fetching in a cluster: the coordinator throttles, retries and keeps cookies, and workers make attempts.

A worker calls the coordinator's `fetch`, which calls the worker's `attempt` each time the throttle allows.
"""

import itertools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from archiver.cluster.rpc import RpcConnection
from archiver.fetch import Fetcher, Hosts
from archiver.fetch.attempt import WantsBody
from archiver.fetch.auth import Auth
from archiver.fetch.cookies import merged
from archiver.fetch.errors import AttemptError
from archiver.model.records import Failure, Request, Response, header
from archiver.settings import AccessSettings, Settings
from archiver.urls import Parts, split

FILE_OPTIONS = ("ca_file", "client_cert", "client_key")


@dataclass(frozen=True, slots=True)
class Credentials:
    """What a worker needs to fetch as the coordinator would, since they share no disk or environment."""

    hosts: Hosts
    auth: Auth
    files: dict[str, bytes]  # by option


def credentials_of(fetcher: Fetcher, access: AccessSettings) -> Credentials:
    paths = {name: getattr(access, name) for name in FILE_OPTIONS}
    files = {name: path.expanduser().read_bytes() for name, path in paths.items() if path}
    return Credentials(fetcher.hosts, fetcher.headers.auth.only_for(fetcher.hosts.site), files)


@dataclass(frozen=True, slots=True)
class RemoteAttempter:
    """The coordinator's half: an attempter that has a worker make the attempts of one fetch."""

    fetcher: Fetcher
    attempt_there: Callable[[str], Awaitable[AttemptError | None]]
    stop_waiting_for: Callable[[str], None]

    async def attempt(self, request: Request, parts: Parts, wants_body: WantsBody | None) -> Response:
        """The real response stays on the worker, so this one is empty."""
        if error := await self.attempt_there(self.fetcher.session.header_for(request, parts)):
            raise error
        return Response(request.url, 0, (), (), 0.0, None)


class WorkersFetcher:
    """A worker's half: a fetcher that makes an attempt whenever the coordinator says so."""

    def __init__(
        self, rpc: RpcConnection, settings: Settings, credentials: Credentials, folder: Path
    ) -> None:
        paths: dict[str, Any] = {name: folder / name for name in credentials.files}
        for name, path in paths.items():
            path.write_bytes(credentials.files[name])
        self.local = Fetcher(
            replace(settings, access=replace(settings.access, cookies_file=None, **paths)),
            folder,
            credentials.hosts,
            auth=credentials.auth,
            cookie_sink=partial(rpc.tell, "learn_cookies"),
            bandwidth=partial(rpc.call, "use_bandwidth"),
        )
        self._rpc = rpc
        self._numbers = itertools.count()
        self._requests: dict[int, tuple[Request, WantsBody | None]] = {}
        self._responses: dict[int, Response] = {}
        self.cookie_changes = 0

    async def count_cookies_set_aside(self, url: str) -> int | None:
        count: int | None = await self._rpc.call("count_cookies_set_aside", url)
        return count

    async def fetch(self, request: Request, wants_body: WantsBody | None = None) -> Response | Failure:
        number = next(self._numbers)
        self._requests[number] = request, wants_body
        try:
            failure: Failure | None
            failure, self.cookie_changes = await self._rpc.call("fetch", number, request)
            return failure or self._responses.pop(number)
        finally:
            del self._requests[number]
            if (unwanted := self._responses.pop(number, None)) and unwanted.body:
                unwanted.body.discard()

    async def attempt(self, number: int, cookies: str) -> AttemptError | None:
        request, wants_body = self._requests[number]
        if cookies:
            others = tuple(pair for pair in request.headers if pair[0].lower() != "cookie")
            cookies = merged(header(request.headers, "cookie") or "", cookies)
            request = replace(request, headers=(*others, ("Cookie", cookies)))
        try:
            response = await self.local.attempter.attempt(request, split(request.url), wants_body)
        except AttemptError as error:
            return error
        self._responses[number] = response
        return None
