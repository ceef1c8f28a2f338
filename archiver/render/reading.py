"""Merging the links and text of a rendered page with those of its original."""

import codecs
import hashlib
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import replace

from archiver.documents import Document
from archiver.documents.fingerprints import text_and_shape_hashes
from archiver.mediatypes import HTML
from archiver.model.compression import pack
from archiver.model.outcome import Extracted, Packed
from archiver.model.records import Role
from archiver.model.site import Link, Site
from archiver.processing.extract import ExtractOptions
from archiver.render.model import Kind, NotRendered, View
from archiver.scope.patterns import has_words
from archiver.scope.rules import PAGE_ROLES
from archiver.urls import join, split

Extract = Callable[[Document], Awaitable[Extracted | None]]


def as_document(markup: str, url: str) -> Document:
    return Document(codecs.BOM_UTF8 + markup.encode(errors="replace"), url, HTML)


def packed(data: bytes) -> Packed:
    return Packed(hashlib.sha256(data).hexdigest(), pack(data))


async def with_view(
    original: Extracted, view: View, url: str, rules: ExtractOptions, extract: Extract, *, snapshot: bool
) -> Extracted | None:
    """None if a plugin refuses the page as it was rendered."""
    document = as_document(view.markup, url)
    rendered = await extract(document)
    if rendered is None:
        return None
    if rendered.info.unparsed:
        raise NotRendered(f"its rendered form could not be read ({rendered.info.unparsed})")
    named = [*original.links, *rendered.links, *_destinations(view, url, rules.site)]
    for markup in view.further_markup:
        if further := await extract(as_document(markup, url)):
            named += further.links
    links = _merged([*named, *_loads(view, original.links, named)])
    screenshot = packed(view.screenshot) if view.screenshot else None
    hashes = rendered.info.text_hash, rendered.info.shape_hash
    if view.has_shadow_roots:  # a parser takes them for templates, which show nothing
        hashes = text_and_shape_hashes(view.text, ())
    info = replace(
        original.info,
        title=rendered.info.title,
        text_hash=hashes[0],
        shape_hash=hashes[1],
        # An update keeps the stored version only if all of this is as it was.
        fingerprint=_digest(
            original.info.fingerprint,
            rendered.info.fingerprint if snapshot else hashes[0],
            screenshot.digest if screenshot else "",
            *sorted(link.url for link in links),
        ),
        uses_modules=original.info.uses_modules and not snapshot,
    )
    passes = has_words(view.text, rules.word_filter) if view.has_shadow_roots else rendered.has_words
    return Extracted(
        info, links, original.packed, passes, packed(document.body) if snapshot else None, screenshot
    )


def _destinations(view: View, page: str, site: Site) -> Iterator[Link]:
    for destination in view.destinations:
        if url := join(page, destination):
            link = site.link(url.partition("#")[0], Role.LINK.value)
            if link.url != page:
                yield link


def _loads(view: View, in_original: Iterable[Link], named: Iterable[Link]) -> Iterator[Link]:
    relinked = {link.url for link in in_original}
    pages = {link.url for link in named if link.roles & PAGE_ROLES}
    for link, kind, is_page in view.loads:
        if link.url in pages and is_page:
            continue  # a script fetched it ahead; as an asset it would escape --depth and --include
        # No file can keep a query in its name, and a page needs its usual name to be readable.
        can_keep_name = not (is_page or link.url in pages or split(link.url).query)
        is_built = kind in (Kind.CODE, Kind.DATA) and link.url not in relinked
        yield link._replace(roles=link.roles | Role.BESIDE.value) if is_built and can_keep_name else link


def _merged(links: Iterable[Link]) -> tuple[Link, ...]:
    merged: dict[str, Link] = {}
    for link in links:
        first = merged.get(link.url, link)
        merged[link.url] = first._replace(roles=first.roles | link.roles)
    return tuple(merged.values())


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:32]
