"""The old addresses that no page links to: those that engines know of, and those of the old sitemaps."""

from collections.abc import Iterator
from itertools import chain

from archiver import documents, engines, pathmap
from archiver.documents import Document
from archiver.engines.unlinked import UnlinkedAddresses
from archiver.export.contents import Contents
from archiver.model.site import Site
from archiver.store import forwards
from archiver.store.site_contents import OldAddress
from archiver.store.store import Store
from archiver.urls import split


def scripts_of_homes(store: Store) -> Iterator[tuple[str, str]]:
    """The path of each file such as `/index.php`, with that of the folder whose queries it answers."""
    return ((home + known.script, home) for known, homes in _installed(store) for home in homes)


def unlinked_addresses(store: Store, site: Site, contents: Contents) -> Iterator[OldAddress]:
    """Each as a redirect to its content. Those that the crawl has met are left out."""
    seen = set()
    for known, homes in _installed(store):
        sources = (source(store, site, contents, known, homes) for source in (_of_groups, _of_pages))
        for path, link_target in chain.from_iterable(sources):
            url = site.origin + path
            if url not in seen and forwards.link_target_of(store.db, url) is None:
                seen.add(url)
                yield OldAddress(url, None, link_target, None, None)


def old_sitemaps(store: Store, site: Site, contents: Contents) -> list[str]:
    """The path and query of each sitemap that the crawl read, or that the site's software would answer."""
    homes = store.metadata.engines
    usual = (
        home + name
        for engine in engines.named(homes)
        for home in homes[engine.name]
        for name in engine.sitemaps
    )
    urls = (contents.tokens.out_of_url(url) for url in sorted(store.probes.sitemap_urls()))
    return list(dict.fromkeys((*usual, *(split(url).target for url in urls if site.owns(url)))))


def _installed(store: Store) -> Iterator[tuple[UnlinkedAddresses, list[str]]]:
    homes = store.metadata.engines
    for engine in engines.named(homes):
        if engine.unlinked_addresses:
            yield engine.unlinked_addresses, sorted(homes[engine.name], key=len, reverse=True)


def _of_groups(
    store: Store, site: Site, contents: Contents, known: UnlinkedAddresses, homes: list[str]
) -> Iterator[tuple[str, str]]:
    for paths in ([home + address for address in group] for home in homes for group in known.groups):
        saved = (forwards.link_target_of(store.db, site.origin + path) for path in paths)
        if link_target := next(filter(None, saved), None):
            yield from ((path, contents.link_target(link_target)) for path in paths)


def _of_pages(
    store: Store, site: Site, contents: Contents, known: UnlinkedAddresses, homes: list[str]
) -> Iterator[tuple[str, str]]:
    for path, capture, digest in contents.files():
        home = next((home for home in homes if capture.url.startswith(site.origin + home)), None)
        if home and digest and documents.is_page(capture.media_type):
            page = Document(store.blobs.document(digest) or b"", capture.url, capture.media_type)
            yield from ((home + address, pathmap.href(path)) for address in known.of_page(page))
