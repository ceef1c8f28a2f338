"""One attempt at one URL: send the request, check the response, read the body."""

import asyncio
import time
from collections.abc import Callable
from typing import Protocol

import httpx

from archiver.fetch.addresses import AddressGuard
from archiver.fetch.bandwidth import Bandwidth, BodyTimer
from archiver.fetch.download import Download, as_whole, start_again
from archiver.fetch.errors import AttemptError, error_in_response, translate_error
from archiver.fetch.proxies import Proxies
from archiver.fetch.recorded import RecordedTransport
from archiver.fetch.request_headers import RequestHeaders, recorded_headers
from archiver.fetch.spool import Partial, Spool
from archiver.fetch.tls import Tls
from archiver.model.records import Body, Cause, Headers, Request, Response, header
from archiver.regexes import regex
from archiver.settings import Settings
from archiver.urls import Parts

WantsBody = Callable[[int, Headers], bool]
CookieSink = Callable[[Request, httpx.Response, Parts], None]  # is given each response that sets a cookie
# The response extension in which a transport states when its response was captured, as a Unix time.
FETCHED_AT = "fetched_at"
HEALTH_CHECK_SECONDS = 10.0
REDIRECTS = (300, 301, 302, 303, 307, 308)
NOT_ASCII = regex(r"[\x80-\xff]")


def location_text(value: str) -> str:
    """Browsers take raw bytes in Location as UTF-8, and otherwise pass them on as escapes."""
    try:
        return value.encode("latin-1").decode()
    except UnicodeDecodeError:
        return NOT_ASCII.sub(lambda byte: f"%{ord(byte[0]):02X}", value)


class AttempterProtocol(Protocol):
    """Whatever makes a fetcher's attempts: an `Attempter` here, or one on a cluster's worker."""

    async def attempt(self, request: Request, parts: Parts, wants_body: WantsBody | None) -> Response:
        """The response. Raises AttemptError if there is no usable one."""

    def stop_waiting_for(self, host: str, /) -> None:
        """Time out at once the requests to which the host has not begun to respond."""


class Attempter:
    """The maker of single attempts through a transport, with no throttling and no retries."""

    def __init__(
        self,
        settings: Settings,
        transport: httpx.AsyncBaseTransport,
        headers: RequestHeaders,
        guard: AddressGuard,
        spool: Spool,
        cookie_sink: CookieSink,
        bandwidth: Bandwidth | None,
    ) -> None:
        self._transport, self._headers, self._guard, self._spool = transport, headers, guard, spool
        self._cookie_sink, self._bandwidth = cookie_sink, bandwidth
        self._is_live = not isinstance(transport, RecordedTransport)
        self._timeout = settings.politeness.timeout
        self._proxies = Proxies(settings.access.proxy)
        self._tls = Tls(settings.access)
        self._waiting: dict[asyncio.Timeout, str] = {}  # the deadline and host of each request in flight

    def stop_waiting_for(self, host: str) -> None:
        for deadline, its_host in self._waiting.items():
            if its_host == host and not deadline.expired():
                deadline.reschedule(0)

    async def attempt(self, request: Request, parts: Parts, wants_body: WantsBody | None) -> Response:
        timeout = self._timeout
        if request.is_health_check:
            timeout = min(timeout, max(HEALTH_CHECK_SECONDS, timeout / 3))
        with self._spool.partial(request.url) as partial:
            if request.is_health_check or header(request.headers, "range"):
                partial = None
            response = None
            try:
                async with asyncio.timeout(timeout if self._is_live else None) as deadline:
                    if not request.is_health_check:
                        self._waiting[deadline] = parts.host
                    try:
                        response, sent = await self._send(request, parts, partial)
                    finally:
                        self._waiting.pop(deadline, None)
                    timer = BodyTimer(deadline, timeout, self._bandwidth)
                    return await self._receive(request, parts, response, sent, timer, partial, wants_body)
            except (AttemptError, httpx.HTTPError, TimeoutError) as caught:
                error = caught if isinstance(caught, AttemptError) else translate_error(caught, parts)
                error.was_responding = response is not None and error.status is None
                if partial and partial.size and error.cause is Cause.TOO_LARGE:
                    partial.remove()
                error.resumable_bytes = partial.size if partial else 0
                raise error from None
            finally:
                if response is not None:
                    await response.aclose()

    async def _send(
        self, request: Request, parts: Parts, partial: Partial | None
    ) -> tuple[httpx.Response, Headers]:
        proxy = self._proxies.for_url(parts)
        try:
            if self._is_live:
                await self._guard.check_spelling(parts, is_proxied=proxy is not None)
            outgoing, sent = self._headers.prepare(request, parts, partial.range_request() if partial else ())
            outgoing.extensions["proxy"] = proxy
            if parts.scheme == "https":
                outgoing.extensions["tls"] = self._tls.context(is_site=self._headers.hosts.trusts(parts))
            response = await self._send_once(request, outgoing, parts)
            if response.status_code == 401 and self._headers.meet_challenge(response, parts):
                await response.aclose()
                response = await self._send_once(request, outgoing, parts)
        except (httpx.InvalidURL, ValueError):  # idna and the header checks raise the latter
            raise AttemptError(Cause.BAD_URL, "The URL, or a header for it, cannot be sent.") from None
        return response, sent

    async def _send_once(self, request: Request, outgoing: httpx.Request, parts: Parts) -> httpx.Response:
        response = await self._transport.handle_async_request(outgoing)
        response.request = outgoing  # cookies and Digest need to know what it responds to
        if "set-cookie" in response.headers:
            self._cookie_sink(request, response, parts)
        return response

    async def _receive(
        self,
        request: Request,
        parts: Parts,
        response: httpx.Response,
        sent: Headers,
        timer: BodyTimer,
        partial: Partial | None,
        wants_body: WantsBody | None,
    ) -> Response:
        fetched_at = response.extensions.get(FETCHED_AT, time.time())
        status, headers = response.status_code, recorded_headers(response)
        error = error_in_response(parts.host, status, headers) if self._is_live else None
        if status == 206 and not header(request.headers, "range"):
            status, headers = 200, as_whole(headers, partial)
        elif partial and partial.size and not error:
            if status == 416:
                raise start_again(partial)
            if status not in (401, 403):  # the download can go on once the user has new credentials
                partial.remove()
        download = Download(response, headers, timer, self._spool, parts.extension)
        if error:
            await download.drop()
            raise error
        location = header(headers, "location") if status in REDIRECTS else None
        body: Body | None = None
        if status == 304 or location is not None or (wants_body and not wants_body(status, headers)):
            await download.drop()
        elif status >= 400:
            body = await download.read_error_page()
        else:
            body = await download.read(request.max_size, partial if status == 200 else None)
        location = location and location_text(location)
        return Response(request.url, status, headers, sent, fetched_at, body, location, timer.wire_bytes)
