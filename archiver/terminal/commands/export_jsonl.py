import sys
from pathlib import Path
from typing import Annotated

import typer

from archiver.terminal import amounts
from archiver.terminal.counting import counting
from archiver.terminal.destinations import on_disk_or_stdout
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

    place = on_disk_or_stdout(output, json)
    # A bar would be drawn over records that go to the same terminal.
    with counting("Exporting", may_draw=isinstance(place, Path) or not sys.stdout.isatty()) as progress:
        result = jsonl.export_jsonl(target_folder, output=place, split=split, progress=progress)
    if json:
        show_json(result)
    elif isinstance(place, Path):
        show(f"Wrote {amounts.count(result.pages, 'page')} to {place}")
