"""The HTTP server. It listens on loopback only, and only reads."""

import errno
import ipaddress
import logging
import os
import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from io import BytesIO
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from archiver import db_errors
from archiver.errors import ArchiverError, UsageError
from archiver.model.site import Site
from archiver.offline.damage import archived_site
from archiver.serve.ranges import requested_range
from archiver.serve.responses import Reply, Responder
from archiver.store.folder import open_for_reading
from archiver.store.store import Store
from archiver.urls import hostname_of, join, split

logger = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
USUAL_PORTS = range(8000, 8020)
IDLE_SECONDS = 300
URL_PUNCTUATION = "%/:?#[]@!$&'()*+,;=~|^{}`"


@dataclass(frozen=True, slots=True)
class Served:
    """The address of a running server."""

    url: str
    port: int


@contextmanager
def serve(folder: Path, *, port: int | None = None) -> Iterator[Served]:
    """Serve an archive from other threads while the block lasts. Port 0 is any that is free."""
    if port is not None and not 0 <= port <= 65535:
        raise UsageError(f"--port {port} is not a port. Give a number from 1 to 65535, or 0 for any.")
    with open_for_reading(folder) as store:
        site = archived_site(store)
        with _listening(store, site, port) as server:
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            try:
                number = server.server_address[1]
                logger.info("Serving %s on port %d", folder, number)
                yield Served(f"http://{LOOPBACK}:{number}/", number)
            finally:
                server.shutdown()
                server.release_store()


class _ArchiveServer(socketserver.ThreadingTCPServer):
    """A threaded server for one archive.

    It is not http.server's own, which looks up the machine's name first and can take seconds to start.
    """

    allow_reuse_address = os.name != "nt"  # Windows would let two servers share a port
    daemon_threads = True
    block_on_close = False
    request_queue_size = socket.SOMAXCONN

    def __init__(self, store: Store, site: Site, port: int) -> None:
        self.site = site
        self._store: Store | None = store
        self._lock = threading.Lock()
        super().__init__((LOOPBACK, port), _Handler)

    def reply_to(self, url: str, origin: str) -> Reply:
        with self._lock:
            if self._store is None:
                return Reply(HTTPStatus.SERVICE_UNAVAILABLE, b"The server has stopped.\n")
            try:
                with db_errors.clear_errors(self._store.folder):
                    # Make a new Store each time, since an update or a rebuild may be changing the archive.
                    current = Store(self._store.db, self._store.folder)
                    return Responder(current, current.metadata.site or self.site, origin).to(url)
            except ArchiverError as error:
                return Reply(HTTPStatus.INTERNAL_SERVER_ERROR, f"{error}\n".encode(errors="replace"))

    def release_store(self) -> None:
        """Stop using the store, which is about to be closed while connections may still be open."""
        with self._lock:
            self._store = None


def _listening(store: Store, site: Site, port: int | None) -> _ArchiveServer:
    for candidate in (*USUAL_PORTS, 0) if port is None else (port,):
        try:
            return _ArchiveServer(store, site, candidate)
        except OSError as error:
            cause = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
    raise ArchiverError(f"Cannot listen on port {port}: {cause}. Choose another --port, or leave it out.")


class _Handler(BaseHTTPRequestHandler):
    """The handler of one connection."""

    server: _ArchiveServer
    protocol_version = "HTTP/1.1"
    server_version, sys_version = "archiver", ""
    disable_nagle_algorithm = True
    timeout = IDLE_SECONDS

    def handle(self) -> None:
        with suppress(ConnectionError):  # players hang up whenever they have enough
            super().handle()

    def do_GET(self) -> None:
        reply = self._reply()
        try:
            stream = reply.body.open("rb") if isinstance(reply.body, Path) else BytesIO(reply.body)
        except OSError as error:
            self.send_error(HTTPStatus.INTERNAL_SERVER_ERROR, explain=f"Cannot read it: {error.strerror}")
            return
        with stream:
            self._send(reply, stream)

    do_HEAD = do_GET

    def log_message(self, format: str, *args: object) -> None:
        """Log nothing: a request line can hold a secret in its query."""

    def _reply(self) -> Reply:
        site = self.server.site
        host = self.headers.get("Host") or f"{LOOPBACK}:{self.server.server_address[1]}"
        here = join(f"http://{host}/", "/")
        if here is None or not _is_ours(split(here).host, site):
            return Reply(HTTPStatus.MISDIRECTED_REQUEST, f"Open this server as {LOOPBACK}.\n".encode())
        target = self.requestline.split()[1]  # `self.path` has lost any further slashes at its start
        url = join(site.origin, site.origin + quote(target.encode("latin-1"), URL_PUNCTUATION))
        if url is None or not target.startswith("/"):
            return Reply(HTTPStatus.BAD_REQUEST, b"That is not a path.\n")
        return self.server.reply_to(url.partition("#")[0], split(here).origin)

    def _send(self, reply: Reply, stream: BinaryIO) -> None:
        size = stream.seek(0, os.SEEK_END)
        # The server sends no ETag or Last-Modified, so an If-Range can never match.
        takes_range = reply.status == HTTPStatus.OK and "If-Range" not in self.headers
        part = requested_range(self.headers.get("Range"), size) if takes_range else None
        if part is None:
            part = range(size)
            self.send_response(reply.status)
        elif part:
            self.send_response(HTTPStatus.PARTIAL_CONTENT)
            self.send_header("Content-Range", f"bytes {part.start}-{part.stop - 1}/{size}")
        else:
            self.send_response(HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE)
            self.send_header("Content-Range", f"bytes */{size}")
        if reply.location:
            self.send_header("Location", quote(reply.location, URL_PUNCTUATION))
        self.send_header("Content-Type", reply.content_type)
        self.send_header("Content-Length", str(len(part)))
        self.send_header("Accept-Ranges", "bytes")
        self.send_header("Cache-Control", "no-cache")  # another archive may have this port tomorrow
        self.end_headers()
        if self.command == "GET" and part:
            stream.seek(part.start)
            if self.connection.sendfile(stream, part.start, len(part)) < len(part):
                self.close_connection = True  # the file has shrunk, so the Content-Length was wrong


def _is_ours(host: str, site: Site) -> bool:
    """Whether a Host header names this server. Any other could be DNS rebinding, to read the archive."""
    name = hostname_of(host)
    try:
        ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return f".{name}".endswith(".localhost") or name in map(hostname_of, site.hosts)
    return True
