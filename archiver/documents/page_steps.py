"""The steps of rewriting a page, in their order: engines, references, scripts, and what is added."""

from html import escape

from archiver.documents import additions, custom_properties, removal
from archiver.documents.adapting import Edits, PageEngine, Recognised, adapted
from archiver.documents.html import relink_markup
from archiver.documents.linker import Linker
from archiver.documents.media import Format, format_of
from archiver.documents.model import Document, Relink
from archiver.documents.nesting import is_too_deep
from archiver.documents.own_query import with_own_query
from archiver.documents.page import page_text, with_end_tags
from archiver.documents.rooting import rooted_page
from archiver.documents.routers import RouterGuard, Routers
from archiver.documents.scriptless import without_scripts
from archiver.model.records import Installation, Reference


def edited_page(text: str, document: Document, encoding: str, relink: Relink, edits: Edits) -> str:
    is_xml = format_of(document.media_type) is Format.XHTML
    loses_scripts = edits.scriptless and edits.scriptless.covers(document.url, text)
    engines, guard = recognising(edits.engines, text), None
    has_router = edits.routers is not Routers.KEPT and any(engine.has_router for engine in engines)
    is_foreign = edits.routers is Routers.FOREIGN
    # A page with no text of its own has nothing to lose by its scripts.
    if has_router and not loses_scripts and not is_xml and (is_foreign or page_text(document).text):
        loses_scripts = edits.routers is not Routers.GUARDED
        guard = None if loses_scripts else RouterGuard(document.url, relink)
    relink = guard.relink if guard else relink
    text, _ = relinked_page(
        text, document, Linker(document.url, encoding, relink, text), engines, edits.search_action
    )
    if guard:
        text = guard.added_to(text)
    if loses_scripts:
        text = without_scripts(text, is_xml)
    if edits.remove and not is_too_deep(text):
        text = removal.without(with_end_tags(text) if is_xml else text, edits.remove)
    if edits.head_html:
        text = additions.with_head(text, edits.head_html, is_xml)
    if edits.banner:
        text = additions.with_banner(text, edits.banner, is_xml)
    return text


def recognising(engines: tuple[PageEngine, ...], text: str) -> list[PageEngine]:
    return [engine for engine in engines if engine.recognises(text)]


def relinked_page(
    text: str,
    document: Document,
    linker: Linker,
    engines: list[PageEngine],
    search_action: str | None = None,
) -> tuple[str, list[Installation]]:
    is_xml = format_of(document.media_type) is Format.XHTML
    relink = linker.relink
    linker.notes.has_made_up_folder = has_server = any(engine.has_server for engine in engines)
    if document.refresh:
        head = additions.head_start(text)
        text = f'{text[:head]}<meta http-equiv="refresh" content="{escape(document.refresh)}"/>{text[head:]}'
    recognised: Recognised = []
    tags = None
    if engines or search_action:
        text, tags, recognised = adapted(
            with_end_tags(text) if is_xml else text, linker, engines, search_action
        )

    def relink_with_roles(reference: Reference) -> str | None:
        for engine, installation in recognised:
            reference = engine.with_role(reference, installation)
        return relink(reference)

    if recognised:
        linker = Linker(document.url, linker.encoding, relink_with_roles, text, linker.notes)
    text = rooted_page(relink_markup(text, linker, is_xml, html_tags=tags), linker, is_xml)
    if custom_properties.OURS in text:
        text = additions.with_head(text, f"<style>{custom_properties.registrations(text)}</style>", is_xml)
    if "?" in document.url:
        text = with_own_query(text, linker, is_xml=is_xml, has_server=has_server)
    return text, [installation for _, installation in recognised]
