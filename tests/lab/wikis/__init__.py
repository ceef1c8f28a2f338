"""Debian's MediaWiki and DokuWiki, each with a few pages, for as long as a `with` block lasts."""

import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.lab.needs import need_path, need_program
from tests.lab.servers import Server, free_port


@dataclass(frozen=True)
class Wiki(Server):
    access_log: Path  # a target on each line


@contextmanager
def wiki(name: str, language: str = "en") -> Iterator[Wiki]:
    need_program("php")
    need_path(f"/usr/share/{name}")
    port = free_port()
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        command = ["bash", Path(__file__).with_name(name), folder, str(port), language]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as process:
            try:
                while not _is_listening(port):
                    if process.poll() is not None:
                        log.seek(0)
                        raise RuntimeError(f"{name} did not start:\n{log.read()[-2000:]}")
                    time.sleep(0.1)
                yield Wiki(f"127.0.0.1:{port}", Path(folder, "access.log"))
            finally:
                process.terminate()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
