"""An `.htaccess` file for Apache 2.4 with mod_rewrite."""

from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from archiver.export.hosts.host import NOT_FOUND_PAGE, StaticHost
from archiver.export.hosts.patterns import path_pattern, query_pattern
from archiver.store.site_plan import Action, HostRule

LONGEST_LINE = 8000  # a line above 8 KiB makes every request fail


class Apache(StaticHost):
    """Apache httpd, which reads rewrite rules from the published folder."""

    rules_file = ".htaccess"
    always_adds_slash = True

    def can_hold(self, rule: HostRule) -> bool:
        # Apache responds with 404 to these escapes before it reads any rule.
        is_refused = "%00" in rule.path or "%2F" in rule.path.upper()
        return not is_refused and all(len(line.encode()) < LONGEST_LINE for line in self._lines(rule))

    def rule_lines(self, rules: Iterable[HostRule]) -> Iterator[str]:
        yield "# Written by archiver. It needs mod_rewrite and AllowOverride FileInfo."
        yield "RewriteEngine On"
        for rule in rules:
            yield from self._lines(rule)

    def site_lines(self) -> Iterator[str]:
        yield f"ErrorDocument 404 {self.base_path}{NOT_FOUND_PAGE}"

    def _lines(self, rule: HostRule) -> Iterator[str]:
        if rule.query:
            yield f"RewriteCond %{{QUERY_STRING}} {query_pattern(rule)}"
        below_base = rule.path.removeprefix(self.base_path).lstrip("/")
        yield f"RewriteRule ^{path_pattern(below_base)}$ {_substitution(rule)}"


def _substitution(rule: HostRule) -> str:
    target = rule.target.replace("%", r"\%")  # %1 would be a back-reference
    match rule.action:
        case Action.TYPE:
            return f"- [T={rule.media_type},L]"
        case Action.SERVE | Action.SHOW:
            return f"{unquote(rule.target)} [L,QSD]"
        case Action.SEARCH | Action.PASS | Action.SLASH:
            return f"{target} [R={rule.status},L,NE]"
    return f"{target} [R={rule.status},L,NE,QSD]"
