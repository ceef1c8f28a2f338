import sys
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from archiver.errors import UsageError
from archiver.terminal import amounts
from archiver.terminal.counting import counting
from archiver.terminal.output import show, show_json
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder

Output = Annotated[
    Path | None, typer.Option("--output", metavar="PATH", help="Where to write. Default: standard output.")
]
Split = Annotated[bool, typer.Option("--split", help="Write a file a page, in the folder --output.")]


def export_jsonl(
    output: Output = None,
    split: Split = False,
    target_folder: TargetFolder = DEFAULT_FOLDER,
    json: Json = False,
) -> None:
    """Write each page's address, title and text as JSON."""
    from archiver.export import jsonl

    place = destination(output, json)
    # A bar would be drawn over records that go to the same terminal.
    with counting("Exporting", may_draw=isinstance(place, Path) or not sys.stdout.isatty()) as progress:
        result = jsonl.export_jsonl(target_folder, output=place, split=split, progress=progress)
    if json:
        show_json(result)
    elif isinstance(place, Path):
        show(f"Wrote {amounts.count(result.pages, 'page')} to {place}")


def destination(output: Path | None, json: bool) -> Path | BinaryIO:
    if output is not None and str(output) != "-":
        return output.expanduser()
    if json:
        raise UsageError("--json prints a summary where the export would go. Give --output a file.")
    return sys.stdout.buffer
