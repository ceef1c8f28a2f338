"""Deciding what a page may load, by the rules that the crawl follows, and fetching it."""

from collections.abc import Callable

from archiver.model.records import Failure, Headers, Reference, Response, Role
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
UNASKED_RULES = (Rule.OTHER_HOST, Rule.ROBOTS, *ENGINE_RULES)  # they refuse without the user's saying so
MOST_HINTS = 5


class Loader:
    def __init__(
        self, settings: Settings, scope: Scope, hooks: Hooks, cache: Cache, notice: Callable[[str], None]
    ) -> None:
        self._scope, self._site, self._hooks = scope, scope.site, hooks
        self._cache, self._notice = cache, notice
        self._policy = UrlPolicy(scope, hooks, settings.filters.query_mapped_keys)
        self._users_headers = {line.partition(":")[0].strip().lower() for line in settings.access.header}
        if settings.access.auth:
            self._users_headers.add("authorization")
        self._hinted: set[tuple[str | None, str]] = set()

    async def load(self, resource: ResourceRequest) -> Loaded:
        link = None
        try:
            link = self._link(resource)
            return await self._load(resource, link) if link else Loaded()
        except HookFailed as failure:
            return Loaded(link, failure=str(failure))

    def _link(self, resource: ResourceRequest) -> Link | None:
        reference: Reference | None = Reference(
            resource.url, Role.FRAME if resource.kind is Kind.FRAME else Role.ASSET
        )
        if reference and "link_detected" in self._hooks:
            reference = detected(reference, resource.page, self._hooks)
        if reference is None:
            return None
        # The scope lets any asset pass, and a script's call would count as one.
        if (
            resource.kind is Kind.DATA
            and self._scope.is_logged_in
            and LOG_OUT.search(split(resource.url).target)
        ):
            return None
        return self._site.link(reference.url, reference.role.value)

    async def _load(self, resource: ResourceRequest, link: Link) -> Loaded:
        steps_outside = 0
        if not self._scope.is_inside(link.url):
            steps_outside = (not self._scope.is_inside(resource.page)) + (resource.kind is Kind.FRAME)
        verdict = self._policy.verdict(Candidate(link.url, link.roles, 0, steps_outside), resource.page)
        if verdict is not ACCEPTED:
            self._hint(resource, verdict.rule, verdict.reason)
            return Loaded(link)
        if resource.kind is Kind.MEDIA:
            return Loaded(link)
        url = self._site.request_url(link.url, link.written)
        answer = await self._cache.load(url, self._headers(resource))
        if isinstance(answer, Response):
            return _loaded(link, answer)
        if isinstance(answer, Skip):
            self._hint(resource, answer.rule, answer.reason)
        may_pass = isinstance(answer, Failure) and answer.cause not in FINAL_CAUSES
        return Loaded(link, failure=answer.message if isinstance(answer, Failure) and may_pass else "")

    def _headers(self, resource: ResourceRequest) -> Headers:
        return tuple(pair for pair in resource.headers if pair[0].lower() not in self._users_headers)

    def _hint(self, resource: ResourceRequest, rule: str | None, reason: str | None) -> None:
        subject = (rule, split(resource.url).host)
        is_news = subject not in self._hinted and len(self._hinted) < MOST_HINTS
        if resource.kind in NEEDED_KINDS and rule in UNASKED_RULES and is_news:
            self._hinted.add(subject)
            self._notice(f"{resource.page} was rendered without {resource.url}: {reason}.")


def _loaded(link: Link, answer: Response) -> Loaded:
    body = b""
    if answer.body:
        body = answer.body.read()
        answer.body.discard()
    headers = tuple(pair for pair in answer.headers if pair[0].lower() != "location")
    if answer.location:
        headers += (("Location", answer.location),)
    return Loaded(link, answer.status, headers, body)
