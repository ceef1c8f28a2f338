"""`_redirects` and `_headers` for Netlify."""

import re
from collections.abc import Iterable, Iterator

from archiver.export.hosts.headers import HEADERS_FILE, media_type_lines
from archiver.export.hosts.host import Host
from archiver.store.site_plan import Action, HostRule, SitePlan

PATTERN_IN_PATH = re.compile(r"\*|/:")
# How Netlify compares escapes in a query is not documented, so such rules are left to the script.
PLAIN_PAIR = re.compile(r"[\w.-]+=[\w.-]+", re.ASCII)


class Netlify(Host):
    rules_file = "_redirects"
    other_files = (HEADERS_FILE,)
    reads_top_folder_only = True

    def can_hold(self, rule: HostRule) -> bool:
        if PATTERN_IN_PATH.search(rule.path):
            return False
        if rule.action in (Action.TYPE, Action.SEARCH):
            return True
        # Netlify ignores a final slash and passes the query on, so this would be a loop.
        is_loop = rule.path.rstrip("/") == rule.target.partition("#")[0].rstrip("/")
        return not is_loop and all(PLAIN_PAIR.fullmatch(pair) for pair in rule.pairs)

    def rule_lines(self, rules: Iterable[HostRule]) -> Iterator[str]:
        yield "# Written by archiver."
        for rule in rules:
            if rule.action == Action.SEARCH:
                yield f"{rule.path} s=:s {rule.target}?s=:s {rule.status}!"
            elif rule.query:
                # A header cannot depend on the query, so a feed's reader is sent to the file that has one.
                status = 301 if rule.action == Action.SERVE else rule.status
                yield f"{rule.path} {' '.join(rule.pairs)} {rule.target} {status}!"
            elif rule.action != Action.TYPE:
                yield f"{rule.path} {rule.target} {rule.status}"

    def other_lines(self, name: str, plan: SitePlan) -> Iterator[str]:
        return media_type_lines(plan)
