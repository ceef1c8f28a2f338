"""Letting the engines that recognise a page edit it, and sending search forms to the copy's search page."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from archiver.documents import forms
from archiver.documents.html_scanner import Splice, Tag, scan, spliced
from archiver.documents.linker import Linker
from archiver.documents.scriptless import Scriptless
from archiver.model.records import Installation, Reference


class ScannedPage(NamedTuple):
    """A page's source, its tags, and the linker that resolves its URLs."""

    text: str
    tags: list[Tag]
    linker: Linker

    def target(self, tag: Tag) -> str | None:
        """The absolute URL in a tag's href."""
        address = tag.get("href").partition("#")[0]
        return self.linker.resolve(address) if address else None


class PageEngine(Protocol):
    """The part of `archiver.engines.engine.Engine` that pages need."""

    def recognises(self, markup: str) -> bool: ...
    def installation(self, page: ScannedPage) -> Installation: ...
    def endpoint(self, url: str) -> str | None: ...
    def with_role(self, reference: Reference, installation: Installation) -> Reference: ...
    def page_edits(self, page: ScannedPage, installation: Installation) -> Iterable[Splice]: ...


@dataclass(frozen=True, slots=True)
class Edits:
    """Changes to a page besides its references."""

    engines: tuple[PageEngine, ...] = ()  # those that recognise the page take out what needs a server
    remove: tuple[str, ...] = ()  # CSS selectors
    banner: str | None = None  # plain text
    search_action: str | None = None  # where search forms submit, instead of being switched off
    head_html: str = ""
    scriptless: Scriptless | None = None


Recognised = list[tuple[PageEngine, Installation]]


def adapted(
    text: str, linker: Linker, engines: Sequence[PageEngine], search_action: str | None
) -> tuple[str, Recognised]:
    """The page as it should be in a copy, and what it says about each of the engines that recognise it."""
    page = ScannedPage(text, list(scan(text)), linker)
    recognised = [(engine, engine.installation(page)) for engine in engines]
    form_edits = list(_form_edits(page, engines, search_action))
    taken = {start for start, _, _ in form_edits}
    edits = (edit for engine, installation in recognised for edit in engine.page_edits(page, installation))
    return spliced(text, sorted([*form_edits, *(edit for edit in edits if edit[0] not in taken)])), recognised


def _form_edits(
    page: ScannedPage, engines: Sequence[PageEngine], search_action: str | None
) -> Iterator[Splice]:
    for form, inside in forms.elements(page.text, page.tags, "form"):
        action = page.linker.resolve(form.get("action").partition("#")[0]) or page.linker.base
        if any(e.endpoint(action) for e in engines) or forms.needs_server(form, inside, action, page.linker):
            if search_action and (field := forms.search_field(form, inside)):
                yield from forms.searching_at(search_action, form, field, inside)
            elif engines:
                yield from forms.switched_off(form, inside)
