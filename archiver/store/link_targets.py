"""Working out, once the visits are over, where the links to each URL lead."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from sqlalchemy import bindparam, exists, func, or_, select, update

from archiver.db import Record
from archiver.model.records import Cause, State
from archiver.pathmap import href
from archiver.redirects import PERMANENT, Chain, follow, landing, with_fragment
from archiver.scope.rules import Rule
from archiver.store.files import Kind
from archiver.store.runs import Change, Run
from archiver.store.schema import HAS_COPY, captures, changes, files, urls
from archiver.store.store import Store

_HOP = select(
    *urls.c["id", "url", "state", "rule", "redirect_id", "fragment", "capture_id", "gone_in", "link_target"],
    *urls.c["queued_for", "is_pruned", "status"],
)
_BY_ID = _HOP.where(urls.c.id == bindparam("id"))
_REDIRECTS = _HOP.where(urls.c.redirect_id.is_not(None))
_FIRST_SAVED_IN = select(func.min(captures.c.run_id)).where(
    captures.c.url_id == bindparam("id"), captures.c.status.between(200, 299)
)
_CONTENT = select(func.coalesce(captures.c.text_hash, captures.c.digest)).where(
    captures.c.id == bindparam("id")
)


class LinkTargets:
    """The steps that bring every URL's link target up to date."""

    def __init__(self, store: Store) -> None:
        self._store, self._db = store, store.db
        self._row = lru_cache(maxsize=4096)(self._read)

    def moves(self, run: Run) -> list[tuple[int, int]]:
        """For each page that seems to have moved, its capture and that of the page which replaces it."""
        pairs = ((key, end) for key, end in self._newly_redirecting(run) if end)
        return [(self._row(key).capture_id, self._row(end).capture_id) for key, end in pairs]

    def judge_moves(self, run: Run) -> None:
        """A saved page that now redirects has moved if it leads to a page that is new, and is gone if not."""
        for key, successor in self._newly_redirecting(run):
            if self._row(key).rule != Cause.DOUBTFUL:
                change = {"capture_id": None} if successor else {"gone_in": run.id}
                self._db.update(urls, [{"id": key, **change}])
                kind = Change.MOVED if successor else Change.GONE
                self._db.insert(
                    changes, [{"run_id": run.id, "url_id": key, "kind": kind.value}], on_clash="IGNORE"
                )

    def _newly_redirecting(self, run: Run) -> Iterator[tuple[int, int | None]]:
        """The saved pages that now redirect, each with the new page that replaces it, if there is one."""
        self._row.cache_clear()
        undecided = _REDIRECTS.where(urls.c.capture_id.is_not(None), urls.c.gone_in.is_(None))
        ends = {row.id: self._chain(row.id).end for page in self._db.pages(undecided) for row in page}
        landings = {key: end and landing(self._row(key).url, self._row(end).url) for key, end in ends.items()}
        arrivals = Counter(landings.values())
        for key, end in ends.items():
            if end is None or not (self._row(end).queued_for or self._row(end).state == State.FAILED):
                has_moved = (
                    end is not None and arrivals[landings[key]] == 1 and self._is_successor(key, end, run)
                )
                yield key, end if has_moved else None

    def part_shared_files(self) -> None:
        """URLs that shared a file because their bodies were equal get their own when the bodies differ."""
        owner, owners, own = urls.alias("owner"), captures.alias("owners"), captures.alias("own")
        differs = exists().where(
            files.c.id == urls.c.file_id,
            files.c.owner_id != urls.c.id,
            owner.c.id == files.c.owner_id,
            owners.c.id == owner.c.capture_id,
            own.c.id == urls.c.capture_id,
            own.c.digest != owners.c.digest,
        )
        self._db.run(
            update(urls).where(urls.c.file_id.is_not(None), differs).values(file_id=None, unnamed_in=0)
        )

    def match_files_to_urls(self) -> None:
        """Retire the files that no URL shows any more, and bring back those that one does."""
        sequence = self._store.metadata.next_sequence()
        shown = select(func.min(urls.c.id)).where(urls.c.file_id == files.c.id, HAS_COPY).scalar_subquery()
        owner_shows = exists().where(urls.c.id == files.c.owner_id, urls.c.file_id == files.c.id, HAS_COPY)
        owned = select(files.c.id, files.c.kind, shown).where(files.c.owner_id.is_not(None))
        for page in self._db.pages(owned.where((files.c.kind == Kind.CONTENT) != owner_shows)):
            rows = []
            for key, kind, heir in page:
                if heir is not None:
                    rows.append(
                        {"id": key, "kind": Kind.CONTENT.value, "owner_id": heir, "dirty_at": sequence}
                    )
                elif kind == Kind.CONTENT:
                    rows.append({"id": key, "kind": Kind.ABSENT.value, "dirty_at": sequence})
            self._db.update(files, rows)
        # A saved URL's link target is its escaped path. The query passes over those that need no escapes.
        named = select(urls.c.id, urls.c.link_target, files.c.path).join(files, files.c.id == urls.c.file_id)
        for page in self._db.pages(named.where(HAS_COPY, urls.c.link_target.is_distinct_from(files.c.path))):
            wrong = [(key, href(path)) for key, link_target, path in page if link_target != href(path)]
            self._db.update(
                urls,
                ({"id": key, "link_target": link_target, "moved_at": sequence} for key, link_target in wrong),
            )

    def give_up_expectations(self) -> None:
        """Links to what has not been saved go to the live site."""
        unsaved = or_(urls.c.capture_id.is_(None), urls.c.is_pruned)
        expected = update(urls).where(unsaved, urls.c.redirect_id.is_(None), urls.c.link_target.is_not(None))
        self._db.run(expected.values(link_target=None, moved_at=self._store.metadata.next_sequence()))

    def resolve_redirects(self) -> None:
        """Point each redirect's links straight at its chain's end, and list the loops as dead."""
        self._row.cache_clear()
        sequence = self._store.metadata.next_sequence()
        for page in self._db.pages(_REDIRECTS):
            rows = []
            for row in page:
                chain = self._chain(row.id, stop_at_copies=True)
                if chain.problem and row.state == State.REDIRECT:
                    rows.append({"id": row.id, "state": State.DEAD.value, "reason": chain.problem})
                if (link_target := self._link_target(chain)) != row.link_target:
                    rows.append({"id": row.id, "link_target": link_target, "moved_at": sequence})
            self._db.update(urls, rows)

    def _is_successor(self, old: int, new: int, run: Run) -> bool:
        """Whether `new` replaces `old`. A temporary redirect counts only if it leads to the same text."""
        was, now = self._row(old), self._row(new)
        if now.capture_id is None or self._db.value(_FIRST_SAVED_IN, id=new) != run.id:
            return False
        contents = {self._db.value(_CONTENT, id=row.capture_id) for row in (was, now)}
        return was.status in PERMANENT or len(contents) == 1

    def _link_target(self, chain: Chain[int]) -> str | None:
        if chain.end is None:
            return None
        end = self._row(chain.end)
        # A redirect to another site dies with this one, so its links go there directly.
        is_elsewhere = end.rule in (Rule.OTHER_HOST, Rule.EXTERNAL_DEPTH, Rule.EXTERNAL_HOSTS)
        link_target: str | None = end.link_target or (end.url if is_elsewhere else None)
        return link_target and with_fragment(link_target, chain.fragment)

    def _chain(self, start: int, *, stop_at_copies: bool = False) -> Chain[int]:
        def next_hop(key: int) -> tuple[int, str] | None:
            row = self._row(key)
            if row.redirect_id is None or (stop_at_copies and row.capture_id and not row.is_pruned):
                return None
            return row.redirect_id, row.fragment or ""

        return follow(start, next_hop)

    def _read(self, key: int) -> Record:
        row = self._db.row(_BY_ID, id=key)
        assert row is not None
        return row
