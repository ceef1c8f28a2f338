"""Offering an archive's saved pages to the engines that did not exist when they were saved."""

import logging
from contextlib import suppress

from archiver import documents, engines
from archiver.model.compression import DamagedOriginal
from archiver.model.site import Site
from archiver.processing.rewrite import stored_document
from archiver.store import rereading
from archiver.store.metadata import Key
from archiver.store.requeue import note_installations
from archiver.store.store import Store

logger = logging.getLogger(__name__)

FIRST_ENGINES = ("wordpress",)  # those of the first release, which kept no list


def recognise_saved_pages(store: Store, site: Site) -> bool:
    """Whether a new engine knows the site. Its rules must hold before a queued job runner is asked."""
    metadata = store.metadata
    tried = metadata.get(Key.ENGINES_TRIED, FIRST_ENGINES)
    untried = [engine for engine in engines.known() if engine.name not in tried]
    if not untried:
        return False
    metadata.set(Key.ENGINES_TRIED, [*tried, *(engine.name for engine in untried)])
    has_found = False
    for capture, _ in rereading.documents(store):
        if not documents.is_page(capture.media_type):
            continue
        with suppress(DamagedOriginal):  # `verify` reports it
            page = stored_document(capture)
            markup = documents.decode(page)
            if found := tuple(engine for engine in untried if engine.recognises(markup)):
                logger.info("%s was made by %s", capture.url, [engine.title for engine in found])
                note_installations(metadata, site, documents.read(page, found).installations)
                untried, has_found = [engine for engine in untried if engine not in found], True
    return has_found
