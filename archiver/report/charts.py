"""The numbers behind the report's charts."""

import math
from collections.abc import Mapping, Sequence
from http.client import responses
from typing import NamedTuple

from archiver.store.overview import Pass, TypeTotal

MOST_COLUMNS = 40
MOST_TYPES = 8


class Column(NamedTuple):
    """A column of the chart of passes: one pass, or several in a row."""

    label: str
    started_at: float
    visited: int
    bytes: int
    seconds: float
    run_id: int


class StatusCount(NamedTuple):
    label: str
    urls: int
    tone: str


def pass_columns(passes: Sequence[Pass]) -> list[Column]:
    width = math.ceil(len(passes) / MOST_COLUMNS) or 1
    return [_column(passes[start : start + width]) for start in range(0, len(passes), width)]


def largest_types(totals: Sequence[TypeTotal]) -> list[TypeTotal]:
    if len(totals) <= MOST_TYPES:
        return list(totals)
    shown, rest = totals[: MOST_TYPES - 1], totals[MOST_TYPES - 1 :]
    files, size = sum(total.files for total in rest), sum(total.bytes for total in rest)
    return [*shown, TypeTotal(f"{len(rest)} other types", files, size)]


def status_counts(counts: Mapping[int | None, int]) -> list[StatusCount]:
    return [_status_count(code, counts[code]) for code in sorted(counts, key=lambda code: code or math.inf)]


def _column(passes: Sequence[Pass]) -> Column:
    first, last = passes[0], passes[-1]
    return Column(
        label=str(first.number) if first is last else f"{first.number}–{last.number}",
        started_at=first.started_at,
        visited=sum(each.visited for each in passes),
        bytes=sum(each.bytes for each in passes),
        seconds=sum(each.seconds for each in passes),
        run_id=last.run_id,
    )


def _status_count(code: int | None, urls: int) -> StatusCount:
    if code is None:
        return StatusCount("No answer", urls, "bad")
    tone = {2: "good", 3: "plain", 4: "warn"}.get(code // 100, "bad")
    return StatusCount(f"{code} {responses.get(code, '')}".strip(), urls, tone)
