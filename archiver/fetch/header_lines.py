"""A network layer for httpcore that leaves out malformed header lines, as browsers do."""

import ssl
from typing import Any

import httpcore

from archiver.regexes import regex

HEAD_END = regex(rb"\n\r?\n")
FOLD = regex(rb"\r?\n[ \t]+")
FIELD = regex(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:([^\0\r\v\f]*)\r?")
LENGTHS = regex(rb"[\s,]*\d[\d\s,]*")
INTERIM = regex(rb"HTTP/\S+ 1")
LONGEST_HEAD = 128 * 1024  # httpcore refuses one before it gets this long


def tidied(head: bytes) -> bytes:
    """A response's status line and those header lines that can be read, without the blank line."""
    status, *lines = FOLD.sub(b" ", head).split(b"\n")
    fields = (field for line in lines if (field := FIELD.fullmatch(line)))
    kept = (f for f in fields if f[1].lower() != b"content-length" or LENGTHS.fullmatch(f[2]))
    return b"\r\n".join([status.rstrip(b"\r"), *(field[1] + b":" + field[2] for field in kept)])


class TidyingStream(httpcore.AsyncNetworkStream):
    """A connection that tidies the head of the first response after each request."""

    def __init__(self, stream: httpcore.AsyncNetworkStream) -> None:
        self._stream = stream
        self._unread = b""
        self._expects_head = True

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        while self._expects_head:
            if end := HEAD_END.search(self._unread):
                head, self._unread = self._unread[: end.start()], self._unread[end.end() :]
                self._expects_head = bool(INTERIM.match(head))
                return tidied(head) + b"\r\n\r\n"
            chunk = await self._stream.read(max_bytes, timeout)
            self._unread += chunk
            may_be_http = b"HTTP/".startswith(self._unread[:5])
            self._expects_head = bool(chunk) and may_be_http and len(self._unread) <= LONGEST_HEAD
        unread, self._unread = self._unread, b""
        return unread or await self._stream.read(max_bytes, timeout)

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._expects_head = True
        await self._stream.write(buffer, timeout)

    async def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> "TidyingStream":
        return TidyingStream(await self._stream.start_tls(ssl_context, server_hostname, timeout))

    async def aclose(self) -> None:
        await self._stream.aclose()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


class TidyingBackend(httpcore.AsyncNetworkBackend):
    """The maker of connections that tidy."""

    async def connect_tcp(self, *arguments: Any, **options: Any) -> TidyingStream:
        return TidyingStream(await httpcore.AnyIOBackend().connect_tcp(*arguments, **options))
