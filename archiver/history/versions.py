"""The versions of one URL, each with its difference from the one before."""

import difflib
from dataclasses import dataclass, replace
from pathlib import Path

from archiver import documents, limits
from archiver.documents import Document
from archiver.errors import UsageError
from archiver.model.records import decoded_headers
from archiver.offline.as_of import run_numbered
from archiver.processing.extract import document_of
from archiver.store import history, integrity
from archiver.store.explain import explain
from archiver.store.folder import open_for_reading
from archiver.store.history import StoredResponse
from archiver.store.status import moment
from archiver.store.store import Store

COMPARED_BYTES = 4 * limits.MEBIBYTE
TEXT_TYPES = ("json", "xml", "yaml", "javascript")


@dataclass(frozen=True, slots=True)
class Version:
    """A response that differed from the one before: a body, a redirect or an error."""

    run: int
    fetched_at: str
    status: int
    size: int
    digest: str | None = None
    redirects_to: str | None = None
    diff: tuple[str, ...] = ()  # unified, from the last body before it
    note: str | None = None  # why there is no diff, or what it compares
    is_lost: bool = False  # a body that the diff needs is missing or damaged
    doubt: str | None = None  # why it did not replace the copy before it
    is_restored: bool = False  # `archiver restore` put it back


@dataclass(frozen=True, slots=True)
class Versions:
    """The stored versions of one URL, the oldest first."""

    url: str
    versions: tuple[Version, ...]
    dropped_runs: tuple[int, ...] = ()  # runs whose version --keep-versions has dropped

    @property
    def exit_code(self) -> int:
        return 3 if any(version.is_lost for version in self.versions) else 0


def versions(folder: Path, url: str, *, run: int | None = None, source: bool = False) -> Versions:
    """A URL's versions, or those of one run. Pages are compared by their text, unless `source` is set."""
    with open_for_reading(folder) as store:
        if run is not None:
            run_numbered(store.runs.all(), run)
        recorded, responses = _responses(store, url)
        found: list[Version] = []
        before: StoredResponse | None = None
        for response in responses:
            if run in (None, response.run_id):
                found.append(_version(store, recorded, before, response, source))
            if _is_copy(response) and not response.doubt:
                before = response
        kept = {response.run_id for response in responses if _is_copy(response)}
        saved = history.runs_that_saved(store.db, recorded)
        return Versions(recorded, tuple(found), tuple(number for number in saved if number not in kept))


def _responses(store: Store, typed: str) -> tuple[str, list[StoredResponse]]:
    known = explain(store, typed)
    # A shortlink was never fetched, so show the versions of the page that it leads to.
    for url in (known.url, *known.redirects_to):
        if responses := history.responses(store.db, url):
            return url, responses
    raise UsageError(
        f"The archive has no version of {known.url}: {known.reason or f'it is {known.state}'}. "
        "`archiver links --tree` lists the saved pages."
    )


def _is_copy(response: StoredResponse) -> bool:
    return 200 <= response.status < 300 and response.digest is not None


def _version(
    store: Store, url: str, before: StoredResponse | None, response: StoredResponse, source: bool
) -> Version:
    plain = Version(
        response.run_id,
        moment(response.fetched_at),
        response.status,
        response.size,
        response.digest,
        response.redirect,
        doubt=response.doubt,
        is_restored=response.restored_id is not None,
    )
    if before is None or not _is_copy(response):
        return plain
    if before.digest == response.digest:
        return replace(plain, note=f"It is the same as in run {before.run_id}.")
    if not (_is_text(before) and _is_text(response)):
        return replace(plain, note=f"It is not text. In run {before.run_id} it had {before.size:,} bytes.")
    if max(before.size, response.size) > COMPARED_BYTES:
        return replace(plain, note="It is too large to compare. `rebuild --as-of` writes each version out.")
    old, new = _document(store, url, before), _document(store, url, response)
    if old is None or new is None:
        lost = before if old is None else response
        return replace(plain, note=f"The copy from run {lost.run_id} is missing or damaged.", is_lost=True)
    labels = (f"run {before.run_id}", f"run {response.run_id}")
    note = None
    if not source and documents.is_page(old.media_type) and documents.is_page(new.media_type):
        if diff := _diff(_visible_text(old), _visible_text(new), labels):
            return replace(plain, diff=diff)
        note = "Its text is the same, so this compares the markup."
    diff = _diff(documents.decode(old), documents.decode(new), labels)
    return replace(plain, diff=diff, note=note if diff else "Only its encoding or its line ends differ.")


def _is_text(response: StoredResponse) -> bool:
    media_type = response.media_type or ""
    return response.is_packed or media_type.startswith("text/") or media_type.endswith(TEXT_TYPES)


def _document(store: Store, url: str, response: StoredResponse) -> Document | None:
    stream = integrity.open_intact(
        store.blobs, response.digest or "", response.size, is_packed=response.is_packed
    )
    if stream is None:
        return None
    with stream:
        body = stream.read()
    return document_of(
        body, url, response.media_type or "", decoded_headers(response.headers), response.encoding
    )


def _visible_text(page: Document) -> str:
    read = documents.page_text(page)
    return f"Title: {read.title}\n{read.text}" if read.title else read.text


def _diff(old: str, new: str, labels: tuple[str, str]) -> tuple[str, ...]:
    return tuple(difflib.unified_diff(old.splitlines(), new.splitlines(), *labels, lineterm="", n=2))
