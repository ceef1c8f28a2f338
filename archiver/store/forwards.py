"""Which old addresses get a forwarding page."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import select

from archiver.db import Database
from archiver.store.files import Kind
from archiver.store.metadata import Metadata
from archiver.store.schema import files, urls


class Redirected(NamedTuple):
    url: str
    roles: int
    link_target: str
    old_path: str | None  # the file that it had before it moved


def redirected(db: Database) -> Iterator[Redirected]:
    """Redirects whose links lead somewhere, in URL order. The tables must not change meanwhile."""
    is_unshown = urls.c.capture_id.is_(None) | urls.c.is_pruned
    rows = (
        select(urls.c.url, urls.c.roles, urls.c.link_target, files.c.path)
        .outerjoin(files, files.c.id == urls.c.file_id)
        .where(urls.c.redirect_id.is_not(None), urls.c.link_target.is_not(None), is_unshown)
    )
    return (Redirected(*row) for row in db.stream(rows.order_by(urls.c.url)))


def link_target_of(db: Database, url: str) -> str | None:
    link_target: str | None = db.value(select(urls.c.link_target).where(urls.c.url == url))
    return link_target


def retarget(db: Database, metadata: Metadata, targets: dict[int, str]) -> None:
    """Make exactly these existing files forwarding pages, each to its target."""
    sequence = metadata.next_sequence()
    forwards = select(files.c.id, files.c.forward_to).where(files.c.kind == Kind.FORWARD)
    present = {row.id: row.forward_to for row in db.rows(forwards)}
    rows = [(key, Kind.FORWARD, target) for key, target in targets.items() if present.get(key) != target]
    stale = [(key, Kind.ABSENT, None) for key in present.keys() - targets.keys()]
    db.update(
        files,
        (
            {"id": k, "kind": kind.value, "forward_to": to, "dirty_at": sequence}
            for k, kind, to in [*rows, *stale]
        ),
    )
