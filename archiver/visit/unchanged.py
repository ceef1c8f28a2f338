"""A page that differs from its copy only in nonces, tokens and generated-at comments is unchanged."""

from dataclasses import replace

from archiver import documents, engines
from archiver.model.compression import unpack
from archiver.model.outcome import Extracted, Outcome, QueuedUrl
from archiver.processing.extract import document_of
from archiver.processing.pool import ProcessPool
from archiver.store.blobs import Blobs
from archiver.visit.visitor import Visitor


class UnchangedFilter:
    """A visitor that wraps another, and marks pages that differ only in noise as unchanged.

    It compares with the stored original, so a first visit does not have to compute a fingerprint.
    """

    def __init__(self, visitor: Visitor, blobs: Blobs, pool: ProcessPool) -> None:
        self._visitor, self._blobs, self._pool = visitor, blobs, pool

    async def visit(self, queued: QueuedUrl) -> Outcome:
        outcome = await self._visitor.visit(queued)
        copy, extracted = queued.copy, outcome.extracted
        if not (
            copy and copy.is_current and outcome.is_new_version and outcome.response and extracted.packed
        ):
            return outcome
        # A rendered page has a fingerprint, which covers what its scripts made.
        is_rendered = copy.fingerprint or extracted.info.fingerprint
        if is_rendered or not copy.text_hash or copy.text_hash != extracted.info.text_hash:
            return outcome
        body, headers = unpack(extracted.packed), outcome.response.headers
        now = document_of(body, queued.url, outcome.media_type, headers, None)
        before = replace(now, body=self._blobs.document(copy.digest) or b"")
        if await self._pool.run(2 * len(body), documents.differ_only_in_noise, before, now, engines.known()):
            return replace(outcome, extracted=Extracted(packed=extracted.packed), is_unchanged=True)
        return outcome
