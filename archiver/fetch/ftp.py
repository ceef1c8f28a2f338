"""FTP as an httpx transport, so that retries, limits, updates and resuming work as they do for HTTP."""

import asyncio
import ftplib
import mimetypes
import re
import socket
from base64 import b64decode
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar
from urllib.parse import unquote

import httpx
import python_socks
from python_socks.sync import Proxy as Tunnel

from archiver import urls
from archiver.fetch.addresses import AddressGuard, port_of
from archiver.fetch.ftp_listing import index_page
from archiver.fetch.ftp_session import FtpSession
from archiver.fetch.proxies import Proxy
from archiver.regexes import regex

T = TypeVar("T")
CHUNK_BYTES = 256 * 1024
MOST_THREADS = 1024  # one is started only when all others are busy
RANGE = regex(r"bytes=(\d+)-")
PACKED_TYPES = {"gzip": "application/gzip", "bzip2": "application/x-bzip2", "xz": "application/x-xz"}
PROXY_ERRORS = (python_socks.ProxyError, python_socks.ProxyConnectionError, python_socks.ProxyTimeoutError)
FTP_ERRORS = (ftplib.Error, OSError, EOFError, OverflowError)
KNOWN_TYPES = mimetypes.MimeTypes()  # Python's own table, so that every machine gives the same type


def media_type(path: str) -> str:
    kind, packing = KNOWN_TYPES.guess_type("/" + path.lstrip("/"))
    return (PACKED_TYPES.get(packing) if packing else kind) or "application/octet-stream"


def _response(status: int, headers: dict[str, str] | None = None, body: bytes = b"") -> httpx.Response:
    headers = {**(headers or {}), "Content-Length": str(len(body))}
    return httpx.Response(status, headers=headers, stream=httpx.ByteStream(body))


def _user_and_password(request: httpx.Request) -> tuple[str, str]:
    method, _, token = request.headers.get("authorization", "").partition(" ")
    if method != "Basic":
        return "anonymous", "archiver@"
    user, _, password = b64decode(token).decode("latin-1").partition(":")
    return user, password


class FileBody(httpx.AsyncByteStream):
    """A file that arrives over an FTP data connection, as an httpx stream."""

    def __init__(self, data: socket.socket, size: int | None, lease: "Lease") -> None:
        self._data = data
        self._size = size
        self._lease = lease

    async def __aiter__(self) -> AsyncIterator[bytes]:
        received = 0
        try:
            while chunk := await self._lease.run(partial(self._data.recv, CHUNK_BYTES)):
                received += len(chunk)
                yield chunk
            await self._lease.run(self._lease.session.end_transfer)
        except FTP_ERRORS as error:
            raise httpx.ReadError("The transfer failed.") from error
        if received < (self._size or 0):
            raise httpx.ReadError("The transfer was cut short.")
        self._lease.give_back()

    async def aclose(self) -> None:
        self._lease.close()


class Lease:
    """One request's use of a session, which is closed unless it was given back in good order."""

    def __init__(self, session: FtpSession, idle: list[FtpSession], threads: ThreadPoolExecutor) -> None:
        self.session = session
        self._idle = idle
        self._threads = threads
        self._is_given_back = False

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    def give_back(self) -> None:
        self._is_given_back = True
        self._idle.append(self.session)

    def close(self) -> None:
        if not self._is_given_back:
            self.session.close()


class FtpTransport(httpx.AsyncBaseTransport):
    """A transport that turns GET requests into FTP commands, and keeps idle sessions for later ones."""

    def __init__(self, guard: AddressGuard, proxy: Proxy | None, timeout: float) -> None:
        self._guard = guard
        self._proxy = proxy
        self._timeout = timeout
        self._threads = ThreadPoolExecutor(MOST_THREADS, "ftp")
        self._idle: dict[tuple[str, tuple[str, str]], list[FtpSession]] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        parts = urls.split(str(request.url))
        path = unquote(parts.path, encoding="latin-1")
        if re.search(r"[\r\n\0]", path):
            raise httpx.InvalidURL("The path would be read as a further command.")
        idle = self._idle.setdefault((parts.host, _user_and_password(request)), [])
        try:
            while idle:
                try:
                    return await self._serve(Lease(idle.pop(), idle, self._threads), request, parts, path)
                except FTP_ERRORS:
                    continue  # the server may have dropped the session while it was idle
            lease = Lease(FtpSession(self._dial), idle, self._threads)
            if not await self._log_in(lease, parts, *_user_and_password(request)):
                return _response(401)
            return await self._serve(lease, request, parts, path)
        except PROXY_ERRORS as error:
            raise httpx.ProxyError("The proxy cannot be reached, or refused a tunnel for FTP.") from error
        except ftplib.error_temp:
            return _response(503)
        except TimeoutError as error:
            raise httpx.ReadTimeout("The server is silent.") from error
        except OSError as error:
            raise httpx.NetworkError("The connection failed.") from error
        except FTP_ERRORS as error:
            raise httpx.RemoteProtocolError("There is no valid response.") from error

    def _dial(self, address: str, port: int) -> socket.socket:
        proxy = self._proxy
        if proxy is None:
            return socket.create_connection((address, port), self._timeout)
        tunnel = Tunnel(proxy.tunnel_type, proxy.hostname, proxy.port, proxy.user, proxy.password)
        connection: socket.socket = tunnel.connect(address, port, self._timeout)
        return connection

    async def _log_in(self, lease: Lease, parts: urls.Parts, user: str, password: str) -> bool:
        port = port_of(parts)
        addresses = [parts.hostname] if self._proxy else await self._guard.addresses(parts.hostname, port)
        try:
            await lease.run(partial(lease.session.open, addresses, port, user, password))
        except BaseException as error:
            lease.close()
            if not isinstance(error, ftplib.error_perm):
                raise
            if re.search("maximum|too many", str(error), re.IGNORECASE):  # ProFTPD says 530 when it is full
                raise ftplib.error_temp from error
            return False
        return True

    async def _serve(
        self, lease: Lease, request: httpx.Request, parts: urls.Parts, path: str
    ) -> httpx.Response:
        try:
            if path.endswith("/"):
                response = await lease.run(partial(_folder, lease.session, path))
            else:
                response = await lease.run(partial(_file, lease, request.headers, parts, path))
        except BaseException:
            lease.close()
            raise
        if not isinstance(response.stream, FileBody):
            lease.give_back()
        return response

    async def aclose(self) -> None:
        for sessions in self._idle.values():
            for session in sessions:
                session.close()
        self._threads.shutdown(wait=False, cancel_futures=True)


def _folder(session: FtpSession, path: str) -> httpx.Response:
    if not session.enter(path):
        return _response(404)
    try:
        return _response(
            200, {"Content-Type": "text/html; charset=utf-8"}, index_page(path, session.entries())
        )
    except ftplib.error_perm:
        return _response(403)


def _file(lease: Lease, request_headers: httpx.Headers, parts: urls.Parts, path: str) -> httpx.Response:
    session = lease.session
    size, modified = session.size(path), session.modified(path)
    headers = {"Content-Type": media_type(path)}
    if modified:
        headers["Last-Modified"] = modified
    if size is not None and modified and request_headers.get("if-modified-since") == modified:
        return _response(304, headers)
    wanted = RANGE.fullmatch(request_headers.get("range", ""))
    can_resume = modified and request_headers.get("if-range") == modified
    offset = int(wanted[1]) if wanted and can_resume and int(wanted[1]) < (size or 0) else 0
    try:
        data, offset = session.begin_download(path, offset)
    except ftplib.error_perm:
        if session.enter(path):
            return _response(301, {"Location": f"{parts.origin}{parts.path}/"})
        return _response(404 if size is None else 403)
    remaining = None
    if size is not None:
        remaining = size - offset
        headers["Content-Length"] = str(remaining)
        if offset:
            headers["Content-Range"] = f"bytes {offset}-{size - 1}/{size}"
    return httpx.Response(206 if offset else 200, headers=headers, stream=FileBody(data, remaining, lease))
