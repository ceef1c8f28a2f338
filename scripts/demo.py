"""Serve examples/site on loopback and archive it in a new temporary folder. Arguments go on to archiver."""

import shlex
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from archiver.cli import run

SITE = Path(__file__).resolve().parent.parent / "examples" / "site"
LATENCY = 0.15  # of a real site, so that the passes can be watched


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        time.sleep(LATENCY)
        super().do_GET()

    def log_message(self, format: str, *args: object) -> None:
        pass


def main() -> int:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(SITE))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        host = f"127.0.0.1:{server.server_port}"
        arguments = ["--hostnames", host, "--request-protocol", "http", *sys.argv[1:]]
        if not any(argument.startswith("--target-folder") for argument in arguments):
            arguments += ["--target-folder", tempfile.mkdtemp(prefix="archiver-demo-")]
        print("$", shlex.join(["archiver", *arguments]), file=sys.stderr)
        try:
            return run(arguments)
        finally:
            server.shutdown()


if __name__ == "__main__":
    sys.exit(main())
