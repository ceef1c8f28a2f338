"""The links between recorded URLs. Only saved documents are sources, and targets are after any redirects.

`links` has no index by target, so each method here scans it once and never runs a query for each URL.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, exists, func, or_, select

from archiver.db import among, listed
from archiver.model.records import GUESSES, Role, State
from archiver.redirects import Chain, follow
from archiver.scope.rules import CERTAIN_ROLES, PAGE_ROLES
from archiver.store.pages import IS_PAGE, URLS_WITH_COPIES, WRITTEN_PATH
from archiver.store.schema import HAS_COPY, captures, links, urls
from archiver.store.status import IS_COUNTED
from archiver.store.store import Store

SOURCES_AT_ONCE = 2000


class Node(NamedTuple):
    id: int
    url: str
    state: str
    status: int | None
    reason: str | None
    title: str
    media_type: str | None
    path: str | None
    is_page: bool


class Edge(NamedTuple):
    source: int
    target: int  # after the redirects
    roles: int


_NODES = (
    select(
        *urls.c["id", "url", "state", "status", "reason"],
        func.coalesce(captures.c.title, ""),
        captures.c.media_type,
        WRITTEN_PATH,
        func.coalesce(IS_PAGE, False),
    )
    .select_from(URLS_WITH_COPIES)
    .where(IS_COUNTED)
)
_target = urls.alias("target")
# What looked like an address in a script counts once it has turned out to be a file.
_IS_REAL = or_(
    links.c.roles.bitwise_and(CERTAIN_ROLES) != 0,
    and_(
        links.c.roles.bitwise_and(GUESSES.value) != 0,
        exists().where(_target.c.id == links.c.target_id, _target.c.capture_id.is_not(None)),
    ),
)
_LEADS_TO_PAGE = links.c.roles.bitwise_and(PAGE_ROLES) != 0
_IS_FROM = links.c.source_id.in_(among("sources"))
# A page that has moved or was pruned keeps its rows in `links`, so they must be filtered out.
_IS_FROM_COPY = exists().where(urls.c.id == links.c.source_id, HAS_COPY)
_LINKS = select(*links.c["source_id", "target_id", "roles"])


def kind_of(roles: int) -> str:
    """One word for a link's roles."""
    return (
        "link" if roles & (Role.LINK | Role.PAGE_GUESS) else "frame" if roles & Role.FRAME.value else "asset"
    )


class Graph:
    """The link graph of an archive, whose nodes are URL ids."""

    def __init__(self, store: Store) -> None:
        self._db = store.db
        redirects = select(urls.c.id, urls.c.redirect_id).where(urls.c.redirect_id.is_not(None))
        self.next_hops: dict[int, int] = self._db.pairs(redirects)
        # As in the mirror, links stop at a saved copy even if its URL has since begun to redirect.
        followed = self._db.pairs(redirects.where(~HAS_COPY))
        ends = {key: _chain(key, followed).end for key in followed}
        self._ends = {key: end for key, end in ends.items() if end is not None}

    def end_of(self, key: int) -> int:
        """The URL at which a link ends, after redirects. A link into a redirect loop ends where it starts."""
        return self._ends.get(key, key)

    def chain(self, key: int) -> Chain[int]:
        """The site's redirects from a URL."""
        return _chain(key, self.next_hops)

    def self_redirects(self) -> list[Node]:
        """The URLs that redirect to themselves. They are recorded as dead, with no next hop."""
        return self._nodes_where(and_(urls.c.reason == "redirect loop", urls.c.redirect_id.is_(None)))

    def id_of(self, url: str) -> int | None:
        key: int | None = self._db.value(select(urls.c.id).where(urls.c.url == url))
        return key

    def urls(self, ids: Collection[int]) -> dict[int, str]:
        return self._db.pairs(
            select(urls.c.id, urls.c.url).where(urls.c.id.in_(among("ids"))), ids=listed(ids)
        )

    def nodes(self, ids: Collection[int]) -> dict[int, Node]:
        rows = self._db.rows(_NODES.where(urls.c.id.in_(among("ids"))), ids=listed(ids))
        return {row.id: Node(*row) for row in rows}

    def all_nodes(self) -> Iterator[Node]:
        """Every URL at which a link can arrive."""
        for batch in self._db.pages(_NODES):
            yield from (Node(*row) for row in batch if row.id not in self._ends)

    def broken(self) -> list[Node]:
        return self._nodes_where(urls.c.state.in_((State.DEAD, State.FAILED)))

    def not_under(self, origin: str) -> list[Node]:
        return self._nodes_where(func.substr(urls.c.url, 1, len(origin) + 1) != f"{origin}/")

    def edges_from(self, sources: Collection[int]) -> Iterator[Edge]:
        """The links from these URLs. Those with the same source and final target are merged."""
        ordered = sorted(sources)
        for start in range(0, len(ordered), SOURCES_AT_ONCE):
            batch = listed(ordered[start : start + SOURCES_AT_ONCE])
            merged: defaultdict[tuple[int, int], int] = defaultdict(int)
            for source, target, roles in self._db.rows(_LINKS.where(_IS_FROM, _IS_REAL), sources=batch):
                merged[source, self._ends.get(target, target)] |= roles
            yield from (Edge(source, target, roles) for (source, target), roles in merged.items())

    def with_copies(self, ids: Collection[int]) -> list[int]:
        saved = select(urls.c.id).where(urls.c.id.in_(among("ids")), HAS_COPY)
        return [key for (key,) in self._db.rows(saved, ids=listed(ids))]

    def sources_of(self, targets: Collection[int]) -> dict[int, dict[int, int]]:
        """For each of these URLs, the saved documents whose links arrive there, with the links' roles."""
        found: dict[int, dict[int, int]] = {key: {} for key in targets}
        if not found:
            return found
        named = [*found, *(key for key, end in self._ends.items() if end in found)]
        # "+ 0" makes SQLite scan the table once, instead of looking up each target under each source.
        arriving = _LINKS.where((links.c.target_id + 0).in_(among("ids")), _IS_REAL, _IS_FROM_COPY)
        for source, target, roles in self._db.stream(arriving, ids=listed(named)):
            sources = found.get(self._ends.get(target, target))
            if sources is not None:
                sources[source] = sources.get(source, 0) | roles
        return found

    def orphans(self) -> list[int]:
        """The saved pages, other than start pages, to which no other page links."""
        pages = select(urls.c.id, func.coalesce(urls.c.file_id, -urls.c.id)).select_from(URLS_WITH_COPIES)
        file_of = self._db.pairs(pages.where(IS_PAGE))  # a link to any of a file's URLs reaches it
        reached = {file_of.get(key) for key in self.starts()}
        linking = select(links.c.target_id, func.min(links.c.source_id), func.max(links.c.source_id))
        linking = linking.where(_IS_FROM, _LEADS_TO_PAGE).group_by(links.c.target_id)
        for target, first, last in self._db.stream(linking, sources=listed(file_of)):
            file = file_of.get(self.end_of(target))
            if file != file_of[first] or file != file_of[last]:
                reached.add(file)
        return [key for key, file in file_of.items() if file not in reached]

    def parents(self) -> dict[int, int | None]:
        """For each saved page, the page that led to it; None for a start page and one that no link reaches.

        Parents come before their children.
        """
        children, waiting = self._discoveries()
        level = sorted(self.starts() & waiting)
        parents: dict[int, int | None] = {}
        while level or waiting:
            level = level or sorted(waiting)
            waiting.difference_update(level)
            parents |= dict.fromkeys(level)
            while level:
                found = {child: key for key in level for child in children.get(key, ())}
                # A page first found in a sitemap has no recorded parent, so use the nearest linking page.
                for target, source in self._first_links(level) if waiting else ():
                    if target in waiting:
                        waiting.remove(target)
                        found[target] = source
                parents |= found
                level = list(found)
        return parents

    def starts(self) -> set[int]:
        return {self.end_of(key) for (key,) in self._db.rows(select(urls.c.id).where(urls.c.is_start))}

    def _discoveries(self) -> tuple[dict[int, list[int]], set[int]]:
        """The pages that were first found on each page, and the pages that were first found on none."""
        recorded = self._db.pairs(select(urls.c.id, urls.c.parent_id).where(urls.c.parent_id.is_not(None)))
        listing = select(urls.c.id).select_from(URLS_WITH_COPIES).where(IS_PAGE)
        pages, starts = {key for (key,) in self._db.rows(listing)}, self.starts()
        children: defaultdict[int, list[int]] = defaultdict(list)
        parentless = set()
        for key in sorted(pages):
            parent = None if key in starts else recorded.get(key)
            while parent is not None and parent not in pages:  # a redirect, a feed or a script
                parent = recorded.get(parent)
            if parent is None:
                parentless.add(key)
            else:
                children[parent].append(key)
        return children, parentless

    def _first_links(self, sources: Collection[int]) -> list[tuple[int, int]]:
        first = select(links.c.target_id, func.min(links.c.source_id)).where(_IS_FROM, _LEADS_TO_PAGE)
        rows = self._db.rows(first.group_by(links.c.target_id), sources=listed(sources))
        return [(self.end_of(target), source) for target, source in rows]

    def _nodes_where(self, which: ColumnElement[bool]) -> list[Node]:
        rows = self._db.rows(_NODES.where(which).order_by(urls.c.url))
        return [Node(*row) for row in rows if row.id not in self._ends]


def _chain(start: int, next_hops: dict[int, int]) -> Chain[int]:
    return follow(start, lambda key: (next_hops[key], "") if key in next_hops else None)
