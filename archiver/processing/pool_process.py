"""A pool process: it runs the calls that arrive on its input, and ends when that closes."""

import gc
import importlib
import os
import pickle
import sys
import traceback
from contextlib import suppress

from archiver.processing.child_process import pipes_to_parent

PIPE_BYTES = 1 << 20


def _widen_pipes() -> None:
    """Whole documents then pass without either side waiting for the other. Only Linux can do this."""
    if sys.platform == "linux":
        import fcntl

        for pipe in (0, 1):
            with suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)


def main() -> None:
    parent = pipes_to_parent()
    gc.set_threshold(50_000, 20, 20)
    for module in sys.argv[1:]:  # loaded first, so that no call has to wait for an import
        importlib.import_module(module)
    gc.freeze()
    _widen_pipes()
    if hasattr(os, "nice"):
        os.nice(5)  # the process that keeps the connections busy goes first
    reply: tuple[bool, object] = (True, None)  # the first reply says that the process is ready
    while True:
        try:
            parent.write(pickle.dumps(reply, pickle.HIGHEST_PROTOCOL))
            function, arguments = pickle.loads(parent.read())
        except (OSError, EOFError):
            os._exit(0)
        try:
            reply = (True, function(*arguments))
        except Exception as error:
            error.add_note(traceback.format_exc())
            reply = (False, error)


if __name__ == "__main__":
    main()
