"""One attempt at one URL: send the request, judge the answer, read the body."""

import asyncio
import re
import time
from collections.abc import Callable

import httpx

from archiver.fetch.addresses import AddressGuard
from archiver.fetch.bandwidth import Bandwidth, Flow
from archiver.fetch.client import Client, received_headers
from archiver.fetch.download import Download, as_whole, start_again
from archiver.fetch.errors import AttemptError, fault_in_answer, fault_in_error
from archiver.fetch.proxies import Proxies
from archiver.fetch.request_headers import Identity, without_cookie_values
from archiver.fetch.spool import Partial, Spool
from archiver.fetch.tls import Tls
from archiver.model.records import Body, Cause, Headers, Request, Response, header
from archiver.settings import AccessSettings, PolitenessSettings
from archiver.urls import Parts

WantsBody = Callable[[int, Headers], bool]
HEALTH_CHECK_SECONDS = 10.0
REDIRECTS = (300, 301, 302, 303, 307, 308)
NOT_ASCII = re.compile(r"[\x80-\xff]")


def location_text(value: str) -> str:
    """Browsers take raw bytes in Location as UTF-8, and otherwise pass them on as escapes."""
    try:
        return value.encode("latin-1").decode()
    except UnicodeDecodeError:
        return NOT_ASCII.sub(lambda byte: f"%{ord(byte[0]):02X}", value)


class Exchange:
    def __init__(
        self,
        politeness: PolitenessSettings,
        access: AccessSettings,
        client: Client,
        identity: Identity,
        guard: AddressGuard,
        spool: Spool,
    ) -> None:
        self._timeout = politeness.timeout
        self._bandwidth = Bandwidth(politeness.max_bandwidth) if politeness.max_bandwidth else None
        self._proxies = Proxies(access.proxy)
        self._tls = Tls(access)
        self._client = client
        self._identity = identity
        self._guard = guard
        self._spool = spool
        self._unanswered: dict[asyncio.Timeout, str] = {}  # deadlines of requests, with their hosts
        self.requests_made = 0

    def stop_waiting_for(self, host: str) -> None:
        """Time out at once the requests that the host has not begun to answer."""
        for deadline, asked in self._unanswered.items():
            if asked == host and not deadline.expired():
                deadline.reschedule(0)

    async def attempt(self, request: Request, parts: Parts, wants_body: WantsBody | None) -> Response:
        """The answer, or a Fault."""
        timeout = self._timeout
        if request.is_health_check:
            timeout = min(timeout, max(HEALTH_CHECK_SECONDS, timeout / 3))
        with self._spool.partial(request.url) as partial:
            if request.is_health_check or header(request.headers, "range"):
                partial = None
            answer = None
            try:
                async with asyncio.timeout(timeout) as deadline:
                    if not request.is_health_check:
                        self._unanswered[deadline] = parts.host
                    try:
                        answer, sent = await self._send(request, parts, partial)
                    finally:
                        self._unanswered.pop(deadline, None)
                    flow = Flow(deadline, timeout, self._bandwidth)
                    return await self._receive(request, parts, answer, sent, flow, partial, wants_body)
            except (AttemptError, httpx.HTTPError, TimeoutError) as error:
                fault = error if isinstance(error, AttemptError) else fault_in_error(error, parts)
                fault.was_answering = answer is not None and fault.status is None
                if partial and partial.size and fault.cause is Cause.TOO_LARGE:
                    partial.remove()
                fault.resumable_bytes = partial.size if partial else 0
                raise fault from None
            finally:
                if answer is not None:
                    await answer.aclose()

    async def _send(
        self, request: Request, parts: Parts, partial: Partial | None
    ) -> tuple[httpx.Response, Headers]:
        proxy = self._proxies.for_url(parts)
        try:
            await self._guard.check_spelling(parts, is_proxied=proxy is not None)
            outgoing, sent = self._identity.prepare(
                request, parts, partial.range_request() if partial else ()
            )
            outgoing.extensions["proxy"] = proxy
            if parts.scheme == "https":
                outgoing.extensions["tls"] = self._tls.context(is_site=self._identity.is_trusted(parts))
            answer = await self._send_once(outgoing, parts)
            if answer.status_code == 401 and self._identity.answer_challenge(answer, parts):
                await answer.aclose()
                answer = await self._send_once(outgoing, parts)
        except (httpx.InvalidURL, ValueError):  # idna and the header checks raise the latter
            raise AttemptError(Cause.BAD_URL, "The URL, or a header for it, cannot be sent.") from None
        return answer, sent

    async def _send_once(self, outgoing: httpx.Request, parts: Parts) -> httpx.Response:
        self.requests_made += 1
        answer = await self._client.send(outgoing, stream=True)
        self._identity.learn_cookies(answer, parts)
        return answer

    async def _receive(
        self,
        request: Request,
        parts: Parts,
        answer: httpx.Response,
        sent: Headers,
        flow: Flow,
        partial: Partial | None,
        wants_body: WantsBody | None,
    ) -> Response:
        fetched_at = time.time()
        status, headers = answer.status_code, without_cookie_values(received_headers(answer))
        fault = fault_in_answer(parts.host, status, headers)
        if status == 206 and not header(request.headers, "range"):
            status, headers = 200, as_whole(headers, partial)
        elif partial and partial.size and not fault:
            if status == 416:
                raise start_again(partial)
            if status not in (401, 403):  # the download can go on after a new log-in
                partial.remove()
        download = Download(answer, headers, flow, self._spool, parts.extension)
        if fault:
            await download.drop()
            raise fault
        location = header(headers, "location") if status in REDIRECTS else None
        body: Body | None = None
        if status == 304 or location is not None or (wants_body and not wants_body(status, headers)):
            await download.drop()
        elif status >= 400:
            body = await download.read_error_page()
        else:
            body = await download.read(request.max_size, partial if status == 200 else None)
        location = location and location_text(location)
        return Response(request.url, status, headers, sent, fetched_at, body, location, flow.wire_bytes)
