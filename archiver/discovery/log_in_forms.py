"""Finding the places where the copy has a log-in form in place of a page."""

import re
from collections.abc import Collection, Iterable
from functools import cache

from archiver import documents
from archiver.discovery.saved_pages import saved_document
from archiver.documents import Document
from archiver.documents.log_in_pages import (
    has_log_out_link,
    is_log_in_address,
    is_log_in_page,
    is_meant_for_a_form,
)
from archiver.model.records import Role
from archiver.regexes import regex
from archiver.scope import rules
from archiver.store import answers, versions
from archiver.store.answers import Answer
from archiver.store.metadata import Key
from archiver.store.runs import Run
from archiver.store.store import Store
from archiver.urls import split

# A search of the bytes spares most pages a parse.
PASSWORD = regex(rb"password", re.IGNORECASE)
LOG_OUT = regex(rb"(?:log|sign)[-_]?out", re.IGNORECASE)
CHANGES_SAMPLED = 25


class LogInForms:
    """The forms among what was saved since a log-in was last found to be sound, and those accepted then."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.judged_to: int = store.metadata.get(Key.LOG_IN_JUDGED_TO, 0)
        self.accepted = frozenset[str](store.metadata.get(Key.LOG_IN_FORMS, ()))
        self._is_form = cache(self._reads_as_form)

    def find(self) -> list[Answer]:
        """The URLs that show a form or redirect to one. The site's own log-in page is not among them."""
        store, found, own = self._store, [], set()
        for redirect in answers.temporary_redirects(store, self.judged_to, self.accepted):
            chain = store.frontier.chain(redirect.url)
            end = store.frontier.find(chain.end) if chain.end else None
            if end is None or is_meant_for_a_form(redirect.url):
                continue
            ends_at_form = self._is_form(end.copy.id) if end.copy else is_log_in_address(end.url)
            # Sites send all sorts of addresses to their front page, which may have a log-in box.
            if ends_at_form and end.url != store.metadata.get(Key.ENTRY):
                found.append(redirect)
                own.add(end.url)
        return found + [
            page
            for page in answers.pages(store, self.judged_to, self.accepted)
            if page.url not in own and not is_meant_for_a_form(page.url) and self._is_form(page.capture_id)
        ]

    def may_be_the_log_in_page(self, found: Collection[Answer]) -> bool:
        """Whether this is a lone form that links to no other log-in page, such as one at /my-account/."""
        page = self._document(next(iter(found)).capture_id) if len(found) == 1 else None
        links = (each for each in documents.read(page).references if each.role & Role.LINK) if page else ()
        return page is not None and not any(is_log_in_address(each.url) for each in links)

    def last_members_page(self) -> Answer | None:
        """The newest saved page that offers to log out, and so was shown to a member."""
        for answer in answers.standing_pages(self._store):
            if rules.LOG_OUT.search(split(answer.url).target):
                continue  # a run without cookies saved it, and to ask for it now would log this one out
            page = self._document(answer.capture_id)
            if page and LOG_OUT.search(page.body) and has_log_out_link(page):
                return answer
        return None

    def accept(self, found: Iterable[Answer]) -> None:
        with self._store.db.transaction():
            self._store.metadata.set(Key.LOG_IN_JUDGED_TO, answers.last_capture(self._store))
            self._store.metadata.set(Key.LOG_IN_FORMS, {answer.url for answer in found})

    def were_replaced_in(self, run: Run) -> bool:
        """Whether the run has put pages in place of forms, to judge by its last changes."""
        changes = versions.replaced_in(self._store.db, run.id, CHANGES_SAMPLED)
        return any(self._is_form(old.id) and not self._is_form(new.id) for old, new in changes)

    def _document(self, capture_id: int) -> Document | None:
        page = saved_document(self._store, capture_id) if self._has_body(capture_id) else None
        return page if page and documents.is_page(page.media_type) else None

    def _has_body(self, capture_id: int) -> bool:
        return bool(versions.version(self._store.db, capture_id).digest)

    def _reads_as_form(self, capture_id: int) -> bool:
        page = self._document(capture_id)
        return bool(
            page and (is_log_in_address(page.url) or PASSWORD.search(page.body)) and is_log_in_page(page)
        )
