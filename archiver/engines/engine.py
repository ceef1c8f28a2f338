"""The interface of an engine."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import ClassVar

from archiver.documents import Document, forms
from archiver.documents.adapting import ScannedPage
from archiver.documents.html_scanner import Splice, Tag
from archiver.model.records import Installation, Reference
from archiver.model.site import Site
from archiver.scope.rules import Candidate, Rule, Skip
from archiver.settings import Settings
from archiver.urls import split


class Engine:
    """What is known of one piece of site software. A simple engine only fills in the table below."""

    name: ClassVar[str]  # stored in archives
    title: ClassVar[str]
    evidence: ClassVar[re.Pattern[str]]  # found in the markup of the pages that it makes
    # Its URLs that are not content, by kind. Each pattern is searched for in the path and query.
    endpoints: ClassVar[Mapping[str, re.Pattern[str]]] = {}
    alias_keys: ClassVar[tuple[str, ...]] = ()  # query keys that do not change the page
    sitemaps: ClassVar[tuple[str, ...]] = ()  # below its home, in the order in which to try them
    boilerplate: ClassVar[tuple[str, ...]] = ()  # classes of the elements that search should not index
    needs_server: ClassVar[tuple[str, ...]] = ()  # what stops working with the site, in its owner's words
    rule: ClassVar[Rule] = Rule.ENGINE

    def is_enabled(self, settings: Settings) -> bool:
        return True

    def recognises(self, markup: str) -> bool:
        return bool(self.evidence.search(markup))

    def installation(self, page: ScannedPage) -> Installation:
        """What a recognised page says about the software."""
        return Installation(self.name, f"{page.linker.origin}/")

    def endpoint(self, url: str) -> str | None:
        """The kind of endpoint that a URL is, if it is one."""
        target = split(url).target
        return next((kind for kind, pattern in self.endpoints.items() if pattern.search(target)), None)

    def is_named_by(self, include: str) -> bool:
        """Whether an --include pattern asks for endpoints."""
        return any(pattern.search(include.strip("*")) for pattern in self.endpoints.values())

    def skip(self, candidate: Candidate, settings: Settings, include: str | None) -> Skip | None:
        """Why a URL of the site is not fetched. `include` is the --include pattern that matches it."""
        kind = self.endpoint(candidate.url)
        if kind and not (include and self.is_named_by(include)):
            return Skip(self.rule, f"it is {self.title}'s {kind} machinery; an --include can name it")
        return None

    def with_aliases(self, site: Site, *, is_recognised: bool) -> Site:
        """The site, recording each alias under the URL of its page."""
        return replace(site, ignored_keys=site.ignored_keys + self.alias_keys) if is_recognised else site

    def with_role(self, reference: Reference, installation: Installation) -> Reference:
        """A reference, with the role that it has in this software's pages."""
        return reference

    def page_edits(self, page: ScannedPage, installation: Installation) -> Iterator[Splice]:
        """The changes to a recognised page. By default, links to endpoints lose their target."""
        return (tag.edited({"href": None}) for tag in page.tags if self.endpoint_linked(tag, page))

    def endpoint_linked(self, tag: Tag, page: ScannedPage) -> str | None:
        """The kind of endpoint that a tag links to. Another site's log-in page does not count."""
        url = page.target(tag) if tag.name == "a" else None
        return self.endpoint(url) if url and forms.is_on_site(url, page.linker) else None

    def is_locked(self, page: Document) -> bool:
        """Whether a page shows a password form in place of its content."""
        return False

    def is_listing(self, page: Document) -> bool:
        """Whether a page only repeats parts of others."""
        return False
