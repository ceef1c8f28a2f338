"""The httpx client, and the choice of a transport for each request."""

import httpx

from archiver.fetch.addresses import AddressGuard
from archiver.fetch.proxies import Proxy
from archiver.model.records import Headers


class Router(httpx.AsyncBaseTransport):
    """Opens a transport for each protocol and proxy. Their imports are slow, so each waits for its use."""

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


class NoCookies(httpx.Cookies):
    def extract_cookies(self, response: httpx.Response) -> None:
        """Identity keeps the cookies, and looks for them only in answers that set one."""


class Client(httpx.AsyncClient):
    cookies = NoCookies()  # type: ignore[override]

    def __init__(self, transport: httpx.AsyncBaseTransport) -> None:
        super().__init__(transport=transport, trust_env=False, event_hooks={"response": [_set_headers_aside]})


async def _set_headers_aside(answer: httpx.Response) -> None:
    """httpx reads Location even when it follows nothing, and raises if that is malformed."""
    answer.extensions["received"] = answer.headers.raw
    if answer.is_redirect:
        answer.headers.pop("location", None)


def received_headers(answer: httpx.Response) -> Headers:
    return tuple((name.decode("latin-1"), v.decode("latin-1")) for name, v in answer.extensions["received"])
