"""Turning a stored document into its file. Without document hooks this can run in another process."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from archiver import documents, pathmap
from archiver.documents import Document, Edits, Relink
from archiver.examining import detected, document_of, edited_by
from archiver.hooks import NO_HOOKS, Hooks
from archiver.outcome import Content
from archiver.packing import unpack
from archiver.records import Reference, Role, decoded_headers
from archiver.site import Site
from archiver.urls import split

# Where the links to a recorded URL end: an href from the top of the mirror, another URL, or None.
EndingOf = Callable[[str], str | None]
FOLDER, GUESS = Role.FOLDER.value, Role.GUESS.value


class Job(NamedTuple):
    content: Content
    path: str
    temporary: str
    digest_on_disk: str | None


class Staged(NamedTuple):
    """A finished file that waits to be renamed into place."""

    digest: str
    size: int
    mtime: int


def stored_document(content: Content) -> Document:
    body = unpack(content.packed or b"")
    return document_of(
        body, content.url, content.media_type, decoded_headers(content.headers), content.encoding
    )


def local_links(path: str, site: Site, ending_of: EndingOf) -> Relink:
    """Relinks the references of the file at `path`: relatively to what is saved, and else to the live URL."""
    here = pathmap.href(path)

    def relink(reference: Reference) -> str | None:
        if not reference.may_be_relative:
            return None
        url, role = site.canonical(reference.url), int(reference.role)
        if role & FOLDER:
            if split(url).host not in site.hosts:
                return None
            return pathmap.relative(here, pathmap.href(pathmap.folder_path(url, own_host=site.owns(url))))
        ending = ending_of(url)
        if ending is None:
            return None if role & GUESS else reference.url
        return ending if "://" in ending.partition("#")[0] else pathmap.relative(here, ending)

    return relink


def compose(document: Document, path: str, relink: Relink, edits: Edits, hooks: Hooks = NO_HOOKS) -> bytes:
    def as_plugins_say(reference: Reference) -> str | None:
        kept = detected(reference, document.url, hooks)
        return relink(kept) if kept else reference.url if reference.may_be_relative else None

    edited = edited_by("preprocess_html", document, hooks)
    body = documents.rewrite(edited, as_plugins_say if "link_detected" in hooks else relink, edits)
    if "postprocess_html" in hooks:
        body = edited_by(
            "postprocess_html", Document(body, document.url, document.media_type), hooks, path=path
        ).body
    return body


def stage_documents(
    jobs: Sequence[Job], endings: Mapping[str, str], site: Site, edits: Edits, hooks: Hooks = NO_HOOKS
) -> list[Staged | None]:
    """Write each document to its temporary file. None for one whose file would not change."""
    staged = []
    for job in jobs:
        relink = local_links(job.path, site, endings.get)
        body = compose(stored_document(job.content), job.path, relink, edits, hooks)
        staged.append(stage(body, job.temporary, job.digest_on_disk))
    return staged


def stage(body: bytes, temporary: str, digest_on_disk: str | None) -> Staged | None:
    digest = hashlib.sha256(body).hexdigest()
    if digest == digest_on_disk:
        return None
    with open(temporary, "wb") as file:  # noqa: PTH123  # pathlib would double the cost of a small file
        file.write(body)
        file.flush()
        return Staged(digest, len(body), os.fstat(file.fileno()).st_mtime_ns)
