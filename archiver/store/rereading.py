"""Reading stored documents again, when a setting changes what their references mean."""

from collections.abc import Iterator, Sequence

from sqlalchemy import select

from archiver.model.outcome import Capture
from archiver.model.site import Link
from archiver.store import integrity
from archiver.store.enqueue import Enqueuer, Referrer
from archiver.store.schema import bodies, captures, links, shown_digest, urls
from archiver.store.store import Store

_DOCUMENTS = (
    select(
        *urls.c["id", "url", "encoding", "page_folder"],
        shown_digest,
        *captures.c["size", "media_type", "headers"],
        bodies.c.packed,
        *urls.c["depth", "external_depth", "descent"],
    )
    .join(captures, captures.c.id == urls.c.capture_id)
    .join(bodies, bodies.c.digest == shown_digest)
)


def documents(store: Store) -> Iterator[tuple[Capture, Referrer]]:
    for page in store.db.pages(_DOCUMENTS, size=16):
        for row in page:
            source = Referrer(row.id, row.url, row.depth, row.external_depth, descent=row.descent)
            capture = Capture(*row[: len(Capture._fields)])
            if integrity.has_digest(row.packed, capture.digest):  # a damaged one is read when it is fetched
                yield capture, source


def add_links(store: Store, enqueuer: Enqueuer, source: Referrer, found: Sequence[Link], number: int) -> None:
    """Add a document's links. Earlier ones stay, because some may have come from a browser."""
    ids = enqueuer.enqueue([(source, found)], number)
    rows = [(source.id, ids[link.url], link.roles) for link in found]
    store.db.insert_tuples(links, ("source_id", "target_id", "roles"), rows, on_clash="REPLACE")
