"""The forms of one page, each with its place in the source and in the tree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import turbohtml
from turbohtml import Element

from archiver.documents import form_fields, forms
from archiver.documents.form_kinds import FormKind, kind_of
from archiver.documents.html_scanner import Splice, Tag, closing_tag, scan
from archiver.documents.layouts import Layout
from archiver.model.site import Site
from archiver.regexes import regex
from archiver.urls import join, split

FORM_TAG = regex(r"<form[\s>]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class PageForm:
    """One form of a page."""

    kind: FormKind
    element: Element
    start: int
    end: int
    other_site: str | None = None  # its action, if that is not on this site and so still works
    tag: Tag | None = None  # None for a form that a script draws
    inside: list[Tag] = field(default_factory=list)
    controls: list[Element] = field(default_factory=list)
    traps: list[Element] = field(default_factory=list)
    fields: dict[Element, str] = field(
        default_factory=dict
    )  # those that a visitor fills in, with their names

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.fields.values()))


class FormPage:
    """A page that is parsed for its forms. Their places are in `text`, whose lines end in LF."""

    def __init__(self, markup: str, url: str, site: Site, layouts: Sequence[Layout]) -> None:
        self.text = markup.replace("\r\n", "\n")  # the parser's offsets count a CRLF as one character
        self.tree = turbohtml.parse(self.text, source_locations=True)
        self._url, self._site, self._layouts = url, site, layouts
        self.forms = sorted([*self._written_forms(), *self._scripted_forms()], key=lambda form: form.start)

    def selector(self, part: str) -> str:
        """One selector for a part of the layouts."""
        return ",".join(each for layout in self._layouts for each in getattr(layout, part)) or ":not(*)"

    def within(self, form: PageForm, selector: str) -> list[Element]:
        """The matching elements between a form's tags. A form around table rows has none in the tree."""
        return [each for each in self.tree.select(selector) if form.start < start_of(each) < form.end]

    def edited(self, element: Element, changes: dict[str, str | None]) -> Splice:
        start, end = _start_tag(element)
        return Tag(element.tag, self.text[start:end], start, end, is_xml=False).edited(changes)

    def _written_forms(self) -> Iterator[PageForm]:
        by_start = {
            start_of(each): each for each in self.tree.select("form, input, select, textarea, button")
        }
        out_of_sight, clutter = form_fields.concealed_ids(self.tree), self.selector("form_clutter")
        for tag, inside in forms.elements(self.text, list(scan(self.text)), "form"):
            if tag.start not in by_start:  # it is in a template
                continue
            controls = [by_start[each.start] for each in inside if each.start in by_start]
            fields = [
                each for each in controls if each.matches(form_fields.FIELDS) and not each.closest(clutter)
            ]
            traps = [each for each in fields if form_fields.is_trap(each, out_of_sight)]
            fields = [each for each in fields if each not in traps]
            # A honeypot is often called "email" or "password", so it must not decide the form's kind.
            unseen = set(map(start_of, traps))
            yield PageForm(
                kind=kind_of(tag, [each for each in inside if each.start not in unseen]),
                element=by_start[tag.start],
                start=tag.start,
                end=closing_tag(self.text, "form", tag.end)[1],
                other_site=self._other_site(tag.get("action").strip()),
                tag=tag,
                inside=inside,
                controls=controls,
                traps=traps,
                fields=dict(zip(fields, form_fields.sent_names(fields, self.tree), strict=True)),
            )

    def _scripted_forms(self) -> Iterator[PageForm]:
        for element in self.tree.select(self.selector("scripted_forms")):
            if not element.select_one("form"):
                yield PageForm(FormKind.CONTACT, element, *removal(element)[:2])

    def _other_site(self, action: str) -> str | None:
        if action.lower().startswith("mailto:"):
            return action
        url = join(self._url, action.partition("#")[0])
        hosts = {host.removeprefix("www.") for host in self._site.hosts}
        return url if url and split(url).host.removeprefix("www.") not in hosts else None


def may_have_forms(markup: str, layouts: Sequence[Layout]) -> bool:
    """A quick test, which spares most pages the parser."""
    classes = (selector.lstrip(".") for layout in layouts for selector in layout.scripted_forms)
    return bool(FORM_TAG.search(markup)) or any(name in markup for name in classes)


def start_of(element: Element) -> int:
    return _start_tag(element)[0]


def removal(element: Element) -> Splice:
    """Cut an element out. One that has no end tag keeps its content, as its end is in doubt."""
    start, end = _start_tag(element)
    location = element.source_location
    return start, location.end_tag.end_offset if location and location.end_tag else end, ""


def _start_tag(element: Element) -> tuple[int, int]:
    """An element that the parser added, such as a `tbody`, has an empty one at the top of the page."""
    location = element.source_location
    return (location.start_tag.start_offset, location.start_tag.end_offset) if location else (0, 0)
