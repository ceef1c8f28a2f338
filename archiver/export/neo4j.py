"""The pages and the links between them, in Neo4j or another server that speaks Bolt and Cypher."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from archiver.export.neo4j_client import Neo4jClient
from archiver.export.records import export_stamp, parent_urls, url_hash
from archiver.offline.page_text import Progress
from archiver.scope.rules import PAGE_ROLES
from archiver.store.folder import open_for_reading
from archiver.store.graph import Graph
from archiver.store.pages import SavedPage, saved_pages

T = TypeVar("T")
ROWS_A_STATEMENT = 2000
PAGES_A_STEP = 200

# Without its index, every MERGE and MATCH below would scan all the pages.
CONSTRAINT = "CREATE CONSTRAINT page_pid IF NOT EXISTS FOR (p:Page) REQUIRE p.pid IS UNIQUE"
MERGE_PAGES = """
UNWIND $rows AS row
MERGE (p:Page {pid: row.pid})
SET p.link = row.link, p.parent = row.parent, p.title = row.title, p.path = row.path,
    p.archive = $archive, p.export_id = $export_id
"""
MERGE_LINKS = """
UNWIND $rows AS row
MATCH (source:Page {pid: row.source})
MATCH (target:Page {pid: row.target})
MERGE (source)-[forth:links_to]->(target)
MERGE (target)-[back:links_from]->(source)
SET forth.export_id = $export_id, back.export_id = $export_id
"""
# Relationships that the user added have no export_id, and stay.
REMOVE_LINKS = """
UNWIND $rows AS pid
MATCH (:Page {pid: pid})-[old:links_to|links_from]->()
WHERE old.export_id <> $export_id
DELETE old
"""
OLD_PAGES = "MATCH (p:Page) WHERE p.archive = $archive AND p.export_id <> $export_id RETURN p.pid"
REMOVE_PAGES = "UNWIND $rows AS pid MATCH (p:Page {pid: pid}) DETACH DELETE p"


@dataclass(frozen=True, slots=True)
class Neo4jExport:
    """The result of `archiver export neo4j`."""

    pages: int
    links: int
    removed: int  # pages


def export_neo4j(
    folder: Path,
    *,
    url: str,
    user: str = "neo4j",
    password: str | None = None,
    database: str | None = None,
    keep_gone: bool = False,
    progress: Progress | None = None,
) -> Neo4jExport:
    """Make the server hold this archive's pages and links. Nodes from elsewhere are left alone."""
    with closing(Neo4jClient(url, user, password, database)) as client, open_for_reading(folder) as store:
        client.run(CONSTRAINT)
        graph = Graph(store)
        stamp = export_stamp(store)
        pages = [page for page in saved_pages(store) if keep_gone or not page.is_gone]
        pids, parents = {page.id: url_hash(page.url) for page in pages}, parent_urls(graph)
        if progress:
            progress(0, len(pages))
        for batch in _in_batches(pages, ROWS_A_STATEMENT):
            client.run(MERGE_PAGES, rows=[_properties(page, parents.get(page.id)) for page in batch], **stamp)
        links = done = 0
        for sources in _in_batches(pids, PAGES_A_STEP):
            for rows in _in_batches(_links(graph, sources, pids), ROWS_A_STATEMENT):
                client.run(MERGE_LINKS, rows=rows, **stamp)
                links += len(rows)
            done += len(sources)
            if progress:
                progress(done, len(pages))
        return Neo4jExport(len(pages), links, _remove_others(client, pids.values(), stamp))


def _properties(page: SavedPage, parent: str | None) -> dict[str, str | None]:
    return {
        "pid": url_hash(page.url),
        "link": page.url,
        "parent": parent,
        "title": page.title,
        "path": page.path,
    }


def _links(graph: Graph, sources: list[int], pids: dict[int, str]) -> Iterator[dict[str, str]]:
    for source, target, roles in graph.edges_from(sources):
        if target in pids and roles & PAGE_ROLES:
            yield {"source": pids[source], "target": pids[target]}


def _remove_others(client: Neo4jClient, pids: Iterable[str], stamp: dict[str, str]) -> int:
    """Delete the pages and links that earlier exports of this archive left."""
    old = client.run(OLD_PAGES, **stamp)
    for rows in _in_batches(old, PAGES_A_STEP):
        client.run(REMOVE_PAGES, rows=rows)
    for rows in _in_batches(pids, PAGES_A_STEP):
        client.run(REMOVE_LINKS, rows=rows, **stamp)
    return len(old)


def _in_batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    waiting = iter(items)
    while batch := list(islice(waiting, size)):
        yield batch
