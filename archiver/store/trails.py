"""How a browser would come to each queued URL: from which document, and through which redirects."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select

from archiver.db import Database, Record, among, listed
from archiver.limits import REDIRECT_HOPS
from archiver.mediatypes import HTML, XHTML
from archiver.model.outcome import Trail
from archiver.model.records import State
from archiver.store.schema import captures, urls
from archiver.urls import split

# What a script, a feed or a stream's list names is requested by the page that loaded that file.
REFERRER_TYPES = (HTML, XHTML, "text/css", "image/svg+xml")
MOST_ANCESTORS = 2 * REDIRECT_HOPS

_HAS_SET_COOKIE = func.lower(captures.c.headers).contains('["set-cookie"')
# Whether a URL's last recorded response set a cookie.
SETS_COOKIE: ColumnElement[bool] = (
    select(_HAS_SET_COOKIE)
    .where(captures.c.url_id == urls.c.id)
    .order_by(captures.c.id.desc())
    .limit(1)
    .correlate(urls)
    .scalar_subquery()
)
_ANCESTORS = (
    select(*urls.c["id", "url", "written", "parent_id"], captures.c.media_type, _HAS_SET_COOKIE.label("sets"))
    .outerjoin(captures, captures.c.id == urls.c.capture_id)
    .where(urls.c.id.in_(among("ids")))
)
_REDIRECTS_TO = (
    select(*urls.c["id", "url", "written", "redirect_id", "is_start"], SETS_COOKIE.label("sets"))
    .where(urls.c.redirect_id.in_(among("ids")), urls.c.state == State.REDIRECT)
    .order_by(urls.c.url)
)


class Place(NamedTuple):
    """The columns of a URL from which its trail is worked out."""

    id: int
    parent_id: int | None
    hops: int
    is_start: bool


def trails(db: Database, places: Sequence[Place]) -> list[Trail]:
    ancestors = _ancestors(db, {place.parent_id for place in places if place.parent_id})
    leading_to = _redirects(db, {place.id for place in places})
    found = []
    for place in places:
        referrer, loaders = _documents(None if place.is_start else place.parent_id, ancestors)
        hops = _hops_before(place.id, leading_to) if place.id in leading_to else []
        is_loop = bool(hops) and hops[0].id == place.id
        setters = tuple(_address(hop) for hop in hops if hop.sets)
        is_start = place.is_start or (place.hops and not referrer and any(hop.is_start for hop in hops))
        found.append(Trail(referrer, loaders, setters, not (place.hops or is_loop), bool(is_start)))
    return found


def _address(row: Record) -> str:
    return str(split(row.url).origin + split(row.written).target if row.written else row.url)


def _ancestors(db: Database, ids: Collection[int]) -> dict[int, Record]:
    """These URLs and those that led to them, as far up as a page."""
    rows: dict[int, Record] = {}
    while ids:
        level = db.rows(_ANCESTORS, ids=listed(ids))
        rows |= {row.id: row for row in level}
        ids = {row.parent_id for row in level if row.media_type not in (HTML, XHTML)} - {None, *rows}
    return rows


def _documents(parent_id: int | None, ancestors: dict[int, Record]) -> tuple[str | None, tuple[str, ...]]:
    """The referrer, and the documents from the page downwards that set cookies."""
    referrer: str | None = None
    setters: tuple[str, ...] = ()
    for _ in range(MOST_ANCESTORS):
        if (row := ancestors.get(parent_id or 0)) is None:
            break
        if row.sets:
            setters = (_address(row), *setters)
        if referrer is None and row.media_type in REFERRER_TYPES:
            referrer = _address(row)
        parent_id = None if row.media_type in (HTML, XHTML) else row.parent_id
    return referrer, setters


def _redirects(db: Database, ids: Collection[int]) -> dict[int, list[Record]]:
    """The redirects that lead to these URLs in any number of steps, by the id of their next step."""
    leading_to: defaultdict[int, list[Record]] = defaultdict(list)
    asked: set[int] = set()
    while ids:
        asked.update(ids)
        level = db.rows(_REDIRECTS_TO, ids=listed(ids))
        for row in level:
            leading_to[row.redirect_id].append(row)
        ids = {row.id for row in level} - asked
    return dict(leading_to)


def _hops_before(key: int, leading_to: dict[int, list[Record]]) -> list[Record]:
    """One chain that ends at a URL: its own loop, or else the first of those that set the most cookies."""
    chains: dict[int, list[Record]] = {key: []}  # by the id of the URL at which each begins
    waiting = [key]
    for here in waiting:
        for row in leading_to.get(here, ()):
            if row.id == key:
                return [row, *chains[here]]
            if len(chains[here]) < REDIRECT_HOPS:
                chains[row.id] = [row, *chains[here]]
                waiting.append(row.id)
    return max(chains.values(), key=lambda chain: sum(bool(hop.sets) for hop in chain))
