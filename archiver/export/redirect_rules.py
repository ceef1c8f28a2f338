"""Working out the rules that keep a site's old addresses working, for any host."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from archiver import pathmap
from archiver.export.base import Base
from archiver.export.contents import Contents
from archiver.export.hosts.host import StaticHost
from archiver.model.site import Site
from archiver.store import forwards
from archiver.store.metadata import Key
from archiver.store.site_contents import OldAddress
from archiver.store.site_plan import Action, HostRule, SitePlan
from archiver.store.store import Store
from archiver.urls import split

FEED_TYPES = frozenset(
    {"application/rss+xml", "application/atom+xml", "application/rdf+xml", "application/feed+json"}
    | {"application/xml", "text/xml"}
)
TEMPORARY_STATUSES = (302, 303, 307)
# Servers take the name of a file to serve decoded, so only such names can be written safely.
PLAIN_FILE = re.compile(r"[\w/.~@=+-]+")
# No quote, space, backslash, brace or dollar sign: nothing that ends a word or starts a variable.
SAFE_IN_RULES = "%/:?#[]@!&()*+,;=~"
LISTED = 100


@dataclass
class Tally:
    """A count of items, with the first few as examples for a message."""

    count: int = 0
    first: list[str] = field(default_factory=list)

    def add(self, item: str) -> None:
        self.count += 1
        if len(self.first) < LISTED:
            self.first.append(item)

    def __str__(self) -> str:
        more = f" and {self.count - 5:,} more" if self.count > 5 else ""
        return ", ".join(self.first[:5]) + more


def home_path(store: Store, base: Base) -> str:
    """The new path of the folder in which the crawl started."""
    path = split(store.metadata.get(Key.ENTRY, "")).path
    return base.path + path[1 : path.rfind("/") + 1]


class RulePlanner:
    """The maker of an export's rules. The site's file names must be claimed in the plan before it runs."""

    def __init__(self, plan: SitePlan, base: Base, host: StaticHost) -> None:
        self._plan, self._base, self._host = plan, base, host
        self.taken = Tally()  # old addresses at which another file now stands

    def add(self, rule: HostRule) -> None:
        target = quote(rule.target, safe=SAFE_IN_RULES)
        rule = rule._replace(path=quote(rule.path, safe=SAFE_IN_RULES + "$'|^"), target=target)
        self._plan.add(rule, is_for_host=self._host.can_hold(rule))

    def add_old_addresses(self, store: Store, site: Site, contents: Contents) -> None:
        for old in contents.old_addresses():
            if site.owns(old.url):
                for rule in self._rules_for(old):
                    self.add(rule)
        entry = forwards.link_target_of(store.db, store.metadata.get(Key.ENTRY, ""))
        if entry and not self._plan.file(pathmap.FRONT_PAGE):
            self.add(
                HostRule(self._base.path, "", self._base.address(contents.link_target(entry)), Action.FOUND)
            )
        self._plan.limit_host_rules(self._host.most_rules)

    def _rules_for(self, old: OldAddress) -> Iterator[HostRule]:
        # Prefer the site's own spelling of the URL, because some hosts compare escapes letter by letter.
        parts = split(old.written or old.url)
        path, target = self._base.path + parts.path[1:], self._base.address(old.link_target)
        rule = HostRule(path, parts.query if parts.query.strip("&") else "", target)
        is_feed = old.media_type in FEED_TYPES and bool(PLAIN_FILE.fullmatch(unquote(target)))
        if is_feed:
            yield HostRule(target, "", target, Action.TYPE, old.media_type or "")
        # No rule is needed here: every host ignores a query, and adds the slash to a folder's name.
        if unquote(target, "latin-1") in (rule.location, f"{rule.location}/"):
            return
        # A rule here would hide a file, or loop when the server looks for a folder's index.html.
        if not rule.query and (file := self._plan.file(self._base.file_at(path))):
            if self._base.address_of_file(file.path) != target.partition("#")[0]:
                self.taken.add(old.url)
        elif is_feed:
            yield rule._replace(action=Action.SERVE, media_type=old.media_type or "")
        elif old.media_type is None and old.status in TEMPORARY_STATUSES:
            yield rule._replace(action=Action.FOUND)
        else:
            yield rule

    def notices(self) -> Iterator[str]:
        if self.taken.count:
            yield f"Another of the site's files has the name that these addresses lead to: {self.taken}."
