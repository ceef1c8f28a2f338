"""Whether the database agrees with itself, and still has every body that its captures name."""

import hashlib
from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Select, Table, exists, func, select, text

from archiver.db import Database, among, listed
from archiver.model.compression import ZstdError, unpack
from archiver.store.blobs import Blobs, digest_of
from archiver.store.schema import bodies, captures, files, links, shown_digest, urls
from archiver.store.store import Store

DOCUMENTS_AT_ONCE = 16

_BODY_COLUMNS = captures.c["digest", "snapshot", "screenshot"]
_VERSIONS = select(urls.c.url, captures.c.run_id).join_from(captures, urls, urls.c.id == captures.c.url_id)


def sound_document(blobs: Blobs, digest: str) -> bytes | None:
    """A stored document, unless it is missing or no longer has its digest."""
    try:
        body = blobs.document(digest)
    except ZstdError:
        return None
    return body if body is not None and hashlib.sha256(body).hexdigest() == digest else None


def sound_file(blobs: Blobs, digest: str, size: int) -> Path | None:
    """The file that holds any other body, unless it is missing or no longer has its digest."""
    path = blobs.file(digest, size)
    return path if path and digest_of(path) == digest else None


def page_faults(db: Database) -> list[str]:
    """What SQLite finds wrong with its own file."""
    findings = [finding for (finding,) in db.rows(text("PRAGMA integrity_check(10)"))]
    return [f"The database is damaged: {finding}" for finding in findings if finding != "ok"]


def row_faults(db: Database) -> Iterator[str]:
    """Rows that name a row which is not there."""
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
            named = [column == digest for column in _BODY_COLUMNS]
            version = db.row(_VERSIONS.where(named[0] | named[1] | named[2]).limit(1))
            whose = f"{version.url} from run {version.run_id}" if version else f"document {key}"
            yield f"The stored original of {whose} is damaged"
    for column in _BODY_COLUMNS:
        is_lost = captures.c.is_packed & column.is_not(None) & column.not_in(select(bodies.c.digest))
        for url, run in db.stream(_VERSIONS.where(is_lost)):
            yield f"The stored original of {url} from run {run} is missing"


def blob_folder_faults(store: Store) -> Iterator[str]:
    """Bodies that belong in `.archiver/files`, because no file of the mirror stands for them."""
    for url, run, digest, size in store.db.stream(_only_in_blob_folder()):
        path = store.blobs.in_blob_folder(digest, size)
        if path is None or digest_of(path) != digest:
            yield f"The stored original of {url} from run {run} is {'damaged' if path else 'missing'}"


def damaged_documents(db: Database, ids: Collection[int] | None = None) -> Iterator[tuple[int, str]]:
    """The ids and URLs of the mirror's documents whose stored original is missing or damaged."""
    shown = (
        select(urls.c.id, urls.c.url, shown_digest, bodies.c.packed)
        .join(captures, captures.c.id == urls.c.capture_id)
        .outerjoin(bodies, bodies.c.digest == shown_digest)
        .where(captures.c.is_packed, ~urls.c.is_pruned)
    )
    batches = (
        db.pages(shown, DOCUMENTS_AT_ONCE)
        if ids is None
        else iter([db.rows(shown.where(urls.c.id.in_(among("ids"))), ids=listed(ids))])
    )
    for key, url, digest, packed in chain.from_iterable(batches):
        if packed is None or not _has_digest(packed, digest):
            yield key, url


def damaged_files(store: Store) -> Iterator[tuple[int, str]]:
    """The same for the mirror's other files."""
    shown = (
        select(urls.c.id, urls.c.url, captures.c.digest, captures.c.size)
        .join(captures, captures.c.id == urls.c.capture_id)
        .where(~captures.c.is_packed, ~urls.c.is_pruned)
    )
    for key, url, digest, size in chain.from_iterable(store.db.pages(shown)):
        if sound_file(store.blobs, digest, size) is None:
            yield key, url


def _only_in_blob_folder() -> Select[*tuple[Any, ...]]:
    in_mirror = exists().where(files.c.is_original, files.c.digest == captures.c.digest)
    return (
        _VERSIONS.add_columns(captures.c.digest, captures.c.size)
        .where(~captures.c.is_packed, captures.c.digest.is_not(None), ~in_mirror)
        .group_by(captures.c.digest)
    )


def _has_digest(packed: bytes, digest: str) -> bool:
    try:
        return hashlib.sha256(unpack(packed)).hexdigest() == digest
    except ZstdError:
        return False
