"""What links where. A link counts for the URL at which it arrives, after any redirects."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from archiver.errors import UsageError
from archiver.scope.rules import Scope
from archiver.store.explain import recorded_url
from archiver.store.folder import open_for_reading, saved_settings
from archiver.store.graph import Graph, Node, kind_of
from archiver.store.pages import pages_by_id, saved_pages
from archiver.store.store import Store


@dataclass(frozen=True, slots=True)
class LinkRow:
    """One link from a saved document, with its target after any redirects."""

    source: str
    target: str
    kind: str  # link, frame or asset
    state: str  # the target's


@dataclass(frozen=True, slots=True)
class Target:
    """A URL, and the saved documents that link to it."""

    url: str
    state: str
    status: int | None
    reason: str | None
    link_count: int
    linked_from: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Orphan:
    """A saved page to which no other saved page links."""

    url: str
    title: str
    path: str | None


@dataclass(frozen=True, slots=True)
class Branch:
    """A page in the tree of how the pages were reached."""

    url: str
    title: str
    path: str | None
    parent: str | None
    depth: int
    is_start: bool


def links_to(folder: Path, url: str) -> tuple[LinkRow, ...]:
    """The links that arrive at a URL, or where it redirects to."""
    with open_for_reading(folder) as store:
        graph = Graph(store)
        key = _final_id(store, graph, url)
        sources = graph.sources_of([key])[key]
        nodes = graph.nodes([key, *sources])
        found = [_link(nodes[source], nodes[key], roles) for source, roles in sources.items() if key in nodes]
    return tuple(sorted(found, key=lambda link: link.source))


def links_from(folder: Path, url: str) -> tuple[LinkRow, ...]:
    """The links of a saved document."""
    with open_for_reading(folder) as store:
        graph = Graph(store)
        key = _final_id(store, graph, url)
        if not graph.with_copies([key]):
            raise UsageError(f"The mirror has no copy of {url}, so it has no links. `archiver why` says why.")
        edges = list(graph.edges_from([key]))
        nodes = graph.nodes([key, *(edge.target for edge in edges)])
        found = [_link(nodes[key], nodes[edge.target], edge.roles) for edge in edges if edge.target in nodes]
    return tuple(sorted(found, key=lambda link: link.target))


def broken_links(folder: Path) -> tuple[Target, ...]:
    """The URLs that are dead or have failed."""
    with open_for_reading(folder) as store:
        graph = Graph(store)
        return targets(graph, graph.broken())


def external_links(folder: Path) -> tuple[Target, ...]:
    """The URLs on other hosts that saved documents link to or load."""
    with open_for_reading(folder) as store:
        if (site := store.metadata.site) is None:
            return ()
        graph, scope = Graph(store), Scope(saved_settings(store), site, (), level=1)
        outside = [node for node in graph.not_under(site.origin) if not scope.is_inside(node.url)]
        return tuple(target for target in targets(graph, outside) if target.link_count)


def orphans(folder: Path) -> tuple[Orphan, ...]:
    """The saved pages, other than start pages, to which no other saved page links."""
    with open_for_reading(folder) as store:
        return orphans_in(store, Graph(store))


def link_tree(folder: Path) -> tuple[Branch, ...]:
    """Every page, each followed by those that it led to."""
    with open_for_reading(folder) as store:
        return tuple(_branches(store))


def orphans_in(store: Store, graph: Graph) -> tuple[Orphan, ...]:
    pages = sorted(pages_by_id(store, graph.orphans()).values(), key=lambda page: page.url)
    return tuple(Orphan(page.url, page.title, page.path) for page in pages)


def targets(graph: Graph, nodes: Sequence[Node], most_sources: int | None = None) -> tuple[Target, ...]:
    sources = graph.sources_of([node.id for node in nodes])
    shown = {key: sorted(found)[:most_sources] for key, found in sources.items()}
    url_of = graph.urls({source for found in shown.values() for source in found})
    return tuple(
        Target(
            url=node.url,
            state=node.state,
            status=node.status,
            reason=node.reason,
            link_count=len(sources[node.id]),
            linked_from=tuple(sorted(url_of[source] for source in shown[node.id])),
        )
        for node in nodes
    )


def _final_id(store: Store, graph: Graph, typed: str) -> int:
    url = recorded_url(store, typed.partition("#")[0] or typed)
    key = graph.id_of(url)
    if key is None:
        raise UsageError(
            f"The archive does not know {url}. Give a URL or a path that one of its pages names."
        )
    return graph.end_of(key)


def _link(source: Node, target: Node, roles: int) -> LinkRow:
    return LinkRow(source.url, target.url, kind_of(roles), target.state)


def _branches(store: Store) -> Iterator[Branch]:
    graph = Graph(store)
    with store.db.transaction("DEFERRED"):
        parents, starts = graph.parents(), graph.starts()
        pages = {page.id: page for page in saved_pages(store)}
    children: defaultdict[int | None, list[int]] = defaultdict(list)
    for key in sorted(parents, key=lambda key: (key not in starts, pages[key].url), reverse=True):
        children[parents[key]].append(key)
    stack = [(key, 0) for key in children[None]]  # a chain of pages can be deeper than Python recurses
    while stack:
        key, depth = stack.pop()
        page, parent = pages[key], parents[key]
        parent_url = None if parent is None else pages[parent].url
        yield Branch(page.url, page.title, page.path, parent_url, depth, key in starts)
        stack += [(child, depth + 1) for child in children[key]]
