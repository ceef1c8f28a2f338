"""Each distinct form of the site, with its pages."""

import json
import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from archiver import documents, engines, limits
from archiver.documents.nesting import is_too_deep
from archiver.documents.page_forms import FormPage, PageForm, may_have_forms
from archiver.model.outcome import Capture
from archiver.model.site import Site
from archiver.offline.page_text import read_each
from archiver.processing.rewrite import stored_document
from archiver.store.folder import open_for_reading
from archiver.store.pages import saved_pages

PLAIN_NAME = re.compile(r"[a-zA-Z][\w-]*", re.ASCII)


@dataclass(frozen=True, slots=True)
class Form:
    """A form, and the saved pages that have it."""

    kind: str  # contact, comment, search, log-in, cart or other
    selector: str  # for `export site --forms`
    fields: tuple[str, ...]  # the names under which they would be sent
    other_site: str | None  # where it submits, if that is not the archived site
    is_drawn_by_script: bool
    pages: tuple[str, ...]


class Identity(NamedTuple):
    """What is the same wherever one form appears. Ids and actions differ from page to page."""

    kind: str
    fields: tuple[str, ...]
    other_site: str | None
    is_drawn_by_script: bool


def site_forms(folder: Path) -> tuple[Form, ...]:
    """The forms by kind, and of one kind the commonest first."""
    pages: dict[Identity, dict[str, None]] = {}
    common: dict[Identity, list[str]] = {}
    seen: set[tuple[str, Identity]] = set()
    with open_for_reading(folder) as store:
        if (site := store.metadata.site) is None:
            return ()
        urls = {page.id: page.url for page in saved_pages(store)}
        with closing(read_each(store, urls, partial(_forms_of, site=site))) as found:
            for key, forms in found:
                for identity, selectors in forms:
                    pages.setdefault(identity, {})[urls[key]] = None
                    common[identity] = [each for each in common.get(identity, selectors) if each in selectors]
                    seen.update((selector, identity) for selector in selectors)
    users = Counter(selector for selector, _ in seen)
    listed = (
        Form(
            selector=min(common[identity], key=users.__getitem__, default="form"),
            pages=tuple(sorted(found_on)),
            **identity._asdict(),
        )
        for identity, found_on in pages.items()
    )
    return tuple(sorted(listed, key=lambda form: (form.kind != "contact", form.kind, -len(form.pages))))


def _forms_of(capture: Capture, site: Site) -> list[tuple[Identity, list[str]]]:
    document = stored_document(capture)
    markup = documents.decode(document) if len(document.body) <= limits.PARSED_BYTES else ""
    layouts = [engine.layout for engine in engines.known() if engine.recognises(markup)]
    if not may_have_forms(markup, layouts) or is_too_deep(markup):
        return []
    return [
        (Identity(form.kind.value, form.names, form.other_site, form.tag is None), _selectors(form))
        for form in FormPage(markup, capture.url, site, layouts).forms
    ]


def _selectors(form: PageForm) -> list[str]:
    """Selectors that match the form, the shortest kinds first."""
    element = form.element
    own_id, classes = element.attr("id") or "", (element.attr("class") or "").split()
    names = dict.fromkeys(filter(None, (field.attr("name") for field in form.fields)))
    with_field = [f":has([name={_quoted(name)}])" for name in names]
    return [
        *([f"#{own_id}"] if PLAIN_NAME.fullmatch(own_id) else []),
        *(f"{element.tag}.{name}" for name in classes if PLAIN_NAME.fullmatch(name)),
        *(f"form[{name}={_quoted(value)}]" for name in ("name", "action") if (value := element.attr(name))),
        *(f"form{each}" for each in with_field),
        *([f"form{''.join(with_field)}"] if len(with_field) > 1 else []),
    ]


def _quoted(value: str) -> str:
    return json.dumps(" ".join(value.splitlines()), ensure_ascii=False)
