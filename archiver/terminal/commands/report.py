from pathlib import Path
from typing import Annotated

import typer

from archiver.terminal.destinations import on_disk
from archiver.terminal.output import show, show_json, tell
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder

Output = Annotated[Path, typer.Option("--output", metavar="FILE", help="The HTML file to write.")]


def report(
    output: Output = Path("report.html"), target_folder: TargetFolder = DEFAULT_FOLDER, json: Json = False
) -> int:
    """Write an HTML report on the archive, or on a folder of archives."""
    from archiver.report.report import write_report

    result = write_report(target_folder, output=on_disk(output))
    if json:
        show_json(result)
    else:
        show(f"Wrote {result.output}")
    for error in result.unreadable:
        tell(f"Error: {error}")
    return result.exit_code
