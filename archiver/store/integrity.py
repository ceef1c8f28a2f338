"""Whether the database agrees with itself, and still has every body that its captures name."""

import hashlib
from collections.abc import Collection, Iterator
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import IO

from sqlalchemy import ColumnElement, Table, exists, func, literal, select, text

from archiver.db import Database, among, listed
from archiver.model.compression import ZstdError, unpack
from archiver.store.blobs import Blobs, digest_of
from archiver.store.pages import SHOWN_CAPTURES
from archiver.store.schema import bodies, captures, files, links, urls
from archiver.store.store import Store

DOCUMENTS_AT_ONCE = 16

_BODY_COLUMNS = captures.c["digest", "snapshot", "screenshot"]
_VERSIONS = select(urls.c.url, captures.c.run_id).join_from(captures, urls, urls.c.id == captures.c.url_id)


def open_intact(blobs: Blobs, digest: str, size: int, *, is_packed: bool) -> IO[bytes] | None:
    """A stored body to read. None if it is missing, or no longer has its digest."""
    if not is_packed:
        path = _intact_file(blobs, digest, size)
        return path.open("rb") if path else None
    body = intact_document(blobs, digest)
    return None if body is None else BytesIO(body)


def intact_document(blobs: Blobs, digest: str) -> bytes | None:
    """A body from the database. None if it is missing, or no longer has its digest."""
    try:
        body = blobs.document(digest)
    except ZstdError:
        return None
    return body if body is not None and hashlib.sha256(body).hexdigest() == digest else None


def _intact_file(blobs: Blobs, digest: str, size: int) -> Path | None:
    path = blobs.file(digest, size)
    return path if path and digest_of(path) == digest else None


def page_faults(db: Database) -> list[str]:
    """What SQLite finds wrong with its own file."""
    findings = [finding for (finding,) in db.rows(text("PRAGMA integrity_check(10)"))]
    return [f"The database is damaged: {finding}" for finding in findings if finding != "ok"]


def row_faults(db: Database) -> Iterator[str]:
    """A message for each kind of row that refers to a missing row."""
    pointers: tuple[tuple[ColumnElement[int], Table, str], ...] = (
        (urls.c.capture_id, captures, "URLs whose capture"),
        (urls.c.file_id, files, "URLs whose file's record"),
        (urls.c.redirect_id, urls, "redirects whose target"),
        (captures.c.url_id, urls, "captures whose URL"),
        (files.c.owner_id, urls, "files whose URL"),
        (links.c.target_id, urls, "links whose target"),
    )
    for pointer, table, what in pointers:
        known = select(table.alias().c.id)
        if number := db.value(select(func.count()).where(pointer.is_not(None), pointer.not_in(known))):
            yield f"The database is damaged: {what} is missing: {number:,}"


def document_faults(db: Database) -> Iterator[str]:
    for key, digest, packed in chain.from_iterable(db.pages(select(bodies), DOCUMENTS_AT_ONCE)):
        if not _has_digest(packed, digest):
            version = db.row(_VERSIONS.where(literal(digest).in_(list(_BODY_COLUMNS))).limit(1))
            whose = f"{version.url} from run {version.run_id}" if version else f"document {key}"
            yield f"The stored original of {whose} is damaged"
    for column in _BODY_COLUMNS:
        is_lost = captures.c.is_packed & column.is_not(None) & column.not_in(select(bodies.c.digest))
        for url, run in db.stream(_VERSIONS.where(is_lost)):
            yield f"The stored original of {url} from run {run} is missing"


def blob_folder_faults(store: Store) -> Iterator[str]:
    """A message for each missing or damaged body whose only copy should be in `.archiver/files`."""
    in_mirror = exists().where(files.c.is_original, files.c.digest == captures.c.digest)
    expected = _VERSIONS.add_columns(captures.c.digest, captures.c.size).group_by(captures.c.digest)
    expected = expected.where(~captures.c.is_packed, captures.c.digest.is_not(None), ~in_mirror)
    for url, run, digest, size in store.db.stream(expected):
        path = store.blobs.in_blob_folder(digest, size)
        if path is None or digest_of(path) != digest:
            yield f"The stored original of {url} from run {run} is {'damaged' if path else 'missing'}"


def damaged_documents(db: Database, ids: Collection[int] | None = None) -> Iterator[tuple[int, str]]:
    """The ids and URLs of the mirror's documents whose stored original is missing or damaged."""
    shown = SHOWN_CAPTURES.where(captures.c.is_packed, ~urls.c.is_pruned)
    batches = (
        db.pages(shown, DOCUMENTS_AT_ONCE)
        if ids is None
        else iter([db.rows(shown.where(urls.c.id.in_(among("ids"))), ids=listed(ids))])
    )
    for key, url, _, digest, *_, packed in chain.from_iterable(batches):
        if packed is None or not _has_digest(packed, digest):
            yield key, url


def damaged_files(store: Store) -> Iterator[tuple[int, str]]:
    """The ids and URLs of the mirror's other files whose only copy is missing or damaged."""
    shown = (
        select(urls.c.id, urls.c.url, captures.c.digest, captures.c.size)
        .join(captures, captures.c.id == urls.c.capture_id)
        .where(~captures.c.is_packed, ~urls.c.is_pruned)
    )
    for key, url, digest, size in chain.from_iterable(store.db.pages(shown)):
        if _intact_file(store.blobs, digest, size) is None:
            yield key, url


def _has_digest(packed: bytes, digest: str) -> bool:
    try:
        return hashlib.sha256(unpack(packed)).hexdigest() == digest
    except ZstdError:
        return False
