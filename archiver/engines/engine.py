"""The interface of an engine."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import ClassVar, NamedTuple

from archiver.documents import Document
from archiver.documents.adapting import ScannedPage
from archiver.documents.html_scanner import Splice, Tag
from archiver.documents.layouts import Layout
from archiver.engines import edits
from archiver.engines.change_lists import ChangeList, ChangePage
from archiver.engines.unlinked import UnlinkedAddresses
from archiver.model.records import Headers, Installation, Reference
from archiver.model.site import Site
from archiver.regexes import regex
from archiver.scope.patterns import example_urls
from archiver.scope.rules import Candidate, Rule, Skip
from archiver.settings import Settings
from archiver.urls import split

LONGEST_HEAD = 32_768
BODY_TAG_LENGTH = 300
STYLE_RULES = regex(r"(<style\b[^<>]*+>)[^<]++")
# Kinds of endpoint that an --include has to name themselves. Their URLs often quote another page's address.
JOB, LOG_IN = "job runner", "log-in"


def generator(name: str) -> str:
    """A pattern for the tag in which a page names the software that made it."""
    return rf"""<meta\b(?=[^<>]*\bname=["']?[gG]enerator\b)[^<>]*\bcontent=["']?{name}"""


def patterns(by_kind: Mapping[str, str]) -> dict[str, re.Pattern[str]]:
    return {kind: regex(pattern) for kind, pattern in by_kind.items()}


class UploadPage(NamedTuple):
    """One page of the software's list of uploaded files."""

    files: tuple[str, ...]
    is_last: bool


@lru_cache(maxsize=1)  # each engine asks for it in turn
def head_of(markup: str) -> str:
    """The start of a page, as far as its body's tag. Its styles' rules, often most of it, are left out."""
    body = markup.find("<body", 0, LONGEST_HEAD)
    return STYLE_RULES.sub(r"\1", markup[: body + BODY_TAG_LENGTH if body >= 0 else LONGEST_HEAD])


class Engine:
    """What is known of one piece of site software. A simple engine only fills in the table below."""

    name: ClassVar[str]  # stored in archives
    title: ClassVar[str]
    hints: ClassVar[tuple[str, ...]]  # plain text, one of which is in any page that has the evidence
    evidence: ClassVar[re.Pattern[str]]  # found in the head or the body tag of the pages that it makes
    # Its URLs that are not content, by kind. Each pattern is searched for in the path and query.
    endpoints: ClassVar[Mapping[str, re.Pattern[str]]] = {}
    has_unique_endpoints: ClassVar[bool] = False  # no other software has such URLs
    alias_keys: ClassVar[tuple[str, ...]] = ()  # query keys that do not change the page
    # A post's own URL, whose group is its number, and what precedes that number in the post's id.
    permalink: ClassVar[tuple[re.Pattern[str], str] | None] = None
    sitemaps: ClassVar[tuple[str, ...]] = ()  # below its home, in the order in which to try them
    upload_lists: ClassVar[tuple[str, ...]] = ()  # likewise; a page's number is appended to each
    change_indexes: ClassVar[tuple[str, ...]] = ()  # likewise; where it names its lists of changes
    unlinked_addresses: ClassVar[UnlinkedAddresses | None] = None  # which an export gives rules
    boilerplate: ClassVar[tuple[str, ...]] = ()  # classes of the elements that search should not index
    layout: ClassVar[Layout] = Layout()  # where its pages keep their content, title, date and so on
    has_server: ClassVar[bool] = True  # False if scripts handle its forms, which are then left on
    has_router: ClassVar[bool] = False  # its scripts ruin a page that is not at its own path
    needs_server: ClassVar[tuple[str, ...]] = ()  # what stops working with the site, in its owner's words
    form_actions: ClassVar[tuple[str, ...]] = ()  # found in the actions of the forms for those things
    rule: ClassVar[Rule] = Rule.ENGINE

    def is_enabled(self, settings: Settings) -> bool:
        return settings.site.engines

    def recognises(self, markup: str) -> bool:
        """Every page is offered to every engine, so this looks only at the head, and for plain text first."""
        head = head_of(markup)
        return any(map(head.__contains__, self.hints)) and bool(self.evidence.search(head))

    def installation(self, page: ScannedPage) -> Installation:
        """What a recognised page says about the software."""
        return Installation(self.name, f"{page.linker.origin}/", mentions=tuple(self.unlinked_files(page)))

    def unlinked_files(self, page: ScannedPage) -> Iterator[Reference]:
        """What a reader needs though the page does not name it, such as files that its scripts load late."""
        return iter(())

    def read_upload_page(self, body: bytes, headers: Headers, url: str, number: int) -> UploadPage | None:
        """A page of one of its `upload_lists`, or None if the response is something else."""
        return None

    def read_change_index(self, body: bytes, url: str, since: float) -> tuple[ChangeList, ...] | None:
        """The lists of changes after `since` that one of its `change_indexes` names, if it is one."""
        return None

    def read_change_page(self, body: bytes, headers: Headers, url: str, number: int) -> ChangePage | None:
        """A page of a list of changes, or None if the response is something else."""
        return None

    def kind_of(self, page: Document) -> str | None:
        """The kind of the list of changes that tells of a page."""
        return None

    def endpoint(self, url: str) -> str | None:
        """The kind of endpoint that a URL is, if it is one."""
        target = split(url).target
        return next((kind for kind, pattern in self.endpoints.items() if pattern.search(target)), None)

    def is_named_by(self, include: str) -> bool:
        """Whether an --include pattern asks for endpoints."""
        return any(map(self.endpoint, example_urls(include)))

    def gives_way_to(self, include: str, kind: str) -> bool:
        """Whether an endpoint that an --include pattern matches is fetched after all."""
        if kind in (JOB, LOG_IN):
            return kind in map(self.endpoint, example_urls(include))
        return self.is_named_by(include)

    def skip(self, candidate: Candidate, settings: Settings, include: str | None) -> Skip | None:
        """Why a URL of the site is not fetched. `include` is the --include pattern that matches it."""
        kind = self.endpoint(candidate.url)
        if kind and not (include and self.gives_way_to(include, kind)):
            return Skip(self.rule, f"it is {self.title}'s {kind} machinery; an --include can name it")
        return None

    def with_aliases(self, site: Site) -> Site:
        """The site, recording each alias under the URL of its page. It applies to every site."""
        return site

    def with_role(self, reference: Reference, installation: Installation) -> Reference:
        """A reference, with the role that it has in this software's pages."""
        return reference

    def page_edits(self, page: ScannedPage, installation: Installation) -> Iterator[Splice]:
        """The changes to a recognised page. Of two changes to one tag, the first counts."""
        for tag, href in self.aliases(page):
            yield from edits.folded(page, tag, href)
        for tag, url in page.links():
            if self.endpoint(url):
                yield from edits.unlinked(page, tag, url)
        yield from edits.without_files(page, lambda url: self.endpoint(url) == JOB)

    def aliases(self, page: ScannedPage) -> Iterator[tuple[Tag, str]]:
        """Each link that leads to a page by a second address, with the href to give it instead."""
        if self.permalink:
            yield from edits.posts_on_page(page, *self.permalink, self.endpoint)
        for tag, url in page.links() if self.alias_keys else ():
            plain = edits.without_keys(url, self.alias_keys)
            if plain != url and not self.endpoint(url):
                yield tag, plain

    def is_locked(self, page: Document) -> bool:
        """Whether a page shows a password form in place of its content."""
        return False

    def is_listing(self, page: Document) -> bool:
        """Whether a page only repeats parts of others."""
        return False
