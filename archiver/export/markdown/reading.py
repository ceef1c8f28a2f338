"""Reading the article of one stored page. This runs in the pool's processes."""

from collections.abc import Sequence
from dataclasses import replace

from archiver import documents, engines, limits
from archiver.documents import Document, Edits
from archiver.documents.article_facts import Facts
from archiver.documents.articles import Article, Kind, read_article
from archiver.documents.nesting import is_too_deep
from archiver.documents.page import with_end_tags
from archiver.export.tokens import Tokens
from archiver.mediatypes import XHTML
from archiver.model.outcome import Capture
from archiver.model.records import Reference, Role
from archiver.processing import unread
from archiver.processing.rewrite import stored_document


def article_of(capture: Capture, edits: Edits, chosen: Sequence[str], tokens: Tokens) -> Article:
    page = stored_document(capture)
    if len(page.body) > limits.PARSED_BYTES or is_too_deep(documents.decode(page)):
        return _unreadable("it is too large or too deeply nested")
    try:
        return _read(replace(page, body=tokens.out_of(page.body)), edits, chosen)
    except Exception as error:
        return _unreadable(unread.reason_for(error))


def _read(page: Document, edits: Edits, chosen: Sequence[str]) -> Article:
    original = documents.decode(page)
    known = [engine for engine in engines.known() if engine.recognises(original)]
    if any(engine.is_locked(page) for engine in known):
        return Article(Kind.LOCKED)
    markup = documents.decode(Document(documents.rewrite(page, _absolute, edits), page.url, page.media_type))
    return read_article(
        with_end_tags(markup) if page.media_type == XHTML else markup,
        page.url,
        [engine.layout for engine in known],
        is_listing=any(engine.is_listing(page) for engine in known),
        chosen=chosen,
    )


def _absolute(reference: Reference) -> str | None:
    return None if reference.role & Role.FOLDER else reference.url


def _unreadable(reason: str) -> Article:
    return Article(Kind.UNREADABLE, Facts(description=reason))
