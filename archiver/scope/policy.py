"""What becomes of a found URL: the scope's rules, the plugins, and the file that it will probably get."""

from typing import NamedTuple

from archiver import pathmap
from archiver.model.records import Cause, Role, State
from archiver.model.site import Site
from archiver.plugins.hooks import Decision, HookFailed, Hooks
from archiver.scope.rules import FETCHED_ROLES, PAGE_ROLES, Candidate, Rule, Scope, Skip


class UrlVerdict(NamedTuple):
    state: State  # PENDING if it is accepted
    rule: str | None = None
    reason: str | None = None


ACCEPTED = UrlVerdict(State.PENDING)


class UrlPolicy:
    """The scope's rules together with the plugins, which may overrule them."""

    def __init__(self, scope: Scope, hooks: Hooks, mapped_keys: tuple[str, ...]) -> None:
        self.scope = scope
        self._hooks = hooks
        self._mapped_keys = mapped_keys

    @property
    def site(self) -> Site:
        return self.scope.site

    def verdict(self, candidate: Candidate, page: str | None, cut: str | None = None) -> UrlVerdict:
        """Judge a URL found on `page`. `cut` is the trap guard's reason not to follow that page's links."""
        skip = self.scope.skip(candidate)
        if skip is None and cut:
            skip = Skip(Rule.TRAP, cut)
        if "check_link" in self._hooks and candidate.roles & FETCHED_ROLES:
            try:
                decision = self._hooks.check_link(candidate.url, page, skip and skip.rule.value)
            except HookFailed as failure:
                return UrlVerdict(State.FAILED, Cause.PLUGIN.value, str(failure))
            if decision is Decision.ACCEPT:
                skip = None
            elif decision is Decision.REFUSE:
                skip = Skip(Rule.PLUGIN, "a plugin's check_link refused it")
        skip = skip or self.scope.take_host(candidate.url)
        return UrlVerdict(State.SKIPPED, skip.rule.value, skip.reason) if skip else ACCEPTED

    def expected_link_target(self, url: str, roles: int) -> str:
        """Pages link here before the URL is fetched. They are written again if that turns out wrong."""
        return pathmap.expected_href(
            url,
            is_page_link=bool(roles & PAGE_ROLES),
            own_host=self.site.owns(url),
            mapped_keys=self._mapped_keys,
            keeps_name=bool(roles & Role.BESIDE.value),
        )
