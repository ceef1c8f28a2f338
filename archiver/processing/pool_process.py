"""A helper process: it runs the calls that arrive on its input, and ends when that closes."""

import gc
import importlib
import os
import pickle
import struct
import sys
import traceback
from contextlib import suppress

LENGTH = struct.Struct("<Q")
PIPE_BYTES = 1 << 20


def frame(value: object) -> bytes:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


def _widen_pipes() -> None:
    """Whole documents then pass without either side waiting for the other. Only Linux can do this."""
    if sys.platform == "linux":
        import fcntl

        for pipe in (0, 1):
            with suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)


def main() -> None:
    calls, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    gc.set_threshold(50_000, 20, 20)
    for module in sys.argv[1:]:  # loaded before we say that we are ready
        importlib.import_module(module)
    gc.freeze()
    _widen_pipes()
    if hasattr(os, "nice"):
        os.nice(5)  # the process that keeps the connections busy goes first
    answer: tuple[bool, object] = (True, None)
    while True:
        try:
            answers.write(frame(answer))
            answers.flush()
            function, arguments = pickle.loads(calls.read(*LENGTH.unpack(calls.read(LENGTH.size))))
        except (OSError, EOFError, struct.error, pickle.UnpicklingError):
            os._exit(0)
        try:
            answer = (True, function(*arguments))
        except Exception as error:
            error.add_note(traceback.format_exc())
            answer = (False, error)


if __name__ == "__main__":
    main()
