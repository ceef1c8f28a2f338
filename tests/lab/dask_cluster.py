"""A real Dask scheduler and its workers on loopback, and a look at which processes are left."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from tests.lab.needs import need_module

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def wait_until(condition: Callable[[], object], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never came true")
        time.sleep(0.02)


def processes_marked(mark: str) -> list[int]:
    """The live processes that have `mark` in their environment or arguments. Linux only."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if any(mark.encode() in (folder / name).read_bytes() for name in ("environ", "cmdline")):
                found.append(int(folder.name))
    return found


@dataclass
class DaskCluster:
    scratch: Path
    options: Sequence[str]
    address: str = ""
    workers: list[subprocess.Popen[bytes]] = field(default_factory=list)

    def add_workers(self, count: int, environment: Mapping[str, str] | None = None) -> None:
        """Returns once the scheduler knows them."""
        options = ("--no-nanny", "--nthreads", "1", "--local-directory", str(self.scratch))
        names = [f"worker-{len(self.workers) + n}" for n in range(count)]
        self.workers += [
            self.start(name, "worker", self.address, *options, extra=environment) for name in names
        ]
        wait_until(lambda: all(b"Registered to" in (self.scratch / name).read_bytes() for name in names))

    def start(self, log: str, *words: str, extra: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
        with (self.scratch / log).open("wb") as output:
            return subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *LOOPBACK, *self.options],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self.scratch,
                env={**os.environ, **(extra or {})},
            )


@contextmanager
def dask_cluster(workers: int, options: Sequence[str] = ()) -> Iterator[DaskCluster]:
    """`options` go to the scheduler and to each worker."""
    need_module("distributed")
    with tempfile.TemporaryDirectory() as name:
        cluster = DaskCluster(Path(name), options)
        note = cluster.scratch / "scheduler.json"
        scheduler = cluster.start("scheduler", "scheduler", "--port", "0", "--scheduler-file", str(note))
        try:
            wait_until(lambda: note.exists() and note.read_text().endswith("}"))
            cluster.address = json.loads(note.read_text())["address"]
            cluster.add_workers(workers)
            yield cluster
        finally:
            for process in (*cluster.workers, scheduler):
                process.kill()
                process.wait()
