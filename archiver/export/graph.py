"""The link graph as a file: every link, not only those by which pages were found."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from archiver.errors import UsageError
from archiver.export.graph_formats import WRITERS
from archiver.offline.destinations import Output, opened
from archiver.store.folder import open_for_reading
from archiver.store.graph import Edge, Graph

BY_EXTENSION = {".csv": "csv", ".dot": "dot", ".gv": "dot"}


@dataclass(frozen=True, slots=True)
class GraphExport:
    """The result of `archiver export graph`."""

    format: str
    nodes: int
    edges: int


def export_graph(
    folder: Path, *, output: Output, format: str | None = None, pages_only: bool = False
) -> GraphExport:
    """Write GraphML, CSV or DOT. Without `format` the file's extension decides; failing that, GraphML."""
    if format is None:
        format = BY_EXTENSION.get(output.suffix.lower() if isinstance(output, Path) else "", "graphml")
    if format not in WRITERS:
        raise UsageError(f"--format is one of {', '.join(WRITERS)}, not {format!r}.")
    with open_for_reading(folder) as store, opened(store, output) as stream:
        graph = Graph(store)
        nodes = {node.id: node for node in graph.all_nodes() if node.is_page or not pages_only}
        edge_count = 0

        def edges() -> Iterator[Edge]:
            nonlocal edge_count
            for edge in graph.edges_from(graph.with_copies(nodes)):
                if edge.target in nodes:
                    edge_count += 1
                    yield edge

        stream.writelines(line.encode() for line in WRITERS[format](nodes, edges()))
    return GraphExport(format, len(nodes), edge_count)
