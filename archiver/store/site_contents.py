"""What an exported site is made of: the files that the mirror shows, and the URLs that led to them."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import ColumnElement, null, select

from archiver.db import Database
from archiver.model.outcome import Capture
from archiver.store.files import Kind
from archiver.store.schema import bodies, captures, files, shown_digest, urls

_IS_SHOWN = urls.c.capture_id.is_not(None) & ~urls.c.is_pruned
_FILES = (
    select(files.c.path)
    .select_from(urls)
    .join(files, (files.c.id == urls.c.file_id) & (files.c.owner_id == urls.c.id))
    .join(captures, captures.c.id == urls.c.capture_id)
    .where(_IS_SHOWN, files.c.kind == Kind.CONTENT)
    .order_by(urls.c.url)
)


class ShownFile(NamedTuple):
    path: str
    capture: Capture  # without its body
    document: str | None  # the digest of its body, if that is in the database


class OldAddress(NamedTuple):
    url: str
    written: str | None
    link_target: str
    status: int | None
    media_type: str | None  # None for a redirect


def shown_files(db: Database) -> Iterator[ShownFile]:
    """In URL order, which puts a post before its parts and comment pages."""
    return _shown(db, files.c.path.is_not(None))


def shown_file(db: Database, path: str) -> ShownFile | None:
    return next(iter(list(_shown(db, files.c.path == path))), None)


def old_addresses(db: Database) -> Iterator[OldAddress]:
    """Every URL that is saved, or that redirects to something that is."""
    rows = (
        select(*urls.c["url", "written", "link_target", "status"], captures.c.media_type)
        .outerjoin(captures, (captures.c.id == urls.c.capture_id) & ~urls.c.is_pruned)
        .where(urls.c.link_target.is_not(None), _IS_SHOWN | urls.c.redirect_id.is_not(None))
    )
    return (OldAddress(*row) for row in db.stream(rows.order_by(urls.c.url)))


def _shown(db: Database, which: ColumnElement[bool]) -> Iterator[ShownFile]:
    rows = _FILES.add_columns(
        bodies.c.digest,
        *urls.c["id", "url", "encoding"],
        *captures.c["digest", "size", "media_type", "headers"],
        null(),
    ).outerjoin(bodies, captures.c.is_packed & (bodies.c.digest == shown_digest))
    for path, document, *capture in db.stream(rows.where(which)):
        yield ShownFile(path, Capture(*capture), document)
