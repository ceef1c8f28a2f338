"""Short ways to run a Fetcher, and servers that misbehave or demand things."""

import asyncio
import re
import selectors
import socket
import socketserver
import ssl
import struct
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email import message_from_bytes
from email.message import Message
from hashlib import md5
from pathlib import Path

import httpx
import respx

from archiver.fetch import Fetcher, Hosts
from archiver.model.records import Request
from archiver.settings import Settings
from tests.lab import site
from tests.lab.needs import need_program
from tests.lab.servers import free_port, started
from tests.lab.site import QuietServer, Reply, in_background

RESET = None  # in a script's response: drop the connection abruptly


class Clock:
    """A clock that stands still while code runs, and jumps over every wait of its event loops."""

    def __init__(self) -> None:
        self.now = time.monotonic()

    def new_loop(self) -> asyncio.AbstractEventLoop:
        clock = self

        class Selector(selectors.DefaultSelector):
            def select(self, timeout=None):
                ready = super().select(None if timeout is None else 0)
                if timeout and not ready:
                    clock.now += timeout + 1e-6  # or rounding could leave a timer just short of due
                return ready

        class Loop(asyncio.SelectorEventLoop):
            def run_in_executor(self, executor, function, *arguments):
                async def here():  # the clock would jump while a thread works
                    return function(*arguments)

                return self.create_task(here())

        return Loop(Selector())


@dataclass
class Rig:
    """Makes fetchers from command-line options. With a respx `router`, nothing reaches the network."""

    spool: Path
    router: respx.Router | None = None
    clock: Clock | None = None

    def fetcher(self, host: str = "a.org", named: Iterable[str] = (), secure=False, **options) -> Fetcher:
        settings = Settings().with_options(options)
        return Fetcher(
            settings,
            self.spool,
            Hosts({host}, (host, *named), secure),
            transport=None if self.router is None else httpx.MockTransport(self._mocked),
        )

    async def _mocked(self, request: httpx.Request) -> httpx.Response:
        as_sent = httpx.Request("GET", request.url, headers=request.headers)  # a log-in signs it again later
        response = await self.router.async_handler(as_sent)
        return httpx.Response(response.status_code, headers=response.headers.raw, stream=response.stream)

    def run(self, scenario, **options):
        async def main():
            async with self.fetcher(**options) as fetcher:
                return await scenario(fetcher)

        with asyncio.Runner(loop_factory=self.clock and self.clock.new_loop) as runner:
            return runner.run(main())

    def get(self, request: str | Request, **options):
        return self.in_turn([request], **options)[0]

    def in_turn(self, requests, **options):
        async def scenario(fetcher):
            return [await fetcher.fetch(_request(each)) for each in requests]

        return self.run(scenario, **{"host": _request(requests[0]).url.split("/")[2]} | options)

    def at_once(self, requests, **options):
        async def scenario(fetcher):
            return await asyncio.gather(*(fetcher.fetch(_request(each)) for each in requests))

        return self.run(scenario, **{"host": _request(requests[0]).url.split("/")[2]} | options)

    def spooled(self) -> list[str]:
        return sorted(f"{path.parent.name}{path.suffix}" for path in self.spool.glob("*/*"))


def _request(request: str | Request) -> Request:
    return Request(request) if isinstance(request, str) else request


def head(status: int = 200, **headers: object) -> bytes:
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} Status\r\n{lines}\r\n".encode("latin-1")


def whole(body: bytes, status: int = 200, **headers: object) -> list[bytes]:
    return [head(status, Content_Length=len(body), **headers) + body]


@dataclass
class Wire:
    url: str = ""
    requests: list[Message] = field(default_factory=list)
    connections: int = 0


def _secured(plain: socket.socket, tls: ssl.SSLContext) -> ssl.SSLSocket:
    with plain.dup() as spare:
        try:
            return tls.wrap_socket(plain, server_side=True)
        except ssl.SSLError:
            # Closing with the request unread would send a reset, which can overtake the alert.
            spare.shutdown(socket.SHUT_WR)
            spare.settimeout(5)
            while spare.recv(4096):
                pass
            raise


@contextmanager
def scripted(
    script: Callable[[Message, int], Iterable[bytes | None]],
    tls: ssl.SSLContext | None = None,
    keep_alive: bool = False,
) -> Iterator[Wire]:
    """Send exactly the bytes that `script(headers, earlier requests)` gives. "Target" is a header too."""
    wire = Wire()

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            wire.connections += 1
            peer = _secured(self.request, tls) if tls else self.request
            with peer, peer.makefile("rb") as stream:
                while first := stream.readline():
                    request = message_from_bytes(b"".join(iter(lambda: stream.readline().lstrip(), b"")))
                    request["Target"] = first.split()[1].decode()
                    wire.requests.append(request)
                    for piece in script(request, len(wire.requests) - 1):
                        if piece is RESET:
                            peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                            return
                        peer.sendall(piece)
                    if not keep_alive:
                        return

    server = QuietServer(("127.0.0.1", 0), Handler)
    wire.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/"
    with in_background(server):
        yield wire


def behind_digest(reply: Reply, user: str, password: str):
    def digest(*fields: str) -> str:
        return md5(":".join(fields).encode()).hexdigest()

    def route(request: site.Request) -> Reply:
        said = dict(re.findall(r'(\w+)="?([^",]*)', request.headers.get("Authorization", "")))
        nonces = ("n1", said.get("nc", ""), said.get("cnonce", ""), "auth")
        if said.get("response") == digest(
            digest(user, "r", password), *nonces, digest("GET", request.target)
        ):
            return reply
        challenge = 'Basic realm="r", Digest realm="r", nonce="n1", qop="auth"'
        return Reply(status=401, headers={"WWW-Authenticate": challenge})

    return route


@contextmanager
def socks_proxy(password: str) -> Iterator[tuple[str, list[str]]]:
    """A SOCKS5 proxy that takes every host to be 127.0.0.1. Gives its address and the hosts asked for."""
    hosts: list[str] = []

    def relay(source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            client = self.request
            client.recv(512)
            client.sendall(b"\5\2")
            if not client.recv(512).endswith(password.encode()):
                client.sendall(b"\1\1")
                return
            client.sendall(b"\1\0")
            request = client.recv(512)
            hosts.append(request[5:-2].decode() if request[3] == 3 else socket.inet_ntoa(request[4:8]))
            with socket.create_connection(("127.0.0.1", int.from_bytes(request[-2:]))) as server:
                client.sendall(b"\5\0\0\1" + bytes(6))
                threading.Thread(target=relay, args=(client, server), daemon=True).start()
                relay(server, client)

    server = QuietServer(("127.0.0.1", 0), Handler)
    with in_background(server):
        yield f"127.0.0.1:{server.server_port}", hosts


@contextmanager
def tinyproxy(folder: Path, user: str, password: str) -> Iterator[str]:
    port, config = free_port(), folder / "tinyproxy.conf"
    config.write_text(
        f"Port {port}\nListen 127.0.0.1\nTimeout 10\nBasicAuth {user} {password}\nLogLevel Error\n"
    )
    with started(need_program("tinyproxy"), "-d", "-c", config) as process:
        while process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
        yield f"127.0.0.1:{port}"
        process.kill()  # it takes seconds to notice a polite request


@contextmanager
def ftp_server(
    root: Path, password: str | None = None, without: Iterable[str] = ()
) -> Iterator[tuple[str, list]]:
    """Serves a folder to anyone, or to "me" with a password. Gives its URL and the commands received."""
    from pyftpdlib.authorizers import DummyAuthorizer
    from pyftpdlib.handlers import FTPHandler
    from pyftpdlib.ioloop import IOLoop
    from pyftpdlib.servers import FTPServer

    commands: list[str] = []

    class Handler(FTPHandler):
        authorizer = DummyAuthorizer()
        auth_failed_timeout = 0.001

        def pre_process_command(self, line, command, argument):
            commands.append(line)
            if command in without:
                return self.respond("500 Unknown command.")
            return super().pre_process_command(line, command, argument)

    if password:
        Handler.authorizer.add_user("me", password, str(root))
    else:
        Handler.authorizer.add_anonymous(str(root))
    server, is_over = FTPServer(("127.0.0.1", 0), Handler, ioloop=IOLoop()), threading.Event()

    def serve() -> None:
        while not is_over.is_set():
            server.ioloop.loop(0.005, blocking=False)
        server.close_all()

    thread = threading.Thread(target=serve)
    thread.start()
    try:
        yield f"ftp://127.0.0.1:{server.address[1]}/", commands
    finally:
        is_over.set()
        thread.join()
