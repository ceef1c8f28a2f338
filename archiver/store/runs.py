"""Runs and their passes."""

import time
from dataclasses import asdict, dataclass
from enum import StrEnum

from sqlalchemy import bindparam, func, select, update
from sqlalchemy.dialects.sqlite import insert

from archiver.db import Database
from archiver.model.progress import Ending, PassReport
from archiver.store.schema import passes, runs


class Change(StrEnum):
    """What a run did to a URL. The values are stored in archives."""

    ADDED = "added"
    CHANGED = "changed"
    GONE = "gone"  # the site no longer has it; the copy stays
    MOVED = "moved"  # it redirects to a new URL, which has the content
    DOUBTFUL = "doubtful"  # its response was recorded, and its copy kept
    PRUNED = "pruned"
    RESTORED = "restored"  # pruned, and linked again


@dataclass(frozen=True, slots=True)
class Run:
    """One crawl or update, which may take several commands to finish."""

    id: int
    is_update: bool
    first_pass: int
    started_at: float
    ended_at: float | None = None
    ending: str | None = None
    reason: str | None = None
    restored_to: int | None = None

    @property
    def is_open(self) -> bool:
        return self.ending != Ending.FINISHED


_NEW_PASS = insert(passes)
_ADD_TO_PASS = _NEW_PASS.on_conflict_do_update(
    index_elements=[passes.c.number],
    set_={name: passes.c[name] + _NEW_PASS.excluded[name] for name in ("visited", "bytes", "seconds")},
)
_END = update(runs).where(runs.c.id == bindparam("run"))


class Runs:
    """The records of runs and their passes."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Run]:
        return [Run(*row) for row in self._db.rows(select(runs).order_by(runs.c.id))]

    def last(self) -> Run | None:
        row = self._db.row(select(runs).order_by(runs.c.id.desc()).limit(1))
        return Run(*row) if row else None

    def begin(self, *, is_update: bool, first_pass: int, restored_to: int | None = None) -> Run:
        last = self.last()
        run = Run(last.id + 1 if last else 1, is_update, first_pass, time.time(), restored_to=restored_to)
        self._db.insert(runs, [asdict(run)])
        return run

    def reopen(self, run: Run) -> None:
        self._db.run(_END, run=run.id, ended_at=None, ending=None, reason=None)

    def end(self, run: Run, ending: Ending, reason: str | None) -> None:
        self._db.run(_END, run=run.id, ended_at=time.time(), ending=ending.value, reason=reason)

    def last_pass(self) -> int:
        return int(self._db.value(select(func.max(passes.c.number))) or 0)

    def add_to_pass(self, run: Run, number: int, report: PassReport) -> None:
        self._db.run(
            _ADD_TO_PASS,
            number=number,
            run_id=run.id,
            started_at=time.time() - report.seconds,
            visited=report.visited,
            bytes=report.bytes,
            seconds=report.seconds,
        )
