"""The saved pages: what search, the report and the data exports list."""

import json
from collections.abc import Collection, Iterator
from typing import NamedTuple

from sqlalchemy import and_, case, func, or_, select

from archiver.db import among, listed
from archiver.mediatypes import HTML, XHTML
from archiver.model.outcome import Capture
from archiver.pathmap import fold
from archiver.store.files import Kind
from archiver.store.metadata import Key
from archiver.store.schema import HAS_COPY, bodies, captures, files, runs, shown_digest, urls
from archiver.store.store import Store

IS_PAGE = and_(HAS_COPY, captures.c.media_type.in_((HTML, XHTML)))
# Each URL joined to its current capture and its file, if it has them.
URLS_WITH_COPIES = urls.outerjoin(captures, captures.c.id == urls.c.capture_id).outerjoin(
    files, files.c.id == urls.c.file_id
)
# A URL's path in the mirror. It is NULL if the crawl stopped before it wrote the file.
WRITTEN_PATH = case((and_(HAS_COPY, files.c.digest.is_not(None)), files.c.path))
# The fields of a `Capture`, for the body that the mirror shows. `packed` is NULL if it is not in `bodies`.
SHOWN_CAPTURES = (
    select(
        *urls.c["id", "url", "encoding", "page_folder"],
        shown_digest,
        *captures.c["size", "media_type", "headers"],
    )
    .add_columns(bodies.c.packed)
    .join_from(urls, captures, captures.c.id == urls.c.capture_id)
    .outerjoin(bodies, bodies.c.digest == shown_digest)
)


class SavedPage(NamedTuple):
    id: int
    url: str
    title: str
    path: str | None
    status: int
    fetched_at: float
    is_gone: bool


_PAGES = (
    select(
        *urls.c["id", "url"],
        func.coalesce(captures.c.title, ""),
        WRITTEN_PATH,
        *captures.c["status", "fetched_at"],
        urls.c.gone_in.is_not(None),
    )
    .select_from(URLS_WITH_COPIES)
    .where(IS_PAGE)
)
_CAPTURES_BY_ID = SHOWN_CAPTURES.where(urls.c.id.in_(among("ids"))).order_by(urls.c.id)


def saved_pages(store: Store) -> Iterator[SavedPage]:
    """Every page, in the order in which they were found."""
    for batch in store.db.pages(_PAGES):
        yield from map(SavedPage._make, batch)


def pages_by_id(store: Store, ids: Collection[int]) -> dict[int, SavedPage]:
    rows = store.db.rows(_PAGES.where(urls.c.id.in_(among("ids"))), ids=listed(ids))
    return {row.id: SavedPage(*row) for row in rows}


def count_pages(store: Store) -> int:
    return int(store.db.value(select(func.count()).select_from(URLS_WITH_COPIES).where(IS_PAGE)))


def count_kept(store: Store) -> int:
    """The URLs that are gone from the site and still in the mirror."""
    return int(store.db.value(select(func.count()).where(HAS_COPY, urls.c.gone_in.is_not(None))))


def contents(store: Store, ids: Collection[int]) -> list[Capture]:
    """The captures that the mirror shows for these URL ids, with their compressed bodies."""
    return [Capture(*row) for row in store.db.rows(_CAPTURES_BY_ID, ids=listed(ids))]


def distinct_digests(store: Store) -> dict[int, str]:
    """The digest of each page's shown body, by URL id. URLs that share a file count once."""
    is_owner = or_(urls.c.file_id.is_(None), files.c.owner_id == urls.c.id)
    return store.db.pairs(
        select(urls.c.id, shown_digest).select_from(URLS_WITH_COPIES).where(IS_PAGE, is_owner)
    )


def version_mark(store: Store) -> str | None:
    """A string that changes whenever the pages do. None while a crawl may be changing them."""
    if store.metadata.get(Key.WRITING_SINCE):
        return None
    last_run = store.db.row(select(runs.c.started_at, runs.c.ended_at).order_by(runs.c.id.desc()).limit(1))
    last_capture = store.db.value(select(func.max(captures.c.id)))
    return json.dumps([store.metadata.get(Key.SEQUENCE_EPOCH), last_capture, *(last_run or ())])


def is_mirror_file(store: Store, path: str) -> bool:
    ours = select(files.c.id).where(
        files.c.fold == fold(path), files.c.kind.in_((Kind.CONTENT, Kind.FORWARD))
    )
    return store.db.row(ours) is not None
