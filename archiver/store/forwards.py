"""Which old addresses get a forwarding page."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import select

from archiver.db import Database
from archiver.store.facts import Facts
from archiver.store.files import Kind
from archiver.store.schema import files, urls


class Redirected(NamedTuple):
    url: str
    roles: int
    ending: str
    old_path: str | None  # the file that it had before it moved


def redirected(db: Database) -> Iterator[Redirected]:
    """Redirects whose links lead somewhere, in URL order. The tables must not change meanwhile."""
    is_unshown = urls.c.capture_id.is_(None) | urls.c.is_pruned
    rows = (
        select(urls.c.url, urls.c.roles, urls.c.ending, files.c.path)
        .outerjoin(files, files.c.id == urls.c.file_id)
        .where(urls.c.redirect_id.is_not(None), urls.c.ending.is_not(None), is_unshown)
    )
    return (Redirected(*row) for row in db.stream(rows.order_by(urls.c.url)))


def ending_of(db: Database, url: str) -> str | None:
    ending: str | None = db.value(select(urls.c.ending).where(urls.c.url == url))
    return ending


def retarget(db: Database, facts: Facts, targets: dict[int, str]) -> None:
    """Make exactly these existing files forwarding pages, each to its target."""
    tick = facts.tick()
    forwards = select(files.c.id, files.c.forward_to).where(files.c.kind == Kind.FORWARD)
    present = {row.id: row.forward_to for row in db.rows(forwards)}
    rows = [(key, Kind.FORWARD, target) for key, target in targets.items() if present.get(key) != target]
    stale = [(key, Kind.ABSENT, None) for key in present.keys() - targets.keys()]
    db.update(
        files,
        ({"id": k, "kind": kind.value, "forward_to": to, "due_at": tick} for k, kind, to in [*rows, *stale]),
    )
