"""What an exported site is made of: the files that the mirror shows, and the URLs that led to them."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import bindparam, null, select

from archiver.db import Database
from archiver.model.outcome import Capture
from archiver.pathmap import fold
from archiver.store.files import Kind
from archiver.store.schema import HAS_COPY, bodies, captures, files, shown_digest, urls

_FILES = (
    select(files.c.path, bodies.c.digest, *urls.c["id", "url", "encoding", "page_folder"])
    .add_columns(*captures.c["digest", "size", "media_type", "headers"], null())
    .join_from(urls, files, (files.c.id == urls.c.file_id) & (files.c.owner_id == urls.c.id))
    .join(captures, captures.c.id == urls.c.capture_id)
    .outerjoin(bodies, captures.c.is_packed & (bodies.c.digest == shown_digest))
    .where(HAS_COPY, files.c.kind == Kind.CONTENT)
    .order_by(urls.c.url)
)
_FILE = _FILES.where(files.c.fold == bindparam("fold"), files.c.path == bindparam("path"))


class ShownFile(NamedTuple):
    """A file of the mirror, with the capture that it was written from."""

    path: str
    capture: Capture  # without its body
    document: str | None  # the digest of its body, if that is in the database


class OldAddress(NamedTuple):
    """A URL of the archived site that should still work once the site is exported."""

    url: str
    written: str | None
    link_target: str
    status: int | None
    media_type: str | None  # None for a redirect


def shown_files(db: Database) -> Iterator[ShownFile]:
    """The mirror's files in URL order, which puts a post before its later parts and its comment pages."""
    return (ShownFile(path, Capture(*capture), document) for path, document, *capture in db.stream(_FILES))


def shown_file(db: Database, path: str) -> ShownFile | None:
    row = db.row(_FILE, fold=fold(path), path=path)
    return ShownFile(path, Capture(*row[2:]), row[1]) if row else None


def old_addresses(db: Database) -> Iterator[OldAddress]:
    """Every URL that is saved, or that redirects to something that is."""
    rows = (
        select(*urls.c["url", "written", "link_target", "status"], captures.c.media_type)
        .outerjoin(captures, (captures.c.id == urls.c.capture_id) & ~urls.c.is_pruned)
        .where(urls.c.link_target.is_not(None), HAS_COPY | urls.c.redirect_id.is_not(None))
    )
    return (OldAddress(*row) for row in db.stream(rows.order_by(urls.c.url)))


def start_urls(db: Database) -> list[str]:
    return [url for (url,) in db.rows(select(urls.c.url).where(urls.c.is_start))]


def urls_with_queries(db: Database) -> Iterator[str]:
    """The saved URLs that have a query."""
    for (url,) in db.stream(select(urls.c.url).where(HAS_COPY, urls.c.url.contains("?"))):
        yield url
