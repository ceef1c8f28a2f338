"""An archive's pages and redirects as plain records, for the Python API and the data exports."""

import hashlib
import uuid
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from archiver.offline.page_text import Progress, read_each, text_of
from archiver.store.folder import open_for_reading
from archiver.store.graph import Graph
from archiver.store.metadata import Key
from archiver.store.pages import saved_pages
from archiver.store.status import moment
from archiver.store.store import Store


@dataclass(frozen=True, slots=True)
class Page:
    """A saved page with its text."""

    url: str
    title: str
    description: str
    text: str = field(repr=False)
    meta: dict[str, str] = field(repr=False, hash=False)
    parent: str | None  # the page that led to it
    path: str | None  # from the archive's folder; None if a stopped crawl has not written the file
    status: int
    fetched_at: str
    gone: bool  # the site no longer has it


@dataclass(frozen=True, slots=True)
class Redirect:
    """A redirect that the crawl recorded."""

    url: str
    status: int | None  # None for a shortlink that its page declares, which is never requested
    location: str  # the next hop
    target: str | None  # the last hop; None for a loop
    path: str | None  # the target's file


def pages(folder: Path) -> Iterator[Page]:
    """Every saved page with its text, in the order in which they were found."""
    with open_for_reading(folder) as store, closing(pages_in(store)) as found:
        yield from found


def redirects(folder: Path) -> Iterator[Redirect]:
    """Every recorded redirect, in URL order."""
    with open_for_reading(folder) as store:
        return iter(redirects_in(Graph(store)))


def pages_in(
    store: Store, progress: Progress | None = None, *, keep_gone: bool = True
) -> Generator[Page, None, None]:
    saved = {page.id: page for page in saved_pages(store) if keep_gone or not page.is_gone}
    parent_of = parent_urls(Graph(store))
    with closing(read_each(store, saved, text_of)) as texts:
        for done, (key, text) in enumerate(texts, 1):
            page = saved[key]
            yield Page(
                url=page.url,
                title=text.title or page.title,
                description=text.description,
                text=text.text,
                meta=text.meta,
                parent=parent_of.get(key),
                path=page.path,
                status=page.status,
                fetched_at=moment(page.fetched_at),
                gone=page.is_gone,
            )
            if progress:
                progress(done, len(saved))


def redirects_in(graph: Graph) -> list[Redirect]:
    involved = {*graph.next_hops, *graph.next_hops.values()}
    nodes, url_of = graph.nodes(involved), graph.urls(involved)
    found = []
    for key, hop in graph.next_hops.items():
        end = graph.chain(key).end
        status = nodes[key].status if key in nodes else None
        path = nodes[end].path if end in nodes else None
        found.append(Redirect(url_of[key], status, url_of[hop], url_of[end] if end else None, path))
    found += [Redirect(node.url, node.status, node.url, None, None) for node in graph.self_redirects()]
    return sorted(found, key=lambda redirect: redirect.url)


def parent_urls(graph: Graph) -> dict[int, str]:
    """The URL of the page that led to each page that has one."""
    parents = {key: parent for key, parent in graph.parents().items() if parent is not None}
    url_of = graph.urls(set(parents.values()))
    return {key: url_of[parent] for key, parent in parents.items()}


def url_hash(url: str) -> str:
    """A page's id: the MD5 of its URL, as the gumo crawler makes it."""
    return hashlib.md5(url.encode(), usedforsecurity=False).hexdigest()


def export_stamp(store: Store) -> dict[str, str]:
    """The fields that say which archive (by its first start URL) and which export a record came from."""
    return {"archive": str(store.metadata.get(Key.ENTRY, "")), "export_id": uuid.uuid4().hex}


def record_of(page: Page) -> dict[str, object]:
    """A page as a JSON record: the gumo crawler's field names, followed by ours."""
    return {
        "title": page.title,
        "link": page.url,
        "parent": page.parent,
        "dump": page.text,
        "meta": page.meta,
        "hash": url_hash(page.url),
        "description": page.description,
        "path": page.path,
        "status": page.status,
        "date": page.fetched_at,
        "gone": page.gone,
    }
