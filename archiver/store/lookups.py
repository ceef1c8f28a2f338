"""Looking up one URL or one file of the mirror, for `archiver serve`."""

from typing import NamedTuple

from sqlalchemy import bindparam, select

from archiver.db import Database
from archiver.pathmap import fold
from archiver.store.files import Kind
from archiver.store.schema import HAS_COPY, captures, files, urls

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


class MirrorFile(NamedTuple):
    """A file of the mirror, with the URL and the capture that it was written from."""

    path: str
    digest: str | None
    is_original: bool
    url_id: int
    url: str
    media_type: str
    headers: str
    snapshot: str | None


_KNOWN = (
    select(*urls.c["id", "url", "state", "status", "link_target", "fragment"], _target.c.url, files.c.path)
    .outerjoin_from(urls, _target, _target.c.id == urls.c.redirect_id)
    .outerjoin(files, (files.c.id == urls.c.file_id) & HAS_COPY)
    .where(urls.c.url == bindparam("url"))
)
_SHOWN = (
    select(*files.c["path", "digest", "is_original"], *urls.c["id", "url"])
    .add_columns(*captures.c["media_type", "headers", "snapshot"])
    .join_from(files, urls, urls.c.id == files.c.owner_id)
    .join(captures, captures.c.id == urls.c.capture_id)
    .where(files.c.fold == bindparam("fold"), files.c.path == bindparam("path"), files.c.kind == Kind.CONTENT)
)


def known(db: Database, url: str) -> KnownUrl | None:
    row = db.row(_KNOWN, url=url)
    return KnownUrl(*row) if row else None


def shown(db: Database, path: str) -> MirrorFile | None:
    row = db.row(_SHOWN, fold=fold(path), path=path)
    return MirrorFile(*row) if row else None
