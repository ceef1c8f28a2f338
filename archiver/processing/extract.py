"""Reading a fetched document for the store. Without document hooks this can run in another process."""

import codecs
import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from archiver import documents, engines
from archiver.documents import Document
from archiver.engines.engine import Engine
from archiver.model.compression import pack
from archiver.model.outcome import Extracted, SpeculativeFile
from archiver.model.records import Headers, PageInfo, Reference, Role, header
from archiver.model.site import Link, Site
from archiver.plugins.hooks import NO_HOOKS, Decision, Hooks
from archiver.processing.speculative_write import SpeculativeWriter
from archiver.scope.patterns import has_words
from archiver.urls import join


@dataclass(frozen=True, slots=True)
class ExtractOptions:
    """What reading a document needs to know of the run."""

    site: Site
    engines: tuple[Engine, ...] = ()
    word_filter: tuple[str, ...] = ()
    with_fingerprints: bool = False
    speculative_writer: SpeculativeWriter | None = None

    def __reduce__(self) -> tuple[Callable[..., "ExtractOptions"], tuple[object, ...]]:
        """These go to another process with every document, so all that stays the same is pickled once."""
        fixed = _pickled((self.site, self.engines, self.word_filter, self.with_fingerprints))
        return _restored, (fixed, self.speculative_writer)


_pickled = lru_cache(maxsize=4)(pickle.dumps)
_unpickled = lru_cache(maxsize=4)(pickle.loads)


def _restored(fixed: bytes, speculative_writer: SpeculativeWriter | None) -> ExtractOptions:
    site, known, word_filter, with_fingerprints = _unpickled(fixed)
    return ExtractOptions(site, known, word_filter, with_fingerprints, speculative_writer)


def document_of(
    body: bytes,
    url: str,
    media_type: str,
    headers: Headers,
    encoding: str | None,
    page_folder: str | None = None,
) -> Document:
    return Document(
        body,
        url,
        media_type,
        header(headers, "content-type"),
        header(headers, "refresh"),
        encoding,
        page_folder,
    )


def extract(document: Document, rules: ExtractOptions, hooks: Hooks = NO_HOOKS) -> Extracted | None:
    """The document's links, digests and compressed original. None if a plugin refuses the page."""
    is_page = documents.is_page(document.media_type)
    if is_page and "check_html" in hooks:
        html = documents.decode(document)
        if hooks.decide("check_html", url=document.url, html=html) is Decision.REFUSE:
            return None
    edited = edited_by("preprocess_html", document, hooks)
    info, speculative = _read(edited, rules)
    references = info.references
    if "link_detected" in hooks:
        references = tuple(filter(None, (detected(ref, document.url, hooks) for ref in references)))
    passes = not (is_page and rules.word_filter) or has_words(
        documents.page_text(edited).text, rules.word_filter
    )
    return Extracted(
        replace(info, references=(), locked=is_page and any(e.is_locked(edited) for e in engines.known())),
        _links(references, rules.site),
        pack(document.body),
        passes,
        speculative=speculative,
    )


def _read(document: Document, rules: ExtractOptions) -> tuple[PageInfo, SpeculativeFile | None]:
    if rules.speculative_writer and rules.site.owns(document.url):
        # Writing early only saves time. An error that matters comes again, in reading or in the real write.
        with suppress(Exception):
            return rules.speculative_writer.read(document, rules.site, rules.engines)
    return documents.read(document, rules.engines, with_fingerprint=rules.with_fingerprints), None


def edited_by(hook: str, document: Document, hooks: Hooks, **arguments: str) -> Document:
    """A page as the plugins' `hook` leaves it."""
    if hook not in hooks or not documents.is_page(document.media_type):
        return document
    html = documents.decode(document)
    edited = hooks.transform(hook, "html", url=document.url, html=html, **arguments)
    if edited is None or edited == html:
        return document
    changed = replace(document, body=edited.encode(errors="replace"))
    # A byte order mark outranks whatever else the page or its header declares.
    return (
        changed
        if documents.decode(changed) == edited
        else replace(changed, body=codecs.BOM_UTF8 + changed.body)
    )


def detected(reference: Reference, page: str, hooks: Hooks) -> Reference | None:
    """A reference as the plugins' link_detected leaves it."""
    url = hooks.transform(
        "link_detected", "url", url=reference.url, tag=reference.tag, attribute=reference.attribute, page=page
    )
    absolute = join(page, url) if url else None
    return reference._replace(url=absolute.partition("#")[0]) if absolute else None


def _links(references: tuple[Reference, ...], site: Site) -> tuple[Link, ...]:
    merged: dict[str, Link] = {}
    folder = Role.FOLDER.value
    for reference in references:
        roles = int(reference.role)
        if not roles & folder:
            link = site.link(reference.url, roles)
            if earlier := merged.get(link.url):
                written = link.written if site.other_name(link.written) else earlier.written
                link = Link(link.url, earlier.roles | roles, written)
            merged[link.url] = link
    return tuple(merged.values())
