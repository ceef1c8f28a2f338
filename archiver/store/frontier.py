"""The queue of URLs that are due for a visit."""

from collections.abc import Collection, Iterator, Sequence

from sqlalchemy import and_, bindparam, case, func, insert, literal, select, tuple_, update

from archiver.db import Database, Record, among, listed
from archiver.documents.stream_types import STREAM_LIST_TYPES
from archiver.mediatypes import HTML, XHTML
from archiver.model.outcome import QueuedUrl, StoredCopy, Trail
from archiver.model.records import Cause, Role, State
from archiver.redirects import Chain, follow
from archiver.store.runs import Change
from archiver.store.schema import captures, changes, urls
from archiver.store.trails import SETS_COOKIE, Place, trails

CLAIMED_AT_ONCE = 256
RUNS_BEFORE_DEAD = 3

_overruled = captures.alias("overruled")
_QUEUED_URLS = select(
    *urls.c["parent_id", "hops", "is_start"],
    *urls.c["id", "url", "roles", "rank", "written", "encoding", "state", "gone_in", "etag", "last_modified"],
    (urls.c.rule == Cause.UNREAD)
    | (captures.c.unparsed.is_not(None) & captures.c.media_type.in_((HTML, XHTML)))
    # The first release saved a stream's list as a plain file.
    | (~captures.c.is_packed & captures.c.media_type.in_(STREAM_LIST_TYPES)),
    urls.c.redirect_id.is_not(None),
    urls.c.page_folder,
    select(_overruled.c.digest).where(_overruled.c.id == urls.c.overruled_id).scalar_subquery(),
    *captures.c["id", "digest", "media_type", "snapshot", "screenshot", "fingerprint", "text_hash", "title"],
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
_target = urls.alias("target")
_NEXT_HOP = select(_target.c.url).where(urls.c.url == bindparam("url"), _target.c.id == urls.c.redirect_id)
_IS_AMONG = urls.c.url.in_(among("urls"))
_SETS_COOKIE = select(urls.c.id).where(_IS_AMONG, SETS_COOKIE)


class Frontier:
    """The queue of URLs. A URL stays in it until its outcome is committed, so a kill loses none."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._behind_redirects: set[int] = set()  # the ids of URLs that were given a redirect's cookies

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
            yield from self._queued_urls(rows, number)
            if len(rows) < CLAIMED_AT_ONCE:
                return
            rank, url = rows[-1].rank, rows[-1].url

    def last_page_of_pass(self, number: int) -> QueuedUrl | None:
        """The linked URL that a pass will visit last."""
        is_linked = urls.c.roles.bitwise_and(Role.LINK.value) != 0
        queued = _QUEUED_URLS.where(urls.c.queued_for == number, is_linked)
        row = self._db.row(queued.order_by(urls.c.rank.desc(), urls.c.url.desc()).limit(1))
        return self._queued_urls([row], number)[0] if row else None

    def find(self, url: str) -> QueuedUrl | None:
        row = self._db.row(_QUEUED_URLS.where(urls.c.url == url))
        return self._queued_urls([row], 0)[0] if row else None

    def _queued_urls(self, rows: Sequence[Record], number: int) -> list[QueuedUrl]:
        found = trails(self._db, [Place(row[3], *row[:3]) for row in rows])
        pairs = list(zip(rows, found, strict=True))
        self._behind_redirects.update(row[3] for row, way in pairs if row[1] and way.redirects)
        return [_queued_url(row, number, way) for row, way in pairs]

    def newly_linked(self) -> set[int]:
        """The ids of URLs that were visited with a redirect's cookies, before a link to them was found."""
        linked = select(urls.c.id).where(urls.c.id.in_(among("ids")), urls.c.hops == 0)
        ids = {key for (key,) in self._db.rows(linked, ids=listed(self._behind_redirects))}
        self._behind_redirects -= ids
        return ids

    def page_behind(self, url: str) -> QueuedUrl | None:
        """The URL at the end of another's recorded redirects."""
        end = self.chain(url).end
        return self.find(end) if end else None

    def cookie_loops(self) -> set[int]:
        """The ids of URLs in redirect loops that set a cookie, and so may end when followed again."""
        hops: set[str] = set()
        for page in self._db.pages(select(urls.c.id, urls.c.url).where(urls.c.state == State.REDIRECT)):
            for chain in (self.chain(url) for _, url in page if url not in hops):
                if chain.end is None and self._db.row(_SETS_COOKIE, urls=listed(chain.hops)):
                    hops.update(chain.hops)
        return {key for (key,) in self._db.rows(select(urls.c.id).where(_IS_AMONG), urls=listed(hops))}

    def count_failures(self, since: float, run_id: int) -> None:
        """Failures in a run in which the site answered bring a URL nearer to being listed as dead."""
        db, is_doubtful = self._db, urls.c.rule == Cause.DOUBTFUL
        has_failed = and_(
            urls.c.state == State.FAILED,
            urls.c.checked_at >= since,
            urls.c.rule.not_in((Cause.PLUGIN, Cause.IN_USE)),
        )
        db.run(update(urls).where(has_failed).values(failures=urls.c.failures + 1))
        dead = update(urls).where(has_failed, ~is_doubtful, urls.c.failures >= RUNS_BEFORE_DEAD)
        db.run(dead.values(state=State.DEAD, reason=f"failed in {RUNS_BEFORE_DEAD} runs: " + urls.c.reason))
        # A doubt fails three runs. After those the page is listed like a gone one, and keeps its copy.
        is_lasting = and_(has_failed, is_doubtful, urls.c.failures > RUNS_BEFORE_DEAD)
        newly = select(literal(run_id), urls.c.id, literal(Change.GONE.value))
        newly = newly.where(is_lasting, urls.c.gone_in.is_(None), urls.c.capture_id.is_not(None))
        db.run(insert(changes).prefix_with("OR IGNORE").from_select(["run_id", "url_id", "kind"], newly))
        reason = "its last good copy is kept, because " + urls.c.reason
        gone_in = case((urls.c.capture_id.is_not(None), func.coalesce(urls.c.gone_in, run_id)))
        db.run(update(urls).where(is_lasting).values(state=State.DEAD, reason=reason, gone_in=gone_in))

    def chain(self, url: str) -> Chain[str]:
        """The recorded redirects from a URL."""
        return follow(url, lambda here: (there := self._db.value(_NEXT_HOP, url=here)) and (there, ""))

    def queue(self, ids: Collection[int], number: int, *, whole_body: bool = False) -> None:
        """Visit URLs again. `whole_body` forgets the validators that would get a 304."""
        if ids:
            again = update(urls).where(urls.c.id.in_(among("ids"))).values(queued_for=number)
            self._db.run(
                again.values(etag=None, last_modified=None) if whole_body else again, ids=listed(ids)
            )

    def read_again(self, url_id: int, reason: str, number: int) -> None:
        """Fetch and read a document whose stored copy could not be read."""
        unread = {"state": State.FAILED.value, "rule": Cause.UNREAD.value, "reason": reason}
        self._db.update(urls, [{"id": url_id, "queued_for": number, **unread}])

    def sets_cookie_on_the_way(self, url: str) -> bool:
        """Whether a URL, or a redirect after it, set a cookie when it was last recorded."""
        chain = self.chain(url)
        return self._db.row(_SETS_COOKIE, urls=listed((*chain.hops, chain.end or url))) is not None

    def is_start(self, url: str) -> bool:
        return bool(self._db.value(select(urls.c.is_start).where(urls.c.url == url)))

    def has_failures(self) -> bool:
        return self._db.row(select(urls.c.id).where(urls.c.state == State.FAILED).limit(1)) is not None


def _queued_url(row: Record, number: int, trail: Trail) -> QueuedUrl:
    key, url, roles, rank, written, encoding, state, gone_in, etag, modified, is_unread, *rest = row[3:]
    redirects, page_folder, overruled, *rest = rest
    copy = None
    if rest[0] is not None:
        capture_id, digest, media_type, snapshot, screenshot, *texts = rest
        is_current = gone_in is None and state != State.REDIRECT
        fingerprint, text_hash, title = (text or "" for text in texts)
        copy = StoredCopy(
            capture_id,
            digest,
            media_type,
            fingerprint,
            text_hash,
            title,
            is_current,
            None if is_unread else etag,
            None if is_unread else modified,
            snapshot,
            screenshot,
            bool(is_unread),
        )
    return QueuedUrl(
        key,
        url,
        roles,
        number,
        rank,
        written,
        encoding,
        copy,
        overruled=overruled,
        redirects=redirects,
        page_folder=page_folder,
        trail=trail,
    )
