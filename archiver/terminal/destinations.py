"""What `--output` means to every command that takes it."""

import sys
from pathlib import Path
from typing import BinaryIO

from archiver.errors import UsageError

STANDARD_OUTPUT = Path("-")


def on_disk(output: Path) -> Path:
    if output == STANDARD_OUTPUT:
        raise UsageError("This command cannot write to standard output. Give --output a name other than -.")
    try:
        return output.expanduser()
    except RuntimeError:
        raise UsageError(f"--output {output} names an unknown user's home. Give the full path.") from None


def on_disk_or_stdout(output: Path | None, json: bool) -> Path | BinaryIO:
    if output is not None and output != STANDARD_OUTPUT:
        return on_disk(output)
    if json:
        raise UsageError("--json prints a summary where the export would go. Give --output a file.")
    return sys.stdout.buffer
