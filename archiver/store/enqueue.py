"""Taking found URLs into the store: new ones are judged, and known ones may get a new depth or role."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, bindparam, func, select

from archiver.db import Database, among, listed
from archiver.limits import REDIRECT_HOPS
from archiver.model.records import Role, State
from archiver.model.site import Link
from archiver.scope.policy import ACCEPTED, UrlPolicy, UrlVerdict
from archiver.scope.rules import FILE_ROLES, LOADED_ROLES, PAGE_ROLES, Candidate, Rule
from archiver.store.metadata import Metadata
from archiver.store.schema import links, urls


class Referrer(NamedTuple):
    """What names some URLs: a document, a redirect or, with no id, a sitemap."""

    id: int | None = None
    url: str | None = None
    depth: int = 0
    external_depth: int = 0
    hops: int = 0  # above zero for a redirect
    descent: bytes | None = None
    encoding: str | None = None
    cut: str | None = None  # why the trap guard does not follow its links
    page_folder: str | None = None


FoundLinks = tuple[Referrer, Sequence[Link]]


@dataclass(slots=True)
class UrlRow:
    """The columns of a URL that enqueueing reads and sets."""

    id: int
    url: str
    written: str | None
    roles: int
    depth: int
    external_depth: int
    hops: int  # the redirects that led to it; none once a document links to it
    state: str = State.PENDING.value
    status: int | None = None
    rule: str | None = None
    reason: str | None = None
    checked_at: float | None = None
    queued_for: int | None = None
    rank: int = 0
    link_target: str | None = None
    moved_at: int | None = None
    redirect_id: int | None = None
    capture_id: int | None = None
    is_start: bool = False

    def values(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in COLUMNS}


COLUMNS = tuple(field.name for field in fields(UrlRow))
_ROWS = select(*urls.c[COLUMNS])
_BY_URL = _ROWS.where(urls.c.url.in_(among("urls")))
# Most links add nothing to what is known of their URL, and these columns are enough to see that.
_BRIEF = select(*urls.c["url", "id", "roles", "depth", "external_depth", "rule", "hops"]).where(
    urls.c.url.in_(among("urls"))
)
_LAST_ID = select(func.max(urls.c.id))
_LINKS = (
    select(urls.c.url, links.c.roles)
    .join(links, links.c.target_id == urls.c.id)
    .where(links.c.source_id == bindparam("source"))
)
_URL = select(urls.c.url).where(urls.c.id == bindparam("id"))


class Enqueuer:
    """The writer of found URLs to the store and the queue."""

    def __init__(self, db: Database, metadata: Metadata, policy: UrlPolicy) -> None:
        self._db, self._metadata, self._policy = db, metadata, policy
        self._scope = policy.scope

    def enqueue(self, findings: Sequence[FoundLinks], number: int) -> dict[str, int]:
        """Queue what is new for the pass `number`, and give every found URL's id."""
        ids, further = self._enqueue(findings, number)
        while further:
            _, further = self._enqueue(further, number)
        return ids

    def add_starts(self, starts: Sequence[Link], number: int) -> None:
        """Queue start URLs, which no rule may skip."""
        self.enqueue([(Referrer(depth=-1), starts)], number)
        rows = self._known(link.url for link in starts).values()
        for row in rows:
            row.is_start = True
            if row.state == State.SKIPPED and row.checked_at is None:
                self._apply(row, ACCEPTED, number)
        self._db.update(urls, (row.values() for row in rows))

    def reconsider(self, which: ColumnElement[bool], number: int) -> None:
        """Judge known URLs by today's rules, and queue those that pass."""
        for page in self._db.pages(_ROWS.where(which)):
            changed = []
            for row in (UrlRow(*values) for values in page):
                before = row.values()
                self._reconsider(row, number)
                if difference := {k: v for k, v in row.values().items() if before[k] != v}:
                    changed.append({"id": row.id, **difference})
            self._db.update(urls, changed)

    def _reconsider(self, row: UrlRow, number: int) -> None:
        cut = row.reason if row.rule == Rule.TRAP and self._scope.guards_traps else None
        if self._policy.site.canonical(row.url) != row.url:
            verdict = UrlVerdict(
                State.SKIPPED, Rule.MENTION.value, "it is now recorded under another spelling"
            )
        elif row.is_start:
            verdict = ACCEPTED
        else:
            verdict = self._policy.verdict(
                Candidate(row.url, row.roles, row.depth, row.external_depth), None, cut
            )
        self._apply(row, verdict, number)

    def _known(self, wanted: Iterable[str]) -> dict[str, UrlRow]:
        return {row[1]: UrlRow(*row) for row in self._db.rows(_BY_URL, urls=listed(wanted))}

    def _enqueue(
        self, findings: Sequence[FoundLinks], number: int
    ) -> tuple[dict[str, int], list[FoundLinks]]:
        found = {link[0] for _, named in findings for link in named}
        if not found:
            return {}, []
        seen = {row[0]: tuple(row) for row in self._db.rows(_BRIEF, urls=listed(found))}
        informative = [
            (source, link) for source, named in findings for link in self._informative(source, named, seen)
        ]
        ids = {url: row[1] for url, row in seen.items()}
        if not informative:
            return ids, []
        known = self._known({link.url for _, link in informative if link.url in seen})
        changed, further = list(known.values()), []
        created: list[tuple[UrlRow, Referrer]] = []
        last_id = self._db.value(_LAST_ID) or 0
        for source, link in informative:
            row = known.get(link.url)
            if row is None:
                row = known[link.url] = self._create(last_id + len(created) + 1, source, link, number)
                ids[link.url] = row.id
                created.append((row, source))
            elif self._improve(row, source, link, number):
                further += self._onward(row)
        self._db.update(urls, (row.values() for row in changed))
        self._db.insert(urls, [row.values() | _inherited(source, row.roles) for row, source in created])
        return ids, further

    def _informative(
        self, source: Referrer, named: Sequence[Link], seen: dict[str, tuple[Any, ...]]
    ) -> list[Link]:
        """The links that may change a row."""
        counts_steps = self._scope.counts_steps
        informative = []
        for link in named:
            url, roles, written = link
            if url in seen and written is None:
                _, _, had_roles, depth, external_depth, rule, hops = seen[url]
                is_freed = rule is not None and rule == Rule.TRAP and not source.cut
                is_nearer = depth > source.depth + (0 if source.hops or roles & LOADED_ROLES else 1)
                if counts_steps and not is_nearer:
                    is_nearer = self._steps(source, link)[1] not in (0, external_depth)
                if not (roles & ~had_roles or is_freed or is_nearer or (hops and not source.hops)):
                    continue
            informative.append(link)
        return informative

    def _steps(self, source: Referrer, link: Link) -> tuple[int, int]:
        depth = source.depth + (0 if source.hops or link.roles & LOADED_ROLES else 1)
        if self._scope.is_inside(link.url):
            return depth, 0
        is_free = not link.roles & PAGE_ROLES or (source.hops and source.external_depth)
        return depth, source.external_depth + (0 if is_free else 1)

    def _create(self, key: int, source: Referrer, link: Link, number: int) -> UrlRow:
        row = UrlRow(key, link.url, link.written, link.roles, *self._steps(source, link), source.hops)
        self._apply(row, self._verdict(row, source), number)
        row.moved_at = None  # no page can have been written with a link to it
        return row

    def _verdict(self, row: UrlRow, source: Referrer) -> UrlVerdict:
        if source.hops > REDIRECT_HOPS:
            return UrlVerdict(State.DEAD, None, f"more than {REDIRECT_HOPS} redirects lead to it")
        if source.depth < 0:
            return ACCEPTED
        cut = None if row.roles & FILE_ROLES else source.cut
        return self._policy.verdict(
            Candidate(row.url, row.roles, row.depth, row.external_depth), source.url, cut
        )

    def _improve(self, row: UrlRow, source: Referrer, link: Link, number: int) -> bool:
        """Record another link to a known URL. True if the URLs that it leads to must be judged again."""
        depth, external_depth = self._steps(source, link)
        is_wider = bool(link.roles & ~row.roles)
        is_nearer = depth < row.depth or 0 < external_depth < (row.external_depth or external_depth + 1)
        row.roles |= link.roles
        row.depth = min(row.depth, depth)
        if not source.hops and source.id != row.id:
            row.hops = 0
        row.external_depth = min(filter(None, (row.external_depth, external_depth)), default=0)
        site = self._policy.site
        if site.other_name(link.written) and not site.other_name(row.written):
            row.written = link.written
            if row.status == 404 and row.queued_for is None:
                row.queued_for = number
        if row.state == State.SKIPPED and row.queued_for is None:
            was_visited = row.checked_at is not None
            is_freed = row.rule == Rule.TRAP and not source.cut
            if (is_wider and row.rule in (Rule.GUESS, Rule.FAILED_GUESS, Rule.OTHER_HOST)) or (
                not was_visited and (is_wider or is_nearer or is_freed)
            ):
                self._apply(row, self._verdict(row, source), number)
        return (is_nearer and self._scope.counts_steps) or (is_wider and row.redirect_id is not None)

    def _onward(self, row: UrlRow) -> list[FoundLinks]:
        source = Referrer(row.id, row.url, row.depth, row.external_depth)
        if row.redirect_id is not None:
            target = Link(self._db.value(_URL, id=row.redirect_id), row.roles & ~Role.MENTION.value)
            return [(source._replace(hops=1), [target])]
        return [(source, [Link(*link) for link in self._db.rows(_LINKS, source=row.id)])]

    def _apply(self, row: UrlRow, verdict: UrlVerdict, number: int) -> None:
        has_response = row.capture_id is not None or row.redirect_id is not None
        link_target = row.link_target
        if verdict is ACCEPTED:
            row.queued_for = row.queued_for or number
            row.rank = self._scope.rank(row.url)
            if row.checked_at is None:
                row.state, row.rule, row.reason = State.PENDING.value, None, None
                link_target = self._policy.expected_link_target(row.url, row.roles)
        else:
            row.queued_for = None
            if not has_response:
                row.state, row.rule, row.reason, link_target = (
                    verdict.state.value,
                    verdict.rule,
                    verdict.reason,
                    None,
                )
            elif row.state == State.FAILED:
                row.state = State.SAVED.value if row.capture_id else State.REDIRECT.value
                row.rule = row.reason = None
            if row.state == State.SAVED and Rule.ENGINE in (row.rule, verdict.rule):
                row.rule, row.reason = verdict.rule, verdict.reason  # pruning spares what an engine skips
        if link_target != row.link_target:
            row.link_target, row.moved_at = link_target, self._metadata.next_sequence()


def _inherited(source: Referrer, roles: int) -> dict[str, object]:
    return {
        "parent_id": source.id,
        "descent": source.descent,
        "encoding": source.encoding,
        "page_folder": source.page_folder if roles & LOADED_ROLES else None,
    }
