"""The forms of an exported site: each posts to a service, becomes a note, is removed or is switched off."""

import codecs
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import webencodings  # type: ignore[import-untyped]

from archiver import documents, engines, limits
from archiver.documents import Document, forms
from archiver.documents.charset import encoding_of
from archiver.documents.form_kinds import FormKind
from archiver.documents.html_scanner import Splice, spliced
from archiver.documents.nesting import is_too_deep
from archiver.documents.page_forms import FormPage, PageForm, may_have_forms, removal
from archiver.documents.page_info import POSTING_FORM
from archiver.documents.posting_forms import posting, unneeded_scripts
from archiver.export.form_choices import FormChoice, Treatment
from archiver.export.redirect_rules import Tally
from archiver.model.site import Site

logger = logging.getLogger(__name__)

NOT_AVAILABLE = "This form is no longer available."
POSTED = (Treatment.POST, Treatment.NETLIFY)
NEED_SERVER = (FormKind.CONTACT, FormKind.COMMENT, FormKind.LOG_IN)
MAY_POST = re.compile(rb"""method\s*=\s*["']?post""", re.IGNORECASE)


class FormEditor:
    """The editor of one export's forms. It works on a page as it was saved, before the engines do."""

    def __init__(self, site: Site, choices: Sequence[FormChoice]) -> None:
        self._site, self._choices = site, choices
        self._unused = dict.fromkeys(choices)
        self._scripted, self._switched_off = Tally(), Tally()
        self.changed = 0  # forms that a choice applied to, counted on each of their pages

    def edited(self, document: Document, address: str) -> Document:
        """The page with its forms changed. `address` is its new one."""
        if not documents.is_page(document.media_type) or len(document.body) > limits.PARSED_BYTES:
            return document
        if not self._choices and not MAY_POST.search(document.body):
            return document
        markup = documents.decode(document)
        known = [engine for engine in engines.known() if engine.recognises(markup)]
        layouts = [engine.layout for engine in known]
        # With no choice to apply, only the forms of unknown software are left for this to switch off.
        has_work = (
            may_have_forms(markup, layouts) if self._choices else not known and POSTING_FORM.search(markup)
        )
        if not has_work or is_too_deep(markup):
            return document
        page = FormPage(markup, document.url, self._site, layouts)
        splices = list(self._splices(page, address, is_known=bool(known)))
        # Of two changes that start at one place the longer counts, as it takes out the whole element.
        splices.sort(key=lambda splice: (splice[0], splice[0] != splice[1], -splice[1]))
        return _with_text(document, spliced(page.text, splices)) if splices else document

    def notices(self) -> Iterator[str]:
        for choice in self._unused:
            what = (
                f"No form matches {choice.selector!r}"
                if choice.selector
                else "No contact form is left for it"
            )
            yield f"A --forms changed nothing. {what}; `archiver links --forms` lists the forms."
        if self._scripted.count:
            yield f"A script draws these pages' form, so it cannot post and is now a note: {self._scripted}."
        if self._switched_off.count:
            yield f"These pages' contact form is switched off; --forms makes it work: {self._switched_off}."
        if any(each.treatment is Treatment.NETLIFY and each not in self._unused for each in self._choices):
            yield "Enable form detection under Forms in Netlify before you deploy, or it takes no messages."

    def _splices(self, page: FormPage, address: str, *, is_known: bool) -> Iterator[Splice]:
        chosen = [(form, self._choice_for(form)) for form in page.forms]
        for form, choice in chosen:
            if choice:
                logger.debug("A %s form on %s gets the treatment %s", form.kind, address, choice.treatment)
                self._unused.pop(choice, None)
                self.changed += 1
                yield from self._treated(page, form, choice, address)
            elif form.other_site or form.tag is None:
                continue
            elif self._choices and form.kind is FormKind.COMMENT:
                yield _closed_comments(page, form)
            elif not is_known and form.kind in NEED_SERVER and form.tag.get("method").lower() == "post":
                if form.kind is FormKind.CONTACT:
                    self._switched_off.add(address)
                yield from forms.switched_off(form.tag, form.inside)
        if any(choice for _, choice in chosen):
            still_works = any(form.other_site and not choice for form, choice in chosen)
            yield from unneeded_scripts(page, with_captcha=not still_works)

    def _choice_for(self, form: PageForm) -> FormChoice | None:
        for choice in self._choices:
            if choice.selector and form.element.closest(choice.selector):
                return choice
        if form.kind is not FormKind.CONTACT or form.other_site:
            return None
        return next((choice for choice in self._choices if choice.selector is None), None)

    def _treated(self, page: FormPage, form: PageForm, choice: FormChoice, address: str) -> Iterator[Splice]:
        if choice.treatment in POSTED and form.tag:
            yield from posting(page, form, choice.value or None, address)
        elif choice.treatment in POSTED:
            self._scripted.add(address)
            yield form.start, form.end, forms.note(NOT_AVAILABLE)
        elif choice.treatment is Treatment.NOTE:
            yield form.start, form.end, forms.note(choice.value or NOT_AVAILABLE)
        else:
            yield form.start, form.end, ""


def _closed_comments(page: FormPage, form: PageForm) -> Splice:
    """The words in place of the form and its heading. Links to the box's id still arrive."""
    box = form.element.closest(page.selector("comment_boxes"))
    start, end, _ = removal(box) if box else (form.start, form.end, "")
    if box is None or end < form.end:
        return form.start, form.end, forms.note(forms.COMMENTS_CLOSED)
    opening = page.edited(box, {})[2]
    return start, end, f"{opening}{forms.note(forms.COMMENTS_CLOSED)}</{box.tag}>"


def _with_text(document: Document, text: str) -> Document:
    """The document with other text. It keeps its encoding if it can, as its links' queries use that."""
    changed = replace(document, body=webencodings.encode(text, encoding_of(document), "replace"))
    if documents.decode(changed) == text:
        return changed
    return replace(document, body=codecs.BOM_UTF8 + text.encode(errors="replace"))
