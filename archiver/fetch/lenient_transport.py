"""httpcore's connections, for responses that aiohttp refuses and browsers accept.

Those are bytes after the stated length, a repeated Content-Length, one beside Transfer-Encoding, and header
lines that break the syntax.
"""

import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

import httpcore
import httpx

from archiver import urls
from archiver.fetch.addresses import AddressGuard, port_of
from archiver.fetch.header_lines import TidyingBackend
from archiver.fetch.proxies import Proxy

ERRORS = {
    httpcore.ConnectError: httpx.ConnectError,
    httpcore.ProxyError: httpx.ProxyError,
    httpcore.RemoteProtocolError: httpx.RemoteProtocolError,
}


@contextmanager
def _as_httpx_errors() -> Iterator[None]:
    try:
        yield
    except (httpcore.NetworkError, httpcore.ProtocolError, httpcore.ProxyError) as error:
        raise ERRORS.get(type(error), httpx.NetworkError)(str(error)) from error


class _Body(httpx.AsyncByteStream):
    """The body of an httpcore response, as an httpx stream."""

    def __init__(self, response: httpcore.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with _as_httpx_errors():
            async for chunk in self._response.aiter_stream():
                yield chunk

    async def aclose(self) -> None:
        await self._response.aclose()


async def send_leniently(request: httpx.Request, guard: AddressGuard, proxy: Proxy | None) -> httpx.Response:
    pool = httpcore.AsyncConnectionPool(
        # Plain http never uses the context, and an empty one trusts nobody and loads nothing.
        ssl_context=request.extensions.get("tls") or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        proxy=httpcore.Proxy(proxy.url, headers=list(proxy.headers.items())) if proxy else None,
        max_keepalive_connections=0,  # closing the response then closes everything
        network_backend=TidyingBackend(),
    )

    async def send(url: httpx.URL, **extensions: str) -> httpx.Response:
        target = httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
        with _as_httpx_errors():
            response = await pool.handle_async_request(
                httpcore.Request("GET", target, headers=request.headers.raw, extensions=extensions)
            )
        return httpx.Response(response.status, headers=response.headers, stream=_Body(response))

    if proxy:
        return await send(request.url)
    parts = urls.split(str(request.url))
    failure = httpx.ConnectError("The name has no address.")
    for address in await guard.addresses(parts.hostname, port_of(parts)):
        try:
            return await send(request.url.copy_with(host=address), sni_hostname=parts.hostname.strip("[]"))
        except httpx.ConnectError as error:
            failure = error
    raise failure
