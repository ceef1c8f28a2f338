"""The time and the peak memory of a command. Memory is read from Linux's /proc."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

SAMPLE_SECONDS = 0.1
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled too


@dataclass(frozen=True)
class Measurement:
    seconds: float
    memory: int  # resident bytes, summed over all processes, so pages that they share count more than once
    exit_code: int
    output: str


def measure(command: Sequence[str]) -> Measurement:
    samples = [0]
    done = threading.Event()

    def sample(session: int) -> None:
        while not done.wait(SAMPLE_SECONDS):
            samples.append(_resident_bytes(session))

    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=ENVIRONMENT,
            start_new_session=True,
        )
        threading.Thread(target=sample, args=(process.pid,), daemon=True).start()
        try:
            exit_code = process.wait()
        except KeyboardInterrupt:
            os.killpg(process.pid, signal.SIGKILL)  # in a session of its own, it did not hear the Ctrl-C
            raise
        finally:
            done.set()
        seconds = time.perf_counter() - began
        output.seek(0)
        return Measurement(seconds, max(samples), exit_code, output.read().decode(errors="replace"))


def _resident_bytes(session: int) -> int:
    pages = 0
    for pid in filter(str.isdigit, (entry.name for entry in Path("/proc").iterdir())):
        with suppress(OSError):  # the process has just ended
            if os.getsid(int(pid)) == session:
                pages += int(Path("/proc", pid, "statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE")
