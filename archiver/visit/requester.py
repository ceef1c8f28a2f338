"""One request of a visit, subject to robots.txt, the plugins and the type filters."""

import asyncio
import logging
from dataclasses import replace
from typing import Protocol
from weakref import WeakValueDictionary

from archiver import documents
from archiver.fetch.attempt import WantsBody
from archiver.fetch.browser_headers import browser_headers, with_edits
from archiver.fetch.robots_cache import RobotsRules
from archiver.mediatypes import SkippedTypes
from archiver.model.outcome import QueuedUrl
from archiver.model.records import Failure, Headers, Request, Response, Role, header
from archiver.plugins.hooks import Decision, Hooks
from archiver.scope.rules import Rule, Skip
from archiver.settings import Settings
from archiver.urls import split

logger = logging.getLogger(__name__)
FetchResult = Response | Failure | Skip
REFUSALS = (401, 403)
LINK_ROLES = int(Role.LINK | Role.PAGE_GUESS)
OPENED_ROLES = LINK_ROLES | int(Role.FRAME)
# jQuery adds this to its requests. Without it, some servers give one of these statuses.
FROM_A_SCRIPT = (("X-Requested-With", "XMLHttpRequest"),)
ONLY_FOR_SCRIPTS = (400, 403, 404, 405, 406)


class FetcherProtocol(Protocol):
    """What a visit needs of a fetcher. A cluster's worker has its own kind."""

    @property
    def cookie_changes(self) -> int: ...

    async def count_cookies_set_aside(self, url: str) -> int | None: ...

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
        self._asking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def fetch(self, queued: QueuedUrl, url: str, script_headers: Headers | None = None) -> FetchResult:
        """A tab gives the `script_headers` that its page set, and gets its body even in a dry run."""
        trail = queued.trail
        cookies_from = () if trail.is_linked else await self._with_cookies(trail.redirects)
        response = await self._fetch(queued, url, script_headers, cookies_from)
        if not isinstance(response, Response):
            return response
        # A page that was saved at the end of a gate's redirects still needs their cookies.
        is_turned_away = response.status in REFUSALS or response.location is not None
        sources = trail.redirects if queued.copy and is_turned_away else ()
        if response.status in REFUSALS and not _is_only_a_link(queued):
            sources = (*trail.loaders, *trail.redirects)
        if sources and set(more := await self._with_cookies(sources)) - set(cookies_from):
            logger.debug("Asking for %s again with the cookies on the way to it", split(url).path)
            response = await self._fetch(queued, url, script_headers, more)
        is_foreign = trail.referrer and split(trail.referrer).host != split(url).host
        if isinstance(response, Response) and response.status == 403 and is_foreign:
            # A page can tell browsers to send no Referer, and must if its pictures' host refuses one.
            unreferred = replace(queued, trail=trail._replace(referrer=None))
            return await self._fetch(unreferred, url, script_headers, cookies_from)
        if script_headers is None and not is_foreign and self._may_be_only_for_scripts(queued, response):
            return await self._fetch(queued, url, FROM_A_SCRIPT, cookies_from)
        return response

    def _may_be_only_for_scripts(self, queued: QueuedUrl, response: FetchResult) -> bool:
        is_refused = isinstance(response, Response) and response.status in ONLY_FOR_SCRIPTS
        is_only_inserted = queued.roles & Role.INSERTED.value and not queued.roles & OPENED_ROLES
        return bool(is_refused and is_only_inserted) and not self._settings.source.is_recorded

    async def _with_cookies(self, urls: tuple[str, ...]) -> tuple[str, ...]:
        """The URLs that have cookies set aside. One that only an earlier run fetched is asked for again."""
        found: tuple[str, ...] = ()
        for url in urls:
            async with self._asking.setdefault(url, asyncio.Lock()):
                if await self._fetcher.count_cookies_set_aside(url) is None:
                    request = Request(
                        url, default_headers=browser_headers(url, None, is_link=True), cookies_from=found
                    )
                    if isinstance(allowed := await self._allowed(request), Request):
                        await self._fetcher.fetch(allowed, lambda status, headers: False)
            if await self._fetcher.count_cookies_set_aside(url):
                found += (url,)
        return found

    async def _allowed(self, request: Request) -> Request | Failure | Skip:
        """The request as the plugins leave it, if they and robots.txt let it go."""
        allowed = await self._robots.allows(request.url)
        if isinstance(allowed, Failure):
            return allowed
        if not allowed:
            return Skip(Rule.ROBOTS, "robots.txt forbids it; --no-robots is for your own site")
        if "send_header" not in self._hooks:
            return request
        headers = dict((*request.default_headers, *request.headers))
        if not self._hooks.send_header(request.url, headers):
            return Skip(Rule.PLUGIN, "a plugin's send_header refused it")
        return with_edits(request, headers)

    async def _fetch(
        self, queued: QueuedUrl, url: str, script_headers: Headers | None, cookies_from: tuple[str, ...]
    ) -> FetchResult:
        copy = queued.copy if queued.copy and queued.copy.is_current else None
        sizes = [size for size in (self._settings.limits.max_file_size, queued.max_size) if size is not None]
        request = Request(
            url,
            script_headers or (),
            etag=copy.etag if copy else None,
            last_modified=copy.last_modified if copy else None,
            max_size=min(sizes, default=None),
            is_health_check=queued.is_health_check,
            default_headers=browser_headers(
                url, queued.trail.referrer, is_link=bool(queued.roles & OPENED_ROLES)
            ),
            cookies_from=cookies_from,
            tokens_from=() if _is_only_a_link(queued) else queued.trail.loaders,
        )
        allowed = await self._allowed(request)
        if not isinstance(allowed, Request):
            return allowed
        skip: Skip | None = None

        def wants_body(status: int, headers: Headers) -> bool:
            nonlocal skip
            skip = self._skip_for(url, status, headers)
            return not skip and (script_headers is not None or not self._is_only_listed(status, headers))

        response = await self._fetcher.fetch(allowed, wants_body)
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


def _is_only_a_link(queued: QueuedUrl) -> bool:
    """Whether the URL is a page in its own right, and so owes nothing to the page that links to it."""
    return bool(queued.roles & LINK_ROLES) and not queued.roles & Role.ASSET.value


def declared_type(headers: Headers) -> str:
    return (header(headers, "content-type") or "").partition(";")[0].strip().lower()
