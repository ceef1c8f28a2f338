"""The rules as JSON and CSV, for hosts and tools that have no format here."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator

from archiver.export.hosts.host import StaticHost
from archiver.store.site_plan import Action, HostRule

COLUMNS = ("source", "target", "status", "media_type")
# Every cell starts with a slash, a scheme or a digit, but some spreadsheets start a new cell at a semicolon.
BEFORE_FORMULA = re.compile(r';(?=[=+\-@"])')


class Table(StaticHost):
    """A format that is a plain list of redirects. It can hold any of them."""

    ignores_final_slash = True  # that is for the tool that reads it

    def can_hold(self, rule: HostRule) -> bool:
        return rule.action != Action.TYPE


class JsonTable(Table):
    """A JSON array with one redirect on each line."""

    def rule_lines(self, rules: Iterable[HostRule]) -> Iterator[str]:
        # Each line is held back until it is known whether a comma must follow it.
        waiting, separator = "[", ""
        for rule in rules:
            yield waiting + separator
            row = (rule.source, rule.target, rule.status, rule.media_type or None)
            waiting, separator = "  " + json.dumps(dict(zip(COLUMNS, row, strict=True))), ","
        yield waiting
        yield "]"


class CsvTable(Table):
    """A CSV file with one redirect in each row."""

    def rule_lines(self, rules: Iterable[HostRule]) -> Iterator[str]:
        yield _csv_line(COLUMNS)
        for rule in rules:
            source, target = (BEFORE_FORMULA.sub("%3B", url) for url in (rule.source, rule.target))
            yield _csv_line((source, target, rule.status, rule.media_type))


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(cells)
    return line.getvalue()
