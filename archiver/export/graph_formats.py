"""The lines of a graph file. They are streamed, because a large site has millions of edges."""

import re
from collections.abc import Iterable, Iterator, Mapping
from xml.sax.saxutils import escape

from archiver.store.graph import Edge, Node, kind_of

Nodes = Mapping[int, Node]

# What XML cannot hold, and what a terminal would act on.
UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
NODE_KEYS = {"title": "string", "state": "string", "status": "int", "media_type": "string", "path": "string"}
LONGEST_LABEL = 80


def graphml(nodes: Nodes, edges: Iterable[Edge]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for name, kind in NODE_KEYS.items():
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '<key id="kind" for="edge" attr.name="kind" attr.type="string"/>\n<graph edgedefault="directed">\n'
    ids = {key: _xml(node.url) for key, node in nodes.items()}
    for key, node in nodes.items():
        values = ((name, getattr(node, name)) for name in NODE_KEYS)
        data = "".join(f'<data key="{name}">{_xml(str(value))}</data>' for name, value in values if value)
        yield f'<node id="{ids[key]}">{data}</node>\n'
    for source, target, roles in edges:
        kind = kind_of(roles)
        yield f'<edge source="{ids[source]}" target="{ids[target]}"><data key="kind">{kind}</data></edge>\n'
    yield "</graph>\n</graphml>\n"


def csv(nodes: Nodes, edges: Iterable[Edge]) -> Iterator[str]:
    """An edge list. No cell can be a spreadsheet formula: the only text from the site is absolute URLs."""
    yield "source,target,kind,target_state\r\n"
    cells = {key: _cell(node.url) for key, node in nodes.items()}
    for source, target, roles in edges:
        kind = kind_of(roles)
        yield f"{cells[source]},{cells[target]},{kind},{nodes[target].state}\r\n"


def dot(nodes: Nodes, edges: Iterable[Edge]) -> Iterator[str]:
    yield "digraph site {\n  node [shape=box];\n"
    ids = {key: _dot(node.url) for key, node in nodes.items()}
    for key, node in nodes.items():
        # Graphviz reads HTML entities in labels.
        label = _dot((node.title or node.url)[:LONGEST_LABEL].replace("&", "&amp;"))
        colour = ", color=red" if node.state in ("dead", "failed") else ""
        yield f"  {ids[key]} [label={label}, state={node.state}{colour}];\n"
    for source, target, roles in edges:
        kind = kind_of(roles)
        yield f"  {ids[source]} -> {ids[target]} [kind={kind}{'' if kind == 'link' else ', style=dashed'}];\n"
    yield "}\n"


WRITERS = {"graphml": graphml, "csv": csv, "dot": dot}


def _writable(text: str) -> str:
    return UNWRITABLE.sub("\ufffd", text)


def _xml(text: str) -> str:
    return escape(_writable(text), {'"': "&quot;"})


def _cell(text: str) -> str:
    cell = _writable(text).replace('"', '""')
    return f'"{cell}"' if re.search(r'[",;]', cell) else cell


def _dot(text: str) -> str:
    return '"' + _writable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'
