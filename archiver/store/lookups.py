"""Finding one URL or one file, for a server that answers requests for either."""

from typing import NamedTuple

from sqlalchemy import bindparam, select

from archiver.db import Database
from archiver.model.outcome import Capture
from archiver.pathmap import fold
from archiver.store.files import Kind
from archiver.store.schema import bodies, captures, files, shown_digest, urls

_target = urls.alias("target")


class KnownUrl(NamedTuple):
    """A recorded URL."""

    id: int
    url: str
    state: str
    status: int | None
    link_target: str | None
    fragment: str | None
    redirect: str | None
    path: str | None  # the file that shows its copy


class Shown(NamedTuple):
    """A file that shows a URL's copy."""

    path: str
    digest: str | None
    is_original: bool
    url_id: int
    url: str
    media_type: str
    headers: str
    snapshot: str | None


_SHOWS = (files.c.id == urls.c.file_id) & urls.c.capture_id.is_not(None) & ~urls.c.is_pruned
_KNOWN = (
    select(*urls.c["id", "url", "state", "status", "link_target", "fragment"], _target.c.url, files.c.path)
    .outerjoin_from(urls, _target, _target.c.id == urls.c.redirect_id)
    .outerjoin(files, _SHOWS)
    .where(urls.c.url == bindparam("url"))
)
_SHOWN = (
    select(*files.c["path", "digest", "is_original"], *urls.c["id", "url"])
    .add_columns(*captures.c["media_type", "headers", "snapshot"])
    .join_from(files, urls, urls.c.id == files.c.owner_id)
    .join(captures, captures.c.id == urls.c.capture_id)
    .where(files.c.fold == bindparam("fold"), files.c.path == bindparam("path"), files.c.kind == Kind.CONTENT)
)
_CONTENT = (
    select(*urls.c["id", "url", "encoding"], *captures.c["digest", "size", "media_type", "headers"])
    .add_columns(bodies.c.packed)
    .join_from(urls, captures, captures.c.id == urls.c.capture_id)
    .join(bodies, bodies.c.digest == shown_digest)
    .where(urls.c.id == bindparam("id"))
)


def known(db: Database, url: str) -> KnownUrl | None:
    row = db.row(_KNOWN, url=url)
    return KnownUrl(*row) if row else None


def shown(db: Database, path: str) -> Shown | None:
    row = db.row(_SHOWN, fold=fold(path), path=path)
    return Shown(*row) if row else None


def document_capture(db: Database, url_id: int) -> Capture | None:
    row = db.row(_CONTENT, id=url_id)
    return Capture(*row) if row else None
