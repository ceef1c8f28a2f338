from pathlib import Path
from typing import Annotated

from archiver.terminal import amounts
from archiver.terminal.commands.export_jsonl import Output
from archiver.terminal.destinations import on_disk_or_stdout
from archiver.terminal.output import show_result
from archiver.terminal.parameters import DEFAULT_FOLDER, Json, TargetFolder, option

Format = Annotated[
    str | None, option("--format NAME", "graphml, csv or dot. Default: by extension, else graphml.")
]
PagesOnly = Annotated[bool, option("--pages-only", "Leave out all but the saved pages.")]


def export_graph(
    output: Output = None,
    format: Format = None,
    pages_only: PagesOnly = False,
    target_folder: TargetFolder = DEFAULT_FOLDER,
    json: Json = False,
) -> None:
    """Write the link graph as GraphML, CSV or DOT."""
    from archiver.export import graph

    target = on_disk_or_stdout(output, json)
    result = graph.export_graph(target_folder, output=target, format=format, pages_only=pages_only)
    if isinstance(target, Path):
        written = f"{amounts.count(result.nodes, 'URL')} and {amounts.count(result.edges, 'link')}"
        show_result(result, json, [f"Wrote {written} to {target}"])
