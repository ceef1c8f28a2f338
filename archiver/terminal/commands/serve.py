import sys
import time
from typing import Annotated

from archiver.terminal.output import show, tell
from archiver.terminal.parameters import DEFAULT_FOLDER, TargetFolder, option

Port = Annotated[
    int | None, option("--port N", "The port; 0 for any. By default the first free one from 8000.")
]


def serve(target_folder: TargetFolder = DEFAULT_FOLDER, port: Port = None) -> None:
    """Show the copy on this machine, under the site's original URLs too."""
    from archiver.serve import server

    with server.serve(target_folder, port=port) as served:
        show(served.url)
        sys.stdout.flush()
        tell(f"Serving {target_folder}. Press Ctrl-C to stop.")
        while True:
            time.sleep(3600)  # unlike a wait on a lock, Ctrl-C ends this on Windows too
