"""What each run changed, and every response that a URL has given."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import ScalarSelect, Select, bindparam, exists, func, select

from archiver.db import Database
from archiver.store.runs import Change
from archiver.store.schema import IS_VERSION, captures, changes, runs, shown_digest, urls

_target = urls.alias("target")
# Whether a URL's changes leave it pruned. They are counted, because one run can both prune and restore it.
ENDS_PRUNED = func.count().filter(changes.c.kind == Change.PRUNED) > func.count().filter(
    changes.c.kind == Change.RESTORED
)


class StoredResponse(NamedTuple):
    run_id: int
    fetched_at: float
    status: int
    headers: str
    media_type: str | None
    size: int
    is_packed: bool
    digest: str | None  # of the body that the mirror shows
    encoding: str | None
    redirect: str | None
    doubt: str | None
    restored_id: int | None


def capture_as_of(run_id: int) -> ScalarSelect[int]:
    """The id of the copy that a row of `urls` had after a run, pruned or not."""
    # The runs are listed so that the search can use the key of `changes`, which starts with the run.
    since = select(runs.c.id).where(runs.c.id.between(captures.c.run_id, run_id)).correlate(captures)
    has_moved = exists().where(
        changes.c.run_id.in_(since), changes.c.url_id == captures.c.url_id, changes.c.kind == Change.MOVED
    )
    copies = select(func.max(captures.c.id)).where(captures.c.url_id == urls.c.id, IS_VERSION)
    return copies.where(captures.c.run_id <= run_id, ~has_moved).correlate(urls).scalar_subquery()


def pruned_as_of(run_id: int) -> Select[int]:
    """The ids of the URLs that were pruned after a run."""
    return (
        select(changes.c.url_id)
        .where(changes.c.run_id <= run_id)
        .group_by(changes.c.url_id)
        .having(ENDS_PRUNED)
    )


def changed_urls(db: Database, run_id: int, kind: Change) -> tuple[str, ...]:
    return tuple(url for (url,) in db.stream(_changed(run_id, kind)))


def moves(db: Database, run_id: int) -> list[tuple[str, str]]:
    """Each URL that moved in a run, with the URL that it then redirected to."""
    then_target = (
        select(_target.c.url)
        .where(captures.c.url_id == urls.c.id, captures.c.run_id <= run_id)
        .where(_target.c.id == captures.c.redirect_id)
        .order_by(captures.c.id.desc())
        .limit(1)
    )
    moved = _changed(run_id, Change.MOVED).add_columns(then_target.scalar_subquery())
    return [(url, target) for url, target in db.rows(moved)]


def counts_by_run(db: Database) -> dict[int, Counter[str]]:
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    grouped = select(changes.c.run_id, changes.c.kind, func.count()).group_by(
        changes.c.run_id, changes.c.kind
    )
    for run_id, kind, number in db.rows(grouped):
        counts[run_id][kind] = number
    return counts


def responses(db: Database, url: str) -> list[StoredResponse]:
    """The different responses that are kept for a URL, the oldest first."""
    kept = (
        select(
            *captures.c["run_id", "fetched_at", "status", "headers", "media_type", "size", "is_packed"],
            *(shown_digest, urls.c.encoding, _target.c.url, captures.c.doubt, captures.c.restored_id),
        )
        .join_from(captures, urls, urls.c.id == captures.c.url_id)
        .outerjoin(_target, _target.c.id == captures.c.redirect_id)
        .where(urls.c.url == bindparam("url"))
        .order_by(captures.c.id)
    )
    return [StoredResponse(*row) for row in db.rows(kept, url=url)]


def runs_that_saved(db: Database, url: str) -> list[int]:
    """The runs that got a new version of a URL, whether or not that version is still kept."""
    saved = select(changes.c.run_id).distinct().join(urls, urls.c.id == changes.c.url_id)
    saved = saved.where(urls.c.url == url, changes.c.kind.in_((Change.ADDED, Change.CHANGED)))
    return [run_id for (run_id,) in db.rows(saved.order_by(changes.c.run_id))]


def dropped_versions(db: Database, run_id: int) -> Iterator[tuple[int, str]]:
    """The ids and URLs whose version as of a run has since been dropped by --keep-versions."""
    last_saved = func.max(changes.c.run_id).filter(changes.c.kind.in_((Change.ADDED, Change.CHANGED)))
    last_moved = func.max(changes.c.run_id).filter(changes.c.kind == Change.MOVED)
    shown = (
        select(changes.c.url_id, last_saved.label("run_id"))
        .where(changes.c.run_id <= run_id)
        .group_by(changes.c.url_id)
        .having(last_saved > func.coalesce(last_moved, 0), ~ENDS_PRUNED)
        .subquery()
    )
    is_kept = exists().where(
        captures.c.url_id == shown.c.url_id,
        captures.c.run_id == shown.c.run_id,
        IS_VERSION,
    )
    dropped = select(urls.c.id, urls.c.url).join(shown, shown.c.url_id == urls.c.id).where(~is_kept)
    return ((key, url) for key, url in db.stream(dropped))


def _changed(run_id: int, kind: Change) -> Select[str]:
    return (
        select(urls.c.url)
        .join(changes, changes.c.url_id == urls.c.id)
        .where(changes.c.run_id == run_id, changes.c.kind == kind)
        .order_by(urls.c.url)
    )
