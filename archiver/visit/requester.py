"""One request of a visit, subject to robots.txt, the plugins and the type filters."""

from typing import Protocol

from archiver import documents
from archiver.fetch.attempt import WantsBody
from archiver.fetch.robots_cache import RobotsRules
from archiver.mediatypes import SkippedTypes
from archiver.model.outcome import QueuedUrl
from archiver.model.records import Failure, Headers, Request, Response, header
from archiver.plugins.hooks import Decision, Hooks
from archiver.scope.rules import Rule, Skip
from archiver.settings import Settings

FetchResult = Response | Failure | Skip


class FetcherProtocol(Protocol):
    """What a visit needs of a fetcher. A cluster's worker has its own kind."""

    @property
    def cookie_changes(self) -> int: ...

    async def fetch(self, request: Request, wants_body: WantsBody | None = None) -> Response | Failure: ...


class RequesterProtocol(Protocol):
    """What a visit needs of a requester. The renderer's cache is one too."""

    async def fetch(self, queued: QueuedUrl, url: str) -> FetchResult: ...


class Requester:
    """The maker of requests for visits and tabs. It skips what robots.txt, a plugin or a filter refuses."""

    def __init__(
        self, settings: Settings, fetcher: FetcherProtocol, robots: RobotsRules, hooks: Hooks
    ) -> None:
        self._settings, self._fetcher, self._robots, self._hooks = settings, fetcher, robots, hooks
        self._skipped_types = SkippedTypes(settings.filters.skip_types)

    async def fetch(self, queued: QueuedUrl, url: str, browser_headers: Headers | None = None) -> FetchResult:
        """A browser gives its `browser_headers`, and gets its body even in a dry run."""
        allowed = await self._robots.allows(url)
        if isinstance(allowed, Failure):
            return allowed
        if not allowed:
            return Skip(Rule.ROBOTS, "robots.txt forbids it; --no-robots is for your own site")
        headers = dict(browser_headers or ())
        if "send_header" in self._hooks and not self._hooks.send_header(url, headers):
            return Skip(Rule.PLUGIN, "a plugin's send_header refused it")
        copy = queued.copy if queued.copy and queued.copy.is_current else None
        sizes = [size for size in (self._settings.limits.max_file_size, queued.max_size) if size is not None]
        request = Request(
            url,
            tuple(headers.items()),
            etag=copy.etag if copy else None,
            last_modified=copy.last_modified if copy else None,
            max_size=min(sizes, default=None),
            is_health_check=queued.is_health_check,
        )
        skip: Skip | None = None

        def wants_body(status: int, headers: Headers) -> bool:
            nonlocal skip
            skip = self._skip_for(url, status, headers)
            return not skip and (browser_headers is not None or not self._is_only_listed(status, headers))

        response = await self._fetcher.fetch(request, wants_body)
        return skip or response

    def _skip_for(self, url: str, status: int, headers: Headers) -> Skip | None:
        if "receive_header" in self._hooks:
            named = {name.lower(): value for name, value in headers}
            if self._hooks.decide("receive_header", url=url, status=status, headers=named) is Decision.REFUSE:
                return Skip(Rule.PLUGIN, "a plugin's receive_header refused it")
        is_filtered = status < 300 and self._settings.filters.skip_types
        if is_filtered and (name := self._skipped_types.match_type(declared_type(headers))):
            return Skip(Rule.SKIP_TYPES, f"its type matches --skip-types {name}")
        return None

    def _is_only_listed(self, status: int, headers: Headers) -> bool:
        """Whether this is a dry run and the body can hold no links, so that it need not be read."""
        if not self._settings.update.dry_run or status >= 300:
            return False
        kind = declared_type(headers)
        return bool(kind) and not kind.startswith("text/") and not documents.is_document(kind)


def declared_type(headers: Headers) -> str:
    return (header(headers, "content-type") or "").partition(";")[0].strip().lower()
