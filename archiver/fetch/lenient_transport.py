"""httpx's own transport, for responses that aiohttp refuses and browsers accept.

Those are bytes after the stated length, a repeated Content-Length, and one beside Transfer-Encoding.
"""

import ssl

import httpx

from archiver import urls
from archiver.fetch.addresses import AddressGuard, port_of
from archiver.fetch.proxies import Proxy


async def send_leniently(request: httpx.Request, guard: AddressGuard, proxy: Proxy | None) -> httpx.Response:
    # Plain http never uses the context, and an empty one trusts nobody and loads nothing.
    tls = request.extensions.get("tls") or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    transport = httpx.AsyncHTTPTransport(
        verify=tls,
        proxy=httpx.Proxy(proxy.url, headers=proxy.headers) if proxy else None,
        limits=httpx.Limits(max_keepalive_connections=0),  # closing the response then closes everything
    )
    if proxy:
        return await transport.handle_async_request(
            httpx.Request("GET", request.url, headers=request.headers)
        )
    parts = urls.split(str(request.url))
    failure = httpx.ConnectError("The name has no address.")
    for address in await guard.addresses(parts.hostname, port_of(parts)):
        pinned = httpx.Request(
            "GET",
            request.url.copy_with(host=address),
            headers=request.headers,
            extensions={"sni_hostname": parts.hostname.strip("[]")},
        )
        try:
            return await transport.handle_async_request(pinned)
        except httpx.ConnectError as error:
            failure = error
    raise failure
