"""Deciding what a page may load, by the rules that the crawl follows, and fetching it."""

from collections.abc import Callable

from archiver import redirects
from archiver.model.outcome import Trail
from archiver.model.records import Reference, Response, Role, header
from archiver.model.site import Link
from archiver.plugins.hooks import HookFailed, Hooks
from archiver.processing.extract import detected
from archiver.render.cache import Cache
from archiver.render.model import Kind, Loaded, ResourceRequest
from archiver.scope.policy import ACCEPTED, UrlPolicy
from archiver.scope.rules import ENGINE_RULES, LOG_OUT, Candidate, Rule, Scope, Skip
from archiver.settings import Settings
from archiver.urls import split
from archiver.visit.visitor import FINAL_CAUSES

NEEDED_KINDS = (Kind.CODE, Kind.DATA)  # without these a page may stay empty
DEFAULT_RULES = (Rule.OTHER_HOST, Rule.ROBOTS, *ENGINE_RULES)  # they apply unless the user turns them off
MOST_HINTS = 5


class Loader:
    """The source of a tab's resources. It tells the user when a default rule keeps out code or data."""

    def __init__(
        self, settings: Settings, scope: Scope, hooks: Hooks, cache: Cache, notice: Callable[[str], None]
    ) -> None:
        self._scope, self._site, self._hooks = scope, scope.site, hooks
        self._cache, self._notice = cache, notice
        self._policy = UrlPolicy(scope, hooks, settings.filters.query_mapped_keys)
        self._users_headers = {line.partition(":")[0].strip().lower() for line in settings.access.header}
        if settings.access.auth:
            self._users_headers.add("authorization")
        # By page and by the URL that its tab will ask for next: the redirects on the way that set cookies.
        self._redirects: dict[tuple[str, str], tuple[str, ...]] = {}
        self._hinted: set[tuple[str | None, str]] = set()

    async def load(self, resource: ResourceRequest) -> Loaded:
        link = None
        try:
            link = self._link(resource)
            return await self._load(resource, link) if link else Loaded()
        except HookFailed as failure:
            return Loaded(link, failure=str(failure))

    def _link(self, resource: ResourceRequest) -> Link | None:
        named = Reference(resource.url, Role.FRAME if resource.kind is Kind.FRAME else Role.ASSET)
        reference = detected(named, resource.page, self._hooks) if "link_detected" in self._hooks else named
        if reference is None:
            return None
        # The scope allows any asset, so a script's call to a log-out URL has to be refused here.
        is_log_out = resource.kind is Kind.DATA and LOG_OUT.search(split(resource.url).target)
        if is_log_out and self._scope.is_logged_in:
            return None
        return self._site.link(reference.url, reference.role.value)

    async def _load(self, resource: ResourceRequest, link: Link) -> Loaded:
        steps_outside = 0
        if not self._scope.is_inside(link.url):
            steps_outside = (not self._scope.is_inside(resource.page)) + (resource.kind is Kind.FRAME)
        verdict = self._policy.verdict(Candidate(link.url, link.roles, 0, steps_outside), resource.page)
        if verdict is not ACCEPTED:
            self._hint(resource, verdict.rule, verdict.reason)
            return Loaded(link, rule=verdict.rule, reason=verdict.reason)
        if resource.kind is Kind.MEDIA:
            return Loaded(link)
        url = self._site.request_url(link.url, link.written)
        headers = tuple(pair for pair in resource.headers if pair[0].lower() not in self._users_headers)
        hops = self._redirects.pop((resource.page, url), ())
        referrer = resource.referrer or self._site.request_url(resource.page)
        trail = Trail(referrer, resource.cookies_from, hops, is_linked=not hops)
        response = await self._cache.load(url, headers, link.roles, trail)
        if isinstance(response, Response):
            loaded = _loaded(link, response)
            hops += (url,) if loaded.sets_cookie_at else ()
            if hops and (target := redirects.target_of(url, response.location)):
                onward = self._site.link(target[0], link.roles)
                self._redirects[resource.page, self._site.request_url(onward.url, onward.written)] = hops
            return loaded
        if isinstance(response, Skip):
            self._hint(resource, response.rule, response.reason)
            return Loaded(link, rule=response.rule, reason=response.reason)
        return Loaded(link, failure="" if response.cause in FINAL_CAUSES else response.message)

    def _hint(self, resource: ResourceRequest, rule: str | None, reason: str | None) -> None:
        subject = (rule, split(resource.url).host)
        is_news = subject not in self._hinted and len(self._hinted) < MOST_HINTS
        if resource.kind in NEEDED_KINDS and rule in DEFAULT_RULES and is_news:
            self._hinted.add(subject)
            self._notice(f"{resource.page} was rendered without {resource.url}: {reason}.")


def _loaded(link: Link, response: Response) -> Loaded:
    body = b""
    if response.body:
        body = response.body.read()
        response.body.discard()
    headers = tuple(pair for pair in response.headers if pair[0].lower() != "location")
    if response.location:
        headers += (("Location", response.location),)
    sets_cookie = header(headers, "set-cookie") is not None
    return Loaded(link, response.status, headers, body, sets_cookie_at=response.url if sets_cookie else None)
