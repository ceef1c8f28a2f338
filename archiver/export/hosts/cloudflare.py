"""`_redirects` and `_headers` for Cloudflare Pages."""

import re
from collections.abc import Iterable, Iterator

from archiver.export.hosts.redirects_file import RedirectsFileHost
from archiver.store.site_plan import Action, HostRule

PATTERN_IN_PATH = re.compile(r"\*|:[A-Za-z]")
SKIPPED = re.compile(r"(?:^(?:functions|_routes\.json|\.wrangler)|(?:^|/)(?:node_modules|\.DS_Store))(?:/|$)")
HIDDEN_NAME = re.compile(r"(?:(?<=/)index)?\.html$")
LONGEST_RULE = 1000


class Cloudflare(RedirectsFileHost):
    """Cloudflare Pages, whose rules cannot match a query."""

    most_rules = 2000
    most_header_rules = 100
    most_files = 20_000
    largest_file = 25 * 1024 * 1024
    redirects_html_extension = True

    def can_hold(self, rule: HostRule) -> bool:
        # Cloudflare itself sends /a.html to /a.
        is_loop = rule.target.partition("#")[0] == f"{rule.path}.html"
        is_too_long = len(_line(rule)) > LONGEST_RULE
        return not (rule.query or is_loop or is_too_long or PATTERN_IN_PATH.search(rule.path))

    def skips(self, path: str) -> bool:
        return bool(SKIPPED.search(path))

    def rule_lines(self, rules: Iterable[HostRule]) -> Iterator[str]:
        yield "# Written by archiver."
        yield from (_line(rule) for rule in rules if rule.action != Action.TYPE)


def _line(rule: HostRule) -> str:
    # Asked for a file by its whole name, it would redirect to the name without `.html`.
    target = HIDDEN_NAME.sub("", rule.target) if rule.action == Action.SHOW else rule.target
    return f"{rule.path} {target} {rule.status}"
