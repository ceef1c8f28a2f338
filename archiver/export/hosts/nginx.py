"""Directives for nginx, to be included in a `server` block."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from urllib.parse import unquote

from archiver.export.hosts.host import NOT_FOUND_PAGE, StaticHost
from archiver.export.hosts.patterns import path_pattern, query_pattern
from archiver.store.site_plan import Action, HostRule

LONGEST_WORD = 4000  # nginx refuses a file in which a word does not fit its 4 KiB buffer
LONGEST_EXACT_LOCATION = 255  # in bytes; nginx 1.22 never matches a longer one
# nginx's own table lacks these. Browsers refuse a module of the wrong type, and phones a calendar.
UNKNOWN_TYPES = {"mjs": "text/javascript", "ics": "text/calendar"}
UNQUOTABLE = frozenset('"\\$\ufffd')


class Nginx(StaticHost):
    """nginx, whose configuration must include the rules file."""

    rules_file = ".nginx.conf"

    def can_hold(self, rule: HostRule) -> bool:
        words = (_location(rule.path), query_pattern(rule), rule.target)
        return "%00" not in rule.path and all(len(word.encode()) < LONGEST_WORD for word in words)

    def rule_lines(self, rules: Iterable[HostRule]) -> Iterator[str]:
        yield "# Written by archiver. Include this file in the site's server block."
        # nginx refuses two blocks for one location.
        for _, group in groupby(rules, lambda rule: rule.location):
            for number, rule in enumerate(group):
                if number == 0:
                    yield f"location {_location(rule.path)} {{"
                directive = _directive(rule)
                if rule.query:
                    directive = f'if ($args ~ "{query_pattern(rule)}") {{ {directive} }}'
                yield f"    {directive}"
            yield "}"

    def site_lines(self) -> Iterator[str]:
        top = path_pattern(self.base_path)
        yield f"location {_location(f'{self.base_path}{self.rules_file}')} {{ return 404; }}"
        for extension, media_type in UNKNOWN_TYPES.items():
            yield f'location ~ "^{top}.*\\.{extension}$" {{ types {{}} default_type {media_type}; }}'
        not_found = f'error_page 404 "{unquote(self.base_path)}{NOT_FOUND_PAGE}";'
        # The server block may have a `location /` of its own.
        yield (
            not_found if self.base_path == "/" else f'location "{unquote(self.base_path)}" {{ {not_found} }}'
        )


def _location(path: str) -> str:
    decoded = unquote(path)
    is_plain = decoded.isprintable() and UNQUOTABLE.isdisjoint(decoded) and "//" not in decoded
    if is_plain and len(decoded.encode()) <= LONGEST_EXACT_LOCATION:
        return f'= "{decoded}"'
    return f'~ "^{path_pattern(path)}$"'


def _directive(rule: HostRule) -> str:
    match rule.action:
        case Action.TYPE:
            return f"types {{}} default_type {rule.media_type};"
        case Action.SERVE | Action.SHOW:
            return f'rewrite ^ "{unquote(rule.target)}?" last;'
        case Action.SEARCH:
            return f'return {rule.status} "{rule.target}?$args";'
        case Action.PASS | Action.SLASH:
            return f'return {rule.status} "{rule.target}$is_args$args";'
    return f'return {rule.status} "{rule.target}";'
