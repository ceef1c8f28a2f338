"""HTTP as an httpx transport. It uses aiohttp, because httpx's own pool slows down as it grows."""

import asyncio
import logging
import re
import socket
import ssl
from collections.abc import AsyncIterator

import aiohttp
import httpx
import yarl
from aiohttp.abc import AbstractResolver, ResolveResult

from archiver import limits
from archiver.fetch.addresses import AddressGuard
from archiver.fetch.errors import MalformedResponse
from archiver.fetch.proxies import Proxy
from archiver.regexes import regex

logger = logging.getLogger(__name__)
DNS_CACHE_SECONDS = 300
KEEP_ALIVE_SECONDS = 60
# How the two parsers word a fault after the status line.
ABOUT_HEADERS = regex(r"header|Content-Length|Transfer-Encoding|Got more than|buffer too long", re.IGNORECASE)
NETWORK_ERRORS = (aiohttp.ClientError, aiohttp.http.HttpProcessingError, httpx.RemoteProtocolError, OSError)


class GuardedResolver(AbstractResolver):
    """A DNS resolver that gives only the addresses that the guard allows."""

    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in await self._guard.addresses(host, port)
        ]

    async def close(self) -> None:
        pass


def _connection_closed(response: aiohttp.ClientResponse) -> "asyncio.Future[None] | None":
    """For a body that ends when its connection closes. aiohttp alone would take a reset for its end."""
    if "Content-Length" in response.headers or "Transfer-Encoding" in response.headers:
        return None
    protocol = response.connection.protocol if response.connection else None
    closed = None if protocol is None else protocol.closed
    if closed:
        closed.add_done_callback(lambda done: done.cancelled() or done.exception())  # or asyncio logs it
    return closed


class RawBody(httpx.AsyncByteStream):
    """The body of an aiohttp response, as an httpx stream."""

    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response
        self._closed = _connection_closed(response)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            while chunk := await self._response.content.readany():
                yield chunk
            if self._closed and self._closed.done():
                self._closed.result()
        except NETWORK_ERRORS as error:
            raise httpx.ReadError("The body was cut short.") from error

    async def aclose(self) -> None:
        self._response.release()  # this closes a connection that has unread bytes


class HttpTransport(httpx.AsyncBaseTransport):
    """A pool of connections, direct or through one proxy. Each request carries its TLS context."""

    def __init__(self, guard: AddressGuard, proxy: Proxy | None) -> None:
        self._guard = guard
        self._proxy = proxy
        self._http_proxy = proxy if proxy and not proxy.is_socks else None
        self._socks_errors: tuple[type[Exception], ...] = ()
        self._lenient_hosts: set[bytes] = set()
        self._retry_is_lenient: dict[httpx.URL, bool] = {}  # outranks the host's, which other URLs may change
        self._session = aiohttp.ClientSession(
            connector=self._connector(),
            proxy=self._http_proxy.url if self._http_proxy else None,
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("User-Agent", "Accept", "Accept-Encoding"),
            auto_decompress=False,
            timeout=aiohttp.ClientTimeout(),
            max_line_size=limits.HEADER_LINE_BYTES,
            max_field_size=limits.HEADER_LINE_BYTES,
            max_headers=limits.HEADER_COUNT,
        )

    def _connector(self) -> aiohttp.BaseConnector:
        proxy = self._proxy
        if proxy is None or not proxy.is_socks:
            return aiohttp.TCPConnector(
                limit=0,
                keepalive_timeout=KEEP_ALIVE_SECONDS,
                ttl_dns_cache=DNS_CACHE_SECONDS,
                resolver=None if proxy else GuardedResolver(self._guard),
            )
        import aiohttp_socks as socks

        self._socks_errors = (socks.ProxyError, socks.ProxyConnectionError, socks.ProxyTimeoutError, EOFError)
        return socks.ProxyConnector(
            host=proxy.hostname,
            port=proxy.port,
            proxy_type=proxy.tunnel_type,
            username=proxy.user,
            password=proxy.password,
            rdns=proxy.scheme != "socks4",
            limit=0,
            keepalive_timeout=KEEP_ALIVE_SECONDS,
        )

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        host = request.url.netloc
        is_lenient = self._retry_is_lenient.pop(request.url, host in self._lenient_hosts)
        try:
            if is_lenient:
                from archiver.fetch.lenient_transport import send_leniently

                return await send_leniently(request, self._guard, self._http_proxy)
            return await self._send(request)
        except NETWORK_ERRORS + self._socks_errors as error:
            is_malformed = type(error) in (aiohttp.ClientResponseError, httpx.RemoteProtocolError)
            if not is_malformed or self._socks_errors:  # the lenient transport cannot use a SOCKS proxy
                raise self._translated(error) from error
            is_in_headers = bool(ABOUT_HEADERS.search(getattr(error, "message", None) or str(error)))
        # Each parser accepts something that the other refuses, so a host can be switched back as well.
        logger.debug("Switching parsers for %s after a malformed response", request.url.host)
        self._retry_is_lenient[request.url] = not is_lenient
        (self._lenient_hosts.discard if is_lenient else self._lenient_hosts.add)(host)
        raise MalformedResponse("There is no valid response.", is_in_headers=is_in_headers)

    async def _send(self, request: httpx.Request) -> httpx.Response:
        headers = [(name.decode(), value.decode()) for name, value in request.headers.raw]
        tls: ssl.SSLContext | None = request.extensions.get("tls")
        proxy_headers = self._http_proxy.headers if self._http_proxy else None
        if proxy_headers and not tls:  # without a tunnel, the request itself is what the proxy reads
            headers += proxy_headers.items()
        response = await self._session.request(
            request.method,
            yarl.URL(str(request.url), encoded=True),
            headers=headers,
            allow_redirects=False,
            ssl=tls or True,
            proxy_headers=proxy_headers,
        )
        if self._http_proxy and not tls and response.status == 407:
            response.release()
            raise self._proxy_error("wants a valid user and password")
        return httpx.Response(response.status, headers=response.raw_headers, stream=RawBody(response))

    def _translated(self, error: Exception) -> Exception:
        if isinstance(error, aiohttp.ClientHttpProxyError):
            if error.status in (401, 407):
                return self._proxy_error("wants a valid user and password")
            return self._proxy_error(f"answered {error.status} when asked for a tunnel to the site")
        if isinstance(error, self._socks_errors):
            return self._proxy_error("cannot be reached, or refused the password or the site")
        if isinstance(error, aiohttp.ClientConnectorError):
            if self._proxy and not isinstance(error, aiohttp.ClientSSLError):
                return self._proxy_error("cannot be reached")
            return httpx.ConnectError("There is no connection.")
        if isinstance(error, aiohttp.InvalidURL):
            return httpx.InvalidURL("The URL is malformed.")
        if isinstance(error, aiohttp.ClientResponseError | aiohttp.ServerDisconnectedError):
            return httpx.RemoteProtocolError("There is no valid response.")
        return httpx.NetworkError("The connection failed.")

    def _proxy_error(self, complaint: str) -> httpx.ProxyError:
        return httpx.ProxyError(f"The proxy {self._proxy and self._proxy.address} {complaint}.")

    async def aclose(self) -> None:
        await self._session.close()
