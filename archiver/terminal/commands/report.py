from pathlib import Path
from typing import Annotated

from archiver.terminal.destinations import on_disk
from archiver.terminal.output import show_result, tell
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder, option

Output = Annotated[Path, option("--output FILE", "The HTML file to write.")]


def report(
    output: Output = Path("report.html"), target_folder: TargetFolder = DEFAULT_FOLDER, json: Json = False
) -> int:
    """Write an HTML report on the archive, or on a folder of archives."""
    from archiver.report.report import write_report

    result = write_report(target_folder, output=on_disk(output))
    show_result(result, json, [f"Wrote {result.output}"])
    for error in result.unreadable:
        tell(f"Error: {error}")
    return result.exit_code
