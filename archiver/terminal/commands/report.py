from pathlib import Path
from typing import Annotated

import typer

from archiver.terminal.output import show, show_json, tell
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder

WORK_REMAINS = 3

Output = Annotated[Path, typer.Option("--output", metavar="FILE", help="The HTML file to write.")]


def report(
    output: Output = Path("report.html"), target_folder: TargetFolder = DEFAULT_FOLDER, json: Json = False
) -> int | None:
    """Write an HTML report on the archive, or on a folder of archives."""
    from archiver.report.report import write_report

    result = write_report(target_folder, output=output.expanduser())
    if json:
        show_json(result)
    else:
        show(f"Wrote {result.output}")
    for error in result.unreadable:
        tell(f"Error: {error}")
    return WORK_REMAINS if result.unreadable else None
