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
    """An answer that differed from the one before: a body, a redirect or an error."""

    run: int
    fetched_at: str
    status: int
    size: int
    digest: str | None = None
    redirects_to: str | None = None
    diff: tuple[str, ...] = ()  # unified, from the last body before it
    note: str | None = None  # why there is no diff, or what it compares
    is_lost: bool = False  # a body that the diff needs is missing or damaged


@dataclass(frozen=True, slots=True)
class Versions:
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
        recorded, answers = _answers(store, url)
        found: list[Version] = []
        before: StoredResponse | None = None
        for answer in answers:
            if run in (None, answer.run_id):
                found.append(_version(store, recorded, before, answer, source))
            if _is_copy(answer):
                before = answer
        kept = {answer.run_id for answer in answers if _is_copy(answer)}
        saved = history.runs_that_saved(store.db, recorded)
        return Versions(recorded, tuple(found), tuple(number for number in saved if number not in kept))


def _answers(store: Store, typed: str) -> tuple[str, list[StoredResponse]]:
    known = explain(store, typed)
    # A shortlink was never asked for, so it stands for its post.
    for url in (known.url, *known.redirects_to):
        if answers := history.responses(store.db, url):
            return url, answers
    raise UsageError(
        f"The archive has no version of {known.url}: {known.reason or f'it is {known.state}'}. "
        "`archiver links --tree` lists the saved pages."
    )


def _is_copy(answer: StoredResponse) -> bool:
    return 200 <= answer.status < 300 and answer.digest is not None


def _version(
    store: Store, url: str, before: StoredResponse | None, answer: StoredResponse, source: bool
) -> Version:
    plain = Version(
        answer.run_id, moment(answer.fetched_at), answer.status, answer.size, answer.digest, answer.redirect
    )
    if before is None or not _is_copy(answer):
        return plain
    if before.digest == answer.digest:
        return replace(plain, note=f"It is the same as in run {before.run_id}.")
    if not (_is_text(before) and _is_text(answer)):
        return replace(plain, note=f"It is not text. In run {before.run_id} it had {before.size:,} bytes.")
    if max(before.size, answer.size) > COMPARED_BYTES:
        return replace(plain, note="It is too large to compare. `rebuild --as-of` writes each version out.")
    old, new = _document(store, url, before), _document(store, url, answer)
    if old is None or new is None:
        lost = before if old is None else answer
        return replace(plain, note=f"The copy from run {lost.run_id} is missing or damaged.", is_lost=True)
    labels = (f"run {before.run_id}", f"run {answer.run_id}")
    note = None
    if not source and documents.is_page(old.media_type) and documents.is_page(new.media_type):
        if diff := _diff(_words(old), _words(new), labels):
            return replace(plain, diff=diff)
        note = "Its text is the same, so this compares the markup."
    diff = _diff(documents.decode(old), documents.decode(new), labels)
    return replace(plain, diff=diff, note=note if diff else "Only its encoding or its line ends differ.")


def _is_text(answer: StoredResponse) -> bool:
    media_type = answer.media_type or ""
    return answer.is_packed or media_type.startswith("text/") or media_type.endswith(TEXT_TYPES)


def _document(store: Store, url: str, answer: StoredResponse) -> Document | None:
    digest = answer.digest or ""
    if answer.is_packed:
        body = integrity.sound_document(store.blobs, digest)
    else:
        path = integrity.sound_file(store.blobs, digest, answer.size)
        body = path.read_bytes() if path else None
    if body is None:
        return None
    return document_of(body, url, answer.media_type or "", decoded_headers(answer.headers), answer.encoding)


def _words(page: Document) -> str:
    read = documents.page_text(page)
    return f"Title: {read.title}\n{read.text}" if read.title else read.text


def _diff(old: str, new: str, labels: tuple[str, str]) -> tuple[str, ...]:
    return tuple(difflib.unified_diff(old.splitlines(), new.splitlines(), *labels, lineterm="", n=2))
