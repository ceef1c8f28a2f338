"""Turning a stored document into its file. Without document hooks this can run in another process."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from archiver import documents
from archiver.documents import Document, Edits, Relink
from archiver.model.compression import unpack_stored
from archiver.model.outcome import Capture, Staged
from archiver.model.records import Reference, decoded_headers
from archiver.model.site import Site
from archiver.plugins.hooks import NO_HOOKS, Hooks
from archiver.processing.extract import detected, document_of, edited_by
from archiver.processing.relink import local_links, stage


class Job(NamedTuple):
    capture: Capture
    path: str
    temporary: str
    digest_on_disk: str | None


def stored_document(capture: Capture) -> Document:
    body = unpack_stored(capture.packed or b"", capture.digest)
    return document_of(
        body,
        capture.url,
        capture.media_type,
        decoded_headers(capture.headers),
        capture.encoding,
        capture.page_folder,
    )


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
    jobs: Sequence[Job], link_targets: Mapping[str, str], site: Site, edits: Edits, hooks: Hooks = NO_HOOKS
) -> list[Staged | None]:
    """Write each document to its temporary file. None for one whose file would not change."""
    staged = []
    for job in jobs:
        relink = local_links(job.path, site, link_targets.get)
        body = compose(stored_document(job.capture), job.path, relink, edits, hooks)
        staged.append(stage(body, job.temporary, job.digest_on_disk))
    return staged
