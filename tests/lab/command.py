"""Running the command as a user does."""

import subprocess
import sys
from typing import Any

COMMAND = (sys.executable, "-m", "archiver")


def archiver(*args: object, **options: Any) -> subprocess.CompletedProcess[str]:
    """Run `archiver ARGS` to its end. Keyword arguments go to `subprocess.run`."""
    defaults: dict[str, Any] = {"capture_output": True, "encoding": "utf-8", "timeout": 120}
    if "input" not in options:
        defaults["stdin"] = subprocess.DEVNULL
    return subprocess.run([*COMMAND, *map(str, args)], check=False, **defaults | options)
