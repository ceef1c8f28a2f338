"""What a check needs to know of recorded URLs, and recording those that it saw a browser ask for."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, func, select

from archiver.db import among, listed
from archiver.model.records import Role, State
from archiver.model.site import Link
from archiver.scope.policy import UrlPolicy
from archiver.store.enqueue import Enqueuer, Referrer
from archiver.store.metadata import Key
from archiver.store.schema import HAS_COPY, links, urls
from archiver.store.store import Store


class UrlRecord(NamedTuple):
    """Where a recorded URL stands."""

    id: int
    roles: int
    state: str
    rule: str | None
    reason: str | None
    has_copy: bool
    depth: int
    external_depth: int

    @property
    def is_skipped(self) -> bool:
        return self.state == State.SKIPPED


_RECORD = select(
    *urls.c["id", "roles", "state", "rule", "reason"], HAS_COPY, *urls.c["depth", "external_depth"]
).where(urls.c.url == bindparam("url"))
_ROLES = select(links.c.roles).where(
    links.c.source_id == bindparam("source"), links.c.target_id == bindparam("target")
)


def record_of(store: Store, url: str) -> UrlRecord | None:
    row = store.db.row(_RECORD, url=url)
    return UrlRecord(*row) if row else None


def linking_pages(store: Store, ids: Collection[int]) -> dict[int, str]:
    """For each of these URLs, the first other saved page that links to it."""
    first = (
        select(links.c.target_id, func.min(links.c.source_id).label("source_id"))
        .join(urls, urls.c.id == links.c.source_id)
        .where(links.c.target_id.in_(among("ids")), links.c.source_id != links.c.target_id, HAS_COPY)
        .where(links.c.roles.bitwise_and(Role.LINK.value) != 0)
        .group_by(links.c.target_id)
        .subquery()
    )
    return store.db.pairs(
        select(first.c.target_id, urls.c.url).join(urls, urls.c.id == first.c.source_id), ids=listed(ids)
    )


def add_links(store: Store, policy: UrlPolicy, found: Sequence[tuple[str, Link]]) -> None:
    """Record links, each with its page's URL, and queue those that the rules accept."""
    db, number = store.db, store.frontier.next_pass() or store.runs.last_pass() + 1
    enqueuer = Enqueuer(db, store.metadata, policy)
    with db.transaction():
        for page, link in found:
            source = record_of(store, page)
            assert source is not None
            referrer = Referrer(source.id, page, source.depth, source.external_depth)
            target = enqueuer.enqueue([(referrer, [link])], number)[link.url]
            roles = link.roles | (db.value(_ROLES, source=source.id, target=target) or 0)
            row = {"source_id": source.id, "target_id": target, "roles": roles}
            db.insert(links, [row], on_clash="REPLACE")
        store.metadata.set(Key.LINKS_NOT_FINAL, True)
