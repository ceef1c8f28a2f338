"""Which run a number or a date means."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time

from archiver.errors import UsageError
from archiver.store.runs import Run
from archiver.store.status import moment

When = int | str | date  # a run's number, or a date or time; as text, in ISO 8601
LONGEST_RUN_NUMBER = 7  # eight digits are a date


def run_numbered(runs: Sequence[Run], number: int) -> Run:
    for run in runs:
        if run.id == number:
            return run
    known = {0: "no runs", 1: "only run 1"}.get(len(runs), f"runs 1 to {len(runs)}")
    raise UsageError(f"There is no run {number}: this archive has {known}. See: archiver changes --runs")


def run_as_of(runs: Sequence[Run], when: When) -> Run:
    """The run of that number, or the last one that had begun by that time."""
    if isinstance(when, str):
        when = _parsed(when.strip())
    if isinstance(when, int):
        return run_numbered(runs, when)
    begun = [run for run in runs if run.started_at <= _last_instant(when)]
    if not begun:
        first = f"The first began at {moment(runs[0].started_at)}." if runs else "There is none yet."
        raise UsageError(f"No run had begun by {when.isoformat()}. {first}")
    return begun[-1]


def _parsed(text: str) -> int | date:
    if text.isdecimal() and len(text) <= LONGEST_RUN_NUMBER:
        return int(text)
    for parse in (date.fromisoformat, datetime.fromisoformat):
        try:
            return parse(text)
        except ValueError:
            continue
    raise UsageError(
        f"--as-of {text!r} is neither a run nor a date. Examples: 3, 2024-05-31, 2024-05-31T18:00:00+02:00"
    )


def _last_instant(when: date) -> float:
    """A day includes all of that day, and a time in whole seconds all of that second."""
    instant = when if isinstance(when, datetime) else datetime.combine(when, time.max)
    instant = instant.replace(tzinfo=instant.tzinfo or UTC, microsecond=instant.microsecond or 999_999)
    return instant.timestamp()
