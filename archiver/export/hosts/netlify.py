"""`_redirects` and `_headers` for Netlify."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from archiver.export.hosts.redirects_file import RedirectsFileHost
from archiver.store.site_plan import Action, HostRule

PATTERN_IN_PATH = re.compile(r"\*|/:")
# Netlify compares a value once it is decoded. Its file has no way to write a space or a sign in one.
PLAIN_PAIR = re.compile(r"[A-Za-z0-9_.-]+=[\w.-]+")
SKIPPED = re.compile(r"(?:^|/)(?:\.(?!well-known/)|__MACOSX/)|^node_modules/")


class Netlify(RedirectsFileHost):
    """Netlify, whose rules can match a plain query."""

    ignores_final_slash = True

    def can_hold(self, rule: HostRule) -> bool:
        if PATTERN_IN_PATH.search(rule.path):
            return False
        if rule.action in (Action.TYPE, Action.SEARCH):
            return True
        # Netlify ignores a final slash and passes the query on, so this would be a loop.
        is_loop = rule.path.rstrip("/") == rule.target.partition("#")[0].rstrip("/")
        if rule.query and "?" in rule.target:  # the two queries may be merged, and match this rule again
            return False
        return not is_loop and all(PLAIN_PAIR.fullmatch(unquote(pair)) for pair in rule.pairs)

    def skips(self, path: str) -> bool:
        return bool(SKIPPED.search(path))

    def rule_lines(self, rules: Iterable[HostRule]) -> Iterator[str]:
        yield "# Written by archiver."
        for rule in rules:
            if rule.action == Action.SEARCH:
                yield f"{rule.path} s=:s {rule.target}?s=:s {rule.status}!"
            elif rule.query:
                # A header cannot depend on the query, so a feed's reader is sent to the file that has one.
                status = 301 if rule.action == Action.SERVE else rule.status
                yield f"{rule.path} {unquote(' '.join(rule.pairs))} {rule.target} {status}!"
            elif rule.action != Action.TYPE:
                yield f"{rule.path} {rule.target} {rule.status}"
