from pathlib import Path
from typing import Annotated

import typer

from archiver.terminal import amounts
from archiver.terminal.commands.export_jsonl import Output
from archiver.terminal.destinations import on_disk_or_stdout
from archiver.terminal.output import show, show_json
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder

Format = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="NAME", help="graphml, csv or dot. Default: by extension, else graphml."
    ),
]
PagesOnly = Annotated[bool, typer.Option("--pages-only", help="Leave out all but the saved pages.")]


def export_graph(
    output: Output = None,
    format: Format = None,
    pages_only: PagesOnly = False,
    target_folder: TargetFolder = DEFAULT_FOLDER,
    json: Json = False,
) -> None:
    """Write the link graph as GraphML, CSV or DOT."""
    from archiver.export import graph

    place = on_disk_or_stdout(output, json)
    result = graph.export_graph(target_folder, output=place, format=format, pages_only=pages_only)
    if json:
        show_json(result)
    elif isinstance(place, Path):
        show(
            f"Wrote {amounts.count(result.nodes, 'URL')} and {amounts.count(result.edges, 'link')} to {place}"
        )
