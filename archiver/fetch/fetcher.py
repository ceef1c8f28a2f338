"""Fetching a URL politely: wait for a slot, attempt, and attempt again."""

import asyncio
import time
from collections.abc import Collection
from pathlib import Path
from typing import Self

import httpx

from archiver import limits, urls
from archiver.fetch.addresses import AddressGuard
from archiver.fetch.attempt import Exchange, WantsBody
from archiver.fetch.client import Client, Router
from archiver.fetch.errors import AttemptError
from archiver.fetch.request_headers import Identity
from archiver.fetch.retries import Retries
from archiver.fetch.spool import Spool
from archiver.fetch.throttle import Host, Throttle
from archiver.model.records import Cause, Failure, Request, Response
from archiver.settings import AccessSettings, PolitenessSettings


class Fetcher:
    """Fetches http, https and ftp URLs. Any number of fetches may be started at once.

    Only `site_hosts` get secrets, and with `secure_site` only over https. `named_hosts` are those that the
    user typed (globs too), and so may be private addresses. `transport` takes the network's place in tests.
    """

    def __init__(
        self,
        politeness: PolitenessSettings,
        access: AccessSettings,
        *,
        spool: Path,
        site_hosts: Collection[str],
        named_hosts: Collection[str],
        secure_site: bool = False,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        guard = AddressGuard(site_hosts, named_hosts)
        self._retries = politeness.retries
        self._throttle = Throttle(politeness)
        self._spool = Spool(spool)
        self._identity = Identity(politeness.user_agent, access, site_hosts)
        self._client = Client(transport or Router(guard, politeness.timeout))
        self._exchange = Exchange(politeness, access, self._client, self._identity, guard, self._spool)
        self.secure_site = secure_site

    async def __aenter__(self) -> Self:
        self._spool.tidy()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.aclose()

    @property
    def secure_site(self) -> bool:
        return self._identity.secure_site

    @secure_site.setter
    def secure_site(self, is_secure: bool) -> None:
        self._identity.secure_site = is_secure

    @property
    def cookie_changes(self) -> int:
        """Goes up whenever a cookie is added, changed or removed."""
        return self._identity.cookie_changes

    @property
    def requests_made(self) -> int:
        return self._exchange.requests_made

    def add_site_host(self, host: str) -> None:
        self._identity.site_hosts.add(host)

    def set_crawl_delay(self, host: str, seconds: float) -> None:
        throttled = self._throttle.host(host)
        throttled.crawl_delay = min(seconds, limits.CRAWL_DELAY_SECONDS)
        if throttled.health.has_answered:  # the request for robots.txt itself counts
            throttled.pause(throttled.crawl_delay)

    async def fetch(self, request: Request, wants_body: WantsBody | None = None) -> Response | Failure:
        """The answer to one request; redirects are not followed. Only trouble with the disk raises."""
        parts = urls.split(request.url)
        if not request.url.startswith(urls.SCHEMES) or not parts.host:
            return Failure(request.url, Cause.BAD_URL, "It is not an http, https or ftp address.")
        host = self._throttle.host(parts.host)
        retries = Retries(0 if request.is_health_check else self._retries)
        fault = None
        while await self._throttle.acquire(host, is_health_check=request.is_health_check):
            started = time.monotonic()
            try:
                response = await self._exchange.attempt(request, parts, wants_body)
                host.health.succeeded(time.monotonic())
                return response
            except AttemptError as caught:
                fault = caught
                _note_fault(host, request.url, fault, started, retries)
                if fault.cause is Cause.TIMEOUT and host.health.is_down(time.monotonic()):
                    self._exchange.stop_waiting_for(parts.host)
            finally:
                self._throttle.release(host)
            is_unknown_name = fault.cause is Cause.DNS and not host.health.has_answered
            wait = retries.wait_after(fault)
            if wait is None or is_unknown_name or host.health.is_down(time.monotonic()):
                break
            await asyncio.sleep(wait)
        outage = host.health.outage
        if fault is None:
            message = f"It was not asked for, as the host seemed down. {outage or ''}".strip()
            fault = AttemptError(outage.cause if outage else Cause.CONNECTION, message)
        return Failure(request.url, fault.cause, fault.message, fault.status, host_down=outage is not None)


def _note_fault(host: Host, url: str, fault: AttemptError, started: float, retries: Retries) -> None:
    if fault.cause in (Cause.BAD_URL, Cause.PRIVATE_ADDRESS):
        return
    if fault.cause in (Cause.TOO_LARGE, Cause.BOMB):
        host.health.succeeded(time.monotonic())
        return
    asks_us_to_leave = retries.is_too_long_a_pause(fault)
    host.health.failed(url, fault, started, time.monotonic(), asks_us_to_leave=asks_us_to_leave)
    host.pause(retries.pause_for_host(fault))
