"""Whether a URL is to be fetched. Each rule refuses or abstains, and the one that refused is recorded."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from enum import StrEnum
from typing import ClassVar, NamedTuple, Protocol

from archiver.limits import URL_LENGTH
from archiver.mediatypes import SkippedTypes
from archiver.model.records import GUESSES, Role
from archiver.model.site import Site
from archiver.regexes import regex
from archiver.scope import trackers, traps
from archiver.scope.patterns import UrlPatterns, matching_host
from archiver.settings import Settings
from archiver.urls import Parts, hostname_of, split

PAGE_ROLES = int(Role.LINK | Role.FRAME | Role.PAGE_GUESS | Role.DATA)
LOADED_ROLES = int(Role.ASSET | Role.FRAME | Role.GUESS | Role.DATA)
FILE_ROLES = int(Role.ASSET | Role.GUESS)
CERTAIN_ROLES = int(Role.LINK | Role.ASSET | Role.FRAME)
FETCHED_ROLES = CERTAIN_ROLES | int(GUESSES)

LOG_OUT = regex(r"(?<![a-z\d-])(log|sign)[-_]?(out|off)(?![a-z\d-])", re.IGNORECASE)
PRIORITY = regex(r"(.+)([+-]\d+)")


class Rule(StrEnum):
    """What skipped a URL. The values are stored in archives."""

    MENTION = "mention"  # named, but by nothing that a reader or a browser follows
    GUESS = "guess"  # looked like an address in a script, and is not there
    FAILED_GUESS = "failed-guess"  # the same, but the error may pass, so each run asks again
    URL_LENGTH = "url-length"
    EXCLUDE = "exclude"
    EXCLUDE_HOSTS = "exclude-hosts"
    INCLUDE = "include"
    JUNK = "junk-filter"
    SKIP_TYPES = "skip-types"
    ENGINE = "engine"  # it is no content of the site's software
    WORDPRESS = "wordpress"  # the same, under the name that the first release gave it
    LOG_OUT = "log-out"
    OTHER_HOST = "other-host"
    FOLDER = "start-folder"
    DEPTH = "depth"
    EXTERNAL_DEPTH = "external-depth"
    EXTERNAL_HOSTS = "max-external-hosts"
    TRAP = "trap-guard"
    ROBOTS = "robots"
    WORD_FILTER = "word-filter"
    FILE_SIZE = "max-file-size"
    PRIVATE_ADDRESS = "private-address"
    INPUT_LIMIT = "input-limit"
    PLUGIN = "plugin"
    NOT_CAPTURED = "not-captured"  # the archive's source, such as a WARC file, lacks it


ENGINE_RULES = (Rule.ENGINE, Rule.WORDPRESS)
UNCOUNTED_RULES = (Rule.MENTION, Rule.GUESS, Rule.FAILED_GUESS)


class Skip(NamedTuple):
    rule: Rule
    reason: str


class Candidate(NamedTuple):
    """A found URL, with what the rules need to know of the way to it."""

    url: str
    roles: int
    depth: int = 0
    external_depth: int = 0  # links followed since leaving the site


class UrlEngine(Protocol):
    """The part of `archiver.engines.engine.Engine` that the scope needs."""

    name: ClassVar[str]
    has_unique_endpoints: ClassVar[bool]

    def is_enabled(self, settings: Settings) -> bool: ...
    def is_named_by(self, include: str) -> bool: ...
    def skip(self, candidate: Candidate, settings: Settings, include: str | None) -> Skip | None: ...


class Scope:
    """The rules that decide, from the settings and the site's engines, whether a URL is fetched."""

    def __init__(
        self,
        settings: Settings,
        site: Site,
        folders: Collection[str],
        level: int,
        engines: Sequence[UrlEngine] = (),
    ) -> None:
        self.site = site
        self._known_engines = engines
        self._engines: list[UrlEngine] = []  # those that are enabled, and that a page has shown
        self._settings, self._scope, self._filters = settings, settings.scope, settings.filters
        self._level = level
        self._folders = frozenset(folders)
        self._hosts = site.hosts
        self._hostnames = {hostname_of(host) for host in site.hosts}
        self._domains = tuple("." + name.removeprefix("www.") for name in self._hostnames)
        self._outside_hosts: set[str] = set()
        self._recognised: frozenset[str] = frozenset()
        self._sort_includes()
        self._exclude = UrlPatterns(settings.filters.exclude)
        self._skipped_types = SkippedTypes(settings.filters.skip_types)
        self._priorities = [(m[1], int(m[2])) for m in map(PRIORITY.fullmatch, self._filters.priority) if m]
        self.is_logged_in = bool(set(settings.secrets_given()) - {"proxy"})
        self._rules: tuple[Callable[[Candidate, Parts], Skip | None], ...] = (
            self._unfollowed,
            self._filtered,
            self._useless,
            self._out_of_bounds,
            self._too_far,
        )

    @property
    def counts_steps(self) -> bool:
        """Whether finding a shorter way to a page can bring its links into scope."""
        return self._scope.depth is not None or self._scope.external_depth is not None or self._level > 1

    @property
    def guards_traps(self) -> bool:
        return self._scope.trap_guard

    def use_engines(self, names: Collection[str]) -> None:
        """Apply the rules of the engines that have been recognised."""
        if self._recognised != frozenset(names):
            self._recognised = frozenset(names)
            recognised = (engine for engine in self._known_engines if engine.name in names)
            self._engines = [engine for engine in recognised if engine.is_enabled(self._settings)]
            self._sort_includes()

    def _sort_includes(self) -> None:
        """An --include that asks for an engine's endpoints adds to the crawl, and does not narrow it.

        On a site without that software, a pattern such as /admin/ is an ordinary one.
        """
        engines = [e for e in self._known_engines if e.name in self._recognised or e.has_unique_endpoints]
        includes = self._filters.include
        adding = [pattern for pattern in includes if any(engine.is_named_by(pattern) for engine in engines)]
        self._endpoints = UrlPatterns(adding)
        self._include = UrlPatterns(pattern for pattern in includes if pattern not in adding)

    def skip(self, candidate: Candidate) -> Skip | None:
        parts = split(candidate.url)
        for rule in self._rules:
            if skip := rule(candidate, parts):
                return skip
        return None

    def is_inside(self, url: str) -> bool:
        return self.site.owns(url) or self._is_inside(split(url))

    def take_host(self, url: str) -> Skip | None:
        """Count an accepted URL's host against --max-external-hosts."""
        most = self._scope.max_external_hosts
        if most is None or self.is_inside(url):
            return None
        host = split(url).host
        if host not in self._outside_hosts and len(self._outside_hosts) >= most:
            return Skip(Rule.EXTERNAL_HOSTS, f"--max-external-hosts {most} was reached")
        self._outside_hosts.add(host)
        return None

    def count_hosts(self, contacted: Iterable[str]) -> None:
        self._outside_hosts.update(split(url).host for url in contacted if not self.is_inside(url))

    def rank(self, url: str) -> int:
        """A URL's priority inside its pass: the lowest goes first."""
        if not self._priorities:
            return 0
        parts = split(url)
        return -sum(
            points
            for name, points in self._priorities
            if name.lstrip(".") == parts.extension or matching_host(parts.host, (name,))
        )

    def _is_inside(self, parts: Parts) -> bool:
        if parts.host in self._hosts or (parts.scheme == "ftp" and parts.hostname in self._hostnames):
            return True
        return self._scope.subdomains and parts.hostname.endswith(self._domains)

    def _unfollowed(self, candidate: Candidate, parts: Parts) -> Skip | None:
        if not candidate.roles & FETCHED_ROLES and not self._endpoints.match(candidate.url):
            return Skip(Rule.MENTION, "it is only mentioned; no reader or browser goes there")
        if len(candidate.url) > URL_LENGTH:
            return Skip(Rule.URL_LENGTH, f"it is longer than {URL_LENGTH:,} characters")
        return None

    def _filtered(self, candidate: Candidate, parts: Parts) -> Skip | None:
        if pattern := matching_host(parts.host, self._filters.exclude_hosts):
            return Skip(Rule.EXCLUDE_HOSTS, f"its host matches --exclude-hosts {pattern}")
        if pattern := self._exclude.match(candidate.url):
            return Skip(Rule.EXCLUDE, f"it matches --exclude {pattern}")
        if self._filters.junk_filter and trackers.is_junk(parts, parts.host in self._hosts):
            return Skip(Rule.JUNK, "--junk-filter takes it for advertising or a tracker")
        if name := self._skipped_types.match_path(parts.path):
            return Skip(Rule.SKIP_TYPES, f"it matches --skip-types {name}")
        return None

    def _useless(self, candidate: Candidate, parts: Parts) -> Skip | None:
        if self.is_logged_in and not candidate.roles & FILE_ROLES and LOG_OUT.search(parts.target):
            return Skip(Rule.LOG_OUT, "it would log this crawl out")
        if not self._engines or not self._is_inside(parts):
            return None
        include = self._endpoints.match(candidate.url) or self._include.match(candidate.url)
        return next(filter(None, (e.skip(candidate, self._settings, include) for e in self._engines)), None)

    def _out_of_bounds(self, candidate: Candidate, parts: Parts) -> Skip | None:
        if not self._is_inside(parts):
            if skip := self._outside(candidate, parts):
                return skip
        elif self._level in (0, 3) and not candidate.roles & LOADED_ROLES and not self._in_folder(parts):
            return Skip(Rule.FOLDER, "it is outside the start folder; --fetch-level 1 takes the site")
        if self._include and not candidate.roles & FILE_ROLES:
            url = candidate.url
            if not self._include.match(url) and not self._endpoints.match(url):
                return Skip(Rule.INCLUDE, "it matches no --include")
        return None

    def _in_folder(self, parts: Parts) -> bool:
        path = parts.path + "/"
        return any(parts.origin + path[: at + 1] in self._folders for at, c in enumerate(path) if c == "/")

    def _outside(self, candidate: Candidate, parts: Parts) -> Skip | None:
        scope = self._scope
        if candidate.roles & FILE_ROLES:
            if scope.asset_hosts:
                if matching_host(parts.host, scope.asset_hosts):
                    return None
            elif self._level == 4:
                return None
            elif trackers.is_tracker(parts) or trackers.is_player(parts):
                reason = "it works only with its own service, so it stays live; --asset-hosts can name it"
                return Skip(Rule.OTHER_HOST, reason)
            elif scope.external_assets:
                return None
        most = scope.external_depth
        if most is None and self._level > 1:
            most = candidate.external_depth if self._level == 4 else 1
        # A file's external depth is its page's, so the files of a saved outside page come with it.
        if most is None or candidate.external_depth == 0:
            flag = "--external-assets" if candidate.roles & FILE_ROLES else "--fetch-level 2"
            return Skip(Rule.OTHER_HOST, f"it is on another host; {flag} saves it")
        if candidate.external_depth > most:
            return Skip(Rule.EXTERNAL_DEPTH, f"it is more links outside the site than {most}")
        return None

    def _too_far(self, candidate: Candidate, parts: Parts) -> Skip | None:
        if self._scope.depth is not None and candidate.depth > self._scope.depth:
            return Skip(Rule.DEPTH, f"it is more links from the start than --depth {self._scope.depth}")
        if self._scope.trap_guard and not candidate.roles & FILE_ROLES and traps.repeats_itself(parts):
            return Skip(Rule.TRAP, "its address keeps growing by the same step")
        return None
