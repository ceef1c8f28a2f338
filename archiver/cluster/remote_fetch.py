"""A Fetcher cut in two: the coordinator keeps turns, retries and cookies, and workers make attempts."""

import itertools
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol, cast

from archiver.fetch import Fetcher
from archiver.fetch.attempt import Exchange, WantsBody
from archiver.fetch.auth import Login
from archiver.fetch.bandwidth import Bandwidth
from archiver.fetch.cookies import merged
from archiver.fetch.errors import AttemptError
from archiver.model.records import Failure, Request, Response, header
from archiver.settings import AccessSettings, Settings
from archiver.urls import Parts, hostname_of, split

TRAVELLING_FILES = ("ca_file", "client_cert", "client_key")
# The answers of the running attempt that set cookies, which only the coordinator's jar learns.
_cookie_answers: ContextVar[list[Any]] = ContextVar("cookie_answers")


class RpcProtocol(Protocol):
    """A worker's line to the coordinator."""

    async def call(self, method: str, /, *arguments: Any) -> Any: ...


@dataclass(frozen=True, slots=True)
class Credentials:
    """What a worker needs to ask as the coordinator would. It shares no disk or environment."""

    site_hosts: frozenset[str]
    named_hosts: tuple[str, ...]
    secure_site: bool
    login: Login
    files: dict[str, bytes]


class Attempted(NamedTuple):
    fault: dict[str, Any] | None  # its attributes
    cookie_answers: list[Any]


def credentials_of(fetcher: Fetcher, access: AccessSettings) -> Credentials:
    hosts = frozenset(fetcher._identity.site_hosts)
    login = copy(fetcher._identity._login)
    names = hosts | set(map(hostname_of, hosts))
    login._netrc = {name: password for name, password in login._netrc.items() if name in names}
    login._methods = {}
    paths = {name: getattr(access, name) for name in TRAVELLING_FILES}
    files = {name: path.expanduser().read_bytes() for name, path in paths.items() if path}
    return Credentials(hosts, fetcher._exchange._guard._named_hosts, fetcher.secure_site, login, files)


class Turns:
    """The coordinator's half. It shares the throttle and the cookies with the run's own Fetcher."""

    def __init__(self, fetcher: Fetcher, stop_waiting_for: Callable[[str], None]) -> None:
        self._fetcher, self._stop_waiting_for = fetcher, stop_waiting_for

    async def fetch(
        self, request: Request, attempt_there: Callable[[str], Awaitable[Attempted]]
    ) -> tuple[Failure | None, int]:
        """Gives the failure, if there is one, and the count of cookie changes."""
        twin = copy(self._fetcher)
        twin._exchange = cast(
            Exchange, _DistantExchange(self._fetcher, attempt_there, self._stop_waiting_for)
        )
        answer = await twin.fetch(request)
        return answer if isinstance(answer, Failure) else None, self._fetcher.cookie_changes

    async def pay(self, size: int) -> None:
        if bandwidth := self._fetcher._exchange._bandwidth:
            await bandwidth.pay(size)


@dataclass(frozen=True, slots=True)
class _DistantExchange:
    fetcher: Fetcher
    attempt_there: Callable[[str], Awaitable[Attempted]]
    stop_waiting_for: Callable[[str], None]

    async def attempt(self, request: Request, parts: Parts, _: WantsBody | None) -> Response:
        """The real answer stays on the worker, so this one is empty."""
        identity = self.fetcher._identity
        attempted = await self.attempt_there(identity._jar(parts).header_for(parts))
        for answer in attempted.cookie_answers:
            identity.learn_cookies(answer, parts)
        if attempted.fault:
            fault = AttemptError(attempted.fault["cause"], attempted.fault["message"])
            vars(fault).update(attempted.fault)
            raise fault
        return Response(request.url, 0, (), (), 0.0, None)


class _SharedBandwidth(Bandwidth):
    def __init__(self, link: RpcProtocol) -> None:
        self._link = link

    async def pay(self, size: int) -> None:
        await self._link.call("pay", size)


class WorkersFetcher:
    """A worker's half."""

    def __init__(self, link: RpcProtocol, settings: Settings, credentials: Credentials, folder: Path) -> None:
        paths: dict[str, Any] = {name: folder / name for name in credentials.files}
        for name, path in paths.items():
            path.write_bytes(credentials.files[name])
        self._fetcher = Fetcher(
            settings.politeness,
            replace(settings.access, cookies_file=None, **paths),
            spool=folder,
            site_hosts=credentials.site_hosts,
            named_hosts=credentials.named_hosts,
            secure_site=credentials.secure_site,
        )
        self._fetcher._identity._login = credentials.login
        self._fetcher._identity.learn_cookies = _pass_cookies_on  # type: ignore[method-assign]
        self._exchange = self._fetcher._exchange
        if settings.politeness.max_bandwidth:
            self._exchange._bandwidth = _SharedBandwidth(link)
        self._link = link
        self._numbers = itertools.count()
        self._wanted: dict[int, tuple[Request, WantsBody | None]] = {}
        self._answers: dict[int, Response] = {}
        self.cookie_changes = 0

    async def aclose(self) -> None:
        await self._fetcher.__aexit__()

    async def fetch(self, request: Request, wants_body: WantsBody | None = None) -> Response | Failure:
        number = next(self._numbers)
        self._wanted[number] = request, wants_body
        try:
            failure: Failure | None
            failure, self.cookie_changes = await self._link.call("fetch", number, request)
            return failure or self._answers.pop(number)
        finally:
            del self._wanted[number]
            if (unwanted := self._answers.pop(number, None)) and unwanted.body:
                unwanted.body.discard()

    async def attempt(self, number: int, cookies: str) -> Attempted:
        """It is this request's turn."""
        request, wants_body = self._wanted[number]
        if cookies:
            others = tuple(pair for pair in request.headers if pair[0].lower() != "cookie")
            cookies = merged(header(request.headers, "cookie") or "", cookies)
            request = replace(request, headers=(*others, ("Cookie", cookies)))
        cookie_answers: list[Any] = []
        _cookie_answers.set(cookie_answers)
        try:
            self._answers[number] = await self._exchange.attempt(request, split(request.url), wants_body)
        except AttemptError as fault:
            return Attempted(vars(fault), cookie_answers)
        return Attempted(None, cookie_answers)

    def stop_waiting_for(self, host: str) -> None:
        self._exchange.stop_waiting_for(host)


def stop_waiting_here(fetcher: Fetcher, host: str) -> None:
    fetcher._exchange.stop_waiting_for(host)


def _pass_cookies_on(answer: Any, parts: Parts) -> None:
    if "set-cookie" in answer.headers:
        _cookie_answers.get().append(answer)
