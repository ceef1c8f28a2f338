"""The default source of responses: the network."""

import httpx

from archiver.fetch.addresses import AddressGuard
from archiver.fetch.proxies import Proxy


class NetworkTransport(httpx.AsyncBaseTransport):
    """A transport that passes each request to the one for its protocol and proxy.

    Those are slow to import, so each is opened when it is first needed.
    """

    def __init__(self, guard: AddressGuard, timeout: float) -> None:
        self._guard = guard
        self._timeout = timeout
        self._transports: dict[tuple[bool, Proxy | None], httpx.AsyncBaseTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        route = (request.url.scheme == "ftp", request.extensions["proxy"])
        if route not in self._transports:
            self._transports[route] = self._open(*route)
        return await self._transports[route].handle_async_request(request)

    def _open(self, is_ftp: bool, proxy: Proxy | None) -> httpx.AsyncBaseTransport:
        if is_ftp:
            from archiver.fetch.ftp import FtpTransport

            return FtpTransport(self._guard, proxy, self._timeout)
        from archiver.fetch.transport import HttpTransport

        return HttpTransport(self._guard, proxy)

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()
