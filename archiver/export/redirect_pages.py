"""Forwarding pages and scripts, for the rules that a host cannot hold."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from html import escape
from itertools import chain, groupby
from pathlib import Path
from urllib.parse import unquote, unquote_plus

from archiver import documents, pathmap
from archiver.export.addresses import Addresses
from archiver.export.base import Base
from archiver.export.hosts.host import NOT_FOUND_PAGE
from archiver.export.redirect_rules import Tally
from archiver.offline.atomic import new_file
from archiver.store.site_plan import Action, HostRule, SitePlan
from archiver.urls import split

SCRIPTS_FOLDER = "_forwarding"
SCRIPT_OF = "script"  # the topic of the plan's notes on which script each page must load

# `unescape` decodes each byte to one character, so URLs in any encoding compare as they do on a server.
SCRIPT_START = """(function (rules) {
  const plain = (text) => unescape(text.replace(/\\+/g, " "));
  const asked = location.search.slice(1).split("&").map(plain);
  for (const [path, pairs, target, kind] of rules) {
    if (path && unescape(path) !== unescape(location.pathname)) continue;
    if (kind === "search" && !asked.some((pair) => pair.startsWith("s="))) continue;
    if (kind) return location.replace(target + location.search + location.hash);
    if (pairs.every((pair) => asked.includes(plain(pair)))) {
      return location.replace(target.includes("#") ? target : target + location.hash);
    }
  }
})([
"""
SCRIPT_END = "]);\n"
# The table can be long, so a page fetches it only when there is a query to look up.
LOADER = (
    '<script>if(location.search)document.head.appendChild(document.createElement("script")).src={}</script>'
)
SCRIPTED_PAGE = """<!DOCTYPE html>
<html><head><meta charset="utf-8"><title>Moved</title><meta name="robots" content="noindex">
<script src="{script}"></script>
</head><body><p>This page has moved. <a href="{fallback}">Go on</a>.</p></body></html>
"""


def forwarding_markup(plan: SitePlan, path: str) -> str:
    """What the head of the page at `path` needs, to forward the old addresses that end up there."""
    script = plan.noted(SCRIPT_OF, path)
    if script is None:
        return ""
    return (
        f'<script src="{script}"></script>' if path == NOT_FOUND_PAGE else LOADER.format(json.dumps(script))
    )


class ForwardingScript:
    """A forwarding script that has been deployed, read back. It decides as `SCRIPT_START` does."""

    def __init__(self, code: str) -> None:
        rows = code.partition("})([\n")[2].removesuffix(SCRIPT_END).rstrip(",\n")
        # Each row is listed under its first pair, so that a long table is not searched for every address.
        self._rows: dict[str, list[tuple[int, str, set[str], str, str]]] = {}
        with suppress(ValueError, TypeError):  # a script that someone has changed forwards nobody
            for number, (path, pairs, target, kind) in enumerate(json.loads(f"[{rows}]")):
                plain = [] if kind else [unquote_plus(pair, "latin-1") for pair in pairs]
                row = (number, unquote(path, "latin-1"), set(plain), target, kind)
                self._rows.setdefault("".join(plain[:1]), []).append(row)

    def target(self, url: str) -> str | None:
        """Where it sends a browser that is at `url`."""
        parts = split(url)
        asked = {unquote_plus(pair, "latin-1") for pair in parts.query.split("&")}
        rows = sorted(row for pair in {"", *asked} for row in self._rows.get(pair, ()))
        for _, path, pairs, target, kind in rows:
            is_met = kind != Action.SEARCH or any(pair.startswith("s=") for pair in asked)
            if is_met and pairs <= asked and path in ("", unquote(parts.path, "latin-1")):
                return f"{target}?{parts.query}".removesuffix("?") if kind else target
        return None


class Forwarder:
    """The writer of forwarding pages and scripts, for the rules that the host cannot hold."""

    def __init__(self, plan: SitePlan, base: Base, addresses: Addresses, folder: Path) -> None:
        self._plan, self._base, self._addresses, self._folder = plan, base, addresses, folder
        self.forwarded = 0
        self.scripted_pages = Tally()  # the site's own pages that must load a script
        self._feeds, self._files = Tally(), Tally()

    def write(self) -> None:
        self._add_script(NOT_FOUND_PAGE, self._write_pages(), with_paths=True)

    def notices(self) -> Iterator[str]:
        if self._feeds.count:
            yield (
                "Feed readers do not follow forwarding pages, and no rule keeps these feeds at their old "
                f"addresses. Tell their subscribers, or use a --host that can: {self._feeds}."
            )
        if self._files.count:
            yield f"Without a rule, these addresses give the file that has no query: {self._files}."

    def _write_pages(self) -> Iterator[HostRule]:
        """Write the pages. Yield the rules whose path cannot be a file, for the not-found page to forward."""
        for _, group in groupby(self._plan.redirects(for_host=False), lambda rule: rule.page):
            for first in group:
                yield from self._write_page(first, chain([first], group))  # noqa: B031  # takes the rest

    def _write_page(self, first: HostRule, rules: Iterator[HostRule]) -> Iterator[HostRule]:
        path = self._base.file_at(first.path)
        if not self._plan.file(path) and not path.endswith((".html", ".htm")):
            path = f"{path}/{pathmap.FRONT_PAGE}"
        holder = self._addresses.file_at(first.path) or self._plan.file(path)
        if holder and not holder.is_page:
            for rule in rules:
                self._files.add(rule.source)
        elif holder:
            # A rule with no query would send away the visitors of the page that stands here.
            self._add_script(holder.path, (rule for rule in rules if rule.query))
        elif is_safe(path) and self._plan.is_free(path) and not self._addresses.would_hide_a_page(path):
            self._plan.claim(path)
            new_file(self._folder, path).write_bytes(self._page(path, first, rules))
        else:
            yield from rules

    def _page(self, path: str, first: HostRule, rules: Iterator[HostRule]) -> bytes:
        if first.query or first.action == Action.PASS:
            script = self._write_script(path, rules, with_paths=False)
            return SCRIPTED_PAGE.format(script=script, fallback=escape(self._base.path)).encode()
        self._count(first)
        return documents.forwarding_page(first.target)

    def _add_script(self, page: str, rules: Iterator[HostRule], *, with_paths: bool = False) -> None:
        if first := next(rules, None):
            script = self._write_script(page, chain([first], rules), with_paths=with_paths)
            self._plan.note(SCRIPT_OF, page, script)
            self.scripted_pages.add(page)

    def _write_script(self, page: str, rules: Iterable[HostRule], *, with_paths: bool) -> str:
        name = hashlib.sha256(f"{page}{with_paths}".encode()).hexdigest()[:12]
        path = f"{SCRIPTS_FOLDER}/{name}.js"
        self._plan.claim(path)
        with new_file(self._folder, path).open("w", encoding="ascii", newline="\n") as script:
            script.write(SCRIPT_START)
            for rule in rules:
                self._count(rule)
                kind = rule.action if rule.action in (Action.SEARCH, Action.PASS) else ""
                row = [rule.path if with_paths else "", rule.pairs, rule.target, kind]
                script.write(json.dumps(row, separators=(",", ":")) + ",\n")
            script.write(SCRIPT_END)
        return self._base.path + path

    def _count(self, rule: HostRule) -> None:
        self.forwarded += 1
        if rule.action == Action.SERVE:
            self._feeds.add(f"{rule.source} is now {rule.target}")


def is_safe(path: str) -> bool:
    """Whether every disk can hold the path as it is. Only files are run, so a folder may be `page.php`."""
    *folders, name = path.split("/")
    names = [*(pathmap.RUN_BY_SERVERS.sub("_", folder) for folder in folders), name]
    fits = len(path) <= pathmap.PATH_CHARACTERS and all(len(n.encode()) <= pathmap.NAME_BYTES for n in names)
    return fits and "\ufffd" not in path and all(pathmap.safe_name(name) == name for name in names)
