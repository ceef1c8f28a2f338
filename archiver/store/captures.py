"""Committing outcomes: a URL's capture, its links, what it revealed and its mark go in one transaction."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import bindparam, delete, func, select, update

from archiver.db import Record, among, listed
from archiver.mediatypes import needs_another_name
from archiver.model.outcome import Outcome
from archiver.model.records import State, encoded_headers, header
from archiver.redirects import with_fragment
from archiver.scope.policy import UrlPolicy
from archiver.scope.rules import CERTAIN_ROLES, Rule
from archiver.scope.traps import Descent, TrapGuard
from archiver.store.admission import Admission, Finding, Source
from archiver.store.planning import note_blog
from archiver.store.runs import Change, Run
from archiver.store.schema import bodies, captures, changes, files, links, urls
from archiver.store.shortlinks import record_shortlinks
from archiver.store.store import Store

GONE_STATUSES = (404, 410)

_ORIGINS = select(*urls.c["id", "roles", "depth", "external_depth", "hops", "descent", "encoding"]).where(
    urls.c.id.in_(among("ids"))
)
_BEFORE = (
    select(
        *urls.c["id", "roles", "written", "state", "status", "redirect_id"],
        *urls.c["capture_id", "file_id", "gone_in", "unnamed_in", "ending"],
        files.c.due_at,
    )
    .outerjoin(files, files.c.id == urls.c.file_id)
    .where(urls.c.id.in_(among("ids")))
)
_ENDINGS = select(urls.c.id, urls.c.ending).where(urls.c.id.in_(among("ids")))
_LAST_ID = select(func.max(captures.c.id))
_UNLINK = delete(links).where(links.c.source_id.in_(among("ids")))
_MARK_DUE = update(files).where(files.c.id.in_(among("ids"))).values(due_at=bindparam("tick"))


@dataclass
class _Batch:
    """The rows that one commit writes."""

    number: int  # the pass that waits
    tick: int
    last_capture: int
    ids: dict[str, int]
    endings: dict[int, str | None]  # of redirects' targets
    urls: list[dict[str, Any]] = field(default_factory=list)
    captures: list[dict[str, Any]] = field(default_factory=list)
    bodies: list[tuple[str | bytes, ...]] = field(default_factory=list)
    links: list[tuple[int, int, int]] = field(default_factory=list)
    relinked: list[int] = field(default_factory=list)
    changes: list[tuple[int, int, str]] = field(default_factory=list)
    due_files: list[int] = field(default_factory=list)


class Captures:
    def __init__(self, store: Store, admission: Admission, policy: UrlPolicy, run: Run) -> None:
        self._store, self._db, self._admission, self._run = store, store.db, admission, run
        self._site, self._scope = policy.site, policy.scope
        self._guard = TrapGuard()

    def commit(self, outcomes: Sequence[Outcome], number: int) -> None:
        """Record outcomes. What they reveal is queued for the pass `number`."""
        db = self._db
        visited = listed(outcome.ticket.id for outcome in outcomes)
        with db.transaction():
            for home in sorted({o.extracted.reading.blog_home or "" for o in outcomes} - {""}):
                self._scope.is_wordpress = True
                note_blog(self._store.facts, self._site, home)
            origins = {row.id: row for row in db.rows(_ORIGINS, ids=visited)}
            ids = self._admission.admit([self._finding(o, origins[o.ticket.id]) for o in outcomes], number)
            targets = [ids[outcome.redirect.url] for outcome in outcomes if outcome.redirect]
            endings = db.pairs(_ENDINGS, ids=listed(targets)) if targets else {}
            batch = _Batch(number, self._store.facts.tick(), db.value(_LAST_ID) or 0, ids, endings)
            before = {row.id: row for row in db.rows(_BEFORE, ids=visited)}
            for outcome in outcomes:
                self._record(outcome, before[outcome.ticket.id], batch)
            self._write(batch)
            record_shortlinks(db, self._site, outcomes)

    def _write(self, batch: _Batch) -> None:
        db = self._db
        db.insert(captures, batch.captures)
        db.insert_tuples(bodies, ("digest", "packed"), batch.bodies, on_clash="IGNORE")
        db.update(urls, batch.urls)
        if batch.relinked:
            db.run(_UNLINK, ids=listed(batch.relinked))
        db.insert_tuples(links, ("source_id", "target_id", "roles"), batch.links, on_clash="REPLACE")
        db.insert_tuples(changes, ("run_id", "url_id", "kind"), batch.changes, on_clash="IGNORE")
        if batch.due_files:
            db.run(_MARK_DUE, ids=listed(batch.due_files), tick=batch.tick)

    def _finding(self, outcome: Outcome, row: Record) -> Finding:
        source = Source(
            row.id, outcome.ticket.url, row.depth, row.external_depth, 0, row.descent, row.encoding
        )
        if outcome.redirect:
            return source._replace(hops=row.hops + 1), [outcome.redirect._replace(roles=row.roles)]
        reading = outcome.extracted.reading
        if reading.text_hash and outcome.extracted.links:
            descent = Descent.unpack(row.descent).through(
                reading.text_hash, reading.shape_hash, outcome.ticket.url
            )
            source = source._replace(
                descent=descent.pack(),
                encoding=None if reading.encoding.lower() in ("", "utf-8") else reading.encoding,
                cut=self._guard.reason_to_cut(descent, outcome.ticket.url)
                if self._scope.guards_traps
                else None,
            )
        return source, outcome.extracted.links

    def _record(self, outcome: Outcome, before: Record, batch: _Batch) -> None:
        row: dict[str, Any] = {
            "id": before.id,
            "state": outcome.state.value,
            "status": outcome.status,
            "rule": outcome.rule,
            "reason": outcome.reason,
            "checked_at": time.time(),
            "queued_for": batch.number if self._is_outdated(outcome, before) else None,
        }
        batch.urls.append(row)
        if outcome.state is not State.FAILED:
            row["failures"] = 0
        # A redirect outlasts errors as a copy does, so that its links still reach what is kept.
        if outcome.state is State.SAVED or not (before.ending or outcome.state is State.FAILED):
            row["redirect_id"] = None
        ending = before.ending if before.capture_id or row.get("redirect_id", before.redirect_id) else None
        if outcome.state is State.SAVED:
            self._saved(outcome, before, row, batch)
            return
        if outcome.state is State.REDIRECT and outcome.redirect:
            row |= {"redirect_id": batch.ids[outcome.redirect.url], "fragment": outcome.fragment or None}
            if before.capture_id is None:
                ending = batch.endings[row["redirect_id"]]
                ending = ending and with_fragment(ending, outcome.fragment)
        elif outcome.status in GONE_STATUSES and before.capture_id and before.gone_in is None:
            row["gone_in"] = self._run.id
            batch.changes.append((self._run.id, before.id, Change.GONE.value))
        elif outcome.state is State.SKIPPED and before.capture_id:
            row["state"] = State.SAVED.value  # a rule takes no copy away
        elif outcome.extracted.links:
            self._link(outcome, batch, replaces=before.state != State.PENDING)
        is_news = outcome.status != before.status or (
            outcome.redirect and row["redirect_id"] != before.redirect_id
        )
        if outcome.state in (State.REDIRECT, State.DEAD) and outcome.response and is_news:
            self._capture(outcome, batch, row.get("redirect_id"))
        outcome.discard()
        if ending != before.ending:
            row |= {"ending": ending, "moved_at": batch.tick}

    def _is_outdated(self, outcome: Outcome, before: Record) -> bool:
        """Whether a link that was found during the visit would have made it go another way."""
        if outcome.rule == Rule.GUESS:
            return bool(before.roles & CERTAIN_ROLES)
        return outcome.status == 404 and before.written != outcome.ticket.written

    def _saved(self, outcome: Outcome, before: Record, row: dict[str, Any], batch: _Batch) -> None:
        response = outcome.response
        assert response is not None
        row["gone_in"] = None
        if response.status == 304:
            row["status"] = 200
            return
        row["etag"] = header(response.headers, "etag")
        row["last_modified"] = header(response.headers, "last-modified")
        is_file = outcome.extracted.packed is None
        if response.body and is_file and (not outcome.is_unchanged or before.due_at):
            self._store.originals.keep(response.body)
        outcome.discard()
        if outcome.is_unchanged or response.body is None:
            return
        row["capture_id"] = self._capture(outcome, batch)
        change = Change.CHANGED if before.capture_id and before.gone_in is None else Change.ADDED
        batch.changes.append((self._run.id, before.id, change.value))
        self._link(outcome, batch, replaces=before.state != State.PENDING)
        copy = outcome.ticket.copy
        if before.file_id is None or (copy and needs_another_name(copy.media_type, outcome.media_type)):
            row |= {"file_id": None, "unnamed_in": outcome.ticket.pass_number}
        else:
            batch.due_files.append(before.file_id)

    def _link(self, outcome: Outcome, batch: _Batch, *, replaces: bool) -> None:
        source, ids = outcome.ticket.id, batch.ids
        if replaces:
            batch.relinked.append(source)
        batch.links += [(source, ids[url], roles) for url, roles, _ in outcome.extracted.links]

    def _capture(self, outcome: Outcome, batch: _Batch, redirect_id: int | None = None) -> int:
        response, reading, packed = outcome.response, outcome.extracted.reading, outcome.extracted.packed
        assert response is not None
        body = response.body if packed is not None or outcome.state is State.SAVED else None
        if body and packed is not None:
            batch.bodies.append((body.digest, packed))
        snapshot, screenshot = outcome.extracted.snapshot, outcome.extracted.screenshot
        batch.bodies += [tuple(extra) for extra in (snapshot, screenshot) if extra]
        batch.last_capture += 1
        batch.captures.append(
            {
                "id": batch.last_capture,
                "url_id": outcome.ticket.id,
                "run_id": self._run.id,
                "fetched_at": response.fetched_at,
                "request_url": None if response.url == outcome.ticket.url else response.url,
                "status": response.status,
                "headers": encoded_headers(response.headers),
                "request_headers": encoded_headers(response.request_headers),
                "redirect_id": redirect_id,
                "media_type": outcome.media_type or None,
                "digest": body and body.digest,
                "size": body.size if body else 0,
                "is_packed": packed is not None,
                "snapshot": snapshot and snapshot.digest,
                "screenshot": screenshot and screenshot.digest,
                "title": reading.title or None,
                "fingerprint": reading.fingerprint or None,
                "text_hash": reading.text_hash or None,
                "unparsed": reading.unparsed,
                "is_locked": reading.locked,
                "uses_modules": reading.uses_modules,
            }
        )
        return batch.last_capture
