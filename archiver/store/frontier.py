"""The queue of URLs that are due for a visit."""

from collections.abc import Collection, Iterator

from sqlalchemy import bindparam, func, select, tuple_, update

from archiver.db import Database, Record, among, listed
from archiver.limits import REDIRECT_HOPS
from archiver.model.outcome import QueuedUrl, StoredCopy
from archiver.model.records import State
from archiver.store.schema import captures, urls

CLAIMED_AT_ONCE = 256

_QUEUED_URLS = select(
    *urls.c["id", "url", "roles", "rank", "written", "encoding", "state", "gone_in", "etag", "last_modified"],
    *captures.c["digest", "media_type", "snapshot", "screenshot", "fingerprint", "text_hash", "title"],
).outerjoin(captures, captures.c.id == urls.c.capture_id)
_CLAIM = (
    _QUEUED_URLS.where(
        urls.c.queued_for == bindparam("number"),
        tuple_(urls.c.rank, urls.c.url) > tuple_(bindparam("after_rank"), bindparam("after_url")),
    )
    .order_by(urls.c.rank, urls.c.url)
    .limit(CLAIMED_AT_ONCE)
)
_NEXT_PASS = select(func.min(urls.c.queued_for)).where(urls.c.queued_for > bindparam("after"))
_SIZE = select(func.count()).where(urls.c.queued_for == bindparam("number"))


class Frontier:
    """A URL stays queued until its outcome is committed, so a kill loses no claim."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def next_pass(self, after: int = 0) -> int | None:
        number: int | None = self._db.value(_NEXT_PASS, after=after)
        return number

    def size(self, number: int) -> int:
        return int(self._db.value(_SIZE, number=number))

    def urls_of_pass(self, number: int) -> Iterator[QueuedUrl]:
        """A pass's URLs in their order."""
        rank, url = -(2**62), ""
        while True:
            rows = self._db.rows(_CLAIM, number=number, after_rank=rank, after_url=url)
            yield from (_queued_url(row, number) for row in rows)
            if len(rows) < CLAIMED_AT_ONCE:
                return
            rank, url = rows[-1].rank, rows[-1].url

    def find(self, url: str) -> QueuedUrl | None:
        row = self._db.row(_QUEUED_URLS.where(urls.c.url == url))
        return _queued_url(row, 0) if row else None

    def page_behind(self, url: str) -> QueuedUrl | None:
        """The URL at the end of another's recorded redirects."""
        for _ in range(REDIRECT_HOPS):
            found = self.find(url)
            target = select(urls.c.redirect_id).where(urls.c.url == url).scalar_subquery()
            url = self._db.value(select(urls.c.url).where(urls.c.id == target))
            if url is None:
                return found
        return None

    def queue(self, ids: Collection[int], number: int, *, whole_body: bool = False) -> None:
        """Visit URLs again. `whole_body` forgets the validators that would get a 304."""
        again = update(urls).where(urls.c.id.in_(among("ids"))).values(queued_for=number)
        if ids:
            self._db.run(
                again.values(etag=None, last_modified=None) if whole_body else again, ids=listed(ids)
            )

    def is_start(self, url: str) -> bool:
        return bool(self._db.value(select(urls.c.is_start).where(urls.c.url == url)))

    def has_failures(self) -> bool:
        return self._db.row(select(urls.c.id).where(urls.c.state == State.FAILED).limit(1)) is not None


def _queued_url(row: Record, number: int) -> QueuedUrl:
    key, url, roles, rank, written, encoding, state, gone_in, etag, modified, digest, *rest = row
    copy = None
    if digest is not None:
        media_type, snapshot, screenshot, *texts = rest
        is_current = gone_in is None and state != State.REDIRECT
        fingerprint, text_hash, title = (text or "" for text in texts)
        copy = StoredCopy(
            digest,
            media_type,
            fingerprint,
            text_hash,
            title,
            is_current,
            etag,
            modified,
            snapshot,
            screenshot,
        )
    return QueuedUrl(key, url, roles, number, rank, written, encoding, copy)
