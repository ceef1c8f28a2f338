"""Bringing the search index into line with the archive's pages."""

import json
import logging
import unicodedata
from contextlib import closing
from typing import NamedTuple

from archiver.model.compression import pack, unpack
from archiver.model.outcome import Capture
from archiver.offline.page_text import Progress, read_each, text_of
from archiver.search.folding import fold
from archiver.store import pages
from archiver.store.search_index import IndexEntry, SearchIndex
from archiver.store.store import Store
from archiver.version import VERSION

logger = logging.getLogger(__name__)

# Raise the number when the tables, the folding or the reading of a page's text change.
LAYOUT = f"1 archiver {VERSION} Unicode {unicodedata.unidata_version}"
PAGES_A_COMMIT = 1000
CHARACTERS_A_COMMIT = 8_000_000


class IndexedText(NamedTuple):
    title: str
    description: str
    main: str
    surroundings: str  # menus, sidebars and footers, which count for little


def unpacked(packed: bytes) -> IndexedText:
    return IndexedText(*json.loads(unpack(packed)))


def columns_of(packed: bytes) -> list[str]:
    return [fold(text) for text in unpacked(packed)]


def refresh(index: SearchIndex, store: Store, progress: Progress | None) -> None:
    """Index the pages that are new or have changed, and forget those that have left the archive."""
    version = pages.version_mark(store)
    if version is not None and index.mark("pages") == version:
        return
    wanted, indexed = pages.distinct_digests(store), index.digests()
    if left := indexed.keys() - wanted.keys():
        index.remove(sorted(left))
    if stale := [key for key, digest in wanted.items() if indexed.get(key) != digest]:
        logger.info("Indexing %d pages", len(stale))
        _add(index, store, stale, progress)
    index.set_mark("pages", version)


def _add(index: SearchIndex, store: Store, ids: list[int], progress: Progress | None) -> None:
    """Index pages, committing in batches so that an interrupted first search loses little work."""
    batch: list[IndexEntry] = []
    characters = 0
    with closing(read_each(store, ids, _entry)) as entries:
        for done, (_, entry) in enumerate(entries, 1):
            batch.append(entry)
            characters += sum(map(len, entry.columns))
            if len(batch) == PAGES_A_COMMIT or characters > CHARACTERS_A_COMMIT:
                index.put(batch)
                batch, characters = [], 0
            if progress:
                progress(done, len(ids))
    index.put(batch)


def _entry(capture: Capture) -> IndexEntry:
    page = text_of(capture)
    in_main = set(page.main_text.split("\n"))
    surroundings = "\n".join(line for line in page.text.split("\n") if line not in in_main)
    parts = (page.title, page.description, page.main_text, surroundings)
    texts = [unicodedata.normalize("NFC", text) for text in parts]
    packed = pack(json.dumps(texts).encode())
    return IndexEntry(capture.url_id, capture.digest, packed, [fold(text) for text in texts])
